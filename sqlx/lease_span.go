package sqlx

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/idmint/idmint/internal/ctxlock"
	"github.com/idmint/idmint/internal/layout"
	"github.com/idmint/idmint/sqlx/internal/reserve"
	"github.com/idmint/idmint/types"
)

// nodeLayout divides the low bits of a Snowflake44 into a node and, below it, a count.
// Its milliseconds count from 1970.
type nodeLayout struct{ countBits int }

// perMilli is how many IDs a node has in each millisecond.
func (l nodeLayout) perMilli() int64 { return 1 << l.countBits }

// sharedNode is the highest node. No writer leases it: all of them draw single
// IDs from it, in transactions that cannot wait for a span.
func (l nodeLayout) sharedNode() int64 { return 1<<(layout.SnowflakeLowBits-l.countBits) - 1 }

func (l nodeLayout) id(milli, node, count int64) types.Snowflake44 {
	return types.Snowflake44((milli-layout.SnowflakeEpochMilli)<<layout.SnowflakeLowBits | node<<l.countBits | count)
}

func (l nodeLayout) split(id types.Snowflake44) (milli, node, count int64) {
	low := int64(id.Random())
	return milliOf(id), low >> l.countBits, low & (l.perMilli() - 1)
}

func milliOf(id types.Snowflake44) int64 {
	return int64(id)>>layout.SnowflakeLowBits + layout.SnowflakeEpochMilli
}

// after returns a node's next ID at the time now: one that is greater than last.
func (l nodeLayout) after(last types.Snowflake44, now, node int64) (milli, count int64) {
	lastMilli, lastNode, lastCount := l.split(last)
	switch {
	case now > lastMilli:
		// Starting at zero would put a quiet table's rows all in one "id % n" partition. And with
		// a random node and count, leases that know nothing of each other collide no more than plain IDs do.
		return now, rand.Int64N(l.perMilli())
	case node > lastNode:
		return lastMilli, 0
	case node == lastNode && lastCount+1 < l.perMilli():
		return lastMilli, lastCount + 1
	}
	return lastMilli + 1, 0
}

// maxLead is how many milliseconds a burst may borrow from the future.
const maxLead = 1000

// span is a node's milliseconds from from up to, and not including, until. They
// are committed to this lease for ever, so a process that is paused and uses them
// late does no harm. The zero span has ended.
type span struct {
	reserve.Node
	from int64

	// IDs are stamped with anchor, plus the monotonic time since anchoredAt.
	anchor     int64
	anchoredAt time.Time

	wallDeadline time.Time // the monotonic clock stops while a machine sleeps
}

func (s span) now() int64 { return s.anchor + time.Since(s.anchoredAt).Milliseconds() }

// outcome says whether a span gave an ID.
type outcome int

const (
	issued outcome = iota
	tooFast
	spanEnded
)

// nextInSpan returns an ID from the current span, and waits only if a burst has
// got too far ahead of the time.
func (l *SnowflakeLease) nextInSpan(ctx context.Context) (id types.Snowflake44, ok bool, err error) {
	for {
		id, result := l.tryNext()
		if result != tooFast {
			return id, result == issued, nil
		}
		if err := ctxlock.Sleep(ctx, time.Millisecond); err != nil {
			return 0, false, err
		}
	}
}

func (l *SnowflakeLease) tryNext() (types.Snowflake44, outcome) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.config.wallClock().Before(l.span.wallDeadline) {
		return 0, spanEnded
	}
	return l.issue(l.span.now())
}

// issue is called with mu held.
func (l *SnowflakeLease) issue(now int64) (types.Snowflake44, outcome) {
	milli, count := l.layout.after(l.last, now, l.span.Number)
	switch {
	case milli >= l.span.Until, milliOf(l.last) > now+maxLead: // the shared node can put last far ahead
		return 0, spanEnded
	case milli > now+maxLead:
		return 0, tooFast
	}
	l.last = l.layout.id(milli, l.span.Number, count)
	return l.last, issued
}

// renewInto reserves a span, unless another goroutine just has, and takes an ID.
func (l *SnowflakeLease) renewInto(id *types.Snowflake44) func(context.Context) error {
	return func(ctx context.Context) (err error) {
		for ok := false; !ok; {
			if *id, ok, err = l.nextInSpan(ctx); ok || err != nil {
				return err
			}
			reserved, err := l.reserveSpan(ctx)
			if err != nil {
				return err
			}
			*id, ok = l.install(reserved)
		}
		return nil
	}
}

// install takes the span's first ID however long reserving took, so that a slow
// database and a short span still make progress.
func (l *SnowflakeLease) install(s span) (types.Snowflake44, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	s.wallDeadline = l.config.wallClock().Round(0).Add(time.Duration(s.Until-s.anchor) * time.Millisecond)
	l.span = s
	id, result := l.issue(min(s.now(), s.Until-1))
	return id, result == issued
}

// reserveSpan keeps the lease's node if it can, and otherwise takes a free one. Each attempt
// commits, so that with autocommit off the next does not read the same snapshot.
func (l *SnowflakeLease) reserveSpan(ctx context.Context) (s span, err error) {
	l.mu.Lock()
	previous, lastMilli := l.span, milliOf(l.last)
	l.mu.Unlock()
	for won := false; !won && err == nil; previous = (span{}) {
		err = l.db.Retry(ctx, func() error {
			return l.db.Durably(ctx, func(conn Querier) (err error) {
				s, won, err = l.trySpan(ctx, conn, previous, lastMilli)
				return err
			})
		})
	}
	return s, err
}

// trySpan extends s or, if s is zero, starts a span on a free node. It loses if another writer takes the node first.
func (l *SnowflakeLease) trySpan(ctx context.Context, conn Querier, s span, lastMilli int64) (_ span, won bool, err error) {
	var now int64
	if s.Until != 0 {
		now, err = l.db.Now(ctx, conn)
	} else {
		s.Node, now, err = l.db.FreeNode(ctx, conn)
		s.from = now
	}
	if err != nil {
		return s, false, err
	}
	// If the database's clock has stepped back, time goes on from the last ID.
	s.anchor, s.anchoredAt = max(now, s.from, lastMilli-maxLead), time.Now()
	start := max(s.anchor, lastMilli+1)
	if err := reserve.CheckMilli(start); err != nil {
		return s, false, err
	}
	until := min(start+l.config.spanLength(time.Since(l.opened)).Milliseconds(), reserve.EndMilli)
	if until <= s.Until {
		return s, true, nil // the span was ended early, and only needed the time
	}
	won, err = l.db.Extend(ctx, conn, s.Node, until)
	s.Until = until
	return s, won, err
}

// drawShared takes exactly ids from the shared node, in tx unless that is nil. Leasing
// a node in tx would lock its row until tx ends, and a rollback would waste the node.
func (l *SnowflakeLease) drawShared(ctx context.Context, tx Querier, ids []types.Snowflake44) error {
	now, err := l.db.Now(ctx, tx)
	if err != nil {
		return err
	}
	node, perMilli := l.layout.sharedNode(), l.layout.perMilli()
	l.mu.Lock()
	milli, count := l.layout.after(l.last, now, node)
	l.mu.Unlock()

	runs, err := l.db.DrawShared(ctx, tx, reserve.Draw{AtLeast: milli*perMilli + count, N: int64(len(ids)), Align: 1})
	if err != nil {
		return err
	}
	for i := range ids {
		milli = runs[0].First / perMilli
		ids[i] = l.layout.id(milli, node, runs[0].First%perMilli)
		if runs[0].First++; runs[0].First == runs[0].End {
			runs = runs[1:]
		}
	}
	if err := reserve.CheckMilli(milli); err != nil {
		return err
	}
	l.mu.Lock()
	l.last = max(l.last, ids[len(ids)-1])
	l.mu.Unlock()

	// A burst that is too far ahead waits, but only for the time that it used
	// itself: the rest may be an hour by which the database's clock stepped back.
	if milli > now+maxLead {
		return ctxlock.Sleep(ctx, time.Duration(len(ids))*time.Millisecond/time.Duration(perMilli))
	}
	return nil
}
