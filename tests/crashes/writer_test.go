//go:build unix

package crashes

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/logger"

	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/sqlx"
	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/types"
)

const writerVariable = "IDMINT_CRASHTEST_WRITER"

// row is what writers insert. Its table has no key, so that a duplicate is
// stored and counted, not rejected.
type row struct {
	ID     types.Snowflake44
	Suid   types.Suid `idmint:"auto"`
	Writer int
}

const createRows = "CREATE TABLE crash_rows (id bigint NOT NULL, suid bigint NOT NULL, writer integer NOT NULL)"

func (row) TableName() string { return "crash_rows" }

// writerConfig is what a test tells a writer process.
type writerConfig struct {
	Database testdb.Database
	Writer   int // differs for every process

	Connections  int
	Transactions bool // every insert is in a transaction of the writer's own
	MaxBatch     int

	NodeBits int
	Span     time.Duration

	// Unleased makes the writer use Node, with a clock that stands still.
	Unleased bool
	Node     int
}

var errRollback = errors.New("roll back")

// runWriter inserts until it is killed. It acknowledges each row on standard
// output, once that row is committed.
func runWriter(encoded string) error {
	var config writerConfig
	if err := json.Unmarshal([]byte(encoded), &config); err != nil {
		return err
	}
	db, err := config.open()
	if err != nil {
		return err
	}
	for round := 0; ; round++ {
		rows, err := config.insert(db, round)
		if err != nil {
			return err
		}
		var acknowledgements []byte
		for _, r := range rows {
			acknowledgements = fmt.Appendf(acknowledgements, "%d %d\n", r.ID, r.Suid)
		}
		if _, err := os.Stdout.Write(acknowledgements); err != nil {
			return err
		}
		time.Sleep(time.Millisecond) // gives SQLite's other writer a chance
	}
}

func (c writerConfig) open() (*gorm.DB, error) {
	pool, err := sql.Open(c.Database.Driver, c.Database.DSN)
	if err != nil {
		return nil, err
	}
	pool.SetMaxOpenConns(c.Connections)
	db, err := gorm.Open(c.Database.Dialector(pool), &gorm.Config{Logger: logger.Discard})
	if err != nil {
		return nil, err
	}
	snowflakes := gormplugin.WithSnowflakeLease(sqlx.WithNodeBits(c.NodeBits), sqlx.WithSpan(c.Span))
	if c.Unleased {
		fixed := func() time.Time { return time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC) }
		generator, err := types.NewSnowflake44Generator(types.Snowflake44Config{Node: c.Node, NodeBits: c.NodeBits, Now: fixed})
		if err != nil {
			return nil, err
		}
		snowflakes = gormplugin.WithSnowflake44Generator(generator.Next)
	}
	return db, db.Use(gormplugin.New(snowflakes, gormplugin.WithSuidShard(0)))
}

// insert returns the rows that it committed. One transaction in four rolls back.
func (c writerConfig) insert(db *gorm.DB, round int) ([]row, error) {
	rows := make([]row, 1+round*37%c.MaxBatch)
	for i := range rows {
		rows[i].Writer = c.Writer
	}
	if !c.Transactions {
		return rows, db.Create(&rows).Error
	}
	err := db.Transaction(func(tx *gorm.DB) error {
		if err := tx.Create(&rows).Error; err != nil || round%4 != 3 {
			return err
		}
		return errRollback
	})
	if errors.Is(err, errRollback) {
		return nil, nil
	}
	return rows, err
}
