// Package ctxlock has a lock that a context can stop waiting for.
package ctxlock

import "context"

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

// TryLock takes the lock if it is free.
func (l Lock) TryLock() bool {
	select {
	case l <- struct{}{}:
		return true
	default:
		return false
	}
}

// Unlock frees the lock.
func (l Lock) Unlock() { <-l }
