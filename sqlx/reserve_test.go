package sqlx_test

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/types"
)

func TestSuidStoreInTransactions(t *testing.T) {
	transactionSuite[types.Suid]{func(t testing.TB, database testdb.Database, pool *sql.DB) minter[types.Suid] {
		return createStore(t, database, pool, 1)
	}}.run(t)
}

// transactionSuite holds the promises that the store makes to transactions.
type transactionSuite[T types.AnyIntegerID] struct{ open opener[T] }

// run gives the cases one database an engine, as making tables is most of their cost.
func (s transactionSuite[T]) run(t *testing.T) {
	onEngines(t, testdb.Engines, func(t *testing.T, database testdb.Database) {
		runSQL(t, database.Open(t), "CREATE TABLE things (id bigint PRIMARY KEY)")
		run := func(name string, test func(*testing.T, testdb.Database)) {
			t.Run(name, func(t *testing.T) { test(t, database) })
		}
		run("rollbacks with one connection", s.rollbacks)
		run("nothing is kept from a transaction", s.nothingKept)
		run("committed IDs need no query", s.noQuery)
		run("Next waits for the caller's connection", s.nextIsWaiting)
		run("processes and goroutines", s.crowd)
		run("failure", s.failure)
		if database.Engine == testdb.SQLite {
			database.DSN = ":memory:"
			run("in memory", s.rollbacks)
			return
		}
		run("spare connection", s.spareConnection)
		run("full pool at every isolation level", s.fullPool)
		run("transaction in another schema", s.otherSchema)
	})
}

func (s transactionSuite[T]) rollbacks(t *testing.T, database testdb.Database) {
	pool := poolOf(t, database, 1)
	m, ids := s.open(t, database, pool), newLedger[T](t)
	ids.add(fillAndEnd(t, m, pool, 700, (*sql.Tx).Rollback)...)
	ids.add(fillAndEnd(t, m, pool, 3, (*sql.Tx).Commit)...)

	tx := beginTx(t, pool)
	runSQL(t, tx, "SAVEPOINT inner_part")
	ids.add(fillIDs(t, m, tx, 3)...)
	runSQL(t, tx, "ROLLBACK TO SAVEPOINT inner_part")
	ids.add(fillIDs(t, m, tx, 3)...)
	succeed(t, tx.Rollback())

	for range 300 {
		ids.add(nextID(t, m))
	}
}

func (s transactionSuite[T]) nothingKept(t *testing.T, database testdb.Database) {
	pool := poolOf(t, database, 1)
	m, other, ids := s.open(t, database, pool), s.open(t, database, pool), newLedger[T](t)
	fillAndEnd(t, m, pool, 1, (*sql.Tx).Rollback)
	ids.add(fillAndEnd(t, other, pool, 600, (*sql.Tx).Commit)...)

	tx := beginTx(t, pool)
	counted := &countingTx{Querier: tx}
	ids.add(fillIDs(t, m, counted, 600)...)
	succeed(t, tx.Commit())
	if counted.statements == 0 {
		t.Error("the second transaction used a reservation of the first")
	}
}

func (s transactionSuite[T]) noQuery(t *testing.T, database testdb.Database) {
	pool := poolOf(t, database, 1)
	m, ids := s.open(t, database, pool), newLedger[T](t)
	ids.add(nextID(t, m))
	counted := &countingTx{Querier: beginTx(t, pool)} // the pool is now empty
	ids.add(fillIDs(t, m, counted, 200)...)
	ids.add(nextID(t, m))
	if counted.statements != 0 {
		t.Errorf("FillTx ran %d statements, want none", counted.statements)
	}
}

func (s transactionSuite[T]) nextIsWaiting(t *testing.T, database testdb.Database) {
	pool := poolOf(t, database, 1)
	m, ids := s.open(t, database, pool), newLedger[T](t)
	tx := beginTx(t, pool)
	done := make(chan error)
	go func() {
		id, err := m.Next(t.Context())
		ids.add(id)
		done <- err
	}()
	for pool.Stats().WaitCount == 0 {
		time.Sleep(time.Millisecond)
	}
	ids.add(fillIDs(t, m, tx, 300)...)
	succeed(t, tx.Rollback())
	succeed(t, <-done)
}

func (s transactionSuite[T]) crowd(t *testing.T, database testdb.Database) {
	const processes, goroutines = 3, 3
	database = patient(database)
	var pools []*sql.DB
	var minters []minter[T]
	for i := range processes {
		pools = append(pools, poolOf(t, database, 1+i))
		minters = append(minters, s.open(t, database, pools[i]))
	}
	ids := newLedger[T](t)
	concurrently(t, processes*goroutines, func(i int) error {
		pool, m := pools[i%processes], minters[i%processes]
		for round := range 6 {
			tx, err := pool.Begin()
			if err != nil {
				return err
			}
			batch := make([]T, 1+round*100)
			if err := errors.Join(m.FillTx(t.Context(), tx, batch), tx.Commit()); err != nil {
				return err
			}
			ids.add(batch...)
			if round >= 3 {
				id, err := m.Next(t.Context())
				if err != nil {
					return err
				}
				ids.add(id)
			}
		}
		return nil
	})
}

// patient stops SQLite's own timeout from failing a test on a slow machine.
func patient(database testdb.Database) testdb.Database {
	if database.Engine == testdb.SQLite {
		return withParameter(database, "_busy_timeout=60000")
	}
	return database
}

func (s transactionSuite[T]) failure(t *testing.T, database testdb.Database) {
	pool := poolOf(t, database, 1)
	m := s.open(t, database, pool)
	tx := beginTx(t, pool)

	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := m.Next(ctx); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("Next without a connection: %v, want the context's error", err)
	}
	succeed(t, tx.Rollback())

	pool.Close()
	ids := []T{1, 2}
	if err := m.FillTx(t.Context(), tx, ids); !errors.Is(err, sql.ErrTxDone) || !slices.Equal(ids, []T{0, 0}) {
		t.Errorf("FillTx after a rollback: %v, %v; want zeros and ErrTxDone", ids, err)
	}
	failWith(t, m.FillTx(t.Context(), nil, ids), "needs a transaction")
	succeed(t, m.FillTx(t.Context(), tx, nil))
}

func (s transactionSuite[T]) spareConnection(t *testing.T, database testdb.Database) {
	pool := poolOf(t, database, 2)
	m, ids := s.open(t, database, pool), newLedger[T](t)
	// A spare connection is given up after a second, which a loaded machine may need.
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		tx := beginTx(t, pool)
		counted := &countingTx{Querier: tx}
		ids.add(fillIDs(t, m, counted, 300)...)
		succeed(t, tx.Rollback())
		if counted.statements == 0 {
			return
		}
	}
	t.Error("FillTx always reserved in the transaction")
}

// fullPool keeps every transaction open, on an old snapshot, while all the
// others reserve. A lock that was held to the end would hang it.
func (s transactionSuite[T]) fullPool(t *testing.T, database testdb.Database) {
	const transactions = 4
	pool := poolOf(t, database, transactions)
	m, ids := s.open(t, database, pool), newLedger[T](t)
	for _, level := range []sql.IsolationLevel{sql.LevelReadUncommitted, sql.LevelReadCommitted, sql.LevelRepeatableRead, sql.LevelSerializable} {
		var txs []*sql.Tx
		for range transactions {
			tx := beginAt(t, pool, level)
			selectInt(t, tx, "SELECT COUNT(*) FROM things")
			txs = append(txs, tx)
		}
		outside := poolOf(t, database, 1)
		ids.add(nextID(t, s.open(t, database, outside)))
		ids.add(fillAndEnd(t, s.open(t, database, outside), outside, 2, (*sql.Tx).Commit)...)

		var filled sync.WaitGroup
		filled.Add(transactions)
		concurrently(t, transactions, func(i int) (err error) {
			for _, n := range []int{1, 600, 2} {
				batch := make([]T, n)
				err = errors.Join(err, m.FillTx(t.Context(), txs[i], batch))
				ids.add(batch...)
			}
			filled.Done()
			filled.Wait()
			return errors.Join(err, txs[i].Commit())
		})
		outside.Close()
	}
}

func (s transactionSuite[T]) otherSchema(t *testing.T, database testdb.Database) {
	pool := poolOf(t, database, 1)
	m, tx := s.open(t, database, pool), beginTx(t, pool)
	if database.Engine == testdb.Postgres {
		runSQL(t, tx, "SET LOCAL search_path = information_schema")
	} else {
		runSQL(t, tx, "USE information_schema")
	}
	newLedger[T](t).add(fillIDs(t, m, tx, 3)...)
}

func TestNextWaitsForAConnectionAsLongAsItTakes(t *testing.T) {
	database := testdb.New(t, testdb.SQLite)
	synctest.Test(t, func(t *testing.T) {
		pool := poolOf(t, database, 1)
		store, tx := createStore(t, database, pool, 0), beginTx(t, pool)
		time.AfterFunc(time.Hour, func() { _ = tx.Rollback() })
		concurrently(t, 100, func(int) error {
			_, err := store.Next(t.Context())
			return err
		})
	})
}
