// Package ctxlock has the waits that a context can end: a lock and a sleep.
package ctxlock

import (
	"context"
	"time"
)

// Lock is a mutual exclusion lock that serves its waiters in order. Make one with [New].
type Lock chan struct{}

// New returns an unlocked Lock.
func New() Lock { return make(Lock, 1) }

// Lock takes the lock, or returns the context's error.
func (l Lock) Lock(ctx context.Context) error {
	select {
	case l <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Unlock frees the lock.
func (l Lock) Unlock() { <-l }

// Sleep waits for d, or returns the context's error.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
