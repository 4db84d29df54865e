package gormplugin_test

import (
	"crypto/rand"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-sql-driver/mysql"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/sqlx"
	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/types"
)

type leased = company[types.Snowflake44]

func idmintTables(t *testing.T, db *gorm.DB) []string {
	t.Helper()
	tables, err := db.Migrator().GetTables()
	check(t, err)
	return slices.DeleteFunc(tables, func(table string) bool { return !strings.HasPrefix(table, "idmint_") })
}

// wantLeased checks that the ID's node was reserved at least up to the ID's time.
func wantLeased(t *testing.T, db *gorm.DB, id types.Snowflake44) {
	t.Helper()
	const countBits = 9
	var until int64
	check(t, db.Raw("SELECT reserved_until FROM idmint_snowflake_nodes WHERE node = ?", id.Random()>>countBits).Row().Scan(&until))
	if until <= id.Time().UnixMilli() {
		t.Errorf("the node of %v is leased until %d, before the ID's time", id, until)
	}
}

func TestNewLeases(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db, row := use(t, database.GORM(t, gorm.Config{})), leased{}
		check(t, db.AutoMigrate(&row))
		check(t, db.Create(&row).Error)
		wantLeased(t, db, row.ID)

		var dry, shown leased
		check(t, db.Session(&gorm.Session{DryRun: true}).Create(&dry).Error)
		db.ToSQL(func(tx *gorm.DB) *gorm.DB { return tx.Create(&shown) })
		wantLeased(t, db, dry.ID)
		wantLeased(t, db, shown.ID)
	})
}

func TestWithoutLeaseNoDuplicateIsSilent(t *testing.T) {
	type (
		Indexed struct {
			ID    types.Snowflake44
			Trace types.Snowflake44 `gorm:"uniqueIndex" idmint:"auto"`
			Other types.RONUUID     `idmint:"auto"`
		}
		Bare struct {
			Trace types.Snowflake44 `idmint:"auto"`
		}
		Partial struct {
			Trace int64 `gorm:"uniqueIndex:,where:trace > 5" idmint:"auto"`
		}
		Composite struct {
			Tenant int               `gorm:"primaryKey"`
			ID     types.Snowflake44 `gorm:"primaryKey" idmint:"auto"`
		}
	)
	db := use(t, testdb.New(t, testdb.SQLite).GORM(t, gorm.Config{}), gormplugin.WithoutLease())
	check(t, db.AutoMigrate(&Indexed{}, &Bare{}, &Partial{}, &Composite{}))
	check(t, db.Create(&Indexed{}).Error)
	for _, model := range []any{&Bare{}, &Partial{}, &Composite{Tenant: 1}} {
		wantErrorText(t, db.Create(model).Error, "WithoutLease")
		equal(t, "rows", count(t, db.Model(model)), 0)
	}
	check(t, db.Create(&Bare{Trace: 7}).Error)
	equalSlices(t, idmintTables(t, db), nil)
}

func TestReadOnlyFileNeedsNoLeaseTables(t *testing.T) {
	database := testdb.New(t, testdb.SQLite)
	check(t, database.GORM(t, gorm.Config{}).AutoMigrate(&leased{}))
	database.DSN = "file:" + database.DSN + "&mode=ro"
	db, row := use(t, database.GORM(t, gorm.Config{})), leased{}
	equal(t, "rows", count(t, db.Model(&row)), 0)
	db.ToSQL(func(tx *gorm.DB) *gorm.DB { return tx.Create(&row) })
	equal(t, "a dry run's key is zero", row.ID.IsZero(), false)
	wantErrorText(t, db.Create(&leased{}).Error, "read")
}

func TestReadOnlyServerNeedsNoLeaseTables(t *testing.T) {
	database := testdb.New(t, testdb.Postgres)
	check(t, database.GORM(t, gorm.Config{}).AutoMigrate(&leased{}))
	database.DSN += "&default_transaction_read_only=on"
	db := use(t, database.GORM(t, gorm.Config{}))
	equal(t, "rows", count(t, db.Model(&leased{})), 0)
	wantErrorText(t, db.Create(&leased{}).Error, "read")
}

// asRole returns the database as a new role sees it, which has these privileges on one table.
func asRole(t *testing.T, database testdb.Database, privileges, table string) testdb.Database {
	t.Helper()
	admin, role := database.Open(t), "idmint_"+strings.ToLower(rand.Text()[:12])
	exec := func(statements ...string) {
		for _, statement := range statements {
			_, err := admin.Exec(statement)
			check(t, err)
		}
	}
	if database.Engine == testdb.Postgres {
		var schema string
		check(t, admin.QueryRow("SELECT current_schema()").Scan(&schema))
		exec("CREATE ROLE "+role, "GRANT USAGE ON SCHEMA "+schema+" TO "+role, "GRANT "+privileges+" ON "+table+" TO "+role)
		t.Cleanup(func() { exec("DROP OWNED BY "+role, "DROP ROLE "+role) })
		database.DSN += "&role=" + url.QueryEscape(role)
		return database
	}
	config, err := mysql.ParseDSN(database.DSN)
	check(t, err)
	for _, host := range []string{"'%'", "'localhost'"} { // an anonymous local account would match before the first
		exec("CREATE USER "+role+"@"+host, "GRANT "+privileges+" ON "+table+" TO "+role+"@"+host)
		t.Cleanup(func() { exec("DROP USER " + role + "@" + host) })
	}
	config.User, config.Passwd = role, ""
	database.DSN = config.FormatDSN()
	return database
}

func TestRoleThatCannotLease(t *testing.T) {
	type Legacy struct{ ID uint }
	for _, engine := range []testdb.Engine{testdb.Postgres, testdb.MariaDB, testdb.MySQL} {
		t.Run(string(engine), func(t *testing.T) {
			database := testdb.New(t, engine)
			check(t, database.GORM(t, gorm.Config{}).AutoMigrate(&leased{}))
			db := asRole(t, database, "SELECT, INSERT", "companies").GORM(t, gorm.Config{})

			for _, err := range []error{db.Use(gormplugin.New(gormplugin.WithSuidShard(0))), db.Create(&leased{}).Error} {
				for _, want := range []string{"CREATE TABLE", "idmint_snowflake_nodes", "idmint_suid_", "GRANT", "WithoutLease"} {
					wantErrorText(t, err, want)
				}
			}
			check(t, db.Table("companies").Create(&leased{ID: 7}).Error)
			check(t, db.Table("companies").Find(&[]Legacy{}).Error)

			check(t, db.Use(gormplugin.New(gormplugin.WithoutLease())))
			check(t, db.Create(&leased{}).Error)
		})
	}
}

func TestIgnoredDuplicateNeedsOnlySelectAndInsert(t *testing.T) {
	for _, engine := range []testdb.Engine{testdb.MariaDB, testdb.MySQL} {
		t.Run(string(engine), func(t *testing.T) {
			database := testdb.New(t, engine)
			membersWith(t, database, uniqueEmails)
			db := use(t, asRole(t, database, "SELECT, INSERT", "members").GORM(t, gorm.Config{}), gormplugin.WithoutLease())
			members := []Member{{Email: "b@x"}, {Email: "c@x", Note: "new"}, {Email: "a@x"}}
			check(t, db.Clauses(clause.Insert{Modifier: "IGNORE"}).Create(&members).Error)
			equalSlices(t, []types.Snowflake44{members[0].ID, members[2].ID}, []types.Snowflake44{2, 1})
			wantNoteAt(t, db, members[1])
		})
	}
}

// renamed is a dialector that idmint does not know.
type renamed struct{ gorm.Dialector }

func (renamed) Name() string { return "other" }

func TestUseWhereNoLeaseCanBeHad(t *testing.T) {
	for name, open := range map[string]func(*testing.T, testdb.Database) *gorm.DB{
		"a transaction": func(t *testing.T, database testdb.Database) *gorm.DB {
			tx := database.GORM(t, gorm.Config{}).Begin()
			t.Cleanup(func() { tx.Rollback() })
			return tx
		},
		"another dialector": func(t *testing.T, database testdb.Database) *gorm.DB {
			db, err := gorm.Open(renamed{database.Dialector(database.Open(t))})
			check(t, err)
			return db
		},
	} {
		t.Run(name, func(t *testing.T) {
			ids := testdb.New(t, testdb.SQLite).Open(t)
			for _, way := range []gormplugin.Option{gormplugin.WithoutLease(), gormplugin.WithIDDatabase(ids, sqlx.SQLite)} {
				database := testdb.New(t, testdb.SQLite)
				check(t, database.GORM(t, gorm.Config{}).AutoMigrate(&leased{}))
				db := open(t, database)
				err := db.Use(gormplugin.New())
				wantErrorText(t, err, "WithoutLease")
				wantErrorText(t, err, "WithIDDatabase")
				check(t, use(t, db, way).Create(&leased{}).Error)
			}
		})
	}
}

func TestLeaseOutlivesATestSuiteThatDropsEveryTable(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db := use(t, database.GORM(t, gorm.Config{}), gormplugin.WithSnowflakeLease(sqlx.WithSpan(time.Millisecond)))
		for _, table := range idmintTables(t, db) {
			check(t, db.Migrator().DropTable(table))
		}
		check(t, db.AutoMigrate(&leased{}))
		rows := make([]leased, 2000) // more than a span holds
		check(t, db.Create(&rows).Error)
		wantLeased(t, db, rows[len(rows)-1].ID)
	})
}

func TestNewIDBesideAnOpenTransaction(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db := impatient(t, use(t, database.GORM(t, gorm.Config{}), gormplugin.WithSnowflakeLease(sqlx.WithSpan(time.Millisecond))))
		check(t, db.AutoMigrate(&leased{}))
		poolOf(t, db).SetMaxOpenConns(1)
		var id types.Snowflake44
		check(t, db.Transaction(func(tx *gorm.DB) (err error) {
			check(t, tx.Create(&leased{ID: 1}).Error)
			time.Sleep(2 * time.Millisecond) // the span ends
			id, err = gormplugin.NewID[types.Snowflake44](db)
			return err
		}))
		wantLeased(t, db, id)
	})
}

func TestOnePluginOnSeveralHandles(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		plugin := gormplugin.New(gormplugin.WithSuidShard(0))
		inConfig := map[string]gorm.Plugin{"ids": plugin}
		used := database.GORM(t, gorm.Config{})
		check(t, used.Use(plugin))
		check(t, used.AutoMigrate(&leased{}))
		first, second := database.GORM(t, gorm.Config{Plugins: inConfig}), database.GORM(t, gorm.Config{Plugins: inConfig})
		for _, db := range []*gorm.DB{used, first, second} {
			poolOf(t, db).SetMaxOpenConns(1)
			check(t, impatient(t, db).Transaction(func(tx *gorm.DB) error { return tx.Create(&link{}).Error }))
			check(t, db.Create(&leased{}).Error)
			check(t, poolOf(t, db).Close()) // the others do not need it
		}
	})
}

func TestOnePluginOnSeveralDatabases(t *testing.T) {
	type Page struct {
		ID   types.Snowflake44
		Code types.Suid `idmint:"auto"`
	}
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		home := testdb.New(t, testdb.SQLite).GORM(t, gorm.Config{})
		plugin := gormplugin.New(gormplugin.WithSuidShard(0), gormplugin.WithIDDatabase(poolOf(t, home), sqlx.SQLite))
		tenants := []*gorm.DB{database.GORM(t, gorm.Config{PrepareStmt: true}), testdb.New(t, testdb.SQLite).GORM(t, gorm.Config{}), home}
		for i, db := range tenants {
			largest, page := types.Suid(i+1)*1_000_000, Page{}
			poolOf(t, db).SetMaxOpenConns(1)
			check(t, db.Use(plugin))
			check(t, db.AutoMigrate(&page))
			check(t, db.Create(&Page{Code: largest}).Error)
			check(t, impatient(t, db).Transaction(func(tx *gorm.DB) error { return tx.Create(&page).Error }))
			equal(t, "the Suid is past its own table's", page.Code > largest, true)
			wantLeased(t, home, page.ID)
		}
		equalSlices(t, slices.Concat(idmintTables(t, tenants[0]), idmintTables(t, tenants[1])), nil)
	})
}

func TestIDDatabaseOnTheHandlesOwnFile(t *testing.T) {
	type Page struct {
		ID   types.Snowflake44
		Code types.Suid `idmint:"auto"`
	}
	database := testdb.New(t, testdb.SQLite)
	db := use(t, database.GORM(t, gorm.Config{}), gormplugin.WithIDDatabase(database.Open(t), sqlx.SQLite),
		gormplugin.WithSuidShard(0), gormplugin.WithSnowflakeLease(sqlx.WithSpan(time.Millisecond)))
	check(t, db.AutoMigrate(&Page{}))
	check(t, db.Transaction(func(tx *gorm.DB) error {
		check(t, tx.Create(&Page{ID: 1, Code: 5000}).Error) // locks the file
		return tx.Create(make([]Page, 2000)).Error          // more than a span holds
	}))
	equal(t, "codes", count(t, db.Model(&Page{}).Distinct("code").Where("code > 5000")), 2000)
}

// The database answers to version() as CockroachDB does.
func TestUntestedEngineIsRefusedOnlyAsTheIDDatabase(t *testing.T) {
	type Page struct {
		ID   types.Snowflake44
		Code types.Suid `idmint:"auto"`
	}
	database := testdb.New(t, testdb.Postgres)
	address, err := url.Parse(database.DSN)
	check(t, err)
	query := address.Query()
	query.Set("options", query.Get("options")+",pg_catalog")
	address.RawQuery = query.Encode()
	database.DSN = address.String()
	db := database.GORM(t, gorm.Config{})
	check(t, db.Exec("CREATE FUNCTION version() RETURNS text LANGUAGE sql AS $$ SELECT 'CockroachDB CCL v25.1.0' $$").Error)

	for _, options := range [][]gormplugin.Option{nil, {gormplugin.WithoutLease(), gormplugin.WithSuidShard(0)}} {
		err := db.Use(gormplugin.New(options...))
		wantErrorText(t, err, "CockroachDB")
		wantErrorText(t, err, "WithIDDatabase")
	}
	use(t, db, gormplugin.WithSuidShard(0), gormplugin.WithIDDatabase(testdb.New(t, testdb.SQLite).Open(t), sqlx.SQLite))
	check(t, db.AutoMigrate(&Page{}))
	check(t, db.Create(&Page{}).Error)
	equalSlices(t, idmintTables(t, db), nil)
}

// The clock is that of package synctest, so the day passes at once.
func TestInsertsWaitForABusyPoolAsLongAsItTakes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := migrated(t, testdb.New(t, testdb.SQLite), &link{})
		pool := poolOf(t, db)
		pool.SetMaxOpenConns(1)
		busy, err := pool.Conn(t.Context())
		check(t, err)
		var writers sync.WaitGroup
		for i := range 20 {
			writers.Go(func() {
				if err := db.Create([]any{make([]link, 50), make([]leased, 50)}[i%2]).Error; err != nil {
					t.Error(err)
				}
			})
			time.Sleep(time.Hour)
		}
		check(t, busy.Close())
		writers.Wait()
		equal(t, "rows", count(t, db.Model(&link{})), 1000)
	})
}
