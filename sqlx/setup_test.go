package sqlx_test

import (
	"context"
	"crypto/rand"
	"database/sql"
	"database/sql/driver"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/go-sql-driver/mysql"

	"github.com/idmint/idmint/sqlx"
	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/types"
)

func newName() string { return "idmint_test_" + strings.ToLower(rand.Text()[:12]) }

// newRole returns the database as a new role sees it, which has only the grants given.
func newRole(t *testing.T, database testdb.Database, grants ...string) testdb.Database {
	t.Helper()
	admin, role := database.Open(t), newName()
	if database.Engine == testdb.Postgres {
		runSQL(t, admin, "CREATE ROLE "+role+" LOGIN PASSWORD '"+role+"'")
		t.Cleanup(func() { runSQL(t, admin, "DROP OWNED BY "+role, "DROP ROLE "+role) })
		address, err := url.Parse(database.DSN)
		succeed(t, err)
		address.User = url.UserPassword(role, role)
		database.DSN = address.String()
	} else {
		runSQL(t, admin, "CREATE USER "+role+" IDENTIFIED BY '"+role+"'")
		t.Cleanup(func() { runSQL(t, admin, "DROP USER "+role) })
		config, err := mysql.ParseDSN(database.DSN)
		succeed(t, err)
		config.User, config.Passwd = role, role
		database.DSN = config.FormatDSN()
	}
	for _, grant := range grants {
		runSQL(t, admin, "GRANT "+grant+" TO "+role)
	}
	return database
}

// counterGrants are the privileges in docs/deployment.md, but for those on the progress and the identity.
func counterGrants(t *testing.T, database testdb.Database) []string {
	t.Helper()
	grants := []string{"SELECT ON idmint_settings", "SELECT, UPDATE ON idmint_snowflake_nodes"}
	for _, counter := range []string{"idmint_suid_counter", "idmint_snowflake_counter"} {
		if database.Engine == testdb.Postgres {
			runSQL(t, database.Open(t), "REVOKE ALL ON FUNCTION "+counter+"_take FROM PUBLIC")
			grants = append(grants, "SELECT, UPDATE ON "+counter, "EXECUTE ON FUNCTION "+counter+"_take",
				"USAGE ON SCHEMA "+selectText(t, database.Open(t), "SELECT current_schema()")[0][0])
		} else {
			grants = append(grants, "SELECT, INSERT, DELETE ON "+counter)
		}
	}
	return grants
}

// migrate makes the tables as a migration tool would, twice over.
func migrate(t *testing.T, database testdb.Database) {
	t.Helper()
	store, err := sqlx.SuidStoreStatements(sqlx.Dialect(database.Dialect), 0)
	succeed(t, err)
	lease, err := sqlx.SnowflakeLeaseStatements(sqlx.Dialect(database.Dialect))
	succeed(t, err)
	runSQL(t, database.Open(t), slices.Concat(store, lease, store, lease)...)
}

// useEverything starts a process that reserves in each way, and returns its last Suid.
func useEverything(t *testing.T, database testdb.Database, log *journal) types.Suid {
	t.Helper()
	pool := poolOf(t, database, 1)
	store, lease := log.createStore(t, database, pool), openLease(t, database, pool, sqlx.WithLogger(log.logger()))
	fillAndEnd(t, lease, pool, 3, (*sql.Tx).Commit)
	nextID(t, lease)
	fillAndEnd(t, store, pool, 300, (*sql.Tx).Commit)
	succeed(t, store.Ping(t.Context()))
	return nextID(t, store)
}

func TestARoleThatRunsNoDDLHasEveryProtection(t *testing.T) {
	onEngines(t, testdb.Engines, func(t *testing.T, database testdb.Database) {
		var log journal
		migrate(t, database)
		application, admin := database, database.Open(t)
		if database.Engine != testdb.SQLite {
			application = newRole(t, database, append(counterGrants(t, database),
				"SELECT, INSERT, DELETE ON idmint_suid_progress", "SELECT, INSERT, UPDATE ON idmint_suid_identity")...)
		}
		if got := useEverything(t, application, &log); got.Block() != 3 {
			t.Errorf("block = %d, want 3", got.Block())
		}
		log.expect(t)
		runSQL(t, admin, backUp(t, database, admin)...)
		checkOneJump(t, useEverything(t, application, &log))
		log.expect(t, restored)
	})
}

func TestARoleWithoutTheGuardsTablesIsToldWhatToGrant(t *testing.T) {
	for name, setUp := range map[string]struct{ before, grants []string }{
		"they are missing": {before: []string{"DROP TABLE idmint_suid_progress, idmint_suid_identity"}},
		"it has no rights": {},
		"it may only read": {grants: []string{"SELECT ON idmint_suid_progress", "SELECT ON idmint_suid_identity"}},
	} {
		t.Run(name, func(t *testing.T) {
			onEngines(t, serverEngines, func(t *testing.T, database testdb.Database) {
				var log journal
				migrate(t, database)
				admin := database.Open(t)
				useEverything(t, database, &log)
				runSQL(t, admin, setUp.before...)
				application := newRole(t, database, append(counterGrants(t, database), setUp.grants...)...)
				if got := useEverything(t, application, &log); got.Block() > 10 {
					t.Errorf("block = %d", got.Block())
				}
				advice := log.expect(t, "Suids can repeat after a restore")[0]["sql"].(string)

				pool := application.Open(t)
				store := log.createStore(t, application, pool)
				reserveBlocks(t, store, 5)
				runSQL(t, admin, setCounter(database, 2)...)
				checkOneJump(t, nextID(t, store))
				log.expect(t, "Suids can repeat after a restore", wentBack)

				runSQL(t, admin, strings.Split(advice, "; ")...)
				useEverything(t, application, &log)
				log.expect(t)
			})
		})
	}
}

func TestTheGuardsTablesAreAddedToAnOlderStore(t *testing.T) {
	onEngines(t, serverEngines, func(t *testing.T, database testdb.Database) {
		var log journal
		pool := database.Open(t)
		reserveBlocks(t, log.createStore(t, database, pool), 3)
		runSQL(t, pool, "DROP TABLE idmint_suid_progress, idmint_suid_identity")
		concurrently(t, 4, func(int) error {
			if got := nextID(t, log.createStore(t, database, poolOf(t, database, 1))); got.Block() < 4 || got.Block() > 20 {
				t.Errorf("block = %d, want one soon after 3", got.Block())
			}
			return nil
		})
		log.expect(t)
		runSQL(t, pool, backUp(t, database, pool)...)
		checkOneJump(t, nextID(t, log.createStore(t, database, pool)))
	})
}

func TestARoleThatMayOnlyInsertIsToldWhatToGrant(t *testing.T) {
	onEngines(t, serverEngines, func(t *testing.T, database testdb.Database) {
		var log journal
		migrate(t, database)
		admin := database.Open(t)
		runSQL(t, admin, "CREATE TABLE events (id bigint PRIMARY KEY)")
		pool := poolOf(t, newRole(t, database, append(counterGrants(t, database), "INSERT ON events")...), 1)
		store, tx := log.createStore(t, database, pool), beginTx(t, pool)
		succeed(t, store.AdvancePastKeys(t.Context(), tx, "events", "id"))
		runSQL(t, tx, "INSERT INTO events VALUES (5000)")
		succeed(t, tx.Commit())

		runSQL(t, admin, log.expect(t, "after a restore", "may not read them")[1]["sql"].(string))
		succeed(t, store.AdvancePastKeys(t.Context(), nil, "events", "id"))
		if got := nextID(t, store); got <= 5000 {
			t.Errorf("got %d, which is not past the key", got)
		}
	})
}

func TestUnsafeSettingsAreNamedOnce(t *testing.T) {
	t.Run("sqlite", func(t *testing.T) {
		var log journal
		database := testdb.New(t, testdb.SQLite)
		useEverything(t, withParameter(database, "_journal_mode=OFF"), &log)
		log.expect(t, "journal_mode")
		database.DSN = ":memory:"
		useEverything(t, database, &log)
		log.expect(t)
	})
	onEngines(t, mysqlEngines, func(t *testing.T, database testdb.Database) {
		var log journal
		migrate(t, database)
		runSQL(t, database.Open(t), "ALTER TABLE idmint_suid_counter ENGINE=MyISAM")
		useEverything(t, database, &log)
		log.expect(t, "use ENGINE=InnoDB for idmint_suid_counter")
	})
}

// The test has a PostgreSQL database to itself, since other tests' schemas have stores.
func TestASecondStoreIsRefused(t *testing.T) {
	shared, name := testdb.New(t, testdb.Postgres), newName()
	admin := shared.Open(t)
	runSQL(t, admin, "CREATE DATABASE "+name)
	t.Cleanup(func() { runSQL(t, admin, "DROP DATABASE "+name+" WITH (FORCE)") })
	withPath := func(path string) testdb.Database {
		database := shared
		address, err := url.Parse(shared.DSN)
		succeed(t, err)
		query := address.Query()
		query.Set("options", "-csearch_path="+path)
		address.Path, address.RawQuery = name, query.Encode()
		database.DSN = address.String()
		return database
	}
	var log journal
	create := func(database testdb.Database, config sqlx.SuidStoreConfig) (*sqlx.SuidStore, error) {
		config.Logger = log.logger()
		return config.Create(t.Context(), database.Open(t), sqlx.Postgres)
	}
	refused := func(database testdb.Database, rival string) {
		t.Helper()
		_, err := create(database, sqlx.SuidStoreConfig{})
		failWith(t, err, "the schema "+rival+" has a Suid block store")
	}
	runSQL(t, withPath("public").Open(t), "CREATE SCHEMA api", "CREATE SCHEMA worker", "CREATE SCHEMA reports", "CREATE SCHEMA tenant", "CREATE SCHEMA late",
		"CREATE TABLE api.orders (id bigint PRIMARY KEY)")
	useEverything(t, withPath("api,public"), &log)

	refused(withPath("worker,public"), "api")
	refused(withPath("public"), "api")
	refused(newRole(t, withPath("api,worker"), "ALL ON SCHEMA worker"), "api")
	useEverything(t, withPath("worker,api"), &log)
	_, err := create(withPath("reports,public"), sqlx.SuidStoreConfig{Shard: 1})
	succeed(t, err)
	log.expect(t)

	// A connection with one schema of its own is refused only when it reaches into another's.
	tenant, err := create(withPath("tenant"), sqlx.SuidStoreConfig{})
	succeed(t, err)
	failWith(t, tenant.AdvancePastKeys(t.Context(), nil, "api.orders", "id"), "the schema api has a Suid block store")

	_, err = create(withPath("public"), sqlx.SuidStoreConfig{SchemaPerTenant: true})
	succeed(t, err)
	log.expect(t)
	refused(withPath("late"), "public")
	_, err = create(withPath("tenant"), sqlx.SuidStoreConfig{})
	succeed(t, err)
	log.expect(t, "the schema public has a Suid block store")

	openLease(t, shared, withPath("late,public").Open(t), sqlx.WithLogger(log.logger()))
	log.expect(t, "another schema has a Snowflake44 lease")
}

// statementLog is a connector that lists the statements sent through it.
type statementLog struct {
	driver     driver.Driver
	dsn        string
	statements []string
}

func (l *statementLog) Driver() driver.Driver { return l.driver }

func (l *statementLog) Connect(context.Context) (driver.Conn, error) {
	conn, err := l.driver.Open(l.dsn)
	return loggedConn{conn, l}, err
}

// loggedConn hides the driver's shortcuts, so that database/sql prepares every statement.
type loggedConn struct {
	driver.Conn
	log *statementLog
}

func (c loggedConn) Prepare(query string) (driver.Stmt, error) {
	c.log.statements = append(c.log.statements, query)
	return c.Conn.Prepare(query)
}

func (c loggedConn) BeginTx(ctx context.Context, options driver.TxOptions) (driver.Tx, error) {
	c.log.statements = append(c.log.statements, "BEGIN", "COMMIT")
	return c.Conn.(driver.ConnBeginTx).BeginTx(ctx, options)
}

func TestStatementsOfAStart(t *testing.T) {
	type counts struct{ open, span, block int }
	want := map[testdb.Engine]counts{
		testdb.Postgres: {3, 2, 1},
		testdb.MariaDB:  {3, 3, 6},
		testdb.MySQL:    {3, 3, 6},
		testdb.SQLite:   {3, 5, 4}, // three of each reservation set PRAGMA synchronous
	}
	onEngines(t, testdb.Engines, func(t *testing.T, database testdb.Database) {
		useEverything(t, database, new(journal))
		log := &statementLog{driver: database.Open(t).Driver(), dsn: database.DSN}
		pool := sql.OpenDB(log)
		defer pool.Close()
		check := func(what string, want int) {
			t.Helper()
			if len(log.statements) != want {
				t.Errorf("%s took %d statements, want %d: %q", what, len(log.statements), want, log.statements)
			}
			log.statements = nil
		}
		store, lease := createStore(t, database, pool, 0), openLease(t, database, pool)
		check("opening a store and a lease", want[database.Engine].open)
		nextID(t, lease)
		check("the first Snowflake44", want[database.Engine].span)

		runSQL(t, database.Open(t), "CREATE TABLE orders (id bigint PRIMARY KEY)", "INSERT INTO orders VALUES (2000)")
		succeed(t, store.AdvancePastKeys(t.Context(), nil, "orders", "id"))
		check("checking a table", 1)
		nextID(t, store)
		check("the first Suid", want[database.Engine].block)
		for range types.SuidsPerBlock - 1 {
			nextID(t, store)
		}
		check("the rest of its block", 0)
	})
}
