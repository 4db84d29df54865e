package sqlx_test

import (
	"errors"
	"sync/atomic"
	"testing"

	"github.com/idmint/idmint/sqlx"
	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/types"
)

func TestTablesAreCreatedByManyAtOnce(t *testing.T) {
	onEngines(t, testdb.Engines, func(t *testing.T, database testdb.Database) {
		ctx, d := t.Context(), sqlx.Dialect(database.Dialect)
		suids, snowflakes := newLedger[types.Suid](t), newLedger[types.Snowflake44](t)
		concurrently(t, 8, func(i int) error {
			pool := poolOf(t, database, 1)
			if i%2 == 0 {
				store, err := sqlx.CreateSuidStore(ctx, pool, d, 0)
				if err != nil {
					return err
				}
				id, err := store.Next(ctx)
				suids.add(id)
				return err
			}
			lease, err := sqlx.CreateSnowflakeLease(ctx, pool, d)
			if err != nil {
				return err
			}
			id, err := lease.Next(ctx)
			snowflakes.add(id)
			return err
		})
	})
}

func TestOneOfRacingCreatorsWins(t *testing.T) {
	onEngines(t, testdb.Engines, func(t *testing.T, database testdb.Database) {
		var winners atomic.Int32
		concurrently(t, types.SuidShards, func(shard int) error {
			if _, err := sqlx.CreateSuidStore(t.Context(), database.Open(t), sqlx.Dialect(database.Dialect), shard); err != nil {
				failWith(t, err, "belongs to shard")
			} else {
				winners.Add(1)
			}
			return nil
		})
		if winners.Load() != 1 {
			t.Errorf("%d shards got the store, want 1", winners.Load())
		}
	})
}

func TestSchemaVersions(t *testing.T) {
	onEngines(t, testdb.Engines, func(t *testing.T, database testdb.Database) {
		ctx, pool, d := t.Context(), database.Open(t), sqlx.Dialect(database.Dialect)
		openLease(t, database, pool)
		if _, err := sqlx.CreateSuidStore(ctx, pool, d, 0, sqlx.WithExistingStore()); !errors.Is(err, sqlx.ErrNoSuidStore) {
			t.Errorf("with only a lease: %v, want ErrNoSuidStore", err)
		}
		store := createStore(t, database, pool, 0)
		refused := func(text string) {
			t.Helper()
			_, createErr := sqlx.CreateSuidStore(ctx, pool, d, 0)
			_, openErr := sqlx.CreateSuidStore(ctx, pool, d, 0, sqlx.WithExistingStore())
			_, leaseErr := sqlx.CreateSnowflakeLease(ctx, pool, d)
			for _, err := range []error{createErr, openErr, leaseErr, store.Ping(ctx)} {
				failWith(t, err, text)
			}
		}
		runSQL(t, pool, "UPDATE idmint_settings SET value = 9 WHERE name LIKE '%.schema_version'")
		refused("has schema version 9, and this release of idmint knows only version")
		runSQL(t, pool, "DELETE FROM idmint_settings WHERE name LIKE '%.schema_version'")
		refused("is damaged")
	})
}

func TestInterruptedCreationIsFinished(t *testing.T) {
	onEngines(t, testdb.Engines, func(t *testing.T, database testdb.Database) {
		pool := database.Open(t)
		reserveBlocks(t, createStore(t, database, pool, 0), 4)
		runSQL(t, pool, "DELETE FROM idmint_settings")
		if got := nextID(t, createStore(t, database, pool, 0)); got.Block() < 5 {
			t.Errorf("block = %d, want 5 or more", got.Block())
		}
	})
}

// A read-only session can run no DDL, and shows that opening writes nothing.
func TestOpeningExistingTablesOnlyReads(t *testing.T) {
	readOnly := map[testdb.Engine]string{
		testdb.SQLite:   "_query_only=1",
		testdb.Postgres: "default_transaction_read_only=on",
		testdb.MariaDB:  "tx_read_only=1",
		testdb.MySQL:    "transaction_read_only=1",
	}
	onEngines(t, testdb.Engines, func(t *testing.T, database testdb.Database) {
		pool, reader := database.Open(t), withParameter(database, readOnly[database.Engine]).Open(t)
		_, err := sqlx.CreateSuidStore(t.Context(), reader, sqlx.Dialect(database.Dialect), 0)
		failWith(t, err, "creating its tables")

		createStore(t, database, pool, 0)
		failWith(t, createStore(t, database, reader, 0).Ping(t.Context()), "read-only")
	})
}
