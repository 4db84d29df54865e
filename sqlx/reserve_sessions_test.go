package sqlx_test

import (
	"database/sql"
	"slices"
	"testing"

	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/types"
)

func TestReservingUnderUnusualSessionSettings(t *testing.T) {
	settings := map[testdb.Engine]string{
		testdb.SQLite:   "_journal_mode=WAL&_txlock=immediate&_synchronous=OFF",
		testdb.Postgres: "default_transaction_isolation=serializable&synchronous_commit=off&default_query_exec_mode=simple_protocol&timezone=Asia/Tokyo",
		testdb.MariaDB:  "autocommit=0&sql_mode='ANSI'&time_zone='%2B09:00'&sql_safe_updates=1&innodb_snapshot_isolation=ON",
		testdb.MySQL:    "autocommit=0&sql_mode='ANSI'&time_zone='%2B09:00'&sql_safe_updates=1&interpolateParams=true",
	}
	onEngines(t, testdb.Engines, func(t *testing.T, database testdb.Database) {
		var log journal
		unusual := withParameter(patient(database), settings[database.Engine])
		succeed(t, unusual.Open(t).Ping()) // sets the journal mode, which needs the file to itself
		suids := newLedger[types.Suid](t)
		concurrently(t, 4, func(int) error {
			pool := poolOf(t, unusual, 1)
			for range 20 { // enough for old marks to be deleted
				suids.add(nextID(t, log.createStore(t, database, pool)))
			}
			return nil
		})
		log.expect(t)
	})
}

func TestSQLiteCommitsAtFullDurability(t *testing.T) {
	database := withParameter(testdb.New(t, testdb.SQLite), "_synchronous=OFF")
	pool := poolOf(t, database, 1)
	store := createStore(t, database, pool, 0)
	const record = " BEGIN INSERT INTO levels SELECT synchronous FROM pragma_synchronous; END"
	runSQL(t, pool, "CREATE TABLE levels (level integer)",
		"CREATE TEMP TRIGGER on_block AFTER UPDATE OF next_position ON idmint_suid_counter"+record)
	nextID(t, store)
	if n := selectInt(t, pool, "SELECT COUNT(*) FROM levels WHERE level = 3"); n != 1 {
		t.Errorf("%d reservations ran with synchronous = EXTRA, want 1", n)
	}
	if level := selectInt(t, pool, "PRAGMA synchronous"); level != 0 {
		t.Errorf("the connection was left with synchronous = %d, want 0", level)
	}
}

func TestPostgresCommitsSynchronously(t *testing.T) {
	database := withParameter(testdb.New(t, testdb.Postgres), "synchronous_commit=off")
	pool := poolOf(t, database, 1)
	store := createStore(t, database, pool, 0)
	for range 10 {
		var before string
		succeed(t, pool.QueryRow("SELECT pg_current_wal_insert_lsn()::text").Scan(&before))
		reserveBlocks(t, store, 1)
		if selectInt(t, pool, "SELECT (pg_current_wal_flush_lsn() > '"+before+"')::integer") != 1 {
			t.Fatal("a block was handed out before the log was flushed")
		}
	}
	const isOn = "current_setting('synchronous_commit') = 'on'"
	if selectInt(t, pool, "SELECT ("+isOn+")::integer") != 0 {
		t.Error("the session was left with synchronous_commit on")
	}
}

func TestMySQLTickets(t *testing.T) {
	onEngines(t, mysqlEngines, func(t *testing.T, database testdb.Database) {
		pool := poolOf(t, withParameter(database, "auto_increment_increment=3&auto_increment_offset=2"), 1)
		store := createStore(t, database, pool, 0)
		want := []types.Suid{suidOf(t, 2, 0, 0), suidOf(t, 5, 0, 0), suidOf(t, 8, 0, 0)}
		if got := reserveBlocks(t, store, 3); !slices.Equal(got, want) {
			t.Errorf("blocks = %v, want %v", got, want)
		}
		fillAndEnd(t, store, pool, 1, (*sql.Tx).Commit)
		if n := selectInt(t, pool, "SELECT COUNT(*) FROM idmint_suid_counter"); n != 0 {
			t.Errorf("the ticket table has %d rows, want none", n)
		}
		runSQL(t, pool, "OPTIMIZE TABLE idmint_suid_counter", "ALTER TABLE idmint_suid_counter ENGINE=InnoDB, ALGORITHM=COPY")
		if got := nextID(t, store); got.Block() != 14 {
			t.Errorf("after rebuilding the table, block = %d, want 14", got.Block())
		}
	})
}
