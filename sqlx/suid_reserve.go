package sqlx

import (
	"context"
	"errors"
	"fmt"

	"github.com/idmint/idmint/types"
)

const (
	firstSuidPosition = types.SuidsPerBlock // block 0 is never handed out
	endSuidPosition   = (types.MaxSuidBlock + 1) * types.SuidsPerBlock

	maxBlocksPerReservation = 1024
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
	n = min(n, maxBlocksPerReservation)
	runs, err := s.commit(ctx, draw{atLeast: firstSuidPosition, n: int64(n) * types.SuidsPerBlock, align: types.SuidsPerBlock})
	if err != nil {
		return nil, fmt.Errorf("sqlx: the Suid block store: %w", err)
	}
	blocks := make([]types.Suid, 0, n)
	for _, r := range runs {
		for position := r.first; position < min(r.end, endSuidPosition); position += types.SuidsPerBlock {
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
	err = s.refiller.wait(ctx, s.refillInto(&id))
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
		} else if !s.refiller.trySpare(ctx, s.refillInto(&ids[i])) {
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
	runs, err := s.counter.take(ctx, tx, draw{atLeast: firstSuidPosition, n: int64(len(ids)), align: 1})
	if err != nil {
		return fmt.Errorf("sqlx: reserving Suids in a transaction: %w", err)
	}
	for i, position := range positions(runs, len(ids)) {
		if position >= endSuidPosition {
			return s.exhausted()
		}
		ids[i] = s.suidAt(position)
	}
	return nil
}

func (s *SuidStore) commit(ctx context.Context, d draw) (runs []run, err error) {
	err = bounded(ctx, func(ctx context.Context) error {
		return retry(ctx, func() error {
			runs, err = s.counter.commit(ctx, d)
			return err
		})
	})
	return runs, err
}

func (s *SuidStore) suidAt(position int64) types.Suid {
	return types.Suid(position<<types.SuidShardBits | int64(s.shard))
}

func (s *SuidStore) exhausted() error {
	return fmt.Errorf("sqlx: shard %d: %w", s.shard, ErrBlocksExhausted)
}
