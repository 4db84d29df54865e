package sqlx

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/idmint/idmint/types"
)

// ErrNoFreeNode means that other writers hold every node of a lease.
var ErrNoFreeNode = errors.New("no Snowflake44 node is free")

var leaseFeature = feature{
	title:   "the Snowflake44 lease",
	prefix:  "snowflake",
	setting: "node_bits",
	counter: "idmint_snowflake_counter",
	grain:   16,
}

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
	db       database
	config   leaseConfig
	layout   layout
	opened   time.Time
	shared   counter
	refiller refiller

	mu   sync.Mutex // never held during I/O
	span span
	last types.Snowflake44
}

// CreateSnowflakeLease returns a lease, and creates its tables if they are missing.
// Several processes may call it at once. It is an error if the database records
// other node bits, or tables from a newer release. No node is taken until an ID
// is needed.
func CreateSnowflakeLease(ctx context.Context, db *sql.DB, d Dialect, opts ...LeaseOption) (*SnowflakeLease, error) {
	config, err := newLeaseConfig(opts)
	if err != nil {
		return nil, err
	}
	if err := d.check(); err != nil {
		return nil, err
	}
	l := &SnowflakeLease{config: config, layout: layout{snowflakeLowBits - config.nodeBits}, opened: time.Now()}
	if err := bounded(ctx, func(ctx context.Context) error { return l.open(ctx, db, d) }); err != nil {
		return nil, fmt.Errorf("sqlx: opening the Snowflake44 lease: %w", err)
	}
	return l, nil
}

func (l *SnowflakeLease) open(ctx context.Context, pool *sql.DB, d Dialect) (err error) {
	if l.db, err = locate(ctx, pool, d); err != nil {
		return err
	}
	bits, err := l.db.ensure(ctx, leaseFeature, int64(l.config.nodeBits), l.db.nodesScript(l.layout)...)
	if err != nil {
		return err
	}
	if bits != int64(l.config.nodeBits) {
		return fmt.Errorf("the database records %d node bits, and this writer has %d: pass WithNodeBits(%[1]d)", bits, l.config.nodeBits)
	}
	l.shared = l.db.counter(leaseFeature)
	l.refiller = refiller{db: l.db, turn: newTurn()}
	return retry(ctx, func() error { return l.shared.check(ctx) })
}

// Next returns a new ID. Most calls make no query. When the span has ended it
// takes a connection from the pool, so inside a transaction use
// [SnowflakeLease.FillTx]. It returns [ErrNoFreeNode] if all nodes are taken.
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

func (l *SnowflakeLease) renew(ctx context.Context) (id types.Snowflake44, err error) {
	err = l.refiller.wait(ctx, l.renewInto(&id))
	return id, err
}

// FillTx sets every element of ids to a new ID, for rows that tx will insert. It
// is safe with any pool and any isolation level. After an error, ids is all zero.
//
// It draws on a committed span if it has one, or if a server's pool has a spare
// connection. Otherwise it reserves just these IDs in tx, from a node that all
// writers share, so it works even when no node is free. Such IDs belong to tx.
// If it rolls back, this lease will not repeat them, but on SQLite another one
// may: clear them before a retry.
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
		case !l.refiller.trySpare(ctx, l.renewInto(&ids[i])):
			return l.drawShared(ctx, tx, ids[i:])
		}
	}
	return nil
}

func (l *SnowflakeLease) checkOpened() error {
	if l == nil || l.shared == nil {
		return errors.New("sqlx: make a SnowflakeLease with CreateSnowflakeLease")
	}
	return nil
}
