package sqlx_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/idmint/idmint/internal/testdb"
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

func TestAdvancePastColumn(t *testing.T) {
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
			succeed(t, store.AdvancePastColumn(ctx, table, column))
			if got := nextID(t, store); got.Block() != step.wantBlock {
				t.Errorf("with %s, block = %d, want %d", step.value, got.Block(), step.wantBlock)
			}
		}

		failWith(t, store.AdvancePastColumn(ctx, table, "misspelt"), "misspelt")
		failWith(t, store.AdvancePastColumn(ctx, "", column), "not a table or column name")
		failWith(t, store.AdvancePastColumn(ctx, table, ""), "not a table or column name")
		insert("9007199254740992")
		if err := store.AdvancePastColumn(ctx, table, column); !errors.Is(err, types.ErrRange) {
			t.Errorf("past a value that is no Suid: %v, want ErrRange", err)
		}
	})
}
