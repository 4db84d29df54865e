package sqlx_test

import (
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mattn/go-sqlite3"

	"github.com/idmint/idmint/sqlx"
	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/types"
)

// The tests' databases are on this machine or share its time, give or take this.
const clockTolerance = 5 * time.Minute

const year = 365 * 24 * time.Hour

func checkPresent(t testing.TB, what string, at time.Time) {
	t.Helper()
	if time.Since(at).Abs() > clockTolerance {
		t.Errorf("%s is at %v, and the time is %v", what, at.UTC(), time.Now().UTC())
	}
}

// setClock stops the clock of a MySQL session at a time.
func setClock(t testing.TB, session sqlx.Querier, at time.Time) {
	t.Helper()
	runSQL(t, session, fmt.Sprint("SET timestamp = ", at.Unix()))
}

func TestWritersClocksDoNotMatter(t *testing.T) {
	onEngines(t, testdb.Engines, func(t *testing.T, database testdb.Database) {
		pool := database.Open(t)
		lease := openLease(t, database, pool)
		var ids []types.Snowflake44
		for _, jump := range []time.Duration{time.Hour, -time.Hour, 250 * year, -250 * year} {
			lease.JumpWallClock(jump)
			time.Sleep(2 * time.Millisecond)
			id := nextID(t, lease)
			checkPresent(t, "an ID", id.Time())
			checkPresent(t, "the end of the span", reservedUntil(t, pool, nodeOf(id, 10)))
			ids = append(ids, id)
		}
		checkRising(t, ids)
	})
}

func TestWakingFromSleepEndsTheSpan(t *testing.T) {
	database := testdb.New(t, testdb.SQLite)
	pool := database.Open(t)
	lease := openLease(t, database, pool, hourSpan)
	pool.Close()
	nextID(t, lease)
	lease.JumpWallClock(10 * time.Minute)
	time.Sleep(2 * time.Millisecond) // the wall clock is read once a millisecond
	_, err := lease.Next(t.Context())
	failWith(t, err, "database is closed")
}

func TestLeaseRisesAcrossSpansAndTransactions(t *testing.T) {
	onEngines(t, testdb.Engines, func(t *testing.T, database testdb.Database) {
		pool := poolOf(t, database, 1)
		lease := openLease(t, database, pool, sqlx.WithNodeBits(12), sqlx.WithSpan(2*time.Millisecond))
		var ids []types.Snowflake44
		for round := range 10 {
			ids = append(ids, nextID(t, lease))
			ids = append(ids, fillAndEnd(t, lease, pool, 1+round*150, (*sql.Tx).Rollback)...)
		}
		checkRising(t, ids)
		checkPresent(t, "the last ID", ids[len(ids)-1].Time())
		if n := usedNodes(t, pool); n != 1 {
			t.Errorf("renewing took %d nodes, want 1", n)
		}
	})
}

func TestBurstStaysInItsSpanAndNearTheTime(t *testing.T) {
	const perSecond = 128_000 // with 12 node bits
	burst := func(t *testing.T, maxLead time.Duration, fill func(*sqlx.SnowflakeLease, *sql.DB, []types.Snowflake44)) {
		t.Parallel()
		database := testdb.New(t, testdb.SQLite)
		pool := database.Open(t)
		ids := make([]types.Snowflake44, 2*perSecond)
		fill(openLease(t, database, pool, sqlx.WithNodeBits(12), sqlx.WithSpan(300*time.Millisecond)), pool, ids)
		last := ids[len(ids)-1]
		if lead := time.Until(last.Time()); lead > maxLead {
			t.Errorf("the burst ran %v ahead", lead)
		}
		checkRising(t, ids)
		if until := reservedUntil(t, pool, nodeOf(last, 12)); !last.Time().Before(until) {
			t.Errorf("the last ID is at %v, and its span ends at %v", last.Time(), until)
		}
	}
	t.Run("Next", func(t *testing.T) {
		burst(t, 1100*time.Millisecond, func(lease *sqlx.SnowflakeLease, _ *sql.DB, ids []types.Snowflake44) {
			for i := range ids {
				ids[i], _ = lease.Next(t.Context()) // a zero breaks the order
			}
		})
	})
	t.Run("FillTx", func(t *testing.T) {
		burst(t, 10*time.Millisecond, func(lease *sqlx.SnowflakeLease, pool *sql.DB, ids []types.Snowflake44) {
			tx := beginTx(t, pool)
			for i := 0; i < len(ids); i += 1000 {
				succeed(t, lease.FillTx(t.Context(), tx, ids[i:i+1000]))
			}
			succeed(t, tx.Commit())
		})
	})
}

func TestIDsGoOnRisingWhenTheDatabasesClockStepsBack(t *testing.T) {
	onEngines(t, mysqlEngines, func(t *testing.T, database testdb.Database) {
		pool, start := poolOf(t, database, 1), time.Now()
		setClock(t, pool, start)
		lease := openLease(t, database, pool, hourSpan)
		ids := []types.Snowflake44{nextID(t, lease)}
		setClock(t, pool, start.Add(-3*time.Second))
		lease.EndSpan()
		ids = append(ids, nextID(t, lease))
		tx := beginWithoutSpan(t, lease, pool)
		ids = append(ids, fillIDs(t, lease, tx, 2)...)
		checkRising(t, ids)
		for _, id := range ids {
			checkLeased(t, tx, id)
		}
	})
}

func TestIDsReturnToThePresentWhenTheDatabasesClockIsCorrected(t *testing.T) {
	onEngines(t, mysqlEngines, func(t *testing.T, database testdb.Database) {
		for _, inTransaction := range []bool{false, true} {
			var log journal
			pool := poolOf(t, database, 1)
			setClock(t, pool, time.Now().Add(year))
			lease := openLease(t, database, pool, sqlx.WithLogger(log.logger()))
			ahead := []types.Snowflake44{nextID(t, lease)}
			tx := beginWithoutSpan(t, lease, pool)
			ahead = append(ahead, fillIDs(t, lease, tx, 1)...)
			succeed(t, tx.Commit())
			lease.WaitForRenewal()

			runSQL(t, pool, "SET timestamp = DEFAULT")
			lease.EndSpan()
			if inTransaction {
				checkPresent(t, "an ID of a transaction", fillAndEnd(t, lease, pool, 1, (*sql.Tx).Commit)[0].Time())
			}
			checkPresent(t, "an ID", nextID(t, lease).Time())
			log.expect(t, "clock has been put back")
			for _, id := range ahead {
				checkPresent(t, "a year before an earlier ID", id.Time().Add(-year))
				checkLeased(t, pool, id) // so it cannot come again in a year
			}
		}
	})
}

func TestLeasePastTheEndOfTime(t *testing.T) {
	database := testdb.New(t, testdb.Postgres)
	pool := poolOf(t, database, 1)
	lease := openLease(t, database, pool)
	runSQL(t, pool, "CREATE FUNCTION clock_timestamp() RETURNS timestamptz LANGUAGE sql AS $$SELECT timestamptz '2457-06-22 06:20:44.4+00'$$",
		"SELECT set_config('search_path', current_schema() || ', pg_catalog', false)")
	lease.EndSpan()
	_, nextErr := lease.Next(t.Context())
	for _, err := range []error{nextErr, lease.FillTx(t.Context(), beginTx(t, pool), make([]types.Snowflake44, 1))} {
		if !errors.Is(err, types.ErrRange) {
			t.Errorf("error = %v, want ErrRange", err)
		}
	}
}

// The margin is for the local clocks, which cannot be read at one instant.
func TestIDsHaveTheProgramsTimeWhenTheDatabaseSharesItsClock(t *testing.T) {
	database := testdb.New(t, testdb.SQLite)
	pool := database.Open(t)
	for range 20 {
		lease, early := openLease(t, database, pool), 0
		for range 100 {
			before := time.Now().Add(-20 * time.Microsecond).Truncate(time.Millisecond)
			if nextID(t, lease).Time().Before(before) {
				early++
			}
			time.Sleep(50 * time.Microsecond)
		}
		if early == 0 {
			return
		}
	}
	t.Error("every lease made IDs that are older than the call")
}

// A span of a millisecond is renewed into the time that the last one set aside.
func TestIDsThatWereSetAsideDoNotComeAgain(t *testing.T) {
	database := testdb.New(t, testdb.SQLite)
	database.DSN = ":memory:"
	lease := openLease(t, database, poolOf(t, database, 1), sqlx.WithNodeBits(12), sqlx.WithSpan(time.Millisecond))
	ids := newLedger[types.Snowflake44](t)
	for range 10 {
		for id, ok := lease.NextOffline(); ok; id, ok = lease.NextOffline() {
			ids.add(id)
		}
		ids.add(nextID(t, lease))
	}
}

func TestAJumpOfTheWallClockPutsNoOfflineIDInTheFuture(t *testing.T) {
	database := testdb.New(t, testdb.SQLite)
	lease := openLease(t, database, database.Open(t), hourSpan)
	lease.JumpWallClock(time.Minute)
	offline, _ := lease.NextOffline()
	checkPresent(t, "an offline ID", offline.Time())
	checkRising(t, []types.Snowflake44{offline, nextID(t, lease)})
}

// The file's clock is replaced by one that the test moves. The draws are seeded, but the leases' choices are not.
func TestNoMixOfCallsAndClockStepsRepeatsAnID(t *testing.T) {
	const millisPerDay, julianDayOf1970 = 86_400_000, 2440587.5
	var offset atomic.Int64
	clock := func(string) float64 {
		return float64(time.Now().UnixMilli()+offset.Load())/millisPerDay + julianDayOf1970
	}
	pool := sql.OpenDB(&switchable{dsn: ":memory:", driver: &sqlite3.SQLiteDriver{
		ConnectHook: func(conn *sqlite3.SQLiteConn) error { return conn.RegisterFunc("julianday", clock, false) },
	}})
	defer pool.Close()
	pool.SetMaxOpenConns(1)

	var leases []*sqlx.SnowflakeLease
	for _, span := range []time.Duration{time.Millisecond, time.Millisecond, 20 * time.Millisecond} {
		lease, err := sqlx.CreateSnowflakeLease(t.Context(), pool, sqlx.SQLite,
			sqlx.WithNodeBits(12), sqlx.WithSpan(span), sqlx.WithLogger(slog.New(slog.DiscardHandler)))
		succeed(t, err)
		leases = append(leases, lease)
	}
	runSQL(t, pool, "UPDATE idmint_snowflake_nodes SET reserved_until = 9000000000000 WHERE node >= 24 AND reserved_until = 0")

	random, ids := rand.New(rand.NewPCG(3, 4)), newLedger[types.Snowflake44](t)
	for step := range 400 {
		switch step {
		case 200:
			offset.Add(year.Milliseconds())
		case 210:
			offset.Add(-year.Milliseconds())
		}
		switch lease := leases[random.IntN(len(leases))]; random.IntN(5) {
		case 0:
			offset.Add([]int64{-20, -3, 2, 150}[random.IntN(4)])
		case 1:
			ids.add(fillAndEnd(t, lease, pool, 1+random.IntN(300), (*sql.Tx).Commit)...)
		case 2:
			for range random.IntN(600) {
				if id, ok := lease.NextOffline(); ok {
					ids.add(id)
				}
			}
		default:
			ids.add(nextID(t, lease))
		}
	}
}
