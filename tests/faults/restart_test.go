//go:build linux

package faults

import (
	"strings"
	"testing"
	"time"

	"github.com/idmint/idmint/tests/testdb"
)

// The cases of one engine share a server, since making one takes seconds.
func TestServerRestarts(t *testing.T) {
	onEngines(t, func(t *testing.T, engine testdb.Engine) {
		s := startServer(t, engine)
		t.Run("in good order", func(t *testing.T) { testOrdinaryRestart(t, s, s.shutDown) })
		t.Run("after a crash", func(t *testing.T) { testOrdinaryRestart(t, s, s.crash) })
		t.Run("with a cold copy of its files", func(t *testing.T) { testFilesPutBack(t, s, s.coldCopy) })
		if engine == testdb.Postgres {
			t.Run("with a snapshot of its files", func(t *testing.T) { testFilesPutBack(t, s, s.snapshot) })
			t.Run("with a base backup", func(t *testing.T) { testFilesPutBack(t, s, s.baseBackup) })
			t.Run("with no timeline", func(t *testing.T) { testWithoutTimeline(t, s) })
			t.Run("with a role that lacks grants", func(t *testing.T) { testWithoutTheGuardsGrants(t, s) })
			t.Run("with locked tables", func(t *testing.T) { testLockedAtStartUp(t, s) })
			t.Run("with asynchronous commits", func(t *testing.T) { testAsynchronousCommits(t, s) })
			t.Run("without fsync", func(t *testing.T) { testWithoutFsync(t, s) })
			return
		}
		if engine == testdb.MariaDB {
			t.Run("after an unchecked rollback", func(t *testing.T) { testUncheckedRollback(t, s) })
		}
		t.Run("with a lazy log", func(t *testing.T) { testLazyLog(t, s) })
	}, servers...)
}

func testOrdinaryRestart(t *testing.T, s *server, end func()) {
	l, database := newLedger(t), s.database(s.createDatabase(t))
	running := []*writer{l.start(database, spareConnection), l.start(database, onlyConnection)}
	write(1000, running...)
	stopWriting := keepWriting(300, 5*time.Millisecond, running...)
	defer stopWriting()
	time.Sleep(time.Second) // also lets any time that the restart resets differ
	end()
	stopWriting()
	s.start()
	write(3000, l.start(database, spareConnection), l.start(database, onlyConnection))
	write(3000, running...)
	l.wantNoJump()
	if logged := l.logged(); logged != "" {
		t.Errorf("the writers logged:\n%s", logged)
	}
}

func testAsynchronousCommits(t *testing.T, s *server) {
	lax := []string{"--synchronous_commit=off", "--wal_writer_delay=10s"}
	l, database := newLedger(t), s.database(s.createDatabase(t))
	stop(l.start(database, spareConnection))
	s.shutDown()
	s.start(lax...)
	for range 3 {
		w := l.start(database, onlyConnection)
		for range 10 {
			write(20, w)
		}
		stop(w)
		s.crash()
		s.start(lax...)
	}
	write(1000, l.start(database, onlyConnection))
	l.wantNoJump()
}

// With these checks off, MariaDB undoes an insert into an empty table by truncating
// it, which resets its stored AUTO_INCREMENT value.
func testUncheckedRollback(t *testing.T, s *server) {
	l, database := newLedger(t), s.database(s.createDatabase(t))
	write(3000, l.start(database, spareConnection))
	execute(t, database, "SET GLOBAL innodb_max_purge_lag_wait = 0") // waits until deleted rows are gone
	unchecked := database
	unchecked.DSN += "?unique_checks=0&foreign_key_checks=0"
	w := l.start(unchecked, onlyConnection)
	w.must("begin", 10)
	w.must("rollback", 0)
	s.shutDown()
	s.start()
	write(3000, l.start(database, spareConnection))
}

// A session cannot make such a server write its log, so a warning is all that can be had.
func testLazyLog(t *testing.T, s *server) {
	const setting = "innodb_flush_log_at_trx_commit"
	l, database := &ledger{t: t}, s.database(s.createDatabase(t))
	execute(t, database, "SET GLOBAL "+setting+" = 0")
	w := l.start(database, spareConnection)
	if logged := l.logged(); !strings.Contains(logged, setting) {
		t.Errorf("the log of a start does not name %s: %q", setting, logged)
	}
	atStart := l.logged()
	write(3000, w, w)
	if logged := l.logged(); logged != atStart {
		t.Errorf("the warning was repeated:\n%s", logged)
	}
}
