package sqlx

import (
	"context"
	"iter"
)

// A counter hands out positions, in rising order and never twice. The block
// store and the lease's shared node each turn positions into IDs.
//
// Drawing inside a user's transaction neither holds a lock that others need nor
// depends on the transaction's snapshot. On SQLite, where a writer excludes all
// others anyway, the counter is a row.
type counter interface {
	creationScript() []string

	// take draws in the caller's transaction.
	take(ctx context.Context, tx Querier, d draw) ([]run, error)

	// commit draws on a connection of its own, and waits for the disk.
	commit(ctx context.Context, d draw) ([]run, error)

	// check reads the counter without moving it.
	check(ctx context.Context) error
}

// draw asks for n positions or more, none below atLeast, that start at a
// multiple of align. If n is zero it only moves the counter up to atLeast.
type draw struct{ atLeast, n, align int64 }

// run is the positions from first up to, and not including, end.
type run struct{ first, end int64 }

func (db database) counter(f feature) counter {
	switch db.dialect {
	case Postgres:
		return postgresCounter{db, f.counter}
	case MySQL:
		return mysqlCounter{db, f.counter, f.grain}
	default:
		return &sqliteCounter{db: db, table: f.counter, committing: newTurn()}
	}
}

// positions yields the first n positions of runs, each with its index.
func positions(runs []run, n int) iter.Seq2[int, int64] {
	return func(yield func(int, int64) bool) {
		i := 0
		for _, r := range runs {
			for position := r.first; position < r.end; position++ {
				if i == n || !yield(i, position) {
					return
				}
				i++
			}
		}
	}
}
