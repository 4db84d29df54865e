package sqlx

import (
	"context"
	"errors"
	"maps"
	"reflect"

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
	if len(l.pending) >= 1<<l.config.nodeBits {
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
