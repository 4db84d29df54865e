package gormplugin_test

import (
	"bytes"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/logger"

	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/sqlx"
	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

type link = company[testids.LinkID]

// copied returns a table whose rows have keys that the block store did not issue.
func copied(t *testing.T, db *gorm.DB, table string, keys ...testids.LinkID) *gorm.DB {
	t.Helper()
	db = db.Table(table).Session(&gorm.Session{})
	check(t, db.AutoMigrate(&link{}))
	for _, key := range keys {
		check(t, db.Create(&link{ID: key}).Error)
	}
	return db
}

func wantJustPast(t *testing.T, got, largest testids.LinkID) {
	t.Helper()
	if got <= largest || got > largest+2*4*types.SuidsPerBlock*64 {
		t.Errorf("got the key %d, want one just past %d", got.Untyped(), largest.Untyped())
	}
}

func TestFirstSuidPassesTheKeysOfItsTable(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db := migrated(t, database)
		poolOf(t, db).SetMaxOpenConns(1)
		db = impatient(t, db)
		for i, insert := range []func(*gorm.DB, *link) error{
			func(db *gorm.DB, row *link) error { return db.Create(row).Error },
			func(db *gorm.DB, row *link) error {
				return db.Transaction(func(tx *gorm.DB) error { return tx.Create(row).Error })
			},
			func(db *gorm.DB, row *link) error {
				wantErrorIs(t, db.Transaction(func(tx *gorm.DB) error { return errors.Join(tx.Create(&link{}).Error, errRollBack) }), errRollBack)
				return db.Create(row).Error
			},
			func(db *gorm.DB, row *link) (err error) {
				row.ID, err = gormplugin.NewID[testids.LinkID](db.Model(row))
				return err
			},
		} {
			largest, row := testids.LinkID(i+1)*1_000_000, link{}
			check(t, insert(copied(t, db, "links"+string(rune('a'+i)), 128, largest), &row))
			wantJustPast(t, row.ID, largest)
		}
	})
}

func TestTableThatWasMissingIsCheckedLater(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db, row := migrated(t, database), link{}
		_, err := gormplugin.NewID[testids.LinkID](db.Model(&row))
		check(t, err)
		equal(t, "an insert with no table fails", db.Create(&row).Error != nil, true)
		check(t, copied(t, db, "companies", 1028, 1_000_000).Create(&row).Error)
		wantJustPast(t, row.ID, 1_000_000)
	})
}

func TestRewrittenTableIsLookedForOnce(t *testing.T) {
	database := testdb.New(t, testdb.SQLite)
	db, counter := openCounted(t, database)
	copied(t, use(t, db, gormplugin.WithSuidShard(0)), "companies_7")
	check(t, db.Callback().Create().Before("gorm:create").Register("shard", func(db *gorm.DB) { db.Statement.Table += "_7" }))
	check(t, db.Create(&link{}).Error)
	counter.statements.Store(0)
	check(t, db.Create(&link{}).Error)
	equal(t, "statements of a later insert", counter.statements.Load(), 1)
}

func TestSuidsPassEachTableOfOneModel(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db := migrated(t, database, &link{})
		copied(t, db, "archived", 1_000_000)
		copied(t, db, "imported", 3_000_000)
		copied(t, db, "scoped", 4_000_000)
		check(t, db.Create(&link{ID: 2_000_000}).Error)
		for i, into := range []*gorm.DB{
			db.Table("archived"), db, db.Clauses(clause.Insert{Table: clause.Table{Name: "imported"}}),
			db.Scopes(func(db *gorm.DB) *gorm.DB { return db.Table("scoped") }),
		} {
			var row link
			check(t, into.Create(&row).Error)
			wantJustPast(t, row.ID, testids.LinkID(i+1)*1_000_000)
		}
	})
}

func TestFirstSuidsOfManyGoroutinesPassATaggedColumn(t *testing.T) {
	type Page struct {
		ID   types.Snowflake44
		Code testids.LinkID `idmint:"auto"`
	}
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db := migrated(t, database, &Page{})
		poolOf(t, db).SetMaxOpenConns(2)
		check(t, db.Create(&Page{Code: 1_000_000}).Error)
		var writers sync.WaitGroup
		for range 4 {
			writers.Go(func() {
				if err := db.Transaction(func(tx *gorm.DB) error { return tx.Create(&Page{}).Error }); err != nil {
					t.Error(err)
				}
			})
		}
		writers.Wait()
		equal(t, "codes past the old one", count(t, db.Model(&Page{}).Distinct("code").Where("code > 1000000")), 4)
	})
}

func TestStrayKeyIsLoggedAndLeavesSuidsShort(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		var log bytes.Buffer
		logs := sqlx.WithStoreLogger(slog.New(slog.NewTextHandler(&log, nil)))
		db := use(t, database.GORM(t, gorm.Config{}), gormplugin.WithSuidShard(0, logs))
		db = copied(t, db, "links", 5000, testids.LinkID(types.MaxSuid))
		for range 2 {
			var row link
			check(t, db.Create(&row).Error)
			wantJustPast(t, row.ID, 5000)
		}
		equal(t, "warnings", strings.Count(log.String(), "far beyond"), 1)
	})
}

func TestBadJumpRangeIsRefused(t *testing.T) {
	db := testdb.New(t, testdb.SQLite).GORM(t, gorm.Config{})
	wantErrorText(t, db.Use(gormplugin.New(gormplugin.WithSuidShard(0, sqlx.WithJump(2, 1)))), "WithJump")
}

func TestTableThatOnlyItsTransactionSees(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		check(t, migrated(t, database).Transaction(func(tx *gorm.DB) error {
			check(t, tx.Exec("CREATE TEMPORARY TABLE drafts (id bigint PRIMARY KEY, name text)").Error)
			return tx.Table("drafts").Create(&link{}).Error
		}))
	})
}

func TestMoreWritersThanNodes(t *testing.T) {
	type model = company[types.Snowflake44]
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		pool := database.Open(t)
		for writer := range 6 { // two bits give three nodes and the shared one
			db, err := gorm.Open(database.Dialector(pool), &gorm.Config{Logger: logger.Discard})
			check(t, err)
			use(t, db, gormplugin.WithSnowflakeLease(sqlx.WithNodeBits(2), sqlx.WithSpan(time.Hour)))
			if writer == 0 {
				check(t, db.AutoMigrate(&model{}))
			}
			check(t, db.Create(&[]model{{}, {}}).Error)
			equal(t, "rows", count(t, db.Model(&model{})), int64(2*writer+2))
		}
	})
}

// counted is a driver that counts its statements. It has only Prepare, so that
// database/sql sends each statement that way.
type counted struct {
	driver     driver.Driver
	dsn        string
	statements atomic.Int64
}

type countedConn struct {
	driver.Conn
	statements *atomic.Int64
}

func (c *counted) Driver() driver.Driver { return c.driver }

func (c *counted) Connect(context.Context) (driver.Conn, error) {
	conn, err := c.driver.Open(c.dsn)
	return countedConn{conn, &c.statements}, err
}

func (c countedConn) Prepare(query string) (driver.Stmt, error) {
	c.statements.Add(1)
	return c.Conn.Prepare(query)
}

func (c countedConn) BeginTx(ctx context.Context, options driver.TxOptions) (driver.Tx, error) {
	return c.Conn.(driver.ConnBeginTx).BeginTx(ctx, options)
}

func openCounted(t *testing.T, database testdb.Database) (*gorm.DB, *counted) {
	t.Helper()
	counter := &counted{driver: database.Open(t).Driver(), dsn: database.DSN}
	pool := sql.OpenDB(counter)
	t.Cleanup(func() { pool.Close() })
	db, err := gorm.Open(database.Dialector(pool), &gorm.Config{Logger: logger.Discard})
	check(t, err)
	return db, counter
}

func TestStatementsOfAStartAndOfLaterInserts(t *testing.T) {
	options := []gormplugin.Option{gormplugin.WithSuidShard(0), gormplugin.WithSnowflakeLease(sqlx.WithSpan(time.Hour))}
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		copied(t, use(t, database.GORM(t, gorm.Config{}), options...), "companies", 5000)
		db, counter := openCounted(t, database)
		statementsOf := func(err func() error) int64 {
			counter.statements.Store(0)
			check(t, err())
			return counter.statements.Load()
		}

		if n := statementsOf(func() error { return db.Use(gormplugin.New(options...)) }); n > 20 {
			t.Errorf("db.Use took %d statements, want at most 20", n)
		}
		dry := db.Session(&gorm.Session{DryRun: true})
		equal(t, "statements of a dry run", statementsOf(func() error { return dry.Create(&link{}).Error }), 0)
		check(t, db.Create(&link{}).Error)
		equal(t, "statements of a later insert", statementsOf(func() error { return db.Create(&link{}).Error }), 1)
		equal(t, "statements of a leased insert", statementsOf(func() error { return db.Create(&leased{}).Error }), 1)
	})
}
