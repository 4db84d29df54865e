package sqlx

import (
	"context"
	"time"

	"github.com/idmint/idmint/types"
)

// maxLead is how many milliseconds a burst may borrow from the future.
const maxLead = 1000

// span is a node's milliseconds from from up to, and not including, until. They
// are committed to this lease for ever, so a process that is paused and uses them
// late does no harm. The zero span has ended.
type span struct {
	nodeRow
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
		if err := sleep(ctx, time.Millisecond); err != nil {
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
	milli, count := l.layout.after(l.last, now, l.span.node)
	switch {
	case milli >= l.span.until, milliOf(l.last) > now+maxLead: // the shared node can put last far ahead
		return 0, spanEnded
	case milli > now+maxLead:
		return 0, tooFast
	}
	l.last = l.layout.id(milli, l.span.node, count)
	return l.last, issued
}

// renewInto reserves a span, unless another goroutine just has, and takes an ID.
func (l *SnowflakeLease) renewInto(id *types.Snowflake44) func(context.Context) error {
	return func(ctx context.Context) (err error) {
		for ok := false; !ok; {
			if *id, ok, err = l.nextInSpan(ctx); ok || err != nil {
				return err
			}
			var reserved span
			err = retry(ctx, func() error {
				return l.db.durably(ctx, func(conn Querier) (err error) {
					reserved, err = l.reserveSpan(ctx, conn)
					return err
				})
			})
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
	s.wallDeadline = l.config.wallClock().Round(0).Add(time.Duration(s.until-s.anchor) * time.Millisecond)
	l.span = s
	id, result := l.issue(min(s.now(), s.until-1))
	return id, result == issued
}

// reserveSpan keeps the lease's node if it can, and otherwise takes a free one.
func (l *SnowflakeLease) reserveSpan(ctx context.Context, conn Querier) (span, error) {
	l.mu.Lock()
	s, lastMilli := l.span, milliOf(l.last)
	l.mu.Unlock()
	length := l.config.spanLength(time.Since(l.opened)).Milliseconds()

	for held := s.until != 0; ; held = false {
		now, err := l.db.now(ctx, conn)
		if err != nil {
			return span{}, err
		}
		s.anchoredAt = time.Now()
		if !held {
			if s.nodeRow, err = l.db.freeNode(ctx, conn, l.layout, now); err != nil {
				return span{}, err
			}
			s.from = now
		}
		// If the database's clock has stepped back, time goes on from the last ID.
		s.anchor = max(now, s.from, lastMilli-maxLead)
		start := max(s.anchor, lastMilli+1)
		if err := checkMilli(start); err != nil {
			return span{}, err
		}
		until := min(start+length, endSnowflakeMilli)
		if until <= s.until {
			return s, nil // the span was ended early, and only needed the time
		}
		if won, err := l.db.extend(ctx, conn, s.nodeRow, until); won || err != nil {
			s.until = until
			return s, err
		}
	}
}
