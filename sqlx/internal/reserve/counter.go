package reserve

import (
	"context"
	"iter"
	"sync/atomic"
)

// Draw asks for N positions or more, none below AtLeast, that start at a
// multiple of Align. If N is zero it only moves the counter up to AtLeast.
type Draw struct {
	AtLeast, N, Align int64

	look   []column // read with the draw, from data that is no newer than the draw
	record bool     // a commit also adds the draw's end to the progress table
}

// Run is the positions from First up to, and not including, End.
type Run struct{ First, End int64 }

// Positions yields the first n positions of runs, each with its index.
func Positions(runs []Run, n int) iter.Seq2[int, int64] {
	return func(yield func(int, int64) bool) {
		i := 0
		for _, r := range runs {
			for position := r.First; position < r.End; position++ {
				if i == n || !yield(i, position) {
					return
				}
				i++
			}
		}
	}
}

// counter is one database's way to hand out positions, in rising order and never twice.
// Each draw gives at least one run, which is empty if it asked for none.
type counter interface {
	creationScript() []string

	// probe is an expression that fails or is NULL if the counter is damaged.
	// Its value is a position that the counter has reached, or zero.
	probe() string

	// take draws in the caller's transaction. On a server it holds no lock that
	// others need, and does not depend on the transaction's snapshot.
	take(ctx context.Context, tx Querier, d Draw) ([]Run, error)

	// commit draws on a connection of its own, and waits for the disk.
	commit(ctx context.Context, d Draw) ([]Run, error)

	// tidy deletes rows that earlier draws left. If it fails, a later call deletes them.
	tidy(ctx context.Context)
}

// drawFrom draws in tx or, if that is nil, on a connection from the pool.
func drawFrom(ctx context.Context, c counter, tx Querier, d Draw) ([]Run, error) {
	if tx == nil {
		return c.commit(ctx, d)
	}
	return c.take(ctx, tx, d)
}

// Counter hands out a feature's positions. It never goes back, even if the database's
// counter does: after a rollback on SQLite, a crash, or a move to a cluster's slower node.
type Counter struct {
	DB      *Database
	counter counter
	guard   *guard       // nil unless the feature is guarded
	reached atomic.Int64 // the highest position that this process has seen the counter at
}

func (db *Database) openCounter(ctx context.Context) (*Counter, error) {
	c := &Counter{DB: db, counter: db.backend.counter(db)}
	c.reach(db.server.counterRead.Int64)
	if db.feature.guarded {
		c.guard = &guard{db: db, counter: c.counter, sql: db.backend.guardSQL(db)}
		if err := c.guard.open(ctx); err != nil {
			return nil, err
		}
		c.reach(c.guard.recall().floor)
	}
	c.Tidy(ctx)
	return c, nil
}

// Draw draws in tx. If tx is nil it draws on a connection from the pool, and waits for the disk.
// Such a draw gives fewer positions, but at least d.Align, if it loses to a cluster's other nodes.
func (c *Counter) Draw(ctx context.Context, tx Querier, d Draw) (runs []Run, err error) {
	if tx != nil {
		return c.drawAhead(ctx, tx, d)
	}
	err = Bounded(ctx, c.DB.Pool, func(ctx context.Context) error {
		return c.DB.Retry(ctx, func() error {
			runs, err = c.drawAhead(ctx, nil, d)
			if c.DB.server.cluster.Valid && d.N > d.Align {
				d.N = max(d.N/d.Align/4, 1) * d.Align // a large draw would lose to other nodes' small ones every time
			}
			return err
		})
	})
	return runs, err
}

// drawAhead does not start by asking for a position past c.reached, because
// that would hide from the guard a counter that has gone back.
func (c *Counter) drawAhead(ctx context.Context, tx Querier, d Draw) (runs []Run, err error) {
	for {
		reached := c.reached.Load()
		if c.guard != nil {
			runs, err = c.guard.draw(ctx, tx, d)
		} else {
			runs, err = drawFrom(ctx, c.counter, tx, d)
		}
		if err != nil {
			return nil, err
		}
		if c.DB.backend.traits().oneWriter {
			reached = c.reached.Load() // while this draw waited for the lock, its holder may have drawn and rolled back
		}
		if d.N == 0 || runs[0].First >= reached {
			c.reach(runs[len(runs)-1].End)
			return runs, nil
		}
		d.AtLeast = max(d.AtLeast, reached)
	}
}

func (c *Counter) reach(position int64) {
	for old := c.reached.Load(); old < position && !c.reached.CompareAndSwap(old, position); {
		old = c.reached.Load()
	}
}

// Tidy deletes rows that draws in transactions have left. It takes a connection from the pool.
func (c *Counter) Tidy(ctx context.Context) { c.counter.tidy(ctx) }
