package sqlx

import (
	"errors"
	"fmt"
	"time"

	"github.com/idmint/idmint/types"
)

const (
	defaultNodeBits = 10
	maxNodeBits     = 12

	// By default a span is as long as the lease is old, within these limits. A
	// process that keeps crashing then ties up few nodes, and one that stays up
	// seldom has to ask.
	firstSpan   = 5 * time.Second
	settledSpan = time.Minute

	maxSpan = 24 * time.Hour
)

// LeaseOption configures [CreateSnowflakeLease].
type LeaseOption func(*leaseConfig)

type leaseConfig struct {
	nodeBits          int
	shortest, longest time.Duration // the limits of a span's length
	wallClock         func() time.Time
}

// WithNodeBits sets how many of an ID's 19 random bits hold the node, from 1 to
// 12. With n bits, 2^n-1 writers can each make 2^(19-n) IDs a millisecond. The
// default of 10 gives 1,023 writers and 512 IDs.
//
// The first writer records the number, and one that disagrees is refused.
func WithNodeBits(n int) LeaseOption {
	return func(c *leaseConfig) { c.nodeBits = n }
}

// WithSpan sets the time that one reservation covers, from a millisecond to a
// day. A longer span means fewer queries, and a longer wait for the node of a
// dead process. Writers need not agree on it. By default spans grow from five
// seconds to a minute as the lease gets older.
func WithSpan(d time.Duration) LeaseOption {
	return func(c *leaseConfig) { c.shortest, c.longest = d, d }
}

// WithWallClock replaces the writer's wall clock, for tests. That clock never goes
// into an ID: it only ends a span early after a jump forwards, as when a machine
// wakes from sleep. It is called under a lock.
func WithWallClock(now func() time.Time) LeaseOption {
	return func(c *leaseConfig) { c.wallClock = now }
}

func newLeaseConfig(options []LeaseOption) (leaseConfig, error) {
	c := leaseConfig{defaultNodeBits, firstSpan, settledSpan, time.Now}
	for _, option := range options {
		if option == nil {
			return c, errors.New("sqlx: a LeaseOption is nil")
		}
		option(&c)
	}
	switch {
	case c.nodeBits < 1 || c.nodeBits > maxNodeBits:
		return c, fmt.Errorf("sqlx: WithNodeBits takes 1 to %d, not %d: %w", maxNodeBits, c.nodeBits, types.ErrRange)
	case c.shortest < time.Millisecond || c.longest > maxSpan:
		return c, fmt.Errorf("sqlx: WithSpan takes 1ms to %v, not %v: %w", maxSpan, c.shortest, types.ErrRange)
	case c.wallClock == nil:
		return c, errors.New("sqlx: WithWallClock needs a function, not nil")
	}
	return c, nil
}

func (c leaseConfig) spanLength(age time.Duration) time.Duration {
	return min(max(age, c.shortest), c.longest)
}
