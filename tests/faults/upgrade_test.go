//go:build linux

package faults

import (
	"fmt"
	"testing"

	"github.com/idmint/idmint/internal/released"
	"github.com/idmint/idmint/tests/testdb"
)

// This test needs no server of its own, so it runs wherever testdb has a database.
func TestReleasedWritersRunBesideNewOnes(t *testing.T) {
	t.Parallel()
	old, current := released.Release, released.WorkingTree
	// Each step replaces all writers: an upgrade, its rollback, and a second upgrade.
	histories := map[string][][]released.Version{
		"tables of the release":      {{old}, {old, current}, {current}, {old}, {current, old}},
		"tables of the working tree": {{current}, {old}, {current, old}},
	}
	for _, engine := range testdb.Engines {
		for name, history := range histories {
			t.Run(string(engine)+"/"+name, func(t *testing.T) {
				l, database := newLedger(t), testdb.New(t, engine)
				if engine == testdb.SQLite {
					database.DSN += fmt.Sprint("&_busy_timeout=", timeout.Milliseconds())
				}
				for _, versions := range history {
					var writers []*writer
					for _, version := range versions {
						writers = append(writers, l.startVersion(version, database, spareConnection), l.startVersion(version, database, onlyConnection))
					}
					writeAtOnce(10, 300, writers...)
					stop(writers...)
				}
				l.wantNoJump()
			})
		}
	}
}

func TestReleasedWritersFollowAJump(t *testing.T) {
	onEngines(t, func(t *testing.T, engine testdb.Engine) {
		l, database := newLedger(t), testdb.New(t, engine)
		old, current := l.startVersion(released.Release, database, spareConnection), l.start(database, spareConnection)
		write(1000, old, current)
		backup := dump(t, database)
		write(3000, old, current)
		restore(t, database, backup)
		write(5000, l.start(database, spareConnection), old, current, l.startVersion(released.Release, database, onlyConnection))
	}, servers...)
}
