package sqlx_test

import (
	"database/sql"
	"fmt"
	"testing"

	"github.com/idmint/idmint/sqlx"
	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/types"
)

func centralStore(t *testing.T) *sqlx.SuidStore {
	t.Helper()
	database := patient(testdb.New(t, testdb.SQLite))
	return new(journal).createStore(t, database, database.Open(t))
}

func storeFor(t *testing.T, central *sqlx.SuidStore, database testdb.Database, pool *sql.DB) *sqlx.SuidStore {
	t.Helper()
	store, err := central.For(t.Context(), pool, sqlx.Dialect(database.Dialect))
	succeed(t, err)
	return store
}

func TestAStoreServesAnotherDatabase(t *testing.T) {
	onEngines(t, testdb.Engines, func(t *testing.T, database testdb.Database) {
		central, pool, ids := centralStore(t), poolOf(t, database, 1), newLedger[types.Suid](t)
		store := storeFor(t, central, database, pool)
		runSQL(t, pool, "CREATE TABLE orders (id bigint PRIMARY KEY)", "INSERT INTO orders VALUES (5000)")
		succeed(t, store.AdvancePastKeys(t.Context(), nil, "orders", "id"))
		if got := nextID(t, central); got != 5120 {
			t.Errorf("got %d, want 5120", got)
		}

		tx := beginTx(t, pool)
		runSQL(t, tx, "INSERT INTO orders VALUES (9000)")
		failWith(t, store.AdvancePastKeys(t.Context(), tx, "missing", "id"), sqlx.ErrNoKeyColumn.Error())
		succeed(t, store.AdvancePastKeys(t.Context(), tx, "orders", "id"))
		counted := &countingTx{Querier: tx}
		filled := fillIDs(t, store, counted, 1000)
		if counted.statements != 0 || filled[0] <= 9000 {
			t.Errorf("FillTx ran %d statements in the transaction, and began at %d", counted.statements, filled[0])
		}
		succeed(t, tx.Rollback())
		ids.add(filled...)
		ids.add(nextID(t, central), nextID(t, store))
	})
}

func TestAStoreServesDatabasesThatItHasNoPoolOf(t *testing.T) {
	onEngines(t, testdb.Engines, func(t *testing.T, database testdb.Database) {
		ctx, central, pool := t.Context(), centralStore(t), poolOf(t, database, 1)
		store := storeFor(t, central, database, nil)
		runSQL(t, pool, "CREATE TABLE orders (id bigint PRIMARY KEY)", "INSERT INTO orders VALUES (5000)")
		failWith(t, store.AdvancePastKeys(ctx, nil, "orders", "id"), "pass a connection")
		succeed(t, store.AdvancePastKeys(ctx, pool, "orders", "id"))
		if got := nextID(t, store); got != 5120 {
			t.Errorf("got %d, want 5120", got)
		}

		createStore(t, database, pool, 0)
		tx := beginTx(t, pool)
		failWith(t, store.AdvancePastKeys(ctx, tx, "orders", "id"), "has its own Suid store of shard 0")
		succeed(t, tx.Commit())
		storeFor(t, central, database, pool)
		succeed(t, store.AdvancePastKeys(ctx, pool, "orders", "id"))
	})
}

func TestAnAdoptedStoreRefusesItsWriters(t *testing.T) {
	onEngines(t, testdb.Engines, func(t *testing.T, database testdb.Database) {
		database = patient(database)
		ctx, central, pool := t.Context(), centralStore(t), poolOf(t, database, 1)
		nextID(t, central)
		old := createStore(t, database, pool, 2)
		reserveBlocks(t, old, 40)
		last := fillAndEnd(t, old, pool, 3, (*sql.Tx).Commit)[2]

		concurrently(t, 3, func(int) error {
			_, err := central.For(ctx, database.Open(t), sqlx.Dialect(database.Dialect))
			return err
		})
		// A second store stands for one whose process ended just after the retirement.
		for _, store := range []*sqlx.SuidStore{central, storeFor(t, centralStore(t), database, pool)} {
			if got := nextID(t, store); got.Block() <= last.Block() || got.Block() > last.Block()+10 {
				t.Errorf("block %d follows the old store's %d", got.Block(), last.Block())
			}
		}

		_, err := old.ReserveBlocks(ctx, 1)
		failWith(t, err, "idmint_suid_counter")
		tx := beginTx(t, pool)
		failWith(t, old.FillTx(ctx, tx, make([]types.Suid, 1)), "idmint_suid_counter")
		succeed(t, tx.Rollback())
		migrate(t, database) // which must not bring it back
		_, err = sqlx.CreateSuidStore(ctx, pool, sqlx.Dialect(database.Dialect), 2)
		failWith(t, err, "has moved to another database")
	})
}

func TestAStoreIsAdoptedWhileItsWritersRun(t *testing.T) {
	onEngines(t, serverEngines, func(t *testing.T, database testdb.Database) {
		const writers = 3
		central, highest := centralStore(t), make(chan types.Suid, writers)
		for range writers {
			old := createStore(t, database, database.Open(t), 0)
			blocks := reserveBlocks(t, old, 1)
			go func() {
				for next, err := blocks, error(nil); err == nil; next, err = old.ReserveBlocks(t.Context(), 1) {
					blocks = next
				}
				highest <- blocks[0]
			}()
		}
		first := nextID(t, storeFor(t, central, database, database.Open(t)))
		for range writers {
			if last := <-highest; last >= first {
				t.Errorf("an old writer got block %d, and the central store went on at %d", last.Block(), first.Block())
			}
		}
	})
}

func TestAStoreDoesNotAdoptItself(t *testing.T) {
	onEngines(t, testdb.Engines, func(t *testing.T, database testdb.Database) {
		own, ids := poolOf(t, database, 1), newLedger[types.Suid](t)
		central := createStore(t, database, own, 0)
		for i, pool := range []*sql.DB{own, poolOf(t, database, 1)} {
			store, tx := storeFor(t, central, database, pool), beginTx(t, pool)
			runSQL(t, tx, fmt.Sprintf("INSERT INTO idmint_settings VALUES ('lock %d', 0)", i))
			ids.add(fillIDs(t, store, tx, 600)...)
			succeed(t, tx.Commit())
		}
		succeed(t, storeFor(t, central, database, nil).AdvancePastKeys(t.Context(), database.Open(t), "idmint_suid_marks", "next_position"))
		succeed(t, central.Ping(t.Context()))
	})
}

func TestARoleThatCannotRetireAStoreIsRefusedWithTheSQL(t *testing.T) {
	onEngines(t, serverEngines, func(t *testing.T, database testdb.Database) {
		central, last := centralStore(t), useEverything(t, database, new(journal))
		pool := newRole(t, database, storeGrants(t, database, guardGrants...)...).Open(t)
		_, err := central.For(t.Context(), pool, sqlx.Dialect(database.Dialect))
		runAdvice(t, database.Open(t), err)
		if got := nextID(t, storeFor(t, central, database, pool)); got <= last {
			t.Errorf("%v follows %v", got, last)
		}
	})
}
