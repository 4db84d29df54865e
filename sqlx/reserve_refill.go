package sqlx

import (
	"context"
	"time"
)

// turn is a lock that a context can stop waiting for.
type turn chan struct{}

func newTurn() turn { return make(turn, 1) }

func (t turn) run(ctx context.Context, work func() error) error {
	select {
	case t <- struct{}{}:
		defer func() { <-t }()
		return work()
	case <-ctx.Done():
		return ctx.Err()
	}
}

// A pool's statistics can promise a connection that another goroutine then
// takes, or that a proxy such as PgBouncer does not have.
const (
	spareTimeout = time.Second
	spareBackoff = 5 * time.Second
)

// refiller lets one goroutine at a time renew a committed reservation.
type refiller struct {
	db        database
	turn      turn
	notBefore time.Time // of the next attempt on a spare connection; guarded by turn
}

// wait runs refill for a caller that holds no connection.
func (r *refiller) wait(ctx context.Context, refill func(context.Context) error) error {
	return bounded(ctx, func(ctx context.Context) error {
		return r.turn.run(ctx, func() error { return refill(ctx) })
	})
}

// trySpare runs refill for a caller that is in a transaction, and reports
// whether that worked. It never queues: whoever has the turn may be waiting for
// the caller's connection.
func (r *refiller) trySpare(ctx context.Context, refill func(context.Context) error) bool {
	if !r.db.hasSpareConnection() {
		return false
	}
	select {
	case r.turn <- struct{}{}:
		defer func() { <-r.turn }()
	default:
		return false
	}
	if time.Now().Before(r.notBefore) {
		return false
	}
	attempt, cancel := context.WithTimeout(ctx, spareTimeout)
	defer cancel()
	err := refill(attempt)
	if err != nil && ctx.Err() == nil {
		r.notBefore = time.Now().Add(spareBackoff)
	}
	return err == nil
}

func (db database) hasSpareConnection() bool {
	if db.dialect == SQLite {
		return false // it has one writer, which is the caller
	}
	stats := db.pool.Stats()
	return stats.MaxOpenConnections == 0 || stats.InUse < stats.MaxOpenConnections
}
