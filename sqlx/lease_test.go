package sqlx_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/idmint/idmint/sqlx"
	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/types"
)

var hourSpan = sqlx.WithSpan(time.Hour)

func nodeOf(id types.Snowflake44, nodeBits int) int { return id.Random() >> (19 - nodeBits) }

func reservedUntil(t testing.TB, q sqlx.Querier, node int) time.Time {
	t.Helper()
	return time.UnixMilli(selectInt(t, q, fmt.Sprint("SELECT reserved_until FROM idmint_snowflake_nodes WHERE node = ", node)))
}

func usedNodes(t testing.TB, q sqlx.Querier) int64 {
	t.Helper()
	return selectInt(t, q, "SELECT COUNT(*) FROM idmint_snowflake_nodes WHERE reserved_until > 0")
}

// checkLeased fails unless the table covers an ID of a lease with the default node bits.
func checkLeased(t testing.TB, q sqlx.Querier, id types.Snowflake44) {
	t.Helper()
	if until := reservedUntil(t, q, nodeOf(id, 10)); !id.Time().Before(until) {
		t.Errorf("%v has the time %v, and its node is reserved until %v", id, id.Time(), until)
	}
}

func checkRising(t testing.TB, ids []types.Snowflake44) {
	t.Helper()
	for i := 1; i < len(ids); i++ {
		if ids[i] <= ids[i-1] {
			t.Fatalf("ID %d is %v, after %v", i, ids[i], ids[i-1])
		}
	}
}

func TestLeaseDefaults(t *testing.T) {
	onEngines(t, testdb.Engines, func(t *testing.T, database testdb.Database) {
		pool := database.Open(t)
		const writers = 64
		nodes := map[int]bool{}
		for range writers {
			nodes[nodeOf(nextID(t, openLease(t, database, pool, hourSpan)), 10)] = true
		}
		if taken := usedNodes(t, pool); len(nodes) != writers || taken != writers {
			t.Errorf("%d writers used %d nodes and took %d", writers, len(nodes), taken)
		}
		if n := selectInt(t, pool, "SELECT COUNT(*) FROM idmint_snowflake_nodes"); n != 1024 {
			t.Errorf("there are %d nodes, want 1024", n)
		}
		_, err := sqlx.CreateSnowflakeLease(t.Context(), pool, sqlx.Dialect(database.Dialect), sqlx.WithNodeBits(8))
		failWith(t, err, "records 10 node bits, and this writer has 8: pass WithNodeBits(10)")
	})
}

func TestLeaseBadArguments(t *testing.T) {
	ctx, pool := t.Context(), testdb.New(t, testdb.SQLite).Open(t)
	for text, option := range map[string]sqlx.LeaseOption{
		"1 to 12, not 0":  sqlx.WithNodeBits(0),
		"1 to 12, not 13": sqlx.WithNodeBits(13),
		"not 0s":          sqlx.WithSpan(0),
		"not 25h":         sqlx.WithSpan(25 * time.Hour),
	} {
		_, err := sqlx.CreateSnowflakeLease(ctx, pool, sqlx.SQLite, option)
		failWith(t, err, text)
	}
	_, err := sqlx.CreateSnowflakeLease(ctx, pool, "oracle")
	failWith(t, err, "unsupported dialect")
	_, err = sqlx.CreateSnowflakeLease(ctx, nil, sqlx.SQLite)
	failWith(t, err, "is nil")

	for _, unopened := range []*sqlx.SnowflakeLease{nil, {}} {
		_, err = unopened.Next(ctx)
		failWith(t, err, "CreateSnowflakeLease")
		_, err = unopened.NextBesideTx(ctx)
		failWith(t, err, "CreateSnowflakeLease")
		failWith(t, unopened.FillTx(ctx, pool, nil), "CreateSnowflakeLease")
		if id, ok := unopened.NextOffline(); ok {
			t.Errorf("a lease that was not opened made %v", id)
		}
	}
}

func TestFurtherWritersTakeTurnsOnTheSharedNodes(t *testing.T) {
	onEngines(t, testdb.Engines, func(t *testing.T, database testdb.Database) {
		pool, ids := poolOf(t, patient(database), 3), newLedger[types.Snowflake44](t)
		open := func() *sqlx.SnowflakeLease { return openLease(t, database, pool, sqlx.WithNodeBits(1), hourSpan) }
		ids.add(nextID(t, open()))
		late := []*sqlx.SnowflakeLease{open(), open(), open()}
		concurrently(t, 6, func(i int) error {
			for range 10 {
				id, err := late[i%3].Next(t.Context())
				if err != nil || nodeOf(id, 1) != 1 {
					return errors.Join(err, fmt.Errorf("got %v, want an ID of the shared node", id))
				}
				ids.add(id)
			}
			return nil
		})

		runSQL(t, pool, "UPDATE idmint_snowflake_nodes SET reserved_until = 0 WHERE node = 0")
		late[0].EndSpan()
		if id := nextID(t, late[0]); nodeOf(id, 1) != 0 {
			t.Error("the lease stayed on the shared node when another came free")
		}
	})
}

func TestAWriterWaitsForANodeAndStartsAfterItsLastSpan(t *testing.T) {
	onEngines(t, testdb.Engines, func(t *testing.T, database testdb.Database) {
		pool := patient(database).Open(t)
		openLease(t, database, pool, sqlx.WithNodeBits(1))
		runSQL(t, pool, fmt.Sprint("UPDATE idmint_snowflake_nodes SET reserved_until = ", time.Now().Add(time.Hour).UnixMilli()))
		lease := openLease(t, database, pool, sqlx.WithNodeBits(1))

		// The context may also end during a query, before the lease knows that no node is free.
		for wait, err := 10*time.Millisecond, error(nil); !errors.Is(err, sqlx.ErrNoFreeNode); wait += wait / 4 {
			ctx, cancel := context.WithTimeout(t.Context(), wait)
			_, err = lease.Next(ctx)
			cancel()
			if !errors.Is(err, context.DeadlineExceeded) || wait > time.Minute {
				t.Fatalf("after %v: %v, want the context's error and ErrNoFreeNode", wait, err)
			}
		}

		until := time.UnixMilli(time.Now().Add(200 * time.Millisecond).UnixMilli())
		runSQL(t, pool, fmt.Sprint("UPDATE idmint_snowflake_nodes SET reserved_until = ", until.UnixMilli(), " WHERE node = 0"))
		if id := nextID(t, lease); id.Time().Before(until) {
			t.Errorf("the second span starts at %v, inside the first, which ends at %v", id.Time(), until)
		}
	})
}

// A database that has gone back lists as free the nodes that running writers hold.
func TestNodesAreChosenAtRandom(t *testing.T) {
	onEngines(t, testdb.Engines, func(t *testing.T, database testdb.Database) {
		pool, committed, pending := poolOf(t, database, 1), map[int]bool{}, map[int]bool{}
		for range 20 {
			lease := openLease(t, database, pool, hourSpan)
			committed[nodeOf(nextID(t, lease), 10)] = true
			lease.EndSpan()
			pending[nodeOf(fillAndEnd(t, lease, pool, 1, (*sql.Tx).Commit)[0], 10)] = true
			lease.WaitForRenewal()
			runSQL(t, pool, "UPDATE idmint_snowflake_nodes SET reserved_until = 0 WHERE reserved_until > 0")
		}
		if len(committed) < 12 || len(pending) < 12 {
			t.Errorf("20 writers chose only %d nodes, and their transactions %d", len(committed), len(pending))
		}
	})
}

// With autocommit off, a pooled connection keeps the snapshot of its last read.
func TestLeaseLooksPastAnOldSnapshot(t *testing.T) {
	onEngines(t, mysqlEngines, func(t *testing.T, database testdb.Database) {
		pool, other := poolOf(t, withParameter(database, "autocommit=0"), 1), database.Open(t)
		lease := openLease(t, database, pool)
		runSQL(t, other, "SET SESSION lock_wait_timeout = 60", "ALTER TABLE idmint_settings COMMENT 'opening left no transaction'")
		usedNodes(t, pool)
		runSQL(t, other, "UPDATE idmint_snowflake_nodes SET reserved_until = 1")
		lease.EndSpan()
		checkLeased(t, other, nextID(t, lease))
	})
}

// Spans of a millisecond on four nodes make writers take nodes from each other.
func TestWritersCompeteForNodes(t *testing.T) {
	onEngines(t, testdb.Engines, func(t *testing.T, database testdb.Database) {
		pool := poolOf(t, patient(database), 5)
		ids := newLedger[types.Snowflake44](t)
		concurrently(t, 5, func(int) error {
			lease := openLease(t, database, pool, sqlx.WithNodeBits(2), sqlx.WithSpan(time.Millisecond))
			for range 6 {
				ids.add(nextID(t, lease))
				for range 300 {
					id, _ := lease.NextOffline()
					ids.add(id)
				}
			}
			return nil
		})
	})
}

func TestGoroutinesShareALeaseAcrossSpans(t *testing.T) {
	database := testdb.New(t, testdb.SQLite)
	database.DSN = ":memory:"
	lease, ids := openLease(t, database, poolOf(t, database, 1), sqlx.WithSpan(5*time.Millisecond)), newLedger[types.Snowflake44](t)
	concurrently(t, 8, func(i int) (err error) {
		own := make([]types.Snowflake44, 10_000)
		for j := range own {
			if i == 0 {
				own[j], _ = lease.NextOffline()
			} else if own[j], err = lease.Next(t.Context()); err != nil {
				return err
			}
		}
		if i != 0 {
			checkRising(t, own)
		}
		ids.add(own...)
		return nil
	})
}

func TestMakingAnIDInASpanAllocatesNothing(t *testing.T) {
	database := testdb.New(t, testdb.SQLite)
	lease, ctx := openLease(t, database, database.Open(t), hourSpan), t.Context()
	if n := testing.AllocsPerRun(1000, func() { _, _ = lease.Next(ctx) }); n != 0 {
		t.Errorf("Next allocates %v times", n)
	}
}

func BenchmarkSnowflakeLeaseNext(b *testing.B) {
	database := testdb.New(b, testdb.SQLite)
	lease := openLease(b, database, database.Open(b), sqlx.WithNodeBits(1)) // so that the node's rate is no limit
	ctx := b.Context()
	for b.Loop() {
		if _, err := lease.Next(ctx); err != nil {
			b.Fatal(err)
		}
	}
}
