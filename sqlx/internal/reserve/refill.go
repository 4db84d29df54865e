package reserve

import (
	"context"
	"time"

	"github.com/idmint/idmint/internal/ctxlock"
)

// A pool's statistics can count a free connection that another goroutine then
// takes, or that a proxy such as PgBouncer does not have.
const (
	spareTimeout = time.Second
	spareBackoff = 5 * time.Second
)

// Refiller lets one goroutine at a time renew a committed reservation.
type Refiller struct {
	db        *Database
	turn      ctxlock.Lock
	notBefore time.Time // of the next attempt on a spare connection; guarded by turn
}

// NewRefiller returns a Refiller for reservations in db.
func (db *Database) NewRefiller() *Refiller { return &Refiller{db: db, turn: ctxlock.New()} }

// Wait runs refill for a caller that holds no connection.
func (r *Refiller) Wait(ctx context.Context, refill func(context.Context) error) error {
	return Bounded(ctx, func(ctx context.Context) error {
		if err := r.turn.Lock(ctx); err != nil {
			return err
		}
		defer r.turn.Unlock()
		return refill(ctx)
	})
}

// TrySpare runs refill for a caller that is in a transaction, and reports whether that worked.
// It does not wait for the turn, whose holder may be waiting for the caller's connection.
func (r *Refiller) TrySpare(ctx context.Context, refill func(context.Context) error) bool {
	stats := r.db.Pool.Stats()
	full := stats.MaxOpenConnections != 0 && stats.InUse >= stats.MaxOpenConnections
	if full || r.db.backend.traits().oneWriter || !r.turn.TryLock() {
		return false
	}
	defer r.turn.Unlock()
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
