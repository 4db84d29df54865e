package reserve

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/idmint/idmint/internal/ctxlock"
	"github.com/idmint/idmint/internal/dialect"
	"github.com/idmint/idmint/types"
)

// Draw asks for N positions or more, none below AtLeast, that start at a
// multiple of Align. If N is zero it only moves the counter up to AtLeast.
type Draw struct{ AtLeast, N, Align int64 }

// Run is the positions from First up to, and not including, End.
type Run struct{ First, End int64 }

// Counter hands out the store's positions, and never one twice, even if the database goes back.
//
// If there is a trace of that, such as a new identity or a counter below its marks, it jumps far
// ahead. The distance is random, so that two copies of one database land apart. Files that were
// put back leave no trace, so after any restart it skips what the gap may have used.
type Counter struct {
	DB       *Database
	sql      storeSQL
	markFile markFile

	committing ctxlock.Lock // queues goroutines fairly, which SQLite's busy handler does not

	sweeping     sync.Mutex // goroutines that swept at once would wait for each other's rows
	nextSweep    time.Time  // of a cluster's tickets
	sweepFailure sync.Once

	mu     sync.Mutex // never held during I/O
	memory memory
}

// memory is what a process knows of its counter.
type memory struct {
	identities       // as they were last seen and dealt with
	unrecorded bool  // a user's transaction jumped, and left the identity to be recorded
	mark       mark  // the highest seen or inserted
	reached    int64 // the end of the highest draw, though it may have been rolled back
	floor      int64 // a counter below this has lost positions that were handed out
	opened     int64 // the Unix millisecond
}

// note remembers a mark that is committed.
func (m *memory) note(committed mark) {
	m.floor, m.reached = max(m.floor, committed.position), max(m.reached, committed.position)
	if committed.position >= m.mark.position {
		m.mark = committed
	}
}

func (c *Counter) recall() memory {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.memory
}

// Draw draws in tx. If tx is nil it draws on a connection from the pool, and waits for the disk.
// Such a draw gives fewer positions, but at least d.Align, if it loses to a cluster's other nodes.
func (c *Counter) Draw(ctx context.Context, tx dialect.Querier, d Draw) ([]Run, error) {
	r := &reservation{Counter: c, tx: tx, draw: d}
	var err error
	if tx == nil {
		r, err = c.commit(ctx, d)
	} else {
		err = r.run(ctx)
	}
	if err != nil {
		return nil, c.DB.explain(err)
	}
	r.remember()
	if r.to != 0 {
		r.DB.logger().WarnContext(ctx, "idmint: the Suid block store jumped ahead, because "+r.cause,
			"from_block", r.from/types.SuidsPerBlock, "to_block", r.to/types.SuidsPerBlock, "recorded", r.seen.recorded.V, "database", r.seen.live)
	}
	if r.own {
		c.tidy(ctx, r.seen.markCount)
	}
	return r.runs, nil
}

var errIdentityUnlocked = errors.New("the identity has changed, and is not locked")

func (c *Counter) commit(ctx context.Context, d Draw) (r *reservation, err error) {
	if c.DB.Dialect.OneWriter {
		if err := c.committing.Lock(ctx); err != nil {
			return nil, err
		}
		defer c.committing.Unlock()
	}
	attempt := func(locked bool) error {
		return c.DB.inTransaction(ctx, func(tx dialect.Querier) error {
			r = &reservation{Counter: c, tx: tx, draw: d, own: true, locked: locked}
			return r.run(ctx)
		})
	}
	err = c.DB.retry(ctx, func() error {
		err := attempt(c.recall().unrecorded)
		if errors.Is(err, errIdentityUnlocked) {
			err = attempt(true)
		}
		if c.DB.server.cluster.Valid && d.N > d.Align {
			d.N = max(d.N/d.Align/4, 1) * d.Align // a large draw would lose to other nodes' small ones every time
		}
		return err
	})
	return r, err
}

const (
	maxMarks = 64

	// A cluster's tickets stay in the table until this many newer ones are committed. Otherwise a node could
	// apply another's insert and delete between numbering its own row and inserting it, and see no conflict.
	keptTickets = 16384

	ticketSweepInterval = time.Second
	sweepBatch          = 4096
)

// tidy deletes rows that earlier draws left. What it has no time for, a later call deletes.
func (c *Counter) tidy(ctx context.Context, marks int) {
	if !c.sweeping.TryLock() {
		return
	}
	defer c.sweeping.Unlock()
	if marks >= maxMarks {
		c.sweep(ctx, marksTable, "next_position", 1)
	}
	if c.DB.server.cluster.Valid && time.Now().After(c.nextSweep) {
		c.sweep(ctx, counterName, "ticket", keptTickets)
		c.nextSweep = time.Now().Add(ticketSweepInterval)
	}
}

// sweep deletes all but the highest rows of a table whose key is (number, claim). It lists the
// committed rows and deletes each by its key, since for a list or a range MySQL may scan, and
// wait for, the rows of open transactions.
func (c *Counter) sweep(ctx context.Context, table, number string, keep int) {
	ctx, cancel := context.WithTimeout(ctx, SpareTimeout)
	defer cancel()
	table = c.DB.Name(table)
	list := fmt.Sprintf("SELECT %s, claim FROM %s ORDER BY %[1]s DESC LIMIT %[3]d OFFSET %d", number, table, sweepBatch, keep)
	var deletions []string
	err := c.DB.onConnection(ctx, func(conn dialect.Querier) error {
		return eachRow(ctx, conn, list, nil, func(rows *sql.Rows) error {
			var n, claim int64
			err := rows.Scan(&n, &claim)
			deletions = append(deletions, fmt.Sprintf("DELETE FROM %s WHERE %s = %d AND claim = %d", table, number, n, claim))
			return err
		})
	})
	if err == nil && len(deletions) > 0 {
		err = c.DB.inTransaction(ctx, func(tx dialect.Querier) (err error) {
			for i, start := 0, time.Now(); i < len(deletions) && err == nil && time.Since(start) < SpareTimeout/4; i++ {
				err = dialect.ExecAll(ctx, tx, deletions[i])
			}
			return err
		})
	}
	deadline, _ := ctx.Deadline() // a driver may see it pass before ctx does
	if err != nil && ctx.Err() == nil && time.Now().Before(deadline) && !c.DB.failedAs(err, conflict, lockTimeout) {
		c.sweepFailure.Do(func() {
			c.DB.logger().WarnContext(ctx, "idmint: the Suid block store cannot delete the old rows of "+table, "error", c.DB.explain(err))
		})
	}
}
