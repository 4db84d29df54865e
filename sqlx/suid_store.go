package sqlx

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/idmint/idmint/internal/suidblock"
	"github.com/idmint/idmint/sqlx/internal/reserve"
	"github.com/idmint/idmint/types"
)

var (
	// ErrNoSuidStore means that the database has no Suid block store.
	ErrNoSuidStore = errors.New("the database has no Suid block store")

	// ErrBlocksExhausted means that a store has handed out its last block.
	ErrBlocksExhausted = errors.New("the Suid block space is exhausted")
)

// SuidStore hands out the Suids of one shard, and records in a database how far
// it has got. Any number of goroutines and processes may use one store, but two
// stores must never have the same shard. It needs no closing.
//
// Make one with [CreateSuidStore] or [OpenSuidStore].
type SuidStore struct {
	db       *reserve.Database
	shard    int
	counter  *reserve.Counter
	refiller *reserve.Refiller
	cache    atomic.Pointer[types.SuidGenerator] // holds only committed blocks
}

// CreateSuidStore opens the database's store, creating it if there is none.
// Several processes may call it at once. It is an error if the store has another
// shard, or comes from a newer release.
func CreateSuidStore(ctx context.Context, db *sql.DB, d Dialect, shard int) (*SuidStore, error) {
	return openSuidStore(ctx, db, d, shard, true)
}

// OpenSuidStore is like [CreateSuidStore], but returns [ErrNoSuidStore] if there is
// no store, so that a mistyped address cannot start again from block 1.
func OpenSuidStore(ctx context.Context, db *sql.DB, d Dialect, shard int) (*SuidStore, error) {
	return openSuidStore(ctx, db, d, shard, false)
}

func openSuidStore(ctx context.Context, pool *sql.DB, d Dialect, shard int, create bool) (*SuidStore, error) {
	if shard < 0 || shard >= types.SuidShards {
		return nil, fmt.Errorf("sqlx: the Suid shard must be from 0 to %d, not %d: %w", types.SuidShards-1, shard, types.ErrRange)
	}
	facts, err := d.facts()
	if err != nil {
		return nil, err
	}
	s := &SuidStore{shard: shard}
	err = reserve.Bounded(ctx, func(ctx context.Context) (err error) {
		if s.db, err = reserve.Open(ctx, pool, facts); err != nil {
			return err
		}
		if create {
			if _, err := s.db.Ensure(ctx, reserve.Suids, int64(shard)); err != nil {
				return err
			}
		}
		s.counter = s.db.Counter(reserve.Suids)
		return s.db.Retry(ctx, func() error { return s.check(ctx) })
	})
	if err != nil {
		return nil, fmt.Errorf("sqlx: opening the Suid block store: %w", err)
	}
	s.refiller = s.db.NewRefiller()
	s.dropCache()
	return s, nil
}

// Ping checks that the store can be read, and still has this shard and a known
// schema version. It reserves nothing.
func (s *SuidStore) Ping(ctx context.Context) error {
	if err := s.checkOpened(); err != nil {
		return err
	}
	if err := reserve.Bounded(ctx, s.check); err != nil {
		return fmt.Errorf("sqlx: reading the Suid block store: %w", err)
	}
	return nil
}

func (s *SuidStore) check(ctx context.Context) error {
	shard, err := s.db.ReadSetting(ctx, reserve.Suids)
	switch {
	case errors.Is(err, reserve.ErrNotCreated):
		return ErrNoSuidStore
	case err != nil:
		return err
	case shard != int64(s.shard):
		return fmt.Errorf("it belongs to shard %d, and cannot serve shard %d", shard, s.shard)
	}
	return s.counter.Check(ctx)
}

func (s *SuidStore) checkOpened() error {
	if s == nil || s.counter == nil {
		return errors.New("sqlx: make a SuidStore with CreateSuidStore or OpenSuidStore")
	}
	return nil
}

func (s *SuidStore) dropCache() { s.cache.Store(types.NewSuidGenerator(s)) }

const (
	firstSuidPosition = types.SuidsPerBlock // block 0 is never handed out
	endSuidPosition   = (types.MaxSuidBlock + 1) * types.SuidsPerBlock
)

var errNilTransaction = errors.New("sqlx: FillTx needs a transaction, not nil")

// ReserveBlocks returns n block suids in rising order, once they are durably
// committed. It returns fewer if n is over 1,024 or the store is nearly
// exhausted. It makes the store a [types.SuidSource].
//
// It takes a connection from the pool, so do not call it inside a transaction.
func (s *SuidStore) ReserveBlocks(ctx context.Context, n int) ([]types.Suid, error) {
	if err := s.checkOpened(); err != nil {
		return nil, err
	}
	if n < 1 {
		return nil, fmt.Errorf("sqlx: cannot reserve %d Suid blocks: %w", n, types.ErrRange)
	}
	n = min(n, suidblock.MaxPerRequest)
	runs, err := s.counter.Commit(ctx, reserve.Draw{AtLeast: firstSuidPosition, N: int64(n) * types.SuidsPerBlock, Align: types.SuidsPerBlock})
	if err != nil {
		return nil, fmt.Errorf("sqlx: the Suid block store: %w", err)
	}
	blocks := make([]types.Suid, 0, n)
	for _, r := range runs {
		for position := r.First; position < min(r.End, endSuidPosition); position += types.SuidsPerBlock {
			blocks = append(blocks, s.suidAt(position))
		}
	}
	if len(blocks) == 0 {
		return nil, s.exhausted()
	}
	return blocks, nil
}

// Next returns a new ID. Most calls make no query. The others take a connection
// from the pool, so inside a transaction use [SuidStore.FillTx].
func (s *SuidStore) Next(ctx context.Context) (types.Suid, error) {
	if err := s.checkOpened(); err != nil {
		return 0, err
	}
	if id, ok := s.cache.Load().TryNext(); ok {
		return id, nil
	}
	return s.refill(ctx)
}

func (s *SuidStore) refill(ctx context.Context) (id types.Suid, err error) {
	err = s.refiller.Wait(ctx, s.refillInto(&id))
	return id, err
}

// FillTx sets every element of ids to a new ID, for rows that tx will insert. It
// is safe with any pool and any isolation level. After an error, ids is all zero.
//
// It draws on committed blocks if it has some, or if a server's pool has a spare
// connection. Otherwise it reserves in tx, and keeps nothing for later. Such IDs
// belong to tx. If it rolls back, this SuidStore will not repeat them, but on
// SQLite another one may: clear them before a retry.
func (s *SuidStore) FillTx(ctx context.Context, tx Querier, ids []types.Suid) error {
	err := s.fill(ctx, tx, ids)
	if err != nil {
		clear(ids)
	}
	return err
}

func (s *SuidStore) fill(ctx context.Context, tx Querier, ids []types.Suid) error {
	if err := s.checkOpened(); err != nil {
		return err
	}
	if tx == nil {
		return errNilTransaction
	}
	for i := range ids {
		if id, ok := s.cache.Load().TryNext(); ok {
			ids[i] = id
		} else if !s.refiller.TrySpare(ctx, s.refillInto(&ids[i])) {
			return s.reserveIn(ctx, tx, ids[i:])
		}
	}
	return nil
}

func (s *SuidStore) refillInto(id *types.Suid) func(context.Context) error {
	return func(ctx context.Context) (err error) {
		*id, err = s.cache.Load().Next(ctx)
		return err
	}
}

func (s *SuidStore) reserveIn(ctx context.Context, tx Querier, ids []types.Suid) error {
	runs, err := s.counter.Take(ctx, tx, reserve.Draw{AtLeast: firstSuidPosition, N: int64(len(ids)), Align: 1})
	if err != nil {
		return fmt.Errorf("sqlx: reserving Suids in a transaction: %w", err)
	}
	for i, position := range reserve.Positions(runs, len(ids)) {
		if position >= endSuidPosition {
			return s.exhausted()
		}
		ids[i] = s.suidAt(position)
	}
	return nil
}

func (s *SuidStore) suidAt(position int64) types.Suid {
	return types.Suid(position<<types.SuidShardBits | int64(s.shard))
}

func (s *SuidStore) exhausted() error {
	return fmt.Errorf("sqlx: shard %d: %w", s.shard, ErrBlocksExhausted)
}

// AdvancePast makes every later ID come from a higher block than id, which may be
// of any shard. Call it after importing rows or restoring a backup. It never
// moves the store back, and is safe while others reserve.
//
// This SuidStore drops the blocks that it holds. Other processes go on using
// theirs, so stop them before an import.
func (s *SuidStore) AdvancePast(ctx context.Context, id types.Suid) error {
	if err := s.checkOpened(); err != nil {
		return err
	}
	if _, err := types.SuidFromInt64(int64(id)); err != nil {
		return fmt.Errorf("sqlx: advancing the Suid block store: %w", err)
	}
	if id.Block() == 0 {
		return nil
	}
	if _, err := s.counter.Commit(ctx, reserve.Draw{AtLeast: (id.Block() + 1) * types.SuidsPerBlock, Align: 1}); err != nil {
		return fmt.Errorf("sqlx: advancing the Suid block store past %v: %w", id, err)
	}
	s.dropCache()
	return nil
}

// AdvancePastColumn calls [SuidStore.AdvancePast] with the largest value of an
// integer column in the store's database, such as a key that used to be
// auto-increment. Both names are quoted; the table may be "schema.table".
func (s *SuidStore) AdvancePastColumn(ctx context.Context, table, column string) error {
	if err := s.checkOpened(); err != nil {
		return err
	}
	quotedTable, tableErr := s.db.Dialect.Quote(table)
	quotedColumn, columnErr := s.db.Dialect.Quote(column)
	if err := errors.Join(tableErr, columnErr); err != nil {
		return fmt.Errorf("sqlx: %w", err)
	}
	var largest sql.Null[types.Suid]
	err := s.db.Pool.QueryRowContext(ctx, "SELECT MAX("+quotedColumn+") FROM "+quotedTable+" WHERE "+quotedColumn+" > 0").Scan(&largest)
	if err != nil {
		return fmt.Errorf("sqlx: reading the largest %s of %s: %w", quotedColumn, quotedTable, err)
	}
	return s.AdvancePast(ctx, largest.V)
}
