package sqlx_test

import (
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/idmint/idmint/sqlx"
	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/types"
)

func suidOf(t testing.TB, block int64, id, shard int) types.Suid {
	t.Helper()
	suid, err := types.SuidFromParts(block, id, shard)
	succeed(t, err)
	return suid
}

func reserveBlocks(t testing.TB, store *sqlx.SuidStore, n int) []types.Suid {
	t.Helper()
	blocks, err := store.ReserveBlocks(t.Context(), n)
	succeed(t, err)
	return blocks
}

func TestSuidStoreCountsFromBlockOne(t *testing.T) {
	onEngines(t, testdb.Engines, func(t *testing.T, database testdb.Database) {
		pool, d := database.Open(t), sqlx.Dialect(database.Dialect)
		if _, err := sqlx.CreateSuidStore(t.Context(), pool, d, 1, sqlx.WithExistingStore()); !errors.Is(err, sqlx.ErrNoSuidStore) {
			t.Errorf("opening an empty database: %v, want ErrNoSuidStore", err)
		}
		store := createStore(t, database, pool, 1)
		succeed(t, store.Ping(t.Context()))
		if got := fmt.Sprint(reserveBlocks(t, store, 3)); got != "[1l 2l 3l]" {
			t.Errorf("first blocks = %s, want [1l 2l 3l]", got)
		}
		if got := fmt.Sprint(nextID(t, store), nextID(t, store)); got != "4l 405" {
			t.Errorf("first IDs = %s, want 4l 405", got)
		}
		again := nextID(t, createStore(t, database, pool, 1)).Block()
		if again < 5 || again > 5 && database.Engine != testdb.SQLite { // where each opening may skip
			t.Errorf("after creating again, block = %d, want 5", again)
		}
		reopened, err := sqlx.CreateSuidStore(t.Context(), database.Open(t), d, 1, sqlx.WithExistingStore())
		succeed(t, err)
		blocks := reserveBlocks(t, reopened, 5000)
		if first := blocks[0].Block(); len(blocks) != 1024 || !slices.IsSorted(blocks) || first <= again || blocks[1023].Block() != first+1023 {
			t.Errorf("a huge request gave %d blocks from %v, want 1,024 in a row", len(blocks), blocks[0])
		}
	})
}

func TestSuidStoreRefusesAnotherShard(t *testing.T) {
	onEngines(t, testdb.Engines, func(t *testing.T, database testdb.Database) {
		pool, d := database.Open(t), sqlx.Dialect(database.Dialect)
		createStore(t, database, pool, 2)
		_, err := sqlx.CreateSuidStore(t.Context(), pool, d, 0, sqlx.WithExistingStore())
		failWith(t, err, "belongs to shard 2, and cannot serve shard 0")
		_, err = sqlx.CreateSuidStore(t.Context(), pool, d, 3)
		failWith(t, err, "belongs to shard 2, and cannot serve shard 3")
	})
}

func TestSuidStoreBadArguments(t *testing.T) {
	database := testdb.New(t, testdb.SQLite)
	ctx, pool := t.Context(), database.Open(t)
	for _, shard := range []int{-1, 4} {
		_, err := sqlx.CreateSuidStore(ctx, pool, sqlx.SQLite, shard)
		failWith(t, err, "from 0 to 3")
	}
	_, err := sqlx.CreateSuidStore(ctx, pool, "oracle", 0)
	failWith(t, err, "unsupported dialect")
	_, err = sqlx.CreateSuidStore(ctx, nil, sqlx.SQLite, 0, sqlx.WithExistingStore())
	failWith(t, err, "is nil")

	store := createStore(t, database, pool, 0)
	_, err = store.ReserveBlocks(ctx, 0)
	for _, err := range []error{err, store.AdvancePast(ctx, -1), store.AdvancePast(ctx, types.MaxSuid+1)} {
		if !errors.Is(err, types.ErrRange) {
			t.Errorf("error = %v, want ErrRange", err)
		}
	}

	var zero sqlx.SuidStore
	_, nextErr := zero.Next(ctx)
	_, reserveErr := zero.ReserveBlocks(ctx, 1)
	for _, err := range []error{
		nextErr, reserveErr, zero.Ping(ctx), zero.FillTx(ctx, pool, nil), zero.AdvancePast(ctx, 1), zero.AdvancePastKeys(ctx, nil, "a", "b"),
	} {
		failWith(t, err, "CreateSuidStore")
	}
}

func TestSuidStoreIsExhausted(t *testing.T) {
	onEngines(t, testdb.Engines, func(t *testing.T, database testdb.Database) {
		ctx, pool := t.Context(), poolOf(t, database, 1)
		store := createStore(t, database, pool, 3)
		succeed(t, store.AdvancePast(ctx, suidOf(t, types.MaxSuidBlock-2, 0, 0)))
		want := []types.Suid{suidOf(t, types.MaxSuidBlock-1, 0, 3), suidOf(t, types.MaxSuidBlock, 0, 3)}
		if got := reserveBlocks(t, store, 8); !slices.Equal(got, want) {
			t.Errorf("last blocks = %v, want %v", got, want)
		}
		succeed(t, store.AdvancePast(ctx, types.MaxSuid))
		_, reserveErr := store.ReserveBlocks(ctx, 1)
		_, nextErr := store.Next(ctx)
		for _, err := range []error{reserveErr, nextErr, store.FillTx(ctx, beginTx(t, pool), make([]types.Suid, 1))} {
			if !errors.Is(err, sqlx.ErrBlocksExhausted) {
				t.Errorf("error = %v, want ErrBlocksExhausted", err)
			}
		}
	})
}

func TestSuidStorePingFindsDamage(t *testing.T) {
	onEngines(t, testdb.Engines, func(t *testing.T, database testdb.Database) {
		pool := database.Open(t)
		store := createStore(t, database, pool, 0)
		if database.Engine == testdb.Postgres {
			runSQL(t, pool, "DROP SEQUENCE idmint_suid_counter")
		} else {
			runSQL(t, pool, "DROP TABLE idmint_suid_counter")
		}
		failWith(t, store.Ping(t.Context()), "idmint_suid_counter")
		_, err := sqlx.CreateSuidStore(t.Context(), pool, sqlx.Dialect(database.Dialect), 0)
		failWith(t, err, "idmint_suid_counter") // making it again would restart from block 1
	})
}

func TestSuidsStayShortInTransactions(t *testing.T) {
	onEngines(t, []testdb.Engine{testdb.SQLite, testdb.Postgres}, func(t *testing.T, database testdb.Database) {
		pool := poolOf(t, database, 1)
		store := createStore(t, database, pool, 0)
		var ids []types.Suid
		for range 3 {
			ids = append(ids, fillAndEnd(t, store, pool, 1, (*sql.Tx).Commit)...)
		}
		ids = append(ids, reserveBlocks(t, store, 1)...)
		if got := fmt.Sprint(ids); got != "[1b 104 108 2b]" {
			t.Errorf("IDs = %s, want [1b 104 108 2b]", got)
		}
	})
}

// Each rolled-back draw frees SQLite's lock for one that was already waiting.
func TestSuidStoreRacingRollbacks(t *testing.T) {
	database := patient(testdb.New(t, testdb.SQLite))
	pool := poolOf(t, database, 4)
	store, ids := createStore(t, database, pool, 0), newLedger[types.Suid](t)
	concurrently(t, 4, func(int) error {
		for range 200 {
			tx, err := pool.Begin()
			if err != nil {
				return err
			}
			batch := make([]types.Suid, 2)
			if err := errors.Join(store.FillTx(t.Context(), tx, batch), tx.Rollback()); err != nil {
				return err
			}
			ids.add(batch...)
		}
		return nil
	})
}

func BenchmarkSuidStoreNext(b *testing.B) {
	database := testdb.New(b, testdb.SQLite)
	store := createStore(b, database, database.Open(b), 0)
	for b.Loop() {
		if _, err := store.Next(b.Context()); err != nil {
			b.Fatal(err)
		}
	}
}
