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

// SpareTimeout limits work on a second connection that the caller can do without. A pool's statistics can
// count a free connection that another goroutine then takes, or that a proxy such as PgBouncer does not have.
const SpareTimeout = time.Second

// HasSpare reports whether a caller that is in a transaction may ask the pool for a second connection.
func (db *Database) HasSpare() bool {
	stats := db.Pool.Stats()
	return !db.Dialect.OneWriter && (stats.MaxOpenConnections == 0 || stats.InUse < stats.MaxOpenConnections)
}
