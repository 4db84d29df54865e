package sqlx_test

import (
	"database/sql"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/idmint/idmint/sqlx"
	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/types"
)

func nodeOf(id types.Snowflake44, nodeBits int) int { return id.Random() >> (19 - nodeBits) }

func reservedUntil(t testing.TB, pool *sql.DB, node int) time.Time {
	t.Helper()
	return time.UnixMilli(selectInt(t, pool, fmt.Sprint("SELECT reserved_until FROM idmint_snowflake_nodes WHERE node = ", node)))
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
			nodes[nodeOf(nextID(t, openLease(t, database, pool, sqlx.WithSpan(time.Hour))), 10)] = true
		}
		openLease(t, database, pool) // takes no node
		if taken := selectInt(t, pool, "SELECT COUNT(*) FROM idmint_snowflake_nodes WHERE reserved_until > 0"); len(nodes) != writers || taken != writers {
			t.Errorf("%d writers used %d nodes and took %d", writers, len(nodes), taken)
		}
		if n := selectInt(t, pool, "SELECT COUNT(*) FROM idmint_snowflake_nodes"); n != 1023 {
			t.Errorf("there are %d nodes, want 1023", n)
		}
		_, err := sqlx.CreateSnowflakeLease(t.Context(), pool, sqlx.Dialect(database.Dialect), sqlx.WithNodeBits(8))
		failWith(t, err, "records 10 node bits, and this writer has 8: pass WithNodeBits(10)")
	})
}

func TestLeaseBadArguments(t *testing.T) {
	ctx, pool := t.Context(), testdb.New(t, testdb.SQLite).Open(t)
	for text, option := range map[string]sqlx.LeaseOption{
		"1 to 12, not 0":   sqlx.WithNodeBits(0),
		"1 to 12, not 13":  sqlx.WithNodeBits(13),
		"not 0s":           sqlx.WithSpan(0),
		"not 25h":          sqlx.WithSpan(25 * time.Hour),
		"needs a function": sqlx.WithWallClock(nil),
	} {
		_, err := sqlx.CreateSnowflakeLease(ctx, pool, sqlx.SQLite, option)
		failWith(t, err, text)
	}
	_, err := sqlx.CreateSnowflakeLease(ctx, pool, "oracle")
	failWith(t, err, "unsupported dialect")
	_, err = sqlx.CreateSnowflakeLease(ctx, nil, sqlx.SQLite)
	failWith(t, err, "is nil")

	var zero sqlx.SnowflakeLease
	_, err = zero.Next(ctx)
	failWith(t, err, "CreateSnowflakeLease")
	failWith(t, zero.FillTx(ctx, pool, nil), "CreateSnowflakeLease")
}

func TestAllNodesTaken(t *testing.T) {
	onEngines(t, testdb.Engines, func(t *testing.T, database testdb.Database) {
		pool := poolOf(t, database, 2)
		open := func() *sqlx.SnowflakeLease {
			return openLease(t, database, pool, sqlx.WithNodeBits(2), sqlx.WithSpan(time.Hour))
		}
		for range 3 {
			nextID(t, open())
		}
		late := open()
		_, err := late.Next(t.Context())
		if !errors.Is(err, sqlx.ErrNoFreeNode) {
			t.Fatalf("error = %v, want ErrNoFreeNode", err)
		}
		failWith(t, err, "all 3 are leased")
		if id := fillAndEnd(t, late, pool, 1, (*sql.Tx).Commit)[0]; nodeOf(id, 2) != 3 {
			t.Errorf("a transaction got node %d, want the shared node 3", nodeOf(id, 2))
		}
	})
}

func TestSharedNodeFallback(t *testing.T) {
	onEngines(t, testdb.Engines, func(t *testing.T, database testdb.Database) {
		pool, ids := poolOf(t, patient(database), 3), newLedger[types.Snowflake44](t)
		options := []sqlx.LeaseOption{sqlx.WithNodeBits(1), sqlx.WithSpan(time.Hour), sqlx.WithSharedNodeFallback()}
		ids.add(nextID(t, openLease(t, database, pool, options...)))
		late := []*sqlx.SnowflakeLease{openLease(t, database, pool, options...), openLease(t, database, pool, options...)}
		concurrently(t, 4, func(i int) error {
			var own []types.Snowflake44
			for range 10 {
				id, err := late[i%2].Next(t.Context())
				if err != nil || nodeOf(id, 1) != 1 {
					return errors.Join(err, fmt.Errorf("got %v, want an ID of the shared node", id))
				}
				own = append(own, id)
			}
			checkRising(t, own)
			ids.add(own...)
			return nil
		})

		runSQL(t, pool, "UPDATE idmint_snowflake_nodes SET reserved_until = 0 WHERE node = 0")
		if id := nextID(t, late[0]); nodeOf(id, 1) != 0 {
			t.Error("the lease stayed on the shared node when another came free")
		}
	})
}

// A database that has gone back lists as free the nodes that running writers hold.
func TestNodesAreChosenAtRandom(t *testing.T) {
	onEngines(t, testdb.Engines, func(t *testing.T, database testdb.Database) {
		pool, nodes := database.Open(t), map[int]bool{}
		for range 30 {
			nodes[nodeOf(nextID(t, openLease(t, database, pool)), 10)] = true
			runSQL(t, pool, "UPDATE idmint_snowflake_nodes SET reserved_until = 0 WHERE reserved_until > 0")
		}
		if len(nodes) < 20 {
			t.Errorf("30 writers chose only %d of 1,023 nodes", len(nodes))
		}
	})
}

// With autocommit off, a pooled connection keeps the snapshot of its last read.
func TestLeaseLooksPastAnOldSnapshot(t *testing.T) {
	onEngines(t, mysqlEngines, func(t *testing.T, database testdb.Database) {
		pool, other := poolOf(t, withParameter(database, "autocommit=0"), 1), database.Open(t)
		lease := openLease(t, database, pool, sqlx.WithNodeBits(1))
		runSQL(t, other, "SET SESSION lock_wait_timeout = 5", "ALTER TABLE idmint_settings COMMENT 'opening left no transaction'")
		selectInt(t, pool, "SELECT COUNT(*) FROM idmint_snowflake_nodes")
		runSQL(t, other, "UPDATE idmint_snowflake_nodes SET reserved_until = 1")
		if id := nextID(t, lease); !id.Time().Before(reservedUntil(t, other, 0)) {
			t.Error("the span was not committed")
		}
	})
}

func TestNodeOfADeadWriterComesBack(t *testing.T) {
	onEngines(t, testdb.Engines, func(t *testing.T, database testdb.Database) {
		pool := database.Open(t)
		first := openLease(t, database, pool, sqlx.WithNodeBits(1), sqlx.WithSpan(100*time.Millisecond))
		nextID(t, first)
		until := reservedUntil(t, pool, 0)

		second := openLease(t, database, pool, sqlx.WithNodeBits(1), sqlx.WithSpan(time.Hour))
		id, err := second.Next(t.Context())
		for deadline := time.Now().Add(time.Minute); errors.Is(err, sqlx.ErrNoFreeNode) && time.Now().Before(deadline); {
			time.Sleep(10 * time.Millisecond)
			id, err = second.Next(t.Context())
		}
		succeed(t, err)
		if id.Time().Before(until) {
			t.Errorf("the second span starts at %v, inside the first, which ends at %v", id.Time(), until)
		}

		time.Sleep(110 * time.Millisecond)
		if id, err := first.Next(t.Context()); !errors.Is(err, sqlx.ErrNoFreeNode) {
			t.Errorf("the first writer woke and got %v, %v; want ErrNoFreeNode", id, err)
		}
	})
}

func TestWriterThatCannotReserveStopsAtTheEndOfItsSpan(t *testing.T) {
	onEngines(t, testdb.Engines, func(t *testing.T, database testdb.Database) {
		pool := database.Open(t)
		lease := openLease(t, database, pool, sqlx.WithSpan(100*time.Millisecond))
		id := nextID(t, lease)
		until := reservedUntil(t, pool, nodeOf(id, 10))
		pool.Close()
		var err error
		for ; err == nil; id, err = lease.Next(t.Context()) {
			if !id.Time().Before(until) {
				t.Fatalf("an ID has the time %v, and its span ended at %v", id.Time(), until)
			}
		}
		failWith(t, err, "database is closed")
	})
}

func TestTransactionsUseUpNoNodes(t *testing.T) {
	onEngines(t, testdb.Engines, func(t *testing.T, database testdb.Database) {
		pool := poolOf(t, database, 1)
		ids := newLedger[types.Snowflake44](t)
		for range 20 {
			lease := openLease(t, database, pool, sqlx.WithNodeBits(1))
			fillAndEnd(t, lease, pool, 2, (*sql.Tx).Rollback)
			ids.add(fillAndEnd(t, lease, pool, 2, (*sql.Tx).Commit)...)
		}
		if until := reservedUntil(t, pool, 0); until.UnixMilli() != 0 {
			t.Errorf("the only node is reserved until %v", until)
		}
	})
}

func TestFillTxGivesUpOnAStuckSpareConnection(t *testing.T) {
	onEngines(t, serverEngines, func(t *testing.T, database testdb.Database) {
		pool := database.Open(t)
		lease := openLease(t, database, pool, sqlx.WithNodeBits(1))
		tx := beginTx(t, pool)
		selectInt(t, tx, "SELECT node FROM idmint_snowflake_nodes FOR UPDATE")
		for _, id := range fillIDs(t, lease, tx, 2) {
			if nodeOf(id, 1) != 1 {
				t.Errorf("got node %d, want the shared node 1", nodeOf(id, 1))
			}
		}
		succeed(t, tx.Commit())
	})
}

// Spans of a millisecond on three nodes make writers take nodes from each other.
func TestWritersCompeteForNodes(t *testing.T) {
	onEngines(t, testdb.Engines, func(t *testing.T, database testdb.Database) {
		pool := poolOf(t, patient(database), 5)
		ids := newLedger[types.Snowflake44](t)
		concurrently(t, 5, func(int) error {
			lease := openLease(t, database, pool, sqlx.WithNodeBits(2), sqlx.WithSpan(time.Millisecond))
			var own []types.Snowflake44
			for len(own) < 20 {
				id, err := lease.Next(t.Context())
				if errors.Is(err, sqlx.ErrNoFreeNode) {
					continue
				} else if err != nil {
					return err
				}
				own = append(own, id)
			}
			checkRising(t, own)
			ids.add(own...)
			return nil
		})
	})
}

func BenchmarkSnowflakeLeaseNext(b *testing.B) {
	database := testdb.New(b, testdb.SQLite)
	lease := openLease(b, database, database.Open(b), sqlx.WithNodeBits(1)) // so that the node's rate is no limit
	for b.Loop() {
		if _, err := lease.Next(b.Context()); err != nil {
			b.Fatal(err)
		}
	}
}
