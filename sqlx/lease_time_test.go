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

// The tests' databases are on this machine or share its time, give or take this.
const clockTolerance = 30 * time.Second

func checkPresent(t testing.TB, what string, at time.Time) {
	t.Helper()
	if time.Since(at).Abs() > clockTolerance {
		t.Errorf("%s is at %v, and the time is %v", what, at.UTC(), time.Now().UTC())
	}
}

func TestWritersClocksDoNotMatter(t *testing.T) {
	offset := func(d time.Duration) func() time.Time { return func() time.Time { return time.Now().Add(d) } }
	stepping := func(d time.Duration) func() time.Time {
		now := time.Now().Round(0)
		return func() time.Time { now = now.Add(d); return now }
	}
	onEngines(t, testdb.Engines, func(t *testing.T, database testdb.Database) {
		pool, all := database.Open(t), newLedger[types.Snowflake44](t)
		for name, clock := range map[string]func() time.Time{
			"an hour ahead":    offset(time.Hour),
			"an hour behind":   offset(-time.Hour),
			"the year 2400":    func() time.Time { return time.Date(2400, 1, 1, 0, 0, 0, 0, time.UTC) },
			"the zero time":    func() time.Time { return time.Time{} },
			"stepping back":    stepping(-time.Hour),
			"stepping forward": stepping(time.Hour),
		} {
			lease := openLease(t, database, pool, sqlx.WithWallClock(clock), sqlx.WithSpan(time.Second))
			var ids []types.Snowflake44
			for range 10 {
				id := nextID(t, lease)
				checkPresent(t, name+": an ID", id.Time())
				checkPresent(t, name+": the end of the span", reservedUntil(t, pool, nodeOf(id, 10)))
				ids = append(ids, id)
			}
			checkRising(t, ids)
			all.add(ids...)
		}
	})
}

func TestWakingFromSleepEndsTheSpan(t *testing.T) {
	database := testdb.New(t, testdb.SQLite)
	pool, now := database.Open(t), time.Now()
	lease := openLease(t, database, pool, sqlx.WithSpan(time.Hour), sqlx.WithWallClock(func() time.Time { return now }))
	nextID(t, lease)
	pool.Close()
	nextID(t, lease)
	now = now.Add(2 * time.Hour)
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
		if n := selectInt(t, pool, "SELECT COUNT(*) FROM idmint_snowflake_nodes WHERE reserved_until > 0"); n != 1 {
			t.Errorf("renewing took %d nodes, want 1", n)
		}
	})
}

func TestBurstStaysInItsSpanAndNearTheTime(t *testing.T) {
	const perSecond = 128_000 // with 12 node bits
	burst := func(t *testing.T, fill func(*sqlx.SnowflakeLease, *sql.DB, []types.Snowflake44)) ([]types.Snowflake44, *sql.DB) {
		database := testdb.New(t, testdb.SQLite)
		pool := database.Open(t)
		ids := make([]types.Snowflake44, 2*perSecond)
		fill(openLease(t, database, pool, sqlx.WithNodeBits(12), sqlx.WithSpan(300*time.Millisecond)), pool, ids)
		if lead := time.Until(ids[len(ids)-1].Time()); lead > 1100*time.Millisecond {
			t.Errorf("the burst ran %v ahead", lead)
		}
		checkRising(t, ids)
		return ids, pool
	}
	t.Run("Next", func(t *testing.T) {
		t.Parallel()
		ids, pool := burst(t, func(lease *sqlx.SnowflakeLease, _ *sql.DB, ids []types.Snowflake44) {
			for i := range ids {
				ids[i], _ = lease.Next(t.Context()) // a zero breaks the order
			}
		})
		node := nodeOf(ids[0], 12)
		if last, until := ids[len(ids)-1], reservedUntil(t, pool, node); nodeOf(last, 12) != node || !last.Time().Before(until) {
			t.Errorf("the last ID is of node %d at %v; the span is of node %d until %v", nodeOf(last, 12), last.Time(), node, until)
		}
	})
	t.Run("FillTx", func(t *testing.T) {
		t.Parallel()
		burst(t, func(lease *sqlx.SnowflakeLease, pool *sql.DB, ids []types.Snowflake44) {
			tx := beginTx(t, pool)
			for i := 0; i < len(ids); i += 1000 {
				succeed(t, lease.FillTx(t.Context(), tx, ids[i:i+1000]))
			}
		})
	})
}

// Tables that are ahead of the database's clock are what its stepping back leaves.
func TestDatabaseClockStepsBack(t *testing.T) {
	database := testdb.New(t, testdb.SQLite)
	pool := database.Open(t)
	lease := openLease(t, database, pool, sqlx.WithNodeBits(2), sqlx.WithSpan(20*time.Millisecond))
	was := time.Now().Add(time.Hour).Truncate(time.Millisecond)
	runSQL(t, pool,
		fmt.Sprint("UPDATE idmint_snowflake_nodes SET reserved_until = ", was.UnixMilli(), " WHERE node < 2"),
		fmt.Sprint("UPDATE idmint_snowflake_counter SET next_position = ", was.UnixMilli()<<17))

	ids := []types.Snowflake44{nextID(t, lease)}
	time.Sleep(30 * time.Millisecond)
	ids = append(ids, fillAndEnd(t, lease, pool, 1, (*sql.Tx).Commit)[0], nextID(t, lease))
	checkRising(t, ids)
	if nodeOf(ids[0], 2) != 2 || ids[1].Time().Before(was) || !ids[2].Time().Before(reservedUntil(t, pool, 2)) {
		t.Errorf("IDs %v reuse time that was given out, or lie outside their span", ids)
	}
}

func TestLeasePastTheEndOfTime(t *testing.T) {
	database := testdb.New(t, testdb.SQLite)
	pool := database.Open(t)
	lease := openLease(t, database, pool)
	end := time.Date(2457, 6, 22, 6, 20, 44, 416e6, time.UTC).UnixMilli()
	runSQL(t, pool, fmt.Sprint("UPDATE idmint_snowflake_counter SET next_position = ", end<<9-1))
	if id := fillAndEnd(t, lease, pool, 1, (*sql.Tx).Commit)[0]; id != 1<<63-1 {
		t.Errorf("the last ID is %v", id)
	}
	_, nextErr := lease.Next(t.Context())
	for _, err := range []error{nextErr, lease.FillTx(t.Context(), beginTx(t, pool), make([]types.Snowflake44, 1))} {
		if !errors.Is(err, types.ErrRange) {
			t.Errorf("error = %v, want ErrRange", err)
		}
	}
}
