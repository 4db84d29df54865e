package sqlx

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/idmint/idmint/internal/layout"
	"github.com/idmint/idmint/sqlx/internal/reserve"
	"github.com/idmint/idmint/types"
)

// ErrNoFreeNode means that other writers hold every node of a lease.
var ErrNoFreeNode = reserve.ErrNoFreeNode

// SnowflakeLease makes Snowflake44s that no other lease on the same database
// makes, in strictly increasing order. It is safe for concurrent use.
//
// When asked for an ID it reserves a node together with a span of time, and it
// issues nothing outside that span. Spans of one node never overlap, so there is
// no heartbeat and nothing to close: a dead process's node is free again when
// its span ends. IDs carry the database's time, and the writers' clocks do not
// matter. A burst beyond a node's rate runs up to a second ahead, and then waits.
//
// Make one with [CreateSnowflakeLease].
type SnowflakeLease struct {
	db       *reserve.Database
	config   leaseConfig
	layout   nodeLayout
	opened   time.Time
	refiller *reserve.Refiller

	mu   sync.Mutex // never held during I/O
	span span
	last types.Snowflake44
}

// CreateSnowflakeLease returns a lease, and creates its tables if they are missing.
// Several processes may call it at once. It is an error if the database records
// other node bits, or tables from a newer release, or if IDs would repeat on this
// server. No node is taken until an ID is needed.
func CreateSnowflakeLease(ctx context.Context, db *sql.DB, d Dialect, opts ...LeaseOption) (*SnowflakeLease, error) {
	config, configErr := newLeaseConfig(opts)
	facts, err := d.facts()
	if err := errors.Join(configErr, err); err != nil {
		return nil, err
	}
	home, err := reserve.Open(ctx, db, facts, reserve.Snowflakes(config.nodeBits), reserve.Options{Create: true, Logger: config.logger})
	if err != nil {
		return nil, fmt.Errorf("sqlx: opening the Snowflake44 lease: %w", err)
	}
	return &SnowflakeLease{
		db: home, config: config, layout: nodeLayout{layout.SnowflakeLowBits - config.nodeBits},
		opened: time.Now(), refiller: home.NewRefiller(),
	}, nil
}

// SnowflakeLeaseStatements returns the statements that [CreateSnowflakeLease] runs, for a
// migration tool to send one at a time and in order. They make the lease's tables in the
// current schema, and are safe to run again. Of the options, only [WithNodeBits] changes them.
func SnowflakeLeaseStatements(d Dialect, opts ...LeaseOption) ([]string, error) {
	config, configErr := newLeaseConfig(opts)
	facts, err := d.facts()
	if err := errors.Join(configErr, err); err != nil {
		return nil, err
	}
	return reserve.Script(facts, reserve.Snowflakes(config.nodeBits)), nil
}

// Next returns a new ID. Most calls make no query. When the span has ended it
// takes a connection from the pool, so inside a transaction use
// [SnowflakeLease.FillTx]. If all nodes are taken it returns [ErrNoFreeNode],
// unless the lease has [WithSharedNodeFallback].
//
// For a typed or masked ID, convert the result.
func (l *SnowflakeLease) Next(ctx context.Context) (types.Snowflake44, error) {
	if err := l.checkOpened(); err != nil {
		return 0, err
	}
	id, ok, err := l.nextInSpan(ctx)
	if !ok && err == nil {
		id, err = l.renew(ctx)
	}
	if err != nil {
		return 0, fmt.Errorf("sqlx: leasing a Snowflake44 node: %w", err)
	}
	return id, nil
}

func (l *SnowflakeLease) renew(ctx context.Context) (types.Snowflake44, error) {
	var id [1]types.Snowflake44
	err := l.refiller.Wait(ctx, func(ctx context.Context) error {
		err := l.renewInto(&id[0])(ctx)
		if l.config.sharedFallback && errors.Is(err, ErrNoFreeNode) {
			return l.drawShared(ctx, nil, id[:])
		}
		return err
	})
	return id[0], err
}

// FillTx sets every element of ids to a new ID, for rows that tx will insert. It
// is safe with any pool and any isolation level. After an error, ids is all zero.
//
// It draws on a committed span if it has one, or if a server's pool has a spare
// connection. Otherwise it reserves just these IDs in tx, from a node that all
// writers share, so it works even when no node is free. Such IDs belong to tx.
// If it rolls back, this lease will not repeat them, but on SQLite or a cluster
// another one may: clear them before a retry.
func (l *SnowflakeLease) FillTx(ctx context.Context, tx Querier, ids []types.Snowflake44) error {
	clear(ids)
	if err := l.checkOpened(); err != nil {
		return err
	}
	if tx == nil {
		return errNilTransaction
	}
	if err := l.fill(ctx, tx, ids); err != nil {
		clear(ids)
		return fmt.Errorf("sqlx: reserving Snowflake44s in a transaction: %w", err)
	}
	return nil
}

func (l *SnowflakeLease) fill(ctx context.Context, tx Querier, ids []types.Snowflake44) error {
	for i := range ids {
		id, ok, err := l.nextInSpan(ctx)
		switch {
		case err != nil:
			return err
		case ok:
			ids[i] = id
		case !l.refiller.TrySpare(ctx, l.renewInto(&ids[i])):
			return l.drawShared(ctx, tx, ids[i:])
		}
	}
	return nil
}

func (l *SnowflakeLease) checkOpened() error {
	if l == nil || l.db == nil {
		return errors.New("sqlx: make a SnowflakeLease with CreateSnowflakeLease")
	}
	return nil
}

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

// LeaseOption configures [CreateSnowflakeLease]. A nil option is skipped.
type LeaseOption func(*leaseConfig)

type leaseConfig struct {
	nodeBits          int
	shortest, longest time.Duration // the limits of a span's length
	wallClock         func() time.Time
	sharedFallback    bool
	logger            *slog.Logger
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

// WithSharedNodeFallback makes [SnowflakeLease.Next] draw from the node that all writers
// share while every other node is taken. Each such ID costs a commit.
func WithSharedNodeFallback() LeaseOption {
	return func(c *leaseConfig) { c.sharedFallback = true }
}

// WithLogger sets where warnings about the set-up go. Nil stands for [slog.Default].
func WithLogger(logger *slog.Logger) LeaseOption {
	return func(c *leaseConfig) { c.logger = logger }
}

// WithWallClock replaces the writer's wall clock, for tests. That clock never goes
// into an ID: it only ends a span early after a jump forwards, as when a machine
// wakes from sleep. It is called under a lock.
func WithWallClock(now func() time.Time) LeaseOption {
	return func(c *leaseConfig) { c.wallClock = now }
}

func newLeaseConfig(options []LeaseOption) (leaseConfig, error) {
	c := leaseConfig{nodeBits: defaultNodeBits, shortest: firstSpan, longest: settledSpan, wallClock: time.Now}
	for _, option := range options {
		if option != nil {
			option(&c)
		}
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
