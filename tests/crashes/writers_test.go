//go:build unix

package crashes

import (
	"fmt"
	"syscall"
	"testing"
	"time"

	"github.com/idmint/idmint/tests/testdb"
)

// Eight nodes and short spans make nodes change hands many times in each test.
const (
	scarceNodeBits = 3
	shortSpan      = 100 * time.Millisecond
)

func eachEngine(t *testing.T, test func(*testing.T, testdb.Engine)) {
	for _, engine := range testdb.Engines {
		t.Run(string(engine), func(t *testing.T) { test(t, engine) })
	}
}

// mixedWriters covers every way of reserving: before a transaction, on a spare
// connection during one, and inside one.
func mixedWriters(engine testdb.Engine) []writerConfig {
	configs := make([]writerConfig, 8)
	if engine == testdb.SQLite {
		configs = configs[:2]
	}
	for i := range configs {
		configs[i] = writerConfig{Node: i, Transactions: i%2 == 1, Connections: 1 + i/2%2, MaxBatch: sized(100, 400), Span: shortSpan}
	}
	return configs
}

func TestWritersAreKilled(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine testdb.Engine) {
		f, writers := newFleet(t, engine, scarceNodeBits), mixedWriters(engine)
		f.crashLoop(writers, sized(3, 200/len(writers)), sized(400, 5000))
		f.wantNoFaults()
	})
}

// One node has long spans, so the second writer takes it from the first, which wakes to find it gone.
func TestLeaseholderIsPaused(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine testdb.Engine) {
		f := newFleet(t, engine, 1)
		config := writerConfig{Connections: 1, MaxBatch: sized(100, 400), Span: shortSpan}
		rows := sized(300, 25_000)
		holder, err := f.start(config)
		succeed(t, err)
		succeed(t, awaitRows(holder, rows))
		for range sized(2, 20) {
			f.pause(holder)
			rival, err := f.start(config)
			succeed(t, err)
			succeed(t, awaitRows(rival, rows))
			succeed(t, holder.cmd.Process.Signal(syscall.SIGCONT))
			time.Sleep(shortSpan) // both run
			succeed(t, rival.kill())
			succeed(t, awaitRows(holder, rows))
		}
		succeed(t, holder.kill())
		f.wantNoFaults()
	})
}

// pause stops a writer. On SQLite it picks a moment when the writer holds no
// lock, which would stop every other writer too.
func (f *fleet) pause(writer *process) {
	f.t.Helper()
	if f.database.Engine == testdb.SQLite {
		conn, err := f.pool.Conn(f.t.Context())
		succeed(f.t, err)
		defer conn.Close()
		_, err = conn.ExecContext(f.t.Context(), "BEGIN EXCLUSIVE")
		succeed(f.t, err)
		defer func() {
			_, err = conn.ExecContext(f.t.Context(), "ROLLBACK")
			succeed(f.t, err)
		}()
	}
	succeed(f.t, writer.cmd.Process.Signal(syscall.SIGSTOP))
	var status syscall.WaitStatus
	_, err := syscall.Wait4(writer.cmd.Process.Pid, &status, syscall.WUNTRACED, nil)
	succeed(f.t, err)
}

// The control: a writer with a hand-set node and a fixed clock repeats itself
// when it is restarted. With 128 IDs to a millisecond, its two lives overlap.
func TestHarnessFindsDuplicatesWithoutLeases(t *testing.T) {
	f, writers := newFleet(t, testdb.SQLite, 12), mixedWriters(testdb.SQLite)
	for i := range writers {
		writers[i].Unleased = true
	}
	f.crashLoop(writers, 2, 2000)
	if found := f.audit(); found.DuplicateSnowflakes == 0 || found.Overlaps == 0 || found.WrongTimes == 0 {
		t.Errorf("found %+v, want duplicates, overlaps and wrong times", found)
	}
}

// The control: two databases whose stores have one shard give the same Suids.
func TestHarnessFindsLostRowsAndDuplicateSuids(t *testing.T) {
	f, other := newFleet(t, testdb.SQLite, scarceNodeBits), newFleet(t, testdb.SQLite, scarceNodeBits)
	for _, each := range []*fleet{f, other} {
		each.crashLoop(mixedWriters(testdb.SQLite)[:1], 1, 100)
	}
	_, err := f.pool.Exec(fmt.Sprintf("DELETE FROM crash_rows WHERE id = %d; ATTACH ? AS other; INSERT INTO crash_rows SELECT * FROM other.crash_rows",
		f.acknowledgedRows()[0].ID), other.database.URL)
	succeed(t, err)
	if found := f.audit(); found.LostRows != 1 || found.DuplicateSuids == 0 {
		t.Errorf("found %+v, want one lost row and duplicate Suids", found)
	}
}
