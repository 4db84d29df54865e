//go:build linux

package faults

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/idmint/idmint/tests/testdb"
)

// writeAndStop gives out n Suids in each way, from new processes.
func (l *ledger) writeAndStop(database testdb.Database, n int) {
	l.t.Helper()
	writers := []*writer{l.start(database, spareConnection), l.start(database, onlyConnection)}
	write(n, writers...)
	stop(writers...)
}

// waitAsLongAs makes the gap after a copy long beside the store's life before it, however slow the
// machine was then. Without that, the lost writes could be far denser than any that the copy has seen.
func waitAsLongAs(born time.Time) { time.Sleep(max(time.Since(born), 2*time.Second)) }

// Nothing in such a database shows that it is older.
func testFilesPutBack(t *testing.T, s *server, copyTo func(directory string)) {
	l, database, backup := newLedger(t), s.database(s.createDatabase(t)), filepath.Join(s.home, "backup")
	born := time.Now()
	l.writeAndStop(database, 3000)
	copyTo(backup)
	l.writeAndStop(database, 3000)
	waitAsLongAs(born)

	s.crash()
	succeed(t, os.RemoveAll(s.data()))
	succeed(t, os.Rename(backup, s.data()))
	s.start()
	l.writeAndStop(database, 5000)
	l.wantNoJump()
}

func (s *server) coldCopy(directory string) { s.copyAfter(s.shutDown, directory) }

// snapshot copies the files as a crash leaves them, which is how a snapshot of the disk has them.
func (s *server) snapshot(directory string) { s.copyAfter(s.crash, directory) }

func (s *server) copyAfter(end func(), directory string) {
	end()
	run(s.t, s.command("cp", "-a", s.data(), directory), s.owner)
	s.start()
}

func (s *server) baseBackup(directory string) {
	run(s.t, s.command(postgresProgram(s.t, "pg_basebackup"), "--dbname="+s.admin().DSN, "--pgdata="+directory, "--checkpoint=fast", "--no-sync"), s.owner)
}

// This test needs no server, so it always runs.
func TestASQLiteFileIsPutBack(t *testing.T) {
	for _, wholeDirectory := range []bool{false, true} {
		t.Run(map[bool]string{false: "alone", true: "with its directory"}[wholeDirectory], func(t *testing.T) {
			t.Parallel()
			l, database, born := newLedger(t), testdb.New(t, testdb.SQLite), time.Now()
			directory, backup := filepath.Dir(database.URL), t.TempDir()
			l.writeAndStop(database, 3000)
			succeed(t, os.CopyFS(backup, os.DirFS(directory)))
			l.writeAndStop(database, 3000)
			if wholeDirectory {
				waitAsLongAs(born)
				succeed(t, os.RemoveAll(directory))
				succeed(t, os.CopyFS(directory, os.DirFS(backup)))
			} else {
				succeed(t, os.Rename(filepath.Join(backup, filepath.Base(database.URL)), database.URL))
			}
			l.writeAndStop(database, 5000)
			l.wantNoJump()
		})
	}
}

func asRole(database testdb.Database, role string) testdb.Database {
	database.DSN = strings.Replace(database.DSN, "root@", role+"@", 1)
	return database
}

// Aurora refuses to give the position of its log, as this server does to this role.
func testWithoutTimeline(t *testing.T, s *server) {
	l, admin := newLedger(t), s.database(s.createDatabase(t))
	execute(t, admin, "CREATE ROLE aurora LOGIN", "GRANT ALL ON SCHEMA public TO aurora", "REVOKE ALL ON FUNCTION pg_current_wal_lsn FROM PUBLIC")
	l.writeAndStop(asRole(admin, "aurora"), 1000)
	if logged := l.logged(); logged != "" {
		t.Errorf("the writers logged:\n%s", logged)
	}
	execute(t, admin, "ALTER SEQUENCE idmint_suid_counter RESTART")
	l.writeAndStop(asRole(admin, "aurora"), 1000)
}

func testLockedAtStartUp(t *testing.T, s *server) {
	l, database := newLedger(t), s.database(s.createDatabase(t))
	l.writeAndStop(database, 1000)
	backup := dump(t, database)
	l.writeAndStop(database, 3000)
	restore(t, database, backup)

	locker, err := database.Open(t).Begin()
	succeed(t, err)
	_, err = locker.Exec("LOCK TABLE idmint_suid_identity")
	succeed(t, err)
	impatient := database
	impatient.DSN += "&lock_timeout=200"
	w, opened := l.launch(impatient, spareConnection), make(chan error, 1)
	go func() {
		_, err := w.do("open", 0)
		opened <- err
	}()
	select {
	case err := <-opened: // it did not wait
		opened <- err
	case <-time.After(2 * time.Second):
	}
	succeed(t, locker.Rollback())
	succeed(t, <-opened)
	write(3000, w)
}

// The role has the counter's privileges alone, so the store must either refuse it or notice the restore.
func testWithoutTheGuardsGrants(t *testing.T, s *server) {
	l, admin := newLedger(t), s.database(s.createDatabase(t))
	write(1000, l.start(admin, spareConnection))
	execute(t, admin, "CREATE ROLE app LOGIN", "GRANT ALL ON idmint_settings, idmint_snowflake_nodes TO app", "GRANT ALL ON ALL SEQUENCES IN SCHEMA public TO app")
	startAsApp := func() *writer {
		w := l.launch(asRole(admin, "app"), spareConnection)
		if _, err := w.do("open", 0); err != nil {
			_, grants, _ := strings.Cut(err.Error(), "have an administrator run:")
			execute(t, admin, grants)
			w.must("open", 0)
		}
		return w
	}
	stop(startAsApp())
	backup := dump(t, admin)
	write(3000, startAsApp())
	restore(t, admin, backup)
	execute(t, admin, "GRANT USAGE ON SCHEMA public TO app")
	write(3000, startAsApp())
}
