package sqlx_test

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/idmint/idmint/sqlx"
	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/types"
)

// beginWithoutSpan starts a transaction in which the lease has no committed span.
func beginWithoutSpan(t *testing.T, lease *sqlx.SnowflakeLease, pool *sql.DB) *sql.Tx {
	t.Helper()
	lease.WaitForRenewal()
	lease.EndSpan()
	return beginTx(t, pool)
}

func TestACommittedSpanNeedsNoQuery(t *testing.T) {
	onEngines(t, testdb.Engines, func(t *testing.T, database testdb.Database) {
		pool := poolOf(t, database, 1)
		lease := openLease(t, database, pool, hourSpan)
		counted := &countingTx{Querier: beginTx(t, pool)} // the pool is now empty
		checkRising(t, append(fillIDs(t, lease, counted, 2000), nextID(t, lease)))
		if counted.statements != 0 {
			t.Errorf("FillTx ran %d statements, want none", counted.statements)
		}
	})
}

func TestATransactionOnTheOnlyConnectionLeasesItsOwnNode(t *testing.T) {
	test := func(t *testing.T, database testdb.Database) {
		pool := poolOf(t, database, 1)
		lease := openLease(t, database, pool, hourSpan)
		tx := beginWithoutSpan(t, lease, pool)
		counted := &countingTx{Querier: tx}
		var ids []types.Snowflake44
		for range 200 {
			ids = append(ids, fillIDs(t, lease, counted, 1)...)
		}
		checkLeased(t, tx, ids[len(ids)-1])
		if n := usedNodes(t, tx); n != 2 {
			t.Errorf("%d nodes are used, want the lease's and the transaction's", n)
		}

		runSQL(t, tx, "SAVEPOINT inner_part")
		ids = append(ids, fillIDs(t, lease, counted, 70_000)...) // more than one short span holds
		runSQL(t, tx, "ROLLBACK TO SAVEPOINT inner_part")
		ids = append(ids, fillIDs(t, lease, counted, 3)...)
		checkLeased(t, tx, ids[len(ids)-1])
		succeed(t, tx.Rollback())

		// On a server, the renewal that waited for the connection serves the next transaction.
		lease.WaitForRenewal()
		counted = &countingTx{Querier: beginTx(t, pool)}
		checkRising(t, append(ids, fillIDs(t, lease, counted, 3)...))
		if counted.statements != 0 && database.Engine != testdb.SQLite {
			t.Errorf("the next transaction ran %d statements, want none", counted.statements)
		}
	}
	onEngines(t, testdb.Engines, test)
	t.Run("in memory", func(t *testing.T) {
		database := testdb.New(t, testdb.SQLite)
		database.DSN = ":memory:"
		test(t, database)
	})
}

// Each transaction gets the one node that is free, often in the millisecond in which the last gave it up.
func TestRolledBackIDsAreNotGivenOutAgain(t *testing.T) {
	onEngines(t, testdb.Engines, func(t *testing.T, database testdb.Database) {
		pool, ids := poolOf(t, patient(database), 2), newLedger[types.Snowflake44](t)
		openLease(t, database, pool, sqlx.WithNodeBits(12))
		runSQL(t, pool, "UPDATE idmint_snowflake_nodes SET reserved_until = 9000000000000")
		concurrently(t, 3, func(int) error {
			own := poolOf(t, patient(database), 1)
			lease := openLease(t, database, own, sqlx.WithNodeBits(12))
			conn, err := own.Conn(t.Context()) // so that no renewal can commit a span
			if err != nil {
				return err
			}
			defer conn.Close()
			for range 8 {
				tx, err := conn.BeginTx(t.Context(), nil)
				if err != nil {
					return err
				}
				batch := make([]types.Snowflake44, 300)
				_, err = tx.Exec("UPDATE idmint_snowflake_nodes SET reserved_until = 0 WHERE node = 7")
				if err := errors.Join(err, lease.FillTx(t.Context(), tx, batch), tx.Rollback()); err != nil {
					return err
				}
				ids.add(batch...)
			}
			return nil
		})
	})
}

func TestFillTxCommitsASpanOnASpareConnection(t *testing.T) {
	onEngines(t, serverEngines, func(t *testing.T, database testdb.Database) {
		pool := poolOf(t, database, 2)
		lease := openLease(t, database, pool, hourSpan)
		for range 100 { // a loaded machine may need longer than FillTx waits
			tx := beginWithoutSpan(t, lease, pool)
			counted := &countingTx{Querier: tx}
			ids := fillIDs(t, lease, counted, 300)
			succeed(t, tx.Rollback())
			if counted.statements == 0 {
				checkLeased(t, pool, ids[299])
				return
			}
		}
		t.Error("FillTx always reserved in the transaction")
	})
}

func TestFillTxGivesUpOnAStuckSpareConnection(t *testing.T) {
	database := testdb.New(t, testdb.Postgres)
	pool := database.Open(t)
	lease := openLease(t, database, pool)
	tx := beginWithoutSpan(t, lease, pool)
	runSQL(t, tx, "LOCK TABLE idmint_snowflake_nodes")
	checkLeased(t, tx, fillIDs(t, lease, tx, 2)[1])
	succeed(t, tx.Commit())
	lease.WaitForRenewal()
}

// Every transaction stays open, on an old snapshot, while all the others reserve. Waiting for a lock would hang the test.
func TestAFullPoolLeasesAtEveryIsolationLevel(t *testing.T) {
	const transactions = 4
	onEngines(t, serverEngines, func(t *testing.T, database testdb.Database) {
		if database.Engine == testdb.MariaDB {
			database = withParameter(database, "innodb_snapshot_isolation=ON")
		}
		pool, outside, ids := poolOf(t, database, transactions), database.Open(t), newLedger[types.Snowflake44](t)
		lease := openLease(t, database, pool)
		runSQL(t, pool, "CREATE TABLE things (id bigint PRIMARY KEY)")
		for _, level := range []sql.IsolationLevel{sql.LevelReadUncommitted, sql.LevelReadCommitted, sql.LevelRepeatableRead, sql.LevelSerializable} {
			lease.WaitForRenewal()
			lease.EndSpan()
			var txs []*sql.Tx
			for range transactions {
				txs = append(txs, beginAt(t, pool, level))
				selectInt(t, txs[len(txs)-1], "SELECT COUNT(*) FROM things")
			}
			if level == sql.LevelRepeatableRead {
				runSQL(t, outside, "UPDATE idmint_snowflake_nodes SET reserved_until = reserved_until + 1 WHERE node % 4 = 0")
			}

			var filled sync.WaitGroup
			filled.Add(transactions)
			concurrently(t, transactions, func(i int) (err error) {
				for _, n := range []int{1, 600, 2} {
					batch := make([]types.Snowflake44, n)
					err = errors.Join(err, lease.FillTx(t.Context(), txs[i], batch))
					ids.add(batch...)
				}
				ids.add(nextID(t, openLease(t, database, outside)))
				filled.Done()
				filled.Wait()
				return errors.Join(err, txs[i].Commit())
			})
		}
		lease.WaitForRenewal()
	})
}

func TestTransactionsAndLeasesOfManyProcesses(t *testing.T) {
	const processes, goroutines = 3, 3
	onEngines(t, testdb.Engines, func(t *testing.T, database testdb.Database) {
		var pools []*sql.DB
		var leases []*sqlx.SnowflakeLease
		for i := range processes {
			pools = append(pools, poolOf(t, patient(database), 1+i))
			leases = append(leases, openLease(t, database, pools[i], sqlx.WithNodeBits(5), sqlx.WithSpan(time.Millisecond)))
			defer leases[i].WaitForRenewal()
		}
		ids := newLedger[types.Snowflake44](t)
		concurrently(t, processes*goroutines, func(i int) error {
			pool, lease := pools[i%processes], leases[i%processes]
			for round := range 8 {
				tx, err := pool.Begin()
				if err != nil {
					return err
				}
				batch, end := make([]types.Snowflake44, 1+round*300), []func() error{tx.Commit, tx.Rollback}[round%2]
				if err := errors.Join(lease.FillTx(t.Context(), tx, batch), end()); err != nil {
					return err
				}
				id, err := lease.Next(t.Context())
				if err != nil {
					return err
				}
				ids.add(append(batch, id)...)
			}
			return nil
		})
	})
}

func TestALeaseInATransactionOfAnotherSchema(t *testing.T) {
	onEngines(t, serverEngines, func(t *testing.T, database testdb.Database) {
		pool := poolOf(t, database, 1)
		lease := openLease(t, database, pool)
		tx := beginWithoutSpan(t, lease, pool)
		runSQL(t, tx, map[string]string{"postgres": "SET LOCAL search_path = information_schema", "mysql": "USE information_schema"}[database.Dialect])
		checkRising(t, fillIDs(t, lease, tx, 3))
	})
}

func TestFillTxOnAConnectionWithNoTransaction(t *testing.T) {
	onEngines(t, testdb.Engines, func(t *testing.T, database testdb.Database) {
		pool := poolOf(t, database, 1)
		lease := openLease(t, database, pool)
		conn, err := pool.Conn(t.Context())
		succeed(t, err)
		defer conn.Close()
		lease.EndSpan()
		checkLeased(t, database.Open(t), fillIDs(t, lease, conn, 3)[2])
	})
}

func TestALeaseThatCannotReserveFailsAndLeavesNoIDs(t *testing.T) {
	onEngines(t, testdb.Engines, func(t *testing.T, database testdb.Database) {
		pool := poolOf(t, database, 1)
		lease := openLease(t, database, pool)
		tx := beginWithoutSpan(t, lease, pool)
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		defer cancel()
		if _, err := lease.Next(ctx); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("Next without a connection: %v, want the context's error", err)
		}
		pool.Close()
		_ = tx.Rollback()

		ids := []types.Snowflake44{1, 2}
		if err := lease.FillTx(t.Context(), tx, ids); !errors.Is(err, sql.ErrTxDone) || !slices.Equal(ids, []types.Snowflake44{0, 0}) {
			t.Errorf("FillTx after a rollback: %v, %v; want zeros and ErrTxDone", ids, err)
		}
		failWith(t, lease.FillTx(t.Context(), nil, ids), "needs a transaction")
		succeed(t, lease.FillTx(t.Context(), tx, nil))
	})
}

func TestCallersWaitForAConnectionLongerThanAnyRenewalDoes(t *testing.T) {
	database := testdb.New(t, testdb.Postgres)
	pool, ids := poolOf(t, database, 1), newLedger[types.Snowflake44](t)
	lease := openLease(t, database, pool, sqlx.WithRenewalTimeout(500*time.Millisecond))
	tx, waits := beginWithoutSpan(t, lease, pool), pool.Stats().WaitCount
	concurrently(t, 1000, func(i int) error {
		if i == 0 {
			for pool.Stats().WaitCount < waits+2 { // the first renewal has given up
				time.Sleep(10 * time.Millisecond)
			}
			return tx.Commit()
		}
		id, err := lease.Next(t.Context())
		ids.add(id)
		return err
	})
}

func TestAnIDBesideTheCallersOwnTransaction(t *testing.T) {
	onEngines(t, testdb.Engines, func(t *testing.T, database testdb.Database) {
		for _, connections := range []int{1, 2} {
			pool, ids := poolOf(t, patient(database), connections), newLedger[types.Snowflake44](t)
			lease := openLease(t, database, pool, sqlx.WithSpan(time.Millisecond))
			tx := beginWithoutSpan(t, lease, pool)
			runSQL(t, tx, "UPDATE idmint_settings SET value = value")
			for range 10 {
				id, err := lease.NextBesideTx(t.Context())
				succeed(t, err)
				ids.add(id)
			}
			offline, _ := lease.NextOffline()
			ids.add(offline)
			ids.add(fillIDs(t, lease, tx, 1000)...)
			succeed(t, tx.Commit())
			checkLeased(t, pool, offline)
			for range 10 {
				ids.add(nextID(t, lease))
			}
			lease.WaitForRenewal()
		}
	})
}

func TestNextBesideAnOpenSQLiteTransactionFailsAsAnInsertWould(t *testing.T) {
	database := withParameter(testdb.New(t, testdb.SQLite), "_busy_timeout=1")
	pool := database.Open(t)
	lease := openLease(t, database, pool)
	tx := beginWithoutSpan(t, lease, pool)
	runSQL(t, tx, "UPDATE idmint_settings SET value = value")
	_, err := lease.Next(t.Context())
	failWith(t, err, "database is locked")
	failWith(t, err, "FillTx")

	late := openLease(t, database, pool)
	succeed(t, tx.Commit())
	checkLeased(t, pool, nextID(t, late))
}
