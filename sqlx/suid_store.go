package sqlx

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/idmint/idmint/types"
)

var (
	// ErrNoSuidStore means that the database has no Suid block store.
	ErrNoSuidStore = errors.New("the database has no Suid block store")

	// ErrBlocksExhausted means that a store has handed out its last block.
	ErrBlocksExhausted = errors.New("the Suid block space is exhausted")
)

// A position of the store's counter is a Suid without its shard.
var suidFeature = feature{
	title:   "the Suid block store",
	prefix:  "suid",
	setting: "shard",
	counter: "idmint_suid_counter",
	grain:   types.SuidsPerBlock,
}

// SuidStore hands out the Suids of one shard, and records in a database how far
// it has got. Any number of goroutines and processes may use one store, but two
// stores must never have the same shard. It needs no closing.
//
// Make one with [CreateSuidStore] or [OpenSuidStore].
type SuidStore struct {
	db       database
	shard    int
	counter  counter
	refiller refiller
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
	if err := d.check(); err != nil {
		return nil, err
	}
	s := &SuidStore{shard: shard}
	err := bounded(ctx, func(ctx context.Context) (err error) {
		if s.db, err = locate(ctx, pool, d); err != nil {
			return err
		}
		if create {
			if _, err := s.db.ensure(ctx, suidFeature, int64(shard)); err != nil {
				return err
			}
		}
		s.counter = s.db.counter(suidFeature)
		return retry(ctx, func() error { return s.check(ctx) })
	})
	if err != nil {
		return nil, fmt.Errorf("sqlx: opening the Suid block store: %w", err)
	}
	s.refiller = refiller{db: s.db, turn: newTurn()}
	s.dropCache()
	return s, nil
}

// Ping checks that the store can be read, and still has this shard and a known
// schema version. It reserves nothing.
func (s *SuidStore) Ping(ctx context.Context) error {
	if err := s.checkOpened(); err != nil {
		return err
	}
	if err := bounded(ctx, s.check); err != nil {
		return fmt.Errorf("sqlx: reading the Suid block store: %w", err)
	}
	return nil
}

func (s *SuidStore) check(ctx context.Context) error {
	shard, err := s.db.readSetting(ctx, suidFeature)
	switch {
	case errors.Is(err, errNotCreated):
		return ErrNoSuidStore
	case err != nil:
		return err
	case shard != int64(s.shard):
		return fmt.Errorf("it belongs to shard %d, and cannot serve shard %d", shard, s.shard)
	}
	return s.counter.check(ctx)
}

func (s *SuidStore) checkOpened() error {
	if s == nil || s.counter == nil {
		return errors.New("sqlx: make a SuidStore with CreateSuidStore or OpenSuidStore")
	}
	return nil
}

func (s *SuidStore) dropCache() { s.cache.Store(types.NewSuidGenerator(s)) }
