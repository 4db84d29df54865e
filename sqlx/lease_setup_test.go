package sqlx_test

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/idmint/idmint/sqlx"
	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/types"
)

// schemaGrant lets a new role reach the database, and nothing of the lease.
func schemaGrant(t *testing.T, database testdb.Database) []string {
	t.Helper()
	if database.Engine != testdb.Postgres {
		return []string{"SHOW VIEW ON *"}
	}
	return []string{"USAGE ON SCHEMA " + currentSchema(t, database, database.Open(t))}
}

// leaseInEachWay takes IDs from a committed span, a pending one, and a renewed one.
func leaseInEachWay(t *testing.T, database testdb.Database, options ...sqlx.LeaseOption) []types.Snowflake44 {
	t.Helper()
	pool := poolOf(t, database, 1)
	lease := openLease(t, database, pool, options...)
	ids := []types.Snowflake44{nextID(t, lease)}
	tx := beginWithoutSpan(t, lease, pool)
	ids = append(ids, fillIDs(t, lease, tx, 3)...)
	succeed(t, tx.Commit())
	ids = append(ids, nextID(t, lease))
	lease.WaitForRenewal()
	checkRising(t, ids)
	return ids
}

func TestALeaseNeedsTwoTablesAndNoDDL(t *testing.T) {
	onEngines(t, serverEngines, func(t *testing.T, database testdb.Database) {
		statements, err := sqlx.SnowflakeLeaseStatements(sqlx.Dialect(database.Dialect))
		succeed(t, err)
		runSQL(t, database.Open(t), slices.Concat(statements, statements)...)
		var log journal
		role := newRole(t, database, append(schemaGrant(t, database), "SELECT ON idmint_settings", "SELECT, UPDATE ON idmint_snowflake_nodes")...)
		leaseInEachWay(t, role, sqlx.WithLogger(log.logger()))
		log.expect(t)
	})
}

func TestARoleThatCannotLeaseIsToldWhatToRun(t *testing.T) {
	onEngines(t, serverEngines, func(t *testing.T, database testdb.Database) {
		// The first role finds no tables, and the others find those that were made for it.
		for _, grants := range [][]string{nil, nil, {"SELECT ON idmint_settings"}, {"SELECT ON idmint_settings", "SELECT ON idmint_snowflake_nodes"}} {
			role := newRole(t, database, append(schemaGrant(t, database), grants...)...)
			_, err := sqlx.CreateSnowflakeLease(t.Context(), role.Open(t), sqlx.Dialect(database.Dialect))
			if err == nil {
				t.Fatalf("a role with %q has a lease", grants)
			}
			summary, advice, found := strings.Cut(err.Error(), "run:\n")
			namesRemedy := strings.Contains(summary, "idmint sql "+database.Dialect+" --node-bits 10 --grant ROLE") && strings.Contains(summary, "GRANT SELECT, UPDATE")
			if strings.Contains(advice, "CREATE TABLE") && !namesRemedy {
				t.Errorf("the command and the grants do not come before the long script: %s", summary)
			}
			if !found {
				t.Fatalf("with %q the error has no SQL: %v", grants, err)
			}
			runSQL(t, database.Open(t), strings.Split(advice, ";\n")...)
			leaseInEachWay(t, role)
		}
	})
}

func TestALeaseOpensOnAReadOnlyDatabaseAndWorksOnceThatIsWritable(t *testing.T) {
	onEngines(t, testdb.Engines, func(t *testing.T, database testdb.Database) {
		modes := map[string][2]string{
			"sqlite":   {"PRAGMA query_only = ON", "PRAGMA query_only = OFF"},
			"postgres": {"SET default_transaction_read_only = on", "SET default_transaction_read_only = off"},
			"mysql":    {"SET SESSION TRANSACTION READ ONLY", "SET SESSION TRANSACTION READ WRITE"},
		}[database.Dialect]
		pool := poolOf(t, database, 1)
		for range 2 { // without the tables, and with them
			runSQL(t, pool, modes[0])
			lease := openLease(t, database, pool)
			_, err := lease.Next(t.Context())
			failWith(t, err, "the database is read-only")
			if id, ok := lease.NextOffline(); ok {
				t.Errorf("a lease that has had no span made %v", id)
			}
			runSQL(t, pool, modes[1])
			checkLeased(t, pool, nextID(t, lease))
		}
	})
}

func TestALeaseMendsItsTables(t *testing.T) {
	onEngines(t, testdb.Engines, func(t *testing.T, database testdb.Database) {
		for _, connections := range []int{1, 3} {
			pool, ids := poolOf(t, database, connections), newLedger[types.Snowflake44](t)
			lease := openLease(t, database, pool, hourSpan)
			for _, damage := range [][]string{
				{"DELETE FROM idmint_snowflake_nodes"},
				{"DELETE FROM idmint_settings"},
				{"DELETE FROM idmint_snowflake_nodes", "DELETE FROM idmint_settings"},
				{"DROP TABLE idmint_snowflake_nodes", "DROP TABLE idmint_settings"},
			} {
				runSQL(t, pool, damage...)
				lease.EndSpan()
				checkLeased(t, pool, nextID(t, lease))

				runSQL(t, pool, damage...)
				tx := beginWithoutSpan(t, lease, pool)
				ids.add(fillIDs(t, lease, tx, 1000)...)
				selectInt(t, tx, "SELECT 1") // the transaction is still usable
				succeed(t, tx.Commit())
				lease.WaitForRenewal()
				if n := selectInt(t, pool, "SELECT COUNT(*) FROM idmint_snowflake_nodes"); n != 1024 {
					t.Errorf("after %q there are %d nodes", damage, n)
				}
			}
		}
	})
}

// switchable is a connector to a database that can be down, or slow to wake.
type switchable struct {
	driver driver.Driver
	dsn    string
	down   atomic.Bool
	delay  atomic.Int64 // a time.Duration
}

var errDown = errors.New("the database is down")

func (s *switchable) Driver() driver.Driver { return s.driver }

func (s *switchable) Connect(context.Context) (driver.Conn, error) {
	if s.down.Load() {
		return nil, errDown
	}
	time.Sleep(time.Duration(s.delay.Load()))
	return s.driver.Open(s.dsn)
}

func TestNextBesideTxWaitsForADatabaseThatIsSlowToWake(t *testing.T) {
	database := testdb.New(t, testdb.SQLite)
	connector := &switchable{driver: database.Open(t).Driver(), dsn: database.DSN}
	pool := sql.OpenDB(connector)
	defer pool.Close()
	pool.SetMaxIdleConns(0)
	lease := openLease(t, database, pool)
	lease.EndSpan()
	connector.delay.Store(int64(700 * time.Millisecond))
	asked := time.Now()
	id, err := lease.NextBesideTx(t.Context())
	if succeed(t, err); id.Time().Before(asked.Add(600 * time.Millisecond)) {
		t.Errorf("the ID has the time %v, from before the database woke", id.Time())
	}
}

func TestIDsGoOnThroughAnOutageUntilTheSpanEnds(t *testing.T) {
	onEngines(t, testdb.Engines, func(t *testing.T, database testdb.Database) {
		connector := &switchable{driver: database.Open(t).Driver(), dsn: database.DSN}
		pool := sql.OpenDB(connector)
		defer pool.Close()
		pool.SetMaxIdleConns(0)
		long, short := openLease(t, database, pool, hourSpan), openLease(t, database, pool, sqlx.WithSpan(50*time.Millisecond))
		last := nextID(t, short)

		connector.down.Store(true)
		id, err := last, error(nil)
		for ; err == nil; id, err = short.Next(t.Context()) {
			last = id
			time.Sleep(time.Millisecond)
		}
		if !errors.Is(err, errDown) {
			t.Errorf("after the span: %v, want the database's error", err)
		}
		checkLeased(t, database.Open(t), last)
		if id, err := short.NextBesideTx(t.Context()); !errors.Is(err, errDown) {
			t.Errorf("NextBesideTx gave %v, %v; want the database's error, and no ID with an old time", id, err)
		}
		nextID(t, long)

		connector.down.Store(false)
		checkRising(t, []types.Snowflake44{last, nextID(t, short)})
	})
}

func TestLeasesAreCreatedByManyAtOnce(t *testing.T) {
	onEngines(t, testdb.Engines, func(t *testing.T, database testdb.Database) {
		ids := newLedger[types.Snowflake44](t)
		concurrently(t, 6, func(int) error {
			lease, err := sqlx.CreateSnowflakeLease(t.Context(), poolOf(t, patient(database), 1), sqlx.Dialect(database.Dialect))
			if err != nil {
				return err
			}
			id, err := lease.Next(t.Context())
			ids.add(id)
			return err
		})
	})
}

func TestOtherSettingsStopNewAndRunningLeases(t *testing.T) {
	onEngines(t, testdb.Engines, func(t *testing.T, database testdb.Database) {
		pool := database.Open(t)
		running := openLease(t, database, pool)
		for _, change := range []struct{ setting, want string }{
			{"node_bits", "records 3 node bits"},
			{"schema_version", "has schema version 3"},
		} {
			runSQL(t, pool, "UPDATE idmint_settings SET value = 3 WHERE name = 'snowflake."+change.setting+"'")
			_, err := sqlx.CreateSnowflakeLease(t.Context(), pool, sqlx.Dialect(database.Dialect))
			failWith(t, err, change.want)
			running.EndSpan()
			_, err = running.Next(t.Context())
			failWith(t, err, change.want)
		}
	})
}

func TestSchemaVersion1LeavesTheHighestNodeToItsCounter(t *testing.T) {
	database := testdb.New(t, testdb.SQLite)
	pool := database.Open(t)
	statements, err := sqlx.SnowflakeLeaseStatements(sqlx.SQLite, sqlx.WithNodeBits(1))
	succeed(t, err)
	runSQL(t, pool, append(statements, "UPDATE idmint_settings SET value = 1 WHERE name = 'snowflake.schema_version'")...)
	for range 3 { // they take turns on the only other node
		if id := nextID(t, openLease(t, database, pool, sqlx.WithNodeBits(1), hourSpan)); nodeOf(id, 1) != 0 {
			t.Errorf("%v has the highest node", id)
		}
	}
}

func TestLeasingUnderUnusualSessionSettings(t *testing.T) {
	settings := map[testdb.Engine]string{
		testdb.SQLite:   "_journal_mode=WAL&_txlock=immediate&_synchronous=OFF",
		testdb.Postgres: "default_transaction_isolation=serializable&synchronous_commit=off&default_query_exec_mode=simple_protocol&timezone=Asia/Tokyo",
		testdb.MariaDB:  "autocommit=0&sql_mode='ANSI'&time_zone='%2B09:00'&sql_safe_updates=1&innodb_snapshot_isolation=ON",
		testdb.MySQL:    "autocommit=0&sql_mode='ANSI'&time_zone='%2B09:00'&sql_safe_updates=1&interpolateParams=true&binlog_format=STATEMENT",
	}
	onEngines(t, testdb.Engines, func(t *testing.T, database testdb.Database) {
		for _, id := range leaseInEachWay(t, withParameter(database, settings[database.Engine])) {
			checkPresent(t, "an ID", id.Time())
			checkLeased(t, database.Open(t), id)
		}
	})
}

func TestSpansAreOnDiskWhateverTheSessionSays(t *testing.T) {
	onEngines(t, []testdb.Engine{testdb.SQLite, testdb.Postgres}, func(t *testing.T, database testdb.Database) {
		pool := poolOf(t, database, 1)
		lease := openLease(t, database, pool, hourSpan)
		runSQL(t, pool, map[string][]string{
			"postgres": {"SET synchronous_commit = off", "ALTER TABLE idmint_snowflake_nodes ADD CHECK (current_setting('synchronous_commit') = 'on') NOT VALID"},
			"sqlite": {"PRAGMA synchronous = OFF", "CREATE TEMP TRIGGER on_span AFTER UPDATE ON idmint_snowflake_nodes " +
				"BEGIN SELECT RAISE(ABORT, 'not synced') FROM pragma_synchronous WHERE synchronous <> 3; END"},
		}[database.Dialect]...)
		lease.EndSpan()
		nextID(t, lease)
	})
}

func TestStatementsOfALeasesStart(t *testing.T) {
	// One reads the tables. The span takes BEGIN, a lock, the time, an UPDATE and COMMIT.
	// MySQL commits the read too, and SQLite takes three for PRAGMA synchronous.
	want := map[string]int{"postgres": 6, "mysql": 7, "sqlite": 9}
	onEngines(t, testdb.Engines, func(t *testing.T, database testdb.Database) {
		statements, err := sqlx.SnowflakeLeaseStatements(sqlx.Dialect(database.Dialect))
		succeed(t, err)
		runSQL(t, database.Open(t), statements...)
		log := &statementLog{driver: database.Open(t).Driver(), dsn: database.DSN}
		pool := sql.OpenDB(log)
		defer pool.Close()
		nextID(t, openLease(t, database, pool, hourSpan))
		if len(log.statements) != want[database.Dialect] {
			t.Errorf("a start and an ID took %d statements, want %d: %q", len(log.statements), want[database.Dialect], log.statements)
		}
	})
}
