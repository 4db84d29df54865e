package sqlx

import (
	"context"
	"errors"
	"time"

	"github.com/idmint/idmint/internal/ctxlock"
	"github.com/idmint/idmint/sqlx/internal/reserve"
	"github.com/idmint/idmint/types"
)

// Each committed span sets aside up to a second after its end, for callers that cannot wait for a renewal.

// nextSpare returns an ID that the committed span has left or has set aside, or zero.
func (l *SnowflakeLease) nextSpare() (id types.Snowflake44) {
	l.mu.Lock()
	defer l.mu.Unlock()
	s := l.committed.Load()
	if s == nil {
		return 0
	}
	if id, _ = s.issue(s.now()); id == 0 { // a span that ended because the machine slept has some left
		id, _ = l.spare.issue(l.spare.start)
		s.cursor.raise(int64(id)) // the next span may include this time
	}
	return id
}

func (l *SnowflakeLease) fillFromSpare(ids []types.Snowflake44, ifUsedUp error) error {
	for i := range ids {
		if ids[i] = l.nextSpare(); ids[i] == 0 {
			return ifUsedUp
		}
	}
	return nil
}

// renewBesideTx renews a span that has ended, unless that may have to wait for the caller's own transaction.
func (l *SnowflakeLease) renewBesideTx(ctx context.Context, ended *span) error {
	if !l.awaitChanceToRenew(ctx) {
		return nil
	}
	r, limit := l.startRenewal(ctx, ended), renewalTimeout // a proxy may have fewer connections than the pool
	if r.queued {
		limit = briefly
	}
	if err := r.await(ctx, limit); !errors.Is(err, reserve.ErrLocked) && !errors.Is(err, ErrNoFreeNode) {
		return err
	}
	return nil
}

// awaitChanceToRenew reports whether a renewal would leave open transactions alone. Beside one on
// SQLite it would wait for its lock, or make it fail. It waits for them to end once in each span.
func (l *SnowflakeLease) awaitChanceToRenew(ctx context.Context) bool {
	if !l.dialect.OneWriter || l.pool.Stats().MaxOpenConnections == 1 { // then it only queues in the pool
		return true
	}
	l.mu.Lock()
	hasWaited := l.spare != nil && l.spare.cursor.lastMilli() >= l.spare.start
	l.mu.Unlock()
	for started := time.Now(); l.pool.Stats().InUse > 0; {
		if hasWaited || time.Since(started) > briefly || ctxlock.Sleep(ctx, time.Millisecond) != nil {
			return false
		}
	}
	return true
}
