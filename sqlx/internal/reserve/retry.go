package reserve

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/idmint/idmint/internal/ctxlock"
)

// lockPatience is how long Retry goes on after the session's own lock timeout has ended a
// statement. The lock may be the caller's, as when it has a SQLite transaction open.
const lockPatience = 15 * time.Second

// Retry repeats work while it loses to other sessions.
func (db *Database) Retry(ctx context.Context, work func() error) error {
	err := work()
	for start := time.Now(); db.failedAs(err, conflict) || db.failedAs(err, lockTimeout) && time.Since(start) < lockPatience; {
		lost := err
		if err = ctxlock.Sleep(ctx, rand.N(10*time.Millisecond)); err == nil {
			err = work()
		}
		if err != nil && ctx.Err() != nil {
			return fmt.Errorf("%w: %w", ctx.Err(), lost)
		}
	}
	return err
}

// mentions recognises a driver's error by its text, since the library imports no driver.
func mentions(err error, texts ...string) bool {
	return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(err.Error(), text) })
}

// A pool's statistics can count a free connection that another goroutine then
// takes, or that a proxy such as PgBouncer does not have.
const (
	spareTimeout = time.Second
	spareBackoff = 5 * time.Second
)

// hasSpare reports whether a caller that is in a transaction may ask the pool for a second connection.
func (db *Database) hasSpare() bool {
	stats := db.Pool.Stats()
	return !db.Traits().OneWriter && (stats.MaxOpenConnections == 0 || stats.InUse < stats.MaxOpenConnections)
}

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
	if err := r.turn.Lock(ctx); err != nil {
		return err
	}
	defer r.turn.Unlock()
	return refill(ctx)
}

// TrySpare runs refill for a caller that is in a transaction, and reports whether that worked.
// It does not wait for the turn, whose holder may be waiting for the caller's connection.
func (r *Refiller) TrySpare(ctx context.Context, refill func(context.Context) error) bool {
	if !r.db.hasSpare() || !r.turn.TryLock() {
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
