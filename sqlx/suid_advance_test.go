package sqlx_test

import (
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/idmint/idmint/sqlx"
	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/types"
)

func TestAdvancePast(t *testing.T) {
	onEngines(t, testdb.Engines, func(t *testing.T, database testdb.Database) {
		store := createStore(t, database, database.Open(t), 0)
		for _, step := range []struct {
			why       string
			past      types.Suid
			wantBlock int64
		}{
			{"block 0 is never used", 1000, 1},
			{"the open block is dropped", suidOf(t, 1, 9, 0), 2},
			{"another shard", suidOf(t, 50, 255, 3), 51},
			{"never backwards", suidOf(t, 7, 0, 0), 52},
			{"a block suid", suidOf(t, 1<<40, 0, 0), 1<<40 + 1},
		} {
			succeed(t, store.AdvancePast(t.Context(), step.past))
			if got := nextID(t, store); got.Block() != step.wantBlock {
				t.Errorf("%s: block = %d, want %d", step.why, got.Block(), step.wantBlock)
			}
		}
	})
}

// Each worker advances to just where the others are reserving.
func TestAdvancePastBesideReservations(t *testing.T) {
	onEngines(t, testdb.Engines, func(t *testing.T, database testdb.Database) {
		ids := newLedger[types.Suid](t)
		pool := poolOf(t, patient(database), 6)
		createStore(t, database, pool, 0)
		concurrently(t, 6, func(worker int) error {
			store := createStore(t, database, pool, 0)
			var past types.Suid
			for range 15 {
				blocks, err := store.ReserveBlocks(t.Context(), 3)
				if err != nil {
					return err
				}
				ids.add(blocks...)
				if blocks[0] <= past {
					return fmt.Errorf("got %v after advancing past %v", blocks[0], past)
				}
				past = blocks[2] + types.Suid(worker<<10)
				if err := store.AdvancePast(t.Context(), past); err != nil {
					return err
				}
			}
			return nil
		})
	})
}

func TestAdvancePastAnOpenTransaction(t *testing.T) {
	onEngines(t, serverEngines, func(t *testing.T, database testdb.Database) {
		pool := poolOf(t, database, 1)
		store, other := createStore(t, database, pool, 0), createStore(t, database, database.Open(t), 0)
		tx := beginTx(t, pool)
		first := fillIDs(t, store, tx, 1)[0]
		succeed(t, other.AdvancePast(t.Context(), first))
		succeed(t, other.AdvancePast(t.Context(), suidOf(t, 90, 0, 0)))
		if got := fillIDs(t, store, tx, 1)[0]; got.Block() != 91 {
			t.Errorf("block = %d, want 91", got.Block())
		}
	})
}

func TestAdvancePastKeysQuotesNames(t *testing.T) {
	onEngines(t, testdb.Engines, func(t *testing.T, database testdb.Database) {
		const table, column = "order; --'", "a\"b`c"
		quotedTable, quotedColumn := "`order; --'`", "`a\"b``c`"
		if database.Engine == testdb.Postgres {
			quotedTable, quotedColumn = strings.ReplaceAll(quotedTable, "`", `"`), "\"a\"\"b`c\""
		}
		ctx, pool := t.Context(), database.Open(t)
		store := createStore(t, database, pool, 0)
		runSQL(t, pool, "CREATE TABLE "+quotedTable+" ("+quotedColumn+" bigint)")
		insert := func(value string) { runSQL(t, pool, "INSERT INTO "+quotedTable+" VALUES ("+value+")") }

		for _, step := range []struct {
			value     string
			wantBlock int64
		}{{"NULL", 1}, {"-5", 1}, {"1000000", 977}} {
			insert(step.value)
			succeed(t, store.AdvancePastKeys(ctx, nil, table, column))
			if got := nextID(t, store); got.Block() != step.wantBlock {
				t.Errorf("with %s, block = %d, want %d", step.value, got.Block(), step.wantBlock)
			}
		}

		failWith(t, store.AdvancePastKeys(ctx, nil, table, "misspelt"), "misspelt")
		failWith(t, store.AdvancePastKeys(ctx, nil, "", column), "not a table or column name")
		failWith(t, store.AdvancePastKeys(ctx, nil, table, ""), "not a table or column name")
	})
}

func TestAdvancePastKeys(t *testing.T) {
	const moved, stray = "new IDs are longer", "far beyond"
	onEngines(t, testdb.Engines, func(t *testing.T, database testdb.Database) {
		var log journal
		pool := database.Open(t)
		store := log.createStore(t, database, pool)
		runSQL(t, pool, "CREATE TABLE orders (id bigint PRIMARY KEY)")
		for _, step := range []struct {
			why       string
			keys      string
			wantBlock int64
			logged    []string
		}{
			{"keys in block 0, and ones that are no Suid", "(-5), (1000), (2100917226765523696)", 1, nil},
			{"a key in the open block", "(1100)", 2, nil},
			{"nothing new, so the open block is kept", "(1)", 2, nil},
			{"old auto-increment keys", "(5000000)", 4883, []string{moved}},
			{"the largest Suid", "(9007199254740991)", 4883, []string{stray}},
			{"a stray key beside new ones", "(1099511627776), (6000000)", 5860, []string{stray}},
			{"keys of a store that jumped often", "(60000000000), (120000000000), (180000000000)", 175781251, []string{stray, moved}},
		} {
			runSQL(t, pool, "INSERT INTO orders VALUES "+step.keys)
			succeed(t, store.AdvancePastKeys(t.Context(), nil, "orders", "id"))
			if got := nextID(t, store); got.Block() != step.wantBlock {
				t.Errorf("%s: block = %d, want %d", step.why, got.Block(), step.wantBlock)
			}
			log.expect(t, step.logged...)
		}
	})
}

func TestKeysAllOverTheRangeDoNotExhaustTheStore(t *testing.T) {
	database := testdb.New(t, testdb.SQLite)
	pool := database.Open(t)
	runSQL(t, pool, `CREATE TABLE orders (id bigint PRIMARY KEY)`,
		`WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n WHERE i < 600) INSERT INTO orders SELECT i << 35 FROM n`)
	for range 3 {
		store := new(journal).createStore(t, database, pool)
		succeed(t, store.AdvancePastKeys(t.Context(), nil, "orders", "id"))
		if got := nextID(t, store); got < 1<<44 || got > 1<<44+1<<30 {
			t.Errorf("the store is at %d, want just past 2^44", got)
		}
	}
}

func TestAdvancePastKeysInATransaction(t *testing.T) {
	onEngines(t, testdb.Engines, func(t *testing.T, database testdb.Database) {
		for _, connections := range []int{1, 2} {
			var log journal
			pool, table, key := poolOf(t, database, connections), fmt.Sprint("orders", connections), types.Suid(connections*10_000)
			store := log.createStore(t, database, pool)
			runSQL(t, pool, "CREATE TABLE "+table+" (id bigint PRIMARY KEY, code text)", fmt.Sprintf("INSERT INTO %s VALUES (%d, '5x')", table, key))

			tx := beginTx(t, pool)
			for _, names := range [][2]string{{"missing", "id"}, {table, "missing"}, {table, "code"}} {
				if err := store.AdvancePastKeys(t.Context(), tx, names[0], names[1]); !errors.Is(err, sqlx.ErrNoKeyColumn) {
					t.Errorf("checking %v: %v, want ErrNoKeyColumn", names, err)
				}
			}
			succeed(t, store.AdvancePastKeys(t.Context(), tx, table, "id"))
			selectInt(t, tx, "SELECT COUNT(*) FROM "+table)
			succeed(t, tx.Rollback())

			if got := fillAndEnd(t, store, pool, 1, (*sql.Tx).Commit)[0]; got.Block() <= key.Block() {
				t.Errorf("with %d connections, block = %d after a rollback, want one past %d", connections, got.Block(), key.Block())
			}
		}
	})
}

// Another process has moved the store, and this one still holds a block from before.
func TestAdvancePastKeysDropsBlocksBelowThem(t *testing.T) {
	onEngines(t, testdb.Engines, func(t *testing.T, database testdb.Database) {
		pool := database.Open(t)
		runSQL(t, pool, "CREATE TABLE orders (id bigint PRIMARY KEY)", "INSERT INTO orders VALUES (1028), (20000)")
		stores := []*sqlx.SuidStore{createStore(t, database, pool, 0), createStore(t, database, pool, 0)}
		nextID(t, stores[1])
		for _, store := range stores {
			succeed(t, store.AdvancePastKeys(t.Context(), nil, "orders", "id"))
			if got := nextID(t, store); got <= 20000 {
				t.Errorf("got %d, which is not past the keys", got)
			}
		}
	})
}
