package sqlx

import (
	"context"
	"errors"
	"maps"
	"reflect"
	"time"

	"github.com/idmint/idmint/internal/ctxlock"
	"github.com/idmint/idmint/sqlx/internal/reserve"
	"github.com/idmint/idmint/types"
)

func (l *SnowflakeLease) fill(ctx context.Context, tx Querier, ids []types.Snowflake44) (err error) {
	for {
		s := l.committed.Load()
		if ids, err = s.fill(ctx, ids); err != nil || len(ids) == 0 {
			return err
		}
		if !l.dialect.OneWriter {
			if r := l.startRenewal(ctx, s); !r.queued {
				_ = r.await(ctx, briefly) // whatever stops it, tx can reserve for itself
			}
			if ids, err = l.committed.Load().fill(ctx, ids); err != nil || len(ids) == 0 {
				return err
			}
		}
		rest, err := l.fillFromPending(ctx, tx, ids)
		switch {
		case errors.Is(err, ErrNoFreeNode):
			err = awaitFreeNode(ctx)
		case errors.Is(err, reserve.ErrNodesLost):
			return l.fillFromSpare(ids, err) // until the renewal has made the tables again
		default:
			ids = rest
		}
		if err != nil || len(ids) == 0 {
			return err
		}
	}
}

// fillFromPending sets the first of ids from a span that is reserved in tx, and returns the rest.
// Such a span is pending: a rollback gives it up.
func (l *SnowflakeLease) fillFromPending(ctx context.Context, tx Querier, ids []types.Snowflake44) ([]types.Snowflake44, error) {
	s, err := l.pendingSpan(ctx, tx)
	if err != nil {
		return nil, err
	}
	rest, err := s.fill(ctx, ids)
	if err != nil || len(rest) == len(ids) {
		return rest, err
	}
	// The node's next holder starts at the present, so no ID may be ahead of it when tx can roll back.
	return rest, s.await(ctx, milliOf(int64(ids[len(ids)-len(rest)-1])))
}

// pendingSpan returns the span that tx reserved earlier, if it has time left and no rollback
// to a savepoint has undone it. Otherwise it reserves one.
func (l *SnowflakeLease) pendingSpan(ctx context.Context, tx Querier) (s *span, err error) {
	nodes := l.nodes.Load()
	if nodes == nil {
		return nil, reserve.ErrReadOnly
	}
	key := l.pendingKey(tx)
	l.mu.Lock()
	own := l.pending[key]
	l.mu.Unlock()
	if own != nil && max(own.now(), own.cursor.lastMilli()+1) < own.end && !own.hasSlept() {
		if holds, err := nodes.Holds(ctx, tx, own.row); holds || err != nil {
			return own, err
		}
	}
	err = nodes.InUsersTx(ctx, tx, own != nil, func() (err error) {
		s, err = l.reserveSpan(ctx, nodes, tx, own, shortSpan, 0)
		return err
	})
	if err != nil {
		return nil, err
	}
	// If tx rolls back after this, the node's next span ends later, so Holds cannot take it for this one.
	if err := s.await(ctx, s.end-shortSpan); err != nil {
		return nil, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.pending) >= 1<<l.nodeBits {
		maps.DeleteFunc(l.pending, func(_ Querier, s *span) bool { return s.now() >= s.end })
	}
	l.pending[key] = s
	return s, nil
}

// pendingKey tells transactions apart. Where only one can write at a time, each goes on with the span of the last.
func (l *SnowflakeLease) pendingKey(tx Querier) Querier {
	if l.dialect.OneWriter || !reflect.ValueOf(tx).Comparable() {
		return nil
	}
	return tx
}

// nextSpare returns an ID that the committed span has left or has set aside, or zero. A span sets
// aside up to a second after its end, for callers whose own transaction may block a renewal.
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

// nextRenewedOrSpare waits for a renewal only as long as the caller's own transaction cannot be blocking it.
func (l *SnowflakeLease) nextRenewedOrSpare(ctx context.Context, ended *span) (types.Snowflake44, error) {
	if l.awaitChanceToRenew(ctx) {
		r, limit := l.startRenewal(ctx, ended), renewalTimeout // a proxy may have fewer connections than the pool
		if r.queued {
			limit = briefly
		}
		if err := r.await(ctx, limit); err != nil && !errors.Is(err, reserve.ErrLocked) && !errors.Is(err, ErrNoFreeNode) {
			return 0, err
		}
	}
	if id, ok := l.NextOffline(); ok {
		return id, nil
	}
	return l.nextAfterRenewal(ctx, ended)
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
