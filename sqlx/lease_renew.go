package sqlx

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"time"

	"github.com/idmint/idmint/internal/ctxlock"
	"github.com/idmint/idmint/sqlx/internal/reserve"
	"github.com/idmint/idmint/types"
)

const (
	// shortSpan is the milliseconds that a transaction reserves, or a writer that finds the
	// other nodes taken. No lease reserves less, so a node's later spans have later ends.
	shortSpan = 100

	// maxStepBack is how many milliseconds the database's clock can go back while IDs go on rising.
	maxStepBack = 60_000

	// briefly is how long a caller waits for a renewal that its own transaction may be blocking.
	briefly = 500 * time.Millisecond

	// renewalTimeout abandons a connection that hangs. Callers that still wait start another renewal.
	renewalTimeout = 30 * time.Second
)

// renewal is one attempt to commit a span. It has a goroutine of its own, so that a caller
// which holds the pool's last connection can leave it queued for that connection.
type renewal struct {
	started time.Time
	queued  bool // the pool was full, so it may be waiting for a caller's own connection
	done    chan struct{}
	err     error // set before done is closed
}

// startRenewal returns the renewal in progress, or starts one to replace a span that has ended.
func (l *SnowflakeLease) startRenewal(ctx context.Context, ended *span) *renewal {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.renewal == nil {
		stats := l.pool.Stats()
		isFull := stats.MaxOpenConnections != 0 && stats.InUse >= stats.MaxOpenConnections
		l.renewal = &renewal{started: time.Now(), queued: isFull, done: make(chan struct{})}
		go l.runRenewal(context.WithoutCancel(ctx), l.renewal, ended)
	}
	return l.renewal
}

func (l *SnowflakeLease) runRenewal(ctx context.Context, r *renewal, ended *span) {
	if !l.dialect.OneWriter { // a file has no connection to hang
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, l.renewalTimeout)
		defer cancel()
	}
	if l.committed.Load() == ended {
		if err := l.renew(ctx); ctx.Err() == nil {
			r.err = err
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.renewal = nil
	close(r.done)
}

// await returns the renewal's error, or nil if it is still running after the limit.
func (r *renewal) await(ctx context.Context, limit time.Duration) error {
	select {
	case <-r.done:
		return r.err
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(limit - time.Since(r.started)):
		return nil
	}
}

func (l *SnowflakeLease) nextAfterRenewal(ctx context.Context, ended *span) (id types.Snowflake44, err error) {
	for err = ctx.Err(); id == 0 && err == nil; {
		r := l.startRenewal(ctx, ended)
		select {
		case <-r.done:
		case <-ctx.Done():
			return 0, ctx.Err()
		}
		switch s := l.committed.Load(); {
		case s != ended:
			// However late this goroutine wakes, so that a short span still makes progress.
			if id, _ = s.issue(min(s.now(), s.end-1)); id == 0 {
				id, err = s.next(ctx)
			}
			ended = s
		case errors.Is(r.err, ErrNoFreeNode):
			err = awaitFreeNode(ctx)
		default:
			err = r.err
		}
	}
	return id, err
}

func awaitFreeNode(ctx context.Context) error {
	if err := ctxlock.Sleep(ctx, rand.N(shortSpan*time.Millisecond)); err != nil {
		return fmt.Errorf("%w: %w", ErrNoFreeNode, err)
	}
	return nil
}

// renew commits a span, and first makes the tables if they are missing or empty.
func (l *SnowflakeLease) renew(ctx context.Context) error {
	if nodes := l.nodes.Load(); nodes != nil {
		if err := l.commitSpan(ctx, nodes); !errors.Is(err, reserve.ErrNodesLost) {
			return err
		}
	}
	nodes, err := reserve.OpenNodes(ctx, l.pool, l.dialect, l.nodeBits, l.logger)
	if err != nil {
		return err
	}
	l.nodes.Store(nodes)
	if err := l.commitSpan(ctx, nodes); !errors.Is(err, reserve.ErrNodesLost) {
		return err
	}
	if err := nodes.Create(ctx); err != nil { // the settings were whole, so opening made nothing
		return err
	}
	return l.commitSpan(ctx, nodes)
}

func (l *SnowflakeLease) commitSpan(ctx context.Context, nodes *reserve.Nodes) error {
	var s *span
	err := nodes.Commit(ctx, func(tx Querier) (err error) {
		length := l.spanLength(time.Since(l.opened)).Milliseconds()
		s, err = l.reserveSpan(ctx, nodes, tx, l.committed.Load(), length, min(max(length/5, shortSpan), maxLead))
		return err
	})
	if err != nil {
		return err
	}
	if s.now() >= s.end { // committing took longer than the span, and its time is the lease's all the same
		s.setClock(time.Now())
	}
	if err := s.await(ctx, s.start); err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	spare := &span{row: s.row, start: s.end, end: s.row.Until, cursor: newCursor(l.nodeBits)}
	if old := l.committed.Load(); old != nil && old.cursor == s.cursor {
		spare.cursor = l.spare.cursor // their times may overlap
	}
	l.spare = spare
	l.committed.Store(s)
	clear(l.pending)
	return nil
}

// reserveSpan reserves length milliseconds in tx, and spare more after them. It keeps the node of
// own if it can, and otherwise takes a free one.
func (l *SnowflakeLease) reserveSpan(ctx context.Context, nodes *reserve.Nodes, tx Querier, own *span, length, spare int64) (*span, error) {
	cursor := l.cursor.Load()
	var ownRow reserve.Node
	if own != nil && own.cursor == cursor && !nodes.IsShared(own.row) {
		ownRow = own.row
	}
	row, err := nodes.Lock(ctx, tx, ownRow)
	if err != nil {
		return nil, err
	}
	// The time is read under the lock, and the span starts after it. A transaction
	// that had the node before, and rolled back, then made no ID of this span.
	asked := time.Now()
	now, err := nodes.Now(ctx, tx)
	if err != nil {
		return nil, err
	}
	readAt := time.Now()
	// If the two clocks agree as far as a query can tell, IDs get exactly the program's time. That may
	// lead a server's clock, which is not safe for a span that can be rolled back: one with no spare.
	age := readAt.Sub(time.UnixMilli(now))
	if age >= 0 && age <= readAt.Sub(asked)+time.Millisecond && (spare != 0 || l.dialect.OneWriter) {
		readAt = readAt.Add(-age)
	}
	earliest, lastMilli := row.Until, cursor.lastMilli()
	if row.Until != 0 && row == ownRow {
		earliest = own.start - 1
		lastMilli = max(lastMilli, earliest)
	}
	if lastMilli > now+maxStepBack {
		// The nodes that made the later IDs stay reserved, so none can repeat.
		const warning = "idmint: the database's clock has been put back, so new Snowflake44s are smaller than earlier ones"
		cmp.Or(l.logger, slog.Default()).WarnContext(ctx, warning)
		l.cursor.CompareAndSwap(cursor, newCursor(l.nodeBits))
		return l.reserveSpan(ctx, nodes, tx, nil, length, spare)
	}
	if nodes.IsShared(row) {
		length, spare = min(length, shortSpan), min(spare, shortSpan)
	}
	s := &span{start: max(now, earliest, lastMilli-maxLead) + 1, cursor: cursor}
	s.setClock(readAt)
	s.end = max(s.start, lastMilli+1) + length
	s.row = reserve.Node{Number: row.Number, Until: max(s.end+spare, row.Until)}
	return s, nodes.Extend(ctx, tx, row, s.row.Until)
}
