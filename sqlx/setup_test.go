package sqlx_test

import (
	"context"
	"crypto/rand"
	"database/sql"
	"database/sql/driver"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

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

// runAdvice runs the SQL that an error asks an administrator for.
func runAdvice(t *testing.T, admin *sql.DB, err error) {
	t.Helper()
	if err == nil {
		t.Fatal("there is no error")
	}
	_, script, found := strings.Cut(err.Error(), "have an administrator run:\n")
	if !found {
		t.Fatalf("the error has no SQL: %v", err)
	}
	if strings.Contains(script, "$$") { // PostgreSQL takes a whole script
		runSQL(t, admin, script)
	} else {
		runSQL(t, admin, strings.Split(script, ";\n")...)
	}
}

// storeGrants are the privileges in docs/deployment.md, with others on the marks and the identity.
func storeGrants(t *testing.T, database testdb.Database, others ...string) []string {
	t.Helper()
	if database.Engine != testdb.Postgres {
		return append(others, "SELECT ON idmint_settings", "SELECT, INSERT, DELETE ON idmint_suid_counter")
	}
	runSQL(t, database.Open(t), "REVOKE ALL ON FUNCTION idmint_suid_counter_take FROM PUBLIC")
	return append(others, "SELECT ON idmint_settings", "SELECT, UPDATE ON idmint_suid_counter", "EXECUTE ON FUNCTION idmint_suid_counter_take", schemaUsage(t, database))
}

var guardGrants = []string{"SELECT, INSERT, DELETE ON idmint_suid_marks", "SELECT, INSERT, UPDATE ON idmint_suid_identity"}

func schemaUsage(t *testing.T, database testdb.Database) string {
	t.Helper()
	return "USAGE ON SCHEMA " + selectText(t, database.Open(t), "SELECT current_schema()")[0][0]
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
	store := log.createStore(t, database, pool)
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
			application = newRole(t, database, storeGrants(t, database, guardGrants...)...)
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

func TestGrantStatementsAreEnough(t *testing.T) {
	onEngines(t, serverEngines, func(t *testing.T, database testdb.Database) {
		migrate(t, database)
		var grants []string
		if database.Engine == testdb.Postgres {
			grants = append(grants, schemaUsage(t, database))
		}
		application := newRole(t, database, grants...)
		role := regexp.MustCompile(`idmint_test_\w+`).FindString(application.DSN)
		if database.Engine != testdb.Postgres {
			role += "@%"
		}
		lease, store, err := sqlx.GrantStatements(sqlx.Dialect(database.Dialect), role)
		succeed(t, err)
		runSQL(t, database.Open(t), slices.Concat(lease, store)...)
		useEverything(t, application, new(journal))
		nextID(t, openLease(t, application, application.Open(t)))
	})
}

func TestGrantStatementsKeepARoleAName(t *testing.T) {
	for d, want := range map[sqlx.Dialect]string{sqlx.Postgres: "\"a\"\"`;@b@10.%\"", sqlx.MySQL: "`a\"``;@b`@`10.%`"} {
		lease, _, err := sqlx.GrantStatements(d, "a\"`;@b@10.%")
		if want = "GRANT SELECT ON idmint_settings TO " + want; err != nil || lease[0] != want {
			t.Errorf("got %q, want %s first: %v", lease, want, err)
		}
		_, _, err = sqlx.GrantStatements(d, "")
		failWith(t, err, "not the name of a role")
	}
	_, _, err := sqlx.GrantStatements(sqlx.SQLite, "app")
	failWith(t, err, "has no roles")
}

func TestARoleThatLacksAPrivilegeIsRefusedWithTheSQL(t *testing.T) {
	for name, setUp := range map[string]struct{ before, grants []string }{
		"tables are missing": {before: []string{"DROP TABLE idmint_suid_marks, idmint_suid_identity"}},
		"it has no rights":   {},
		"it may only read":   {grants: []string{"SELECT ON idmint_suid_marks", "SELECT ON idmint_suid_identity"}},
	} {
		t.Run(name, func(t *testing.T) {
			onEngines(t, serverEngines, func(t *testing.T, database testdb.Database) {
				var log journal
				admin := database.Open(t)
				useEverything(t, database, &log)
				runSQL(t, admin, setUp.before...)
				application := newRole(t, database, storeGrants(t, database, setUp.grants...)...)
				_, err := sqlx.CreateSuidStore(t.Context(), application.Open(t), sqlx.Dialect(database.Dialect), 0)
				runAdvice(t, admin, err)
				if got := useEverything(t, application, &log); got.Block() > 10 {
					t.Errorf("block = %d", got.Block())
				}
				log.expect(t)
				runSQL(t, admin, backUp(t, database, admin)...)
				checkOneJump(t, useEverything(t, application, &log))
			})
		})
	}
}

func TestARoleThatCannotCreateTheStoreIsRefusedWithTheSQL(t *testing.T) {
	onEngines(t, serverEngines, func(t *testing.T, database testdb.Database) {
		admin, grants := database.Open(t), []string{"SELECT ON orders"}
		runSQL(t, admin, "CREATE TABLE orders (id bigint PRIMARY KEY)")
		if database.Engine == testdb.Postgres {
			grants = append(grants, schemaUsage(t, database))
		}
		application := newRole(t, database, grants...)
		_, err := sqlx.CreateSuidStore(t.Context(), application.Open(t), sqlx.Dialect(database.Dialect), 0)
		runAdvice(t, admin, err)
		useEverything(t, application, new(journal))
	})
}

func TestALockAtStartUpIsWaitedFor(t *testing.T) {
	var log journal
	database := testdb.New(t, testdb.Postgres)
	admin := database.Open(t)
	useEverything(t, database, &log)
	locker := beginTx(t, admin)
	runSQL(t, locker, "LOCK TABLE idmint_suid_marks")
	sent := &statementLog{driver: admin.Driver(), dsn: withParameter(database, "lock_timeout=20").DSN}
	sent.watch = func() {
		if n := len(sent.statements); slices.Contains(sent.statements[:n-1], sent.statements[n-1]) {
			_ = locker.Rollback() // the store is trying again
		}
	}
	pool := sql.OpenDB(sent)
	defer pool.Close()
	store := log.createStore(t, database, pool)
	log.expect(t)
	runSQL(t, admin, backUp(t, database, admin)...)
	checkOneJump(t, nextID(t, store))
}

// Such a store has no marks. It may have a table of its progress, and an identity with more parts.
func TestAnOlderStoreIsMigrated(t *testing.T) {
	onEngines(t, serverEngines, func(t *testing.T, database testdb.Database) {
		var log journal
		pool := database.Open(t)
		reserveBlocks(t, log.createStore(t, database, pool), 3)
		runSQL(t, pool, "DROP TABLE idmint_suid_marks, idmint_suid_identity", "DELETE FROM idmint_settings WHERE name = 'suid.id'")
		concurrently(t, 4, func(int) error {
			if got := nextID(t, log.createStore(t, database, poolOf(t, database, 1))); got.Block() < 4 || got.Block() > 20 {
				t.Errorf("block = %d, want one soon after 3", got.Block())
			}
			return nil
		})
		log.expect(t)

		longer := "UPDATE idmint_suid_identity SET identity = CONCAT(identity, ' created 1700000000') WHERE id = 1"
		if database.Engine == testdb.Postgres {
			longer = "UPDATE idmint_suid_identity SET identity = 'system 7 ' || identity || ' sequence 9', seal = txid_current() % 4294967296"
		}
		runSQL(t, pool, longer, "DROP TABLE idmint_suid_marks",
			"CREATE TABLE idmint_suid_progress (next_position bigint, claim bigint)", "INSERT INTO idmint_suid_progress VALUES (25600, 1)")
		checkOneJump(t, nextID(t, log.createStore(t, database, pool)))
		log.expect(t, wentBack)
	})
}

func TestAnOlderStoreDoesNotOpenWhileItsProgressIsLocked(t *testing.T) {
	var log journal
	database := testdb.New(t, testdb.Postgres)
	pool := database.Open(t)
	log.createStore(t, database, pool)
	runSQL(t, pool, "CREATE TABLE idmint_suid_progress (next_position bigint, claim bigint)", "INSERT INTO idmint_suid_progress VALUES (25600, 1)")
	locker := beginTx(t, pool)
	runSQL(t, locker, "LOCK TABLE idmint_suid_progress")

	impatient := database
	impatient.DSN += "&lock_timeout=20"
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	if _, err := sqlx.CreateSuidStore(ctx, impatient.Open(t), sqlx.Postgres, 0); err == nil {
		t.Error("the store opened without reading its progress")
	}
	succeed(t, locker.Rollback())
	checkOneJump(t, nextID(t, log.createStore(t, database, pool)))
}

func TestARoleThatMayOnlyInsertIsToldWhatToGrant(t *testing.T) {
	onEngines(t, serverEngines, func(t *testing.T, database testdb.Database) {
		var log journal
		migrate(t, database)
		admin := database.Open(t)
		runSQL(t, admin, "CREATE TABLE events (id bigint PRIMARY KEY)")
		pool := poolOf(t, newRole(t, database, append(storeGrants(t, database, guardGrants...), "INSERT ON events")...), 1)
		store, tx := log.createStore(t, database, pool), beginTx(t, pool)
		succeed(t, store.AdvancePastKeys(t.Context(), tx, "events", "id"))
		runSQL(t, tx, "INSERT INTO events VALUES (5000)")
		succeed(t, tx.Commit())

		runSQL(t, admin, log.expect(t, "may not read them")[0]["sql"].(string))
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

// ownPostgresDatabase is for tests that other tests' schemas would disturb, or that would disturb them.
func ownPostgresDatabase(t *testing.T) (withPath func(searchPath string) testdb.Database) {
	t.Helper()
	shared, name := testdb.New(t, testdb.Postgres), newName()
	admin := shared.Open(t)
	runSQL(t, admin, "CREATE DATABASE "+name)
	t.Cleanup(func() { runSQL(t, admin, "DROP DATABASE "+name+" WITH (FORCE)") })
	return func(path string) testdb.Database {
		database := shared
		address, err := url.Parse(shared.DSN)
		succeed(t, err)
		query := address.Query()
		query.Set("options", "-csearch_path="+path)
		address.Path, address.RawQuery = name, query.Encode()
		database.DSN = address.String()
		return database
	}
}

func TestTablesThatWouldHaltASubscriberAreNotCreatedUnasked(t *testing.T) {
	withPath := ownPostgresDatabase(t)
	ctx, pool := t.Context(), withPath("public").Open(t)
	runSQL(t, pool, "CREATE PUBLICATION everything FOR ALL TABLES")
	_, leaseErr := sqlx.CreateSnowflakeLease(ctx, pool, sqlx.Postgres)
	_, storeErr := sqlx.CreateSuidStore(ctx, pool, sqlx.Postgres, 0)
	failWith(t, leaseErr, "on each subscriber run:\nCREATE TABLE IF NOT EXISTS public.idmint_settings")
	failWith(t, storeErr, "REFRESH PUBLICATION")
	if n := selectInt(t, pool, "SELECT COUNT(*) FROM pg_class WHERE relname LIKE 'idmint%'"); n != 0 {
		t.Fatalf("the refusal left %d objects", n)
	}
	_, script, _ := strings.Cut(storeErr.Error(), "then here:")
	script, _, _ = strings.Cut(script, "and then on each")
	runSQL(t, pool, script)
	useEverything(t, withPath("public"), new(journal))
}

// Aurora refuses to give the position of its log.
func TestAServerWithoutATimelineKeepsTheOtherProtections(t *testing.T) {
	var log journal
	database := ownPostgresDatabase(t)("public")
	admin := database.Open(t)
	useEverything(t, database, &log)
	runSQL(t, admin, "REVOKE ALL ON FUNCTION pg_current_wal_lsn FROM PUBLIC")
	application := newRole(t, database, storeGrants(t, database, guardGrants...)...)
	useEverything(t, application, &log)
	log.expect(t)

	runSQL(t, admin, setCounter(database, 1)...)
	checkOneJump(t, useEverything(t, application, &log))
	runSQL(t, admin, backUp(t, database, admin)...)
	useEverything(t, application, &log)
	log.expect(t, wentBack, restored)

	// A role that can read the timeline finds none recorded, which may hide a promotion.
	for _, role := range []testdb.Database{database, application, database} {
		useEverything(t, role, &log)
	}
	log.expect(t, restored)
}

// Neon's timeline never changes, but a restore gives it another branch.
func TestANeonRestoreIsNoticed(t *testing.T) {
	var log journal
	database := testdb.New(t, testdb.Postgres)
	useEverything(t, withParameter(database, "neon.timeline_id=aa"), &log)
	useEverything(t, withParameter(database, "neon.timeline_id=aa"), &log)
	log.expect(t)
	checkOneJump(t, useEverything(t, withParameter(database, "neon.timeline_id=bb"), &log))
	log.expect(t, restored)
}

func TestASecondStoreIsRefused(t *testing.T) {
	var log journal
	withPath := ownPostgresDatabase(t)
	create := func(database testdb.Database, shard int, options ...sqlx.StoreOption) (*sqlx.SuidStore, error) {
		return sqlx.CreateSuidStore(t.Context(), database.Open(t), sqlx.Postgres, shard, append(options, sqlx.WithStoreLogger(log.logger()))...)
	}
	refused := func(database testdb.Database, rival string) {
		t.Helper()
		_, err := create(database, 0)
		failWith(t, err, "the schema "+rival+" has a Suid block store")
	}
	runSQL(t, withPath("public").Open(t), "CREATE SCHEMA api", "CREATE SCHEMA worker", "CREATE SCHEMA reports", "CREATE SCHEMA tenant", "CREATE SCHEMA late",
		"CREATE TABLE api.orders (id bigint PRIMARY KEY)")
	useEverything(t, withPath("api,public"), &log)

	refused(withPath("worker,public"), "api")
	refused(withPath("public"), "api")
	refused(newRole(t, withPath("api,worker"), "ALL ON SCHEMA worker"), "api")
	useEverything(t, withPath("worker,api"), &log)
	_, err := create(withPath("reports,public"), 1)
	succeed(t, err)
	log.expect(t)

	// A connection with one schema of its own is refused only when it reaches into another's.
	tenant, err := create(withPath("tenant"), 0)
	succeed(t, err)
	failWith(t, tenant.AdvancePastKeys(t.Context(), nil, "api.orders", "id"), "the schema api has a Suid block store")

	_, err = create(withPath("public"), 0, sqlx.WithSchemaPerTenant())
	succeed(t, err)
	log.expect(t)
	refused(withPath("late"), "public")
	_, err = create(withPath("tenant"), 0)
	succeed(t, err)
	log.expect(t, "the schema public has a Suid block store")
}

// statementLog is a connector that lists the statements sent through it.
type statementLog struct {
	driver     driver.Driver
	dsn        string
	statements []string
	watch      func() // is called after each is listed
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
	if c.log.watch != nil {
		c.log.watch()
	}
	return c.Conn.Prepare(query)
}

func (c loggedConn) BeginTx(ctx context.Context, options driver.TxOptions) (driver.Tx, error) {
	c.log.statements = append(c.log.statements, "BEGIN", "COMMIT")
	return c.Conn.(driver.ConnBeginTx).BeginTx(ctx, options)
}

func TestARunningStoreSeldomQueries(t *testing.T) {
	perBlock := map[testdb.Engine]int{
		testdb.Postgres: 5,
		testdb.MariaDB:  6,
		testdb.MySQL:    6,
		testdb.SQLite:   8, // three set PRAGMA synchronous
	}
	onEngines(t, testdb.Engines, func(t *testing.T, database testdb.Database) {
		log := &statementLog{driver: database.Open(t).Driver(), dsn: database.DSN}
		pool := sql.OpenDB(log)
		defer pool.Close()
		store := createStore(t, database, pool, 0)
		log.statements = nil
		for range types.SuidsPerBlock {
			nextID(t, store)
		}
		if want := perBlock[database.Engine]; len(log.statements) != want {
			t.Errorf("a block took %d statements, want %d: %q", len(log.statements), want, log.statements)
		}
	})
}
