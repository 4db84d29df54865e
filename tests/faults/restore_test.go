//go:build linux

package faults

import (
	"fmt"
	"strings"
	"testing"

	"github.com/idmint/idmint/tests/testdb"
)

var servers = []testdb.Engine{testdb.Postgres, testdb.MariaDB, testdb.MySQL}

// setback has writers give out IDs that the database then forgets.
type setback struct {
	*ledger
	database testdb.Database

	idle      *writer // wrote only before the backup, so it has seen nothing that was lost
	behind    *writer // has seen some of what was lost
	ahead     *writer // has seen all of it
	committer *writer // reserves inside its transactions
}

func newSetback(t *testing.T, database testdb.Database) *setback {
	l := newLedger(t)
	s := &setback{ledger: l, database: database}
	s.idle, s.behind, s.ahead = l.start(database, spareConnection), l.start(database, spareConnection), l.start(database, spareConnection)
	s.committer = l.start(database, onlyConnection)
	write(1000, s.idle, s.behind, s.ahead, s.committer)
	return s
}

func (s *setback) writeWhatIsLost() {
	write(3000, s.behind, s.committer, s.ahead)
	s.wantNoJump()
}

// firstToWrite lists who may be the first to meet the older database. Each of them
// must notice by itself.
var firstToWrite = map[string]func(*setback) *writer{
	"a new process":                 func(s *setback) *writer { return s.start(s.database, spareConnection) },
	"a new process's transaction":   func(s *setback) *writer { return s.start(s.database, onlyConnection) },
	"a process that was idle":       func(s *setback) *writer { return s.idle },
	"a process that saw part of it": func(s *setback) *writer { return s.behind },
	"a running transaction":         func(s *setback) *writer { return s.committer },
}

func (s *setback) writeAgain(first *writer) {
	write(20000, first)
	write(5000, s.idle, s.behind, s.ahead, s.committer)
	settled := s.highestBlock()
	write(1000, s.start(s.database, spareConnection), s.start(s.database, onlyConnection))
	if block := s.highestBlock(); block-settled >= shortestJump {
		s.t.Errorf("a later process jumped again, from block %d to %d", settled, block)
	}
	if s.logged() == "" {
		s.t.Error("no writer logged that the database had changed")
	}
}

func TestDumpRestoredInPlace(t *testing.T) {
	onEngines(t, func(t *testing.T, engine testdb.Engine) {
		for name, first := range firstToWrite {
			t.Run(name, func(t *testing.T) {
				s := newSetback(t, testdb.New(t, engine))
				backup := dump(t, s.database)
				s.writeWhatIsLost()
				restore(t, s.database, backup)
				s.writeAgain(first(s))
			})
		}
	}, servers...)
}

func TestSameDumpRestoredTwice(t *testing.T) {
	onEngines(t, func(t *testing.T, engine testdb.Engine) {
		l, database := newLedger(t), testdb.New(t, engine)
		write(1000, l.start(database, spareConnection))
		backup := dump(t, database)
		for range 2 {
			write(3000, l.start(database, spareConnection))
			restore(t, database, backup)
		}
		write(3000, l.start(database, spareConnection))
	}, servers...)
}

func TestOnlyTheApplicationsTablesAreCopied(t *testing.T) {
	const createOrders = "CREATE TABLE orders (id bigint PRIMARY KEY, note text)"
	onEngines(t, func(t *testing.T, engine testdb.Engine) {
		l, original, copied := newLedger(t), testdb.New(t, engine), testdb.New(t, engine)
		execute(t, original, createOrders)
		var rows []string
		for _, id := range l.launch(original, spareConnection).must("insert", 200).Suids {
			rows = append(rows, fmt.Sprintf("(%d)", id))
		}
		execute(t, copied, createOrders, "INSERT INTO orders (id) VALUES "+strings.Join(rows, ", "))

		w, failed := l.launch(copied, spareConnection), 0
		for range 200 {
			if _, err := w.do("insert", 1); err != nil {
				failed++
			}
		}
		if failed > 0 {
			t.Errorf("%d of 200 inserts failed", failed)
		}
	}, testdb.Engines...)
}

// counterRebuilds keep every row, and lose a table's AUTO_INCREMENT value. Each
// returns the database in which the writers go on.
var counterRebuilds = map[string]func(*testing.T, testdb.Database) testdb.Database{
	"a dump of the data alone": func(t *testing.T, database testdb.Database) testdb.Database {
		migrated := testdb.New(t, database.Engine)
		stop((&ledger{t: t}).start(migrated, spareConnection))
		restore(t, migrated, dump(t, database, "--no-create-info", "--replace"))
		return migrated
	},
	"a dump in ANSI mode": func(t *testing.T, database testdb.Database) testdb.Database {
		restore(t, database, dump(t, database, "--compatible=ansi"))
		return database
	},
	"copy and rename": func(t *testing.T, database testdb.Database) testdb.Database {
		var tables string
		succeed(t, database.Open(t).QueryRow("SELECT GROUP_CONCAT(table_name) FROM information_schema.tables WHERE table_schema = DATABASE()").Scan(&tables))
		for table := range strings.SplitSeq(tables, ",") {
			execute(t, database, "CREATE TABLE rebuilt LIKE "+table, "INSERT INTO rebuilt SELECT * FROM "+table,
				"DROP TABLE "+table, "RENAME TABLE rebuilt TO "+table)
		}
		return database
	},
	"truncation": func(t *testing.T, database testdb.Database) testdb.Database {
		execute(t, database, "TRUNCATE idmint_suid_counter")
		return database
	},
}

func TestCounterIsRebuilt(t *testing.T) {
	onEngines(t, func(t *testing.T, engine testdb.Engine) {
		for name, rebuild := range counterRebuilds {
			t.Run(name, func(t *testing.T) {
				l, database := newLedger(t), testdb.New(t, engine)
				// The last reservation before the rebuild is inside a transaction.
				before := []*writer{l.start(database, spareConnection), l.start(database, onlyConnection)}
				write(3000, before...)
				stop(before...)
				database = rebuild(t, database)
				write(10000, l.start(database, onlyConnection), l.start(database, spareConnection))
			})
		}
	}, testdb.MariaDB, testdb.MySQL)
}
