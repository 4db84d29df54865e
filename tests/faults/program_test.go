//go:build linux

package faults

import (
	"bufio"
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"log/slog"
	"os"
	"strconv"

	"gorm.io/driver/mysql"
	"gorm.io/driver/postgres"
	"gorm.io/driver/sqlite"
	"gorm.io/gorm"
	"gorm.io/gorm/logger"

	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/sqlx"
	"github.com/idmint/idmint/types"
)

// reply is a writer's answer to a command.
type reply struct {
	Suids      []types.Suid
	Snowflakes []types.Snowflake44
	Log        string // what the library logged since the last reply
	Error      string
}

type order struct {
	ID   types.Suid
	Note string
}

// program is the state of a writer process.
type program struct {
	pool      *sql.DB
	dialector gorm.Dialector

	store *sqlx.SuidStore
	lease *sqlx.SnowflakeLease
	gorm  *gorm.DB

	tx      *sql.Tx
	pending reply // the IDs of tx, which are given out when it commits
}

// writerVariable makes the test binary a writer, whose arguments are a driver, a DSN and a number of connections.
const writerVariable = "IDMINT_FAULT_WRITER"

// runWriter reads lines of a verb and a count, and answers each with a line of JSON.
func runWriter() {
	p, err := newProgram(os.Args[1], os.Args[2], os.Args[3])
	if err != nil {
		log.Fatal(err)
	}
	var logged bytes.Buffer
	slog.SetDefault(slog.New(slog.NewTextHandler(&logged, nil)))
	for input := bufio.NewScanner(os.Stdin); input.Scan(); logged.Reset() {
		var r reply
		if err := p.obey(context.Background(), input.Text(), &r); err != nil {
			r.Error = err.Error()
		}
		r.Log = logged.String()
		if json.NewEncoder(os.Stdout).Encode(r) != nil {
			return
		}
	}
}

func newProgram(driver, dsn, connections string) (*program, error) {
	limit, err := strconv.Atoi(connections)
	if err != nil {
		return nil, err
	}
	pool, err := sql.Open(driver, dsn)
	if err != nil {
		return nil, err
	}
	pool.SetMaxOpenConns(limit)
	dialectors := map[string]gorm.Dialector{
		"pgx":     postgres.New(postgres.Config{Conn: pool}),
		"mysql":   mysql.New(mysql.Config{Conn: pool}),
		"sqlite3": sqlite.New(sqlite.Config{Conn: pool}),
	}
	return &program{pool: pool, dialector: dialectors[driver]}, nil
}

func (p *program) obey(ctx context.Context, command string, r *reply) (err error) {
	var verb string
	var n int
	if _, err := fmt.Sscan(command, &verb, &n); err != nil {
		return err
	}
	switch verb {
	case "open":
		return p.open(ctx)
	case "suids":
		r.Suids, err = repeat(ctx, n, p.store.Next)
	case "snowflakes":
		r.Snowflakes, err = repeat(ctx, n, p.lease.Next)
	case "begin":
		return p.begin(ctx, n)
	case "commit":
		if err = p.tx.Commit(); err == nil {
			*r = p.pending
		}
	case "rollback":
		return p.tx.Rollback()
	case "insert":
		r.Suids, err = p.insert(n)
	default:
		err = fmt.Errorf("unknown verb %q", verb)
	}
	return err
}

func (p *program) open(ctx context.Context) error {
	dialect, err := sqlx.ParseDialect(p.dialector.Name())
	if err != nil {
		return err
	}
	if p.store, err = sqlx.CreateSuidStore(ctx, p.pool, dialect, 0); err != nil {
		return err
	}
	p.lease, err = sqlx.CreateSnowflakeLease(ctx, p.pool, dialect)
	return err
}

// repeat also returns the IDs that came before an error, since a caller would have used them.
func repeat[ID any](ctx context.Context, n int, next func(context.Context) (ID, error)) (ids []ID, err error) {
	for range n {
		id, err := next(ctx)
		if err != nil {
			return ids, err
		}
		ids = append(ids, id)
	}
	return ids, nil
}

// begin opens a transaction and draws n IDs of each type in it.
func (p *program) begin(ctx context.Context, n int) (err error) {
	if p.tx, err = p.pool.BeginTx(ctx, nil); err != nil {
		return err
	}
	p.pending = reply{Suids: make([]types.Suid, n), Snowflakes: make([]types.Snowflake44, n)}
	if err = p.store.FillTx(ctx, p.tx, p.pending.Suids); err == nil {
		err = p.lease.FillTx(ctx, p.tx, p.pending.Snowflakes)
	}
	if err != nil {
		return errors.Join(err, p.tx.Rollback())
	}
	return nil
}

// insert creates n orders through the plugin.
func (p *program) insert(n int) ([]types.Suid, error) {
	if p.gorm == nil {
		db, err := gorm.Open(p.dialector, &gorm.Config{Logger: logger.Discard})
		if err != nil {
			return nil, err
		}
		if err := db.Use(gormplugin.New(gormplugin.WithSuidShard(0))); err != nil {
			return nil, err
		}
		p.gorm = db
	}
	return repeat(context.Background(), n, func(ctx context.Context) (types.Suid, error) {
		var row order
		err := p.gorm.WithContext(ctx).Create(&row).Error
		return row.ID, err
	})
}
