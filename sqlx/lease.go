package sqlx

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/idmint/idmint/internal/dialect"
	"github.com/idmint/idmint/sqlx/internal/reserve"
	"github.com/idmint/idmint/types"
)

// ErrNoFreeNode means that a context ended while other writers held every node of a lease.
var ErrNoFreeNode = reserve.ErrNoFreeNode

var errNoLease = errors.New("sqlx: make a SnowflakeLease with CreateSnowflakeLease")

// SnowflakeLease makes Snowflake44s that no other lease on the same database
// makes. It is safe for concurrent use.
//
// It reserves a node together with a span of time, and issues nothing outside
// that span. Spans of one node never overlap, so there is no heartbeat and nothing
// to close: a dead process's node is free again when its span ends. If the database
// is down, IDs go on until the span ends, and start again when it is back. If the
// lease's tables are dropped or emptied, it makes them again.
//
// IDs carry the database's time, and the writers' clocks do not matter. They strictly
// increase, unless the database's clock is put back by over a minute. A burst beyond a
// node's rate runs up to a second ahead, and then waits.
//
// Make one with [CreateSnowflakeLease].
type SnowflakeLease struct {
	leaseConfig
	pool   *sql.DB
	opened time.Time

	nodes     atomic.Pointer[reserve.Nodes] // nil while a read-only database has no tables
	committed atomic.Pointer[span]          // the last committed span, or nil
	cursor    atomic.Pointer[cursor]        // of new spans

	mu      sync.Mutex // never held during I/O
	spare   *span      // what the committed span has set aside
	renewal *renewal   // the one in progress, or nil
	pending map[Querier]*span
}

// CreateSnowflakeLease returns a lease that has its first span, and creates its tables
// if they are missing. Several processes may call it at once. It succeeds on a read-only
// database, and makes IDs once that accepts writes.
//
// It is an error if the database records other node bits or a newer schema version, or if IDs
// would repeat on this server. If the role lacks a privilege, the error has the SQL to run.
func CreateSnowflakeLease(ctx context.Context, db *sql.DB, d Dialect, opts ...LeaseOption) (*SnowflakeLease, error) {
	config, err := newLeaseConfig(d, opts)
	if err != nil {
		return nil, err
	}
	l := &SnowflakeLease{leaseConfig: config, pool: db, opened: time.Now(), pending: map[Querier]*span{}}
	l.cursor.Store(newCursor(config.nodeBits))
	switch err := l.renew(ctx); {
	case err == nil, errors.Is(err, ErrNoFreeNode), errors.Is(err, reserve.ErrReadOnly), errors.Is(err, reserve.ErrLocked):
		return l, nil
	default:
		return nil, fmt.Errorf("sqlx: opening the Snowflake44 lease: %w", err)
	}
}

// SnowflakeLeaseStatements returns the statements that [CreateSnowflakeLease] runs, for a
// migration tool to send one at a time and in order. They make the lease's tables in the
// current schema, and are safe to run again. Of the options, only [WithNodeBits] changes them.
func SnowflakeLeaseStatements(d Dialect, opts ...LeaseOption) ([]string, error) {
	config, err := newLeaseConfig(d, opts)
	if err != nil {
		return nil, err
	}
	return reserve.Script(config.dialect, reserve.Snowflakes(config.nodeBits)), nil
}

// Next returns a new ID. For a typed ID, convert the result.
//
// Most calls make no query. When the span has ended, Next waits for a connection from
// the pool as any query does, so inside a transaction use [SnowflakeLease.FillTx].
func (l *SnowflakeLease) Next(ctx context.Context) (types.Snowflake44, error) {
	return l.next(ctx, (*SnowflakeLease).nextAfterRenewal)
}

// NextBesideTx is [SnowflakeLease.Next] for a caller that may have a transaction open and cannot
// pass it. Waiting for that transaction's connection, or its lock on a SQLite file, would never end.
// So if the span has ended, and for half a second the pool is full or a SQLite connection is in use,
// it acts as [SnowflakeLease.NextOffline].
func (l *SnowflakeLease) NextBesideTx(ctx context.Context) (types.Snowflake44, error) {
	return l.next(ctx, (*SnowflakeLease).nextRenewedOrSpare)
}

func (l *SnowflakeLease) next(ctx context.Context, ifEnded func(*SnowflakeLease, context.Context, *span) (types.Snowflake44, error)) (types.Snowflake44, error) {
	if !l.isOpen() {
		return 0, errNoLease
	}
	s := l.committed.Load()
	id, err := s.next(ctx)
	if id == 0 && err == nil {
		id, err = ifEnded(l, ctx, s)
	}
	if err != nil {
		return 0, fmt.Errorf("sqlx: leasing a Snowflake44 node: %w", err)
	}
	return id, nil
}

// NextOffline returns a new ID without using the database. When the span has ended, the ID is one
// that the span set aside: it is as unique as any other, but has the time of that span's end.
// NextOffline reports false if those are used up, or if the lease has never had a span.
func (l *SnowflakeLease) NextOffline() (types.Snowflake44, bool) {
	if !l.isOpen() {
		return 0, false
	}
	id, _ := l.committed.Load().next(context.Background()) // only a context can fail it
	if id == 0 {
		id = l.nextSpare()
	}
	return id, id != 0
}

// FillTx sets every element of ids to a new ID, for rows that tx will insert. The
// transaction must be on the lease's database. It is safe with any pool and any
// isolation level. After an error, ids is all zero.
//
// It draws on a committed span if it has one, or if a server's pool has a spare
// connection. Otherwise it reserves a short span of a free node in tx, which no other
// lease waits for. A rollback gives that span up, and its IDs stay unique only if the
// database's clock is not put back, so take new ones for a retry.
func (l *SnowflakeLease) FillTx(ctx context.Context, tx Querier, ids []types.Snowflake44) error {
	clear(ids)
	switch {
	case !l.isOpen():
		return errNoLease
	case tx == nil:
		return errNilTransaction
	}
	if err := l.fill(ctx, tx, ids); err != nil {
		clear(ids)
		return fmt.Errorf("sqlx: reserving Snowflake44s in a transaction: %w", err)
	}
	return nil
}

func (l *SnowflakeLease) isOpen() bool { return l != nil && l.pool != nil }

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
	dialect           *dialect.Dialect
	nodeBits          int
	shortest, longest time.Duration // the limits of a span's length
	renewalTimeout    time.Duration
	logger            *slog.Logger
}

// WithNodeBits sets how many of an ID's 19 random bits hold the node, from 1 to
// 12. With n bits there are 2^n nodes, and each makes 2^(19-n) IDs a millisecond.
// The default of 10 gives 1,024 nodes and 512 IDs. The highest sixteenth of the nodes
// only have short spans, so that any further writers can take turns on them.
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

// WithLogger sets where the lease's warnings go. Nil stands for [slog.Default].
func WithLogger(logger *slog.Logger) LeaseOption {
	return func(c *leaseConfig) { c.logger = logger }
}

func newLeaseConfig(d Dialect, options []LeaseOption) (c leaseConfig, err error) {
	c = leaseConfig{nodeBits: defaultNodeBits, shortest: firstSpan, longest: settledSpan, renewalTimeout: renewalTimeout}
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
	}
	c.dialect, err = d.facts()
	return c, err
}

func (c leaseConfig) spanLength(age time.Duration) time.Duration {
	return min(max(age, c.shortest), c.longest)
}
