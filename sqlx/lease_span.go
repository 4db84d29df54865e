package sqlx

import (
	"context"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/idmint/idmint/internal/ctxlock"
	"github.com/idmint/idmint/internal/layout"
	"github.com/idmint/idmint/sqlx/internal/reserve"
	"github.com/idmint/idmint/types"
)

// The times in this file are Unix milliseconds, by the database's clock.

// maxLead is how many milliseconds a burst may borrow from the future.
const maxLead = 1000

// cursor holds the last ID of the spans that share it, and so keeps their IDs rising.
// It divides the low bits of an ID into a node and, below it, a count.
type cursor struct {
	last      atomic.Int64
	countBits int
}

func newCursor(nodeBits int) *cursor { return &cursor{countBits: layout.SnowflakeLowBits - nodeBits} }

func (c *cursor) lastMilli() int64 { return milliOf(c.last.Load()) }

func milliOf(id int64) int64 { return id>>layout.SnowflakeLowBits + layout.SnowflakeEpochMilli }

// after returns a node's next ID at the time now: one that is greater than last.
func (c *cursor) after(last, now, node int64) int64 {
	perMilli := int64(1) << c.countBits
	milli := max(now, milliOf(last))
	first := (milli-layout.SnowflakeEpochMilli)<<layout.SnowflakeLowBits | node<<c.countBits
	switch {
	case last < first:
		// Starting at zero would put a quiet table's rows all in one "id % n" partition. And with
		// a random node and count, leases that know nothing of each other collide no more than plain IDs do.
		return first + rand.Int64N(perMilli)
	case last+1 < first+perMilli:
		return last + 1
	}
	return first + 1<<layout.SnowflakeLowBits
}

func (c *cursor) raise(id int64) {
	for last := c.last.Load(); last < id && !c.last.CompareAndSwap(last, id); {
		last = c.last.Load()
	}
}

// span is a node's milliseconds from start up to, and not including, end. Once committed they
// are this lease's for ever, so a process that is paused and uses them late does no harm.
// A span that is in use never changes, and a nil span has ended.
type span struct {
	row        reserve.Node // as this span left it
	start, end int64
	cursor     *cursor

	// When the database's clock reached start-1, by each of the local clocks.
	monotonic, wall time.Time
}

func (s *span) setClock(at time.Time) { s.monotonic, s.wall = at, at.Round(0) }

func (s *span) now() int64 { return s.start - 1 + time.Since(s.monotonic).Milliseconds() }

// hasSlept reports whether the machine has been suspended, which stops the monotonic clock.
func (s *span) hasSlept() bool {
	now := time.Now()
	return now.Sub(s.wall)-now.Sub(s.monotonic) > maxLead*time.Millisecond
}

// next returns an ID, or zero if the span has ended. It waits only if a burst has got too far ahead of the time.
func (s *span) next(ctx context.Context) (types.Snowflake44, error) {
	for s != nil {
		now := s.now()
		if now > s.cursor.lastMilli() && s.hasSlept() { // so the wall clock is read only once a millisecond
			break
		}
		if id, tooFast := s.issue(now); !tooFast {
			return id, nil
		}
		if s.cursor.lastMilli() > s.now()+maxLead { // no burst gets there, and a new span need not wait for it
			break
		}
		if err := ctxlock.Sleep(ctx, time.Millisecond); err != nil {
			return 0, err
		}
	}
	return 0, nil
}

// issue returns an ID whose time is now or later, or zero if the span has none.
func (s *span) issue(now int64) (_ types.Snowflake44, tooFast bool) {
	for {
		last := s.cursor.last.Load()
		id := s.cursor.after(last, now, s.row.Number)
		switch milli := milliOf(id); {
		case milli >= s.end, now >= s.end:
			return 0, false
		case milli > now+maxLead:
			return 0, true
		case s.cursor.last.CompareAndSwap(last, id):
			return types.Snowflake44(id), false
		}
	}
}

// fill sets the first of ids until the span ends, and returns the rest.
func (s *span) fill(ctx context.Context, ids []types.Snowflake44) (rest []types.Snowflake44, err error) {
	for ; len(ids) > 0; ids = ids[1:] {
		if ids[0], err = s.next(ctx); ids[0] == 0 {
			break
		}
	}
	return ids, err
}

// await returns when the span's clock has reached milli.
func (s *span) await(ctx context.Context, milli int64) error {
	return ctxlock.Sleep(ctx, time.Duration(milli-s.start+1)*time.Millisecond-time.Since(s.monotonic))
}
