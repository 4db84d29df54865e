package reserve

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/idmint/idmint/internal/ctxlock"
)

// reserveTimeout turns a wait that cannot end, such as for the one connection
// that the caller itself holds, into an error.
const reserveTimeout = 15 * time.Second

var errReserveTimeout = fmt.Errorf("gave up after %v", reserveTimeout)

// Bounded runs work under reserveTimeout, and says what it was waiting for if that ends it.
func Bounded(ctx context.Context, pool *sql.DB, work func(context.Context) error) error {
	ctx, cancel := context.WithTimeoutCause(ctx, reserveTimeout, errReserveTimeout)
	defer cancel()
	waited := pool.Stats().WaitDuration
	switch err := work(ctx); {
	case err == nil, !errors.Is(context.Cause(ctx), errReserveTimeout), errors.Is(err, errReserveTimeout):
		return err
	case isFull(pool) && pool.Stats().WaitDuration-waited > reserveTimeout/2:
		return fmt.Errorf("%w: every connection of the pool is in use (inside a transaction, use FillTx): %w", errReserveTimeout, err)
	default:
		return fmt.Errorf("%w: the database did not answer, or other sessions lock or change idmint's tables: %w", errReserveTimeout, err)
	}
}

func isFull(pool *sql.DB) bool {
	stats := pool.Stats()
	return stats.MaxOpenConnections != 0 && stats.InUse >= stats.MaxOpenConnections
}

// Retry repeats work while it loses to other sessions, for reserveTimeout at most.
func (db *Database) Retry(ctx context.Context, work func() error) error {
	deadline := time.Now().Add(reserveTimeout)
	err := work()
	for err != nil && db.backend.isContention(err) && time.Now().Before(deadline) {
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
func (db *Database) hasSpare() bool { return !db.backend.traits().oneWriter && !isFull(db.Pool) }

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
	return Bounded(ctx, r.db.Pool, func(ctx context.Context) error {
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
