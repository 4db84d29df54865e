package sqlx_test

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/idmint/idmint/sqlx"
	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/types"
)

// These tests set a database back with SQL. Package tests/faults
// does it with the databases' own dump programs, replicas and clusters.

const (
	restored = "restored, promoted or copied"
	wentBack = "its counter went back"

	shortestJump, longestJump = 1 << 20, 1 << 24
)

// backUp returns statements that put the store's rows and counter back as they are, as a dump of the data does.
func backUp(t *testing.T, database testdb.Database, pool *sql.DB) (statements []string) {
	t.Helper()
	tables := []string{"idmint_suid_identity", "idmint_suid_marks"}
	if database.Engine == testdb.SQLite {
		tables = []string{"idmint_settings", "idmint_suid_counter", "idmint_suid_marks"}
	}
	for _, table := range tables {
		statements = append(statements, "DELETE FROM "+table)
		for _, row := range selectText(t, pool, "SELECT * FROM "+table) {
			statements = append(statements, "INSERT INTO "+table+" VALUES ('"+strings.Join(row, "', '")+"')")
		}
	}
	if database.Engine == testdb.SQLite {
		return statements
	}
	return append(statements, setCounter(database, selectInt(t, pool, "SELECT COALESCE(MAX(next_position), 0) FROM idmint_suid_marks")/types.SuidsPerBlock)...)
}

func selectText(t *testing.T, pool *sql.DB, query string) (texts [][]string) {
	t.Helper()
	rows, err := pool.Query(query)
	succeed(t, err)
	defer rows.Close()
	columns, err := rows.Columns()
	succeed(t, err)
	for rows.Next() {
		row, into := make([]string, len(columns)), make([]any, len(columns))
		for i := range row {
			into[i] = &row[i]
		}
		succeed(t, rows.Scan(into...))
		texts = append(texts, row)
	}
	succeed(t, rows.Err())
	return texts
}

// setCounter returns statements that make block the next one, and change nothing else.
func setCounter(database testdb.Database, block int64) []string {
	switch database.Engine {
	case testdb.SQLite:
		return []string{fmt.Sprint("UPDATE idmint_suid_counter SET next_position = ", block*types.SuidsPerBlock)}
	case testdb.Postgres:
		return []string{fmt.Sprintf("SELECT setval('idmint_suid_counter', %d, false)", block*types.SuidsPerBlock)}
	default:
		return []string{"TRUNCATE idmint_suid_counter", fmt.Sprint("ALTER TABLE idmint_suid_counter AUTO_INCREMENT = ", max(block, 1))}
	}
}

func checkOneJump(t *testing.T, id types.Suid) {
	t.Helper()
	if id.Block() < shortestJump || id.Block() > longestJump+100_000 { // each opening of a SQLite file skips too
		t.Errorf("block = %d, want one jump of 2^20 to 2^24", id.Block())
	}
}

func TestRestartsDoNotJump(t *testing.T) {
	upkeep := map[testdb.Engine]string{
		testdb.SQLite:   "VACUUM",
		testdb.Postgres: "VACUUM (FULL, FREEZE) idmint_suid_identity, idmint_suid_marks",
		testdb.MariaDB:  "ANALYZE TABLE idmint_suid_identity, idmint_suid_marks",
		testdb.MySQL:    "ANALYZE TABLE idmint_suid_identity, idmint_suid_marks",
	}
	// A session's settings are no part of the database's identity.
	settings := map[testdb.Engine]string{
		testdb.SQLite:   "_synchronous=OFF",
		testdb.Postgres: "timezone=Asia/Tokyo&standard_conforming_strings=off",
		testdb.MariaDB:  "time_zone='%2B09:00'&charset=latin1&sql_mode='ORACLE,EMPTY_STRING_IS_NULL'",
		testdb.MySQL:    "time_zone='%2B09:00'&charset=latin1&sql_mode='ANSI,NO_BACKSLASH_ESCAPES'",
	}
	onEngines(t, testdb.Engines, func(t *testing.T, database testdb.Database) {
		var log journal
		for i, database := range []testdb.Database{database, withParameter(database, settings[database.Engine]), database} {
			if got := nextID(t, log.createStore(t, database, database.Open(t))); got.Block() != int64(i+1) && database.Engine != testdb.SQLite {
				t.Errorf("start %d has block %d", i+1, got.Block())
			}
			runSQL(t, database.Open(t), upkeep[database.Engine])
		}
		log.expect(t)
	})
}

func TestProcessesThatStartAfterARestoreJumpOnce(t *testing.T) {
	onEngines(t, testdb.Engines, func(t *testing.T, database testdb.Database) {
		var log journal
		database = patient(database)
		pool, ids := database.Open(t), newLedger[types.Suid](t)
		store := log.createStore(t, database, pool)
		ids.add(reserveBlocks(t, store, 3)...)
		backup := backUp(t, database, pool)
		ids.add(reserveBlocks(t, store, 30)...)
		runSQL(t, pool, backup...)

		concurrently(t, 5, func(int) error {
			id := nextID(t, log.createStore(t, database, poolOf(t, database, 1)))
			checkOneJump(t, id)
			ids.add(id)
			return nil
		})
		checkOneJump(t, nextID(t, store))
		log.expect(t, restored)
	})
}

// The idle process has seen none of the blocks that are lost, and the restored counter is past all that it has.
func TestAnIdleProcessNoticesARestore(t *testing.T) {
	draws := map[string]func(*testing.T, *sqlx.SuidStore, *sql.DB) types.Suid{
		"on its own connection": func(t *testing.T, store *sqlx.SuidStore, _ *sql.DB) types.Suid { return reserveBlocks(t, store, 1)[0] },
		"in a transaction": func(t *testing.T, store *sqlx.SuidStore, pool *sql.DB) types.Suid {
			return fillAndEnd(t, store, pool, 1, (*sql.Tx).Commit)[0]
		},
	}
	for name, draw := range draws {
		t.Run(name, func(t *testing.T) {
			onEngines(t, testdb.Engines, func(t *testing.T, database testdb.Database) {
				var log journal
				pool := poolOf(t, database, 1)
				idle, busy := log.createStore(t, database, pool), log.createStore(t, database, pool)
				draw(t, idle, pool)
				reserveBlocks(t, busy, 3)
				backup := backUp(t, database, pool)
				reserveBlocks(t, busy, 30)
				runSQL(t, pool, backup...)

				checkOneJump(t, draw(t, idle, pool))
				checkOneJump(t, draw(t, idle, pool))
				checkOneJump(t, reserveBlocks(t, idle, 1)[0])
				checkOneJump(t, draw(t, busy, pool))
				checkOneJump(t, nextID(t, log.createStore(t, database, pool)))
				log.expect(t, restored)
			})
		})
	}
}

func TestACopyWithoutTheIdentityJumps(t *testing.T) {
	onEngines(t, serverEngines, func(t *testing.T, database testdb.Database) {
		var log journal
		pool := database.Open(t)
		nextID(t, log.createStore(t, database, pool))
		runSQL(t, pool, "DROP TABLE idmint_suid_identity")
		for range 2 {
			checkOneJump(t, nextID(t, log.createStore(t, database, pool)))
		}
		log.expect(t, restored)
	})
}

func TestProgressOutlivesTheCounter(t *testing.T) {
	onEngines(t, serverEngines, func(t *testing.T, database testdb.Database) {
		var log journal
		pool := poolOf(t, database, 1)
		last := fillAndEnd(t, log.createStore(t, database, pool), pool, 1, (*sql.Tx).Commit)[0]
		for _, back := range []int64{1, 2} {
			runSQL(t, pool, setCounter(database, last.Block()+1-back)...)
			store := log.createStore(t, database, pool)
			next := fillAndEnd(t, store, pool, 1, (*sql.Tx).Commit)[0]
			if next.Block()-last.Block() < shortestJump {
				t.Errorf("block %d follows block %d, with no jump", next.Block(), last.Block())
			}
			log.expect(t, wentBack)
			last = reserveBlocks(t, store, 5)[4]
		}
	})
}

// A dump restores the counter before the identity, and writers may draw between the two.
func TestATransactionNoticesThatOnlyTheCounterWentBack(t *testing.T) {
	onEngines(t, serverEngines, func(t *testing.T, database testdb.Database) {
		var log journal
		pool := poolOf(t, database, 1)
		store, other := log.createStore(t, database, pool), log.createStore(t, database, pool)
		fillAndEnd(t, store, pool, 10*types.SuidsPerBlock, (*sql.Tx).Commit)
		reserveBlocks(t, other, 10)
		runSQL(t, pool, setCounter(database, 9)...)
		checkOneJump(t, fillAndEnd(t, store, pool, 1, (*sql.Tx).Commit)[0])
		log.expect(t, wentBack)
	})
}

// Nothing in the database shows a restored snapshot, since every row is as it was.
func TestARunningProcessNeverGoesBack(t *testing.T) {
	onEngines(t, testdb.Engines, func(t *testing.T, database testdb.Database) {
		var log journal
		pool := database.Open(t)
		store := log.createStore(t, database, pool)
		reserveBlocks(t, store, 10)
		runSQL(t, pool, setCounter(database, 8)...)
		runSQL(t, pool, "DELETE FROM idmint_suid_marks")
		checkOneJump(t, nextID(t, store))
		log.expect(t, wentBack)
	})
}

func TestJumpRange(t *testing.T) {
	database := testdb.New(t, testdb.SQLite)
	ctx, pool, distances := t.Context(), database.Open(t), map[int64]bool{}
	var log journal
	options := []sqlx.StoreOption{sqlx.WithJump(100_000, 200_000), nil, sqlx.WithStoreLogger(log.logger())}
	store, err := sqlx.CreateSuidStore(ctx, pool, sqlx.SQLite, 0, options...)
	succeed(t, err)
	for range 20 {
		before := reserveBlocks(t, store, 1)[0].Block()
		runSQL(t, pool, backUp(t, database, pool)...)
		store, err = sqlx.CreateSuidStore(ctx, pool, sqlx.SQLite, 0, options...)
		succeed(t, err)
		after := nextID(t, store).Block()
		if line := log.expect(t, restored)[0]; line["from_block"] != float64(before+1) || line["to_block"] != float64(after-1) {
			t.Errorf("logged %v for a jump from block %d to %d", line, before+1, after)
		}
		if distance := after - before - 1; distance < 100_000 || distance > 200_002 {
			t.Errorf("jumped %d blocks, want 100,000 to 200,000", distance)
		}
		distances[after-before] = true
	}
	if len(distances) < 5 {
		t.Errorf("the distances are not random: %v", distances)
	}

	for _, bad := range [][2]int64{{1, 0}, {0, 1}, {-1, 5}, {1, 1<<40 + 1}} {
		if _, err := sqlx.CreateSuidStore(ctx, pool, sqlx.SQLite, 0, sqlx.WithJump(bad[0], bad[1])); !errors.Is(err, types.ErrRange) {
			t.Errorf("%+v: %v, want ErrRange", bad, err)
		}
	}
}

func TestSQLiteDump(t *testing.T) {
	shell, err := exec.LookPath("sqlite3")
	if err != nil {
		testdb.Skip(t, "the sqlite3 shell is not installed")
	}
	var log journal
	database := testdb.New(t, testdb.SQLite)
	nextID(t, log.createStore(t, database, database.Open(t)))
	dump, err := exec.Command(shell, database.URL, ".dump").Output()
	succeed(t, err)
	database.DSN = filepath.Join(t.TempDir(), "restored.db")
	pool := poolOf(t, database, 1)
	runSQL(t, pool, string(dump))
	checkOneJump(t, nextID(t, log.createStore(t, database, pool)))
	log.expect(t, restored)
}

// On SQLite a rollback undoes the jump and its record together.
func TestAJumpThatIsRolledBackIsMadeAgain(t *testing.T) {
	var log journal
	database := testdb.New(t, testdb.SQLite)
	pool := poolOf(t, database, 1)
	store := log.createStore(t, database, pool)
	runSQL(t, pool, backUp(t, database, pool)...)
	checkOneJump(t, fillAndEnd(t, store, pool, 1, (*sql.Tx).Rollback)[0])
	if id := nextID(t, log.createStore(t, database, pool)); id.Block() < shortestJump {
		t.Errorf("block = %d, want a jump", id.Block())
	}
	log.expect(t, restored, restored)
}

func TestMarksStayFew(t *testing.T) {
	onEngines(t, serverEngines, func(t *testing.T, database testdb.Database) {
		pool := poolOf(t, database, 1)
		store := createStore(t, database, pool, 0)
		tx := beginTx(t, pool)
		for range 400 {
			fillIDs(t, store, tx, types.SuidsPerBlock)
		}
		succeed(t, tx.Commit())
		if n := selectInt(t, pool, "SELECT COUNT(*) FROM idmint_suid_marks"); n > 120 {
			t.Errorf("400 reservations in transactions left %d rows", n)
		}
		var last types.Suid
		for i := 0; i == 0 || selectInt(t, pool, "SELECT COUNT(*) FROM idmint_suid_marks") > 10; i++ {
			if last = reserveBlocks(t, store, 1)[0]; i == 1000 {
				t.Fatal("the old marks are never deleted")
			}
		}
		if got := selectInt(t, pool, "SELECT MAX(next_position) FROM idmint_suid_marks"); got != (last.Block()+1)*types.SuidsPerBlock {
			t.Errorf("the progress is %d after block %d", got, last.Block())
		}
	})
}

// A transaction that takes a lock and then reads relies on its snapshot starting at that read.
func TestReservingStartsNoSnapshot(t *testing.T) {
	onEngines(t, mysqlEngines, func(t *testing.T, database testdb.Database) {
		pool, other := poolOf(t, database, 1), database.Open(t)
		runSQL(t, other, "CREATE TABLE things (id bigint PRIMARY KEY)")
		store, tx := createStore(t, database, pool, 0), beginTx(t, pool)
		fillIDs(t, store, tx, 600)
		runSQL(t, other, "INSERT INTO things VALUES (1)")
		if selectInt(t, tx, "SELECT COUNT(*) FROM things") != 1 {
			t.Error("the transaction does not see a row that was committed before its first read")
		}
		succeed(t, tx.Commit())
	})
}

// age moves the store's marks into the past, to before the server started.
func age(t *testing.T, pool *sql.DB, by time.Duration) {
	t.Helper()
	runSQL(t, pool, fmt.Sprint("UPDATE idmint_suid_marks SET drawn_at = drawn_at - ", by.Milliseconds()))
}

func TestARestartSkipsOnceAndQuietly(t *testing.T) {
	onEngines(t, testdb.Engines, func(t *testing.T, database testdb.Database) {
		var log journal
		database = patient(database)
		pool, ids := poolOf(t, database, 1), newLedger[types.Suid](t)
		ids.add(reserveBlocks(t, log.createStore(t, database, pool), 1000)...)
		age(t, pool, 20*365*24*time.Hour)

		var stores []*sqlx.SuidStore
		for range 4 {
			stores = append(stores, log.createStore(t, database, pool))
		}
		ids.add(fillAndEnd(t, stores[0], pool, 1, (*sql.Tx).Commit)...)
		concurrently(t, len(stores), func(i int) error {
			id, err := stores[i].Next(t.Context())
			if ids.add(id); id.Block() < 10_000 || len(id.Base32()) > 5 {
				t.Errorf("after a burst and a long gap, the block is %d", id.Block())
			}
			return err
		})
		log.expect(t)
	})
}

func TestAThousandOpeningsAddOneDigitAtMost(t *testing.T) {
	database := testdb.New(t, testdb.SQLite)
	database.DSN = ":memory:"
	pool := poolOf(t, database, 1)
	var id types.Suid
	for range 1000 {
		id = nextID(t, createStore(t, database, pool, 0))
		age(t, pool, time.Hour)
	}
	if id.Block() < 2000 || len(id.Base32()) > 5 { // block 1,000 has four digits
		t.Errorf("the last Suid is %s, of block %d", id.Base32(), id.Block())
	}
}

func TestAnotherStoreDoesNotRepeatWhatSQLiteRolledBack(t *testing.T) {
	database, ids := testdb.New(t, testdb.SQLite), newLedger[types.Suid](t)
	pool := poolOf(t, database, 1)
	stores := []*sqlx.SuidStore{createStore(t, database, pool, 0), createStore(t, database, pool, 0)}
	for _, store := range stores {
		ids.add(fillAndEnd(t, store, pool, 300, (*sql.Tx).Rollback)...)
	}
}

func TestANewSQLiteFileStartsAgain(t *testing.T) {
	database := testdb.New(t, testdb.SQLite)
	for range 2 {
		pool := database.Open(t)
		if got := reserveBlocks(t, createStore(t, database, pool, 0), 50)[0]; got.Block() != 1 {
			t.Errorf("the first block is %d", got.Block())
		}
		succeed(t, errors.Join(pool.Close(), os.Remove(database.URL)))
	}
}

func TestOldMarksAreDeletedBesideAnOpenTransaction(t *testing.T) {
	onEngines(t, serverEngines, func(t *testing.T, database testdb.Database) {
		var log journal
		if database.Engine != testdb.Postgres {
			database = withParameter(database, "sql_safe_updates=1")
		}
		held, pool := poolOf(t, database, 1), database.Open(t)
		holder, store := log.createStore(t, database, held), log.createStore(t, database, pool)
		fillIDs(t, holder, beginTx(t, held), 600)
		for i := 0; i < 2 || selectInt(t, pool, "SELECT MIN(next_position) FROM idmint_suid_marks") < 60*types.SuidsPerBlock; i++ {
			if reserveBlocks(t, store, 1); i == 1000 {
				t.Fatal("the old marks are never deleted")
			}
		}
		log.expect(t)
	})
}
