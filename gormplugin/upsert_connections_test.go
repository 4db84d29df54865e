package gormplugin_test

import (
	"context"
	"database/sql"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

// These tests upsert through connections and sessions that are out of the ordinary.

const uniqueEmails = "CREATE UNIQUE INDEX by_email ON members (email)"

// collidingWithAlice opens the database of membersWith, with a generator that repeats her key.
func collidingWithAlice(t *testing.T, database testdb.Database) *gorm.DB {
	t.Helper()
	next := func() (types.Snowflake44, error) { return 1, nil }
	return use(t, database.GORM(t, gorm.Config{}), gormplugin.WithSnowflake44Generator(next))
}

func TestCollisionInAnotherLanguage(t *testing.T) {
	for _, engine := range []testdb.Engine{testdb.MariaDB, testdb.MySQL} {
		t.Run(string(engine), func(t *testing.T) {
			database := testdb.New(t, engine)
			membersWith(t, database)
			database.DSN += "&lc_messages=es_ES"
			db := collidingWithAlice(t, database)
			wantErrorIs(t, db.Save(&[]Member{{Note: "intruder"}}).Error, gorm.ErrDuplicatedKey)

			// The same error number, from the caller's own expression.
			overflow := clause.OnConflict{DoUpdates: clause.Assignments(map[string]any{"note": gorm.Expr("~0 + id")})}
			wantErrorText(t, db.Clauses(overflow).Create(&Member{ID: 2}).Error, "Error 1690")
		})
	}
}

// routingPool has the methods of gorm.io/sharding's pool, which wraps each
// statement's ConnPool. It claims to begin and end transactions, and does neither.
type routingPool struct {
	gorm.ConnPool
	inserts *int
}

func (p *routingPool) BeginTx(context.Context, *sql.TxOptions) (gorm.ConnPool, error) { return p, nil }
func (*routingPool) Commit() error                                                    { return nil }
func (*routingPool) Rollback() error                                                  { return nil }

func (p *routingPool) route(query string) {
	if strings.HasPrefix(query, "INSERT") {
		*p.inserts++
	}
}

func (p *routingPool) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	p.route(query)
	return p.ConnPool.ExecContext(ctx, query, args...)
}

func (p *routingPool) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	p.route(query)
	return p.ConnPool.QueryContext(ctx, query, args...)
}

func TestSaveIsAtomicBehindARoutingPool(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		plain, db, inserts := membersWith(t, database), collidingWithAlice(t, database), 0
		check(t, db.Callback().Create().Before("*").Register("route", func(db *gorm.DB) {
			db.Statement.ConnPool = &routingPool{db.Statement.ConnPool, &inserts}
		}))
		poolOf(t, db).SetMaxOpenConns(1)
		save := func(db *gorm.DB) error { return db.Save(&[]Member{{ID: 2, Note: "changed"}, {Note: "new"}}).Error }
		if save(db) == nil || db.Transaction(save) == nil {
			t.Fatal("a new key collided with no error")
		}
		equal(t, "changed rows", count(t, plain.Table("members").Where("note <> ''")), 0)
		equal(t, "routed inserts", inserts, 4)

		check(t, plain.Delete(&Member{ID: 1}).Error)
		check(t, save(db))
		equal(t, "changed rows", count(t, plain.Table("members").Where("note <> ''")), 2)
	})
}

// snapshotUpserts are the ways to upsert a member that take different paths.
var snapshotUpserts = map[string]func(*gorm.DB, *Member) error{
	"DoNothing": func(tx *gorm.DB, m *Member) error { return tx.Clauses(doNothing).Create(m).Error },
	"DoUpdates": func(tx *gorm.DB, m *Member) error {
		return tx.Clauses(clause.OnConflict{DoUpdates: updateNote}).Create(m).Error
	},
	"IGNORE": func(tx *gorm.DB, m *Member) error {
		return tx.Clauses(clause.Insert{Modifier: "IGNORE"}).Create(m).Error
	},
	"a map": func(tx *gorm.DB, m *Member) error {
		values := map[string]any{"email": m.Email, "note": m.Note}
		err := tx.Model(&Member{}).Clauses(doNothing).Create(values).Error
		m.ID, _ = values["id"].(types.Snowflake44)
		return err
	},
}

func withSnapshotIsolation(t *testing.T) *gorm.DB {
	t.Helper()
	database := testdb.New(t, testdb.MariaDB)
	database.DSN += "&innodb_snapshot_isolation=ON"
	return membersWith(t, database, uniqueEmails)
}

func TestUpsertTakesNoSnapshotOnMariaDB(t *testing.T) {
	db := withSnapshotIsolation(t)
	for name, upsert := range snapshotUpserts {
		t.Run(name, func(t *testing.T) {
			fresh, alice, bob := Member{Email: name, Note: name}, Member{Email: "a@x"}, Member{Email: "b@x"}
			check(t, db.Transaction(func(tx *gorm.DB) error {
				check(t, upsert(tx, &fresh))
				check(t, upsert(tx, &alice))
				check(t, db.Model(&Member{ID: 2}).Update("login", name).Error) // after any snapshot
				return upsert(tx, &bob)
			}))
			equalSlices(t, []types.Snowflake44{alice.ID, bob.ID}, []types.Snowflake44{1, 2})
			wantNoteAt(t, db, fresh)
		})
	}
}

func TestConcurrentUpsertsUnderSnapshotIsolation(t *testing.T) {
	db := withSnapshotIsolation(t)
	poolOf(t, db).SetMaxOpenConns(4)
	for name, upsert := range snapshotUpserts {
		var writers sync.WaitGroup
		for i := range 100 {
			writers.Go(func() {
				own := Member{Email: fmt.Sprint(name, i)}
				if err := db.Transaction(func(tx *gorm.DB) error {
					if err := upsert(tx, &own); err != nil {
						return err
					}
					return tx.Model(&Member{ID: 1}).Update("note", own.Email).Error
				}); err != nil {
					t.Errorf("%s: %v", name, err)
				}
			})
		}
		writers.Wait()
	}
	equal(t, "rows", count(t, db.Table("members")), int64(2+100*len(snapshotUpserts)))
}

// In a small table, a locking read of many values may scan every row.
func TestSearchWaitsForNoOtherRow(t *testing.T) {
	for _, engine := range []testdb.Engine{testdb.MariaDB, testdb.MySQL} {
		t.Run(string(engine), func(t *testing.T) {
			database := testdb.New(t, engine)
			database.DSN += "&innodb_lock_wait_timeout=1"
			db := membersWith(t, database, uniqueEmails)
			other := db.Begin()
			defer other.Rollback()
			check(t, other.Create(&Member{Email: "uncommitted"}).Error)

			given := make([]Member, 40)
			var fresh, withNoEmail []map[string]any
			for i := range given {
				given[i] = Member{ID: types.Snowflake44(100 + i), Email: fmt.Sprint("given", i)}
				fresh = append(fresh, map[string]any{"email": fmt.Sprint("fresh", i)})
				withNoEmail = append(withNoEmail, map[string]any{"note": ""})
			}
			for _, batch := range []any{given, fresh, withNoEmail} {
				check(t, db.Model(&Member{}).Clauses(doNothing).Create(batch).Error)
			}
		})
	}
}

// These upserts make a query before their INSERT.
func TestUpsertWaitsForAnotherWriterOnSQLite(t *testing.T) {
	for name, upsert := range map[string]func(*gorm.DB) *gorm.DB{
		"an association": func(db *gorm.DB) *gorm.DB {
			type Payer struct {
				ID testids.UserID `gorm:"primaryKey;autoIncrement"`
			}
			type Bill struct {
				PayerID testids.UserID
				Payer   *Payer
			}
			return db.Create(&Bill{Payer: &Payer{}})
		},
		"OR REPLACE": func(db *gorm.DB) *gorm.DB { return db.Clauses(clause.Insert{Modifier: "OR REPLACE"}).Create(&Member{}) },
	} {
		t.Run(name, func(t *testing.T) {
			database := testdb.New(t, testdb.SQLite)
			database.DSN += "&_busy_timeout=300000"
			membersWith(t, database, "CREATE TABLE payers (id integer PRIMARY KEY)", "CREATE TABLE bills (payer_id integer)")
			db := use(t, database.GORM(t, gorm.Config{}), gormplugin.WithoutLease())
			other := db.Begin()
			check(t, other.Create(&Member{}).Error)
			time.AfterFunc(100*time.Millisecond, func() { other.Commit() })
			check(t, upsert(db).Error)
		})
	}
}
