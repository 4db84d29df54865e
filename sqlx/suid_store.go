package sqlx

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/idmint/idmint/internal/suidblock"
	"github.com/idmint/idmint/sqlx/internal/reserve"
	"github.com/idmint/idmint/types"
)

var (
	// ErrNoSuidStore means that the database has no Suid block store.
	ErrNoSuidStore = errors.New("the database has no Suid block store")

	// ErrBlocksExhausted means that a store has handed out its last block.
	ErrBlocksExhausted = errors.New("the Suid block space is exhausted")

	// ErrNoKeyColumn means that [SuidStore.AdvancePastKeys] found no such table, or no such column of integers.
	ErrNoKeyColumn = reserve.ErrNoKeyColumn

	errNilTransaction = errors.New("sqlx: FillTx needs a transaction, not nil")
)

// A position of the store's counter is a Suid without its shard.
const (
	firstSuidPosition = types.SuidsPerBlock // block 0 is never handed out
	endSuidPosition   = (types.MaxSuidBlock + 1) * types.SuidsPerBlock
)

// The limits of a jump, in blocks.
const (
	defaultMinJump = 1 << 20
	defaultMaxJump = 1 << 24
	longestJump    = 1 << 40
)

// SuidStore hands out the Suids of one shard, and records in a database how far
// it has got. Any number of goroutines and processes may use one store, but two
// stores must never have the same shard. It needs no closing.
//
// It does not repeat IDs that the database has forgotten. If the database is restored from a dump,
// promoted from a replica or copied, the store jumps far ahead and logs a warning. Files that are put
// back leave no such trace, so after any restart it skips a multiple of what the gap would have used.
//
// Make one with [CreateSuidStore].
type SuidStore struct {
	shard   int
	counter *reserve.Counter
	cache   *suidCache
	served  *reserve.Database // has the caller's tables and transactions
}

// StoreOption configures [CreateSuidStore]. A nil option is skipped.
type StoreOption func(*storeConfig)

type storeConfig reserve.Options

// WithJump limits the random number of blocks that the store jumps when its database has gone back.
// minBlocks must be more than the database can lose, which is the blocks handed out since its
// oldest backup. The defaults are 2^20 and 2^24, after which Suids have about seven digits.
func WithJump(minBlocks, maxBlocks int64) StoreOption {
	return func(c *storeConfig) { c.MinJump, c.MaxJump = minBlocks, maxBlocks }
}

// WithSchemaPerTenant allows stores of the same shard in other PostgreSQL schemas. They issue the
// same IDs, so pass it only if no two of them write to one table. It is not needed where the
// search path is the tenant's schema alone, unless the schema public has a store.
func WithSchemaPerTenant() StoreOption {
	return func(c *storeConfig) { c.RefuseRivals = false }
}

// WithExistingStore makes [CreateSuidStore] return [ErrNoSuidStore] if there is
// no store, so that a mistyped address cannot start again from block 1.
func WithExistingStore() StoreOption {
	return func(c *storeConfig) { c.Create = false }
}

// WithStoreLogger sets where jumps, and warnings about the set-up, go. Nil stands for [slog.Default].
func WithStoreLogger(logger *slog.Logger) StoreOption {
	return func(c *storeConfig) { c.Logger = logger }
}

// CreateSuidStore opens the database's store, creating it if there is none. The shard is
// from 0 to 3. Several processes may call it at once. It is an error if the store has another
// shard or comes from a newer release, or if IDs would repeat on this server. If the role
// lacks a privilege, the error has the SQL to run.
func CreateSuidStore(ctx context.Context, db *sql.DB, d Dialect, shard int, opts ...StoreOption) (*SuidStore, error) {
	c := storeConfig{Create: true, RefuseRivals: true, MinJump: defaultMinJump, MaxJump: defaultMaxJump}
	for _, option := range opts {
		if option != nil {
			option(&c)
		}
	}
	facts, err := d.facts()
	if err := errors.Join(err, checkShard(shard)); err != nil {
		return nil, err
	}
	if c.MinJump < 1 || c.MaxJump < c.MinJump || c.MaxJump > longestJump {
		return nil, fmt.Errorf("sqlx: WithJump needs 1 <= min <= max <= 2^40, not %d and %d: %w", c.MinJump, c.MaxJump, types.ErrRange)
	}
	counter, err := reserve.OpenStore(ctx, db, facts, shard, reserve.Options(c))
	if err != nil {
		return nil, storeError("opening", err)
	}
	s := &SuidStore{shard: shard, counter: counter, cache: new(suidCache), served: counter.DB}
	s.dropCache()
	return s, nil
}

// For returns the store as the tables of another database use it. The result shares the blocks of s.
// Its FillTx and AdvancePastKeys take transactions of that database, and never reserve in them.
//
// If db has a store of its own, s moves past it, and that store then refuses all its writers, those
// that are running too. That takes the right to alter its tables, and cannot be undone.
//
// A nil db stands for any other database of that dialect, and For then makes no query. AdvancePastKeys
// must be given a connection or a transaction, and fails if its database has another store of this shard.
func (s *SuidStore) For(ctx context.Context, db *sql.DB, d Dialect) (*SuidStore, error) {
	facts, err := d.facts()
	if err := errors.Join(err, s.checkOpened()); err != nil {
		return nil, err
	}
	served, last, err := s.counter.Adopt(ctx, db, facts)
	if err != nil {
		return nil, storeError("adding a database to", err)
	}
	if err := s.AdvancePast(ctx, last); err != nil {
		return nil, err
	}
	view := *s
	view.served = served
	return &view, nil
}

func checkShard(shard int) error {
	if shard < 0 || shard >= types.SuidShards {
		return fmt.Errorf("sqlx: the Suid shard must be from 0 to %d, not %d: %w", types.SuidShards-1, shard, types.ErrRange)
	}
	return nil
}

func storeError(doing string, err error) error {
	if errors.Is(err, reserve.ErrNotCreated) {
		err = ErrNoSuidStore
	}
	return fmt.Errorf("sqlx: %s the Suid block store: %w", doing, err)
}

// SuidStoreStatements returns the statements that [CreateSuidStore] runs, for a migration
// tool to send one at a time and in order. They make the store in the current schema, and
// are safe to run again.
func SuidStoreStatements(d Dialect, shard int) ([]string, error) {
	facts, err := d.facts()
	if err := errors.Join(err, checkShard(shard)); err != nil {
		return nil, err
	}
	return reserve.Script(facts, reserve.Suids(shard)), nil
}

// GrantStatements returns the statements that let a role use the tables of the lease, and those of
// the store, in the current schema. The role is a name without quotes: on MySQL, USER or USER@HOST.
func GrantStatements(d Dialect, role string) (lease, store []string, err error) {
	facts, err := d.facts()
	if err != nil {
		return nil, nil, err
	}
	if lease, err = reserve.Grants(facts, reserve.Snowflakes(0), role); err != nil {
		return nil, nil, fmt.Errorf("sqlx: %w", err)
	}
	store, err = reserve.Grants(facts, reserve.Suids(0), role)
	return lease, store, err
}

// Ping checks that the store can be read, that it still has this shard and a known
// schema version, and that its database is not read-only. It reserves nothing.
func (s *SuidStore) Ping(ctx context.Context) error {
	if err := s.checkOpened(); err != nil {
		return err
	}
	if err := s.counter.DB.Ping(ctx); err != nil {
		return storeError("reading", err)
	}
	return nil
}

func (s *SuidStore) checkOpened() error {
	if s == nil || s.counter == nil {
		return errors.New("sqlx: make a SuidStore with CreateSuidStore")
	}
	return nil
}

// Next returns a new ID. Most calls make no query. The others take a connection
// from the pool, so inside a transaction use [SuidStore.FillTx].
//
// For a typed ID, convert the result.
func (s *SuidStore) Next(ctx context.Context) (types.Suid, error) {
	if err := s.checkOpened(); err != nil {
		return 0, err
	}
	if id, ok := s.cache.blocks.Load().TryNext(); ok {
		return id, nil
	}
	return s.cache.refill(ctx)
}

// FillTx sets every element of ids to a new ID, for rows that tx will insert. It
// is safe with any pool and any isolation level. After an error, ids is all zero.
//
// It draws on committed blocks if it has some, or if a server's pool has a spare
// connection. Otherwise it reserves in tx, and keeps nothing for later. Such IDs
// belong to tx. If it rolls back, this SuidStore will not repeat them, but another
// one may, on a cluster or after a crash: clear them before a retry.
func (s *SuidStore) FillTx(ctx context.Context, tx Querier, ids []types.Suid) error {
	err := s.fill(ctx, tx, ids)
	if err != nil {
		clear(ids)
	}
	return err
}

func (s *SuidStore) fill(ctx context.Context, tx Querier, ids []types.Suid) (err error) {
	if err := s.checkOpened(); err != nil {
		return err
	}
	if tx == nil {
		return errNilTransaction
	}
	for i := 0; i < len(ids) && err == nil; i++ {
		switch id, ok := s.cache.blocks.Load().TryNext(); {
		case ok:
			ids[i] = id
		case s.served != s.counter.DB:
			ids[i], err = s.cache.refill(ctx)
		case !s.served.HasSpare() || !s.cache.tryRefill(ctx, &ids[i]):
			drawn, err := s.draw(ctx, tx, len(ids)-i, 1, len(ids)-i)
			copy(ids[i:], drawn)
			return err
		}
	}
	return err
}

// ReserveBlocks returns n block suids in rising order, once they are durably
// committed. It returns fewer if n is over 1,024, if the store is nearly exhausted,
// or if a cluster's other nodes compete for the same blocks. It makes the store a [types.SuidSource].
//
// It takes a connection from the pool, so do not call it inside a transaction.
func (s *SuidStore) ReserveBlocks(ctx context.Context, n int) ([]types.Suid, error) {
	if err := s.checkOpened(); err != nil {
		return nil, err
	}
	if n < 1 {
		return nil, fmt.Errorf("sqlx: cannot reserve %d Suid blocks: %w", n, types.ErrRange)
	}
	return s.draw(ctx, nil, min(n, suidblock.MaxPerRequest), types.SuidsPerBlock, 1)
}

// draw asks the counter for n Suids that are step positions apart, and fails if fewer than needed are left.
func (s *SuidStore) draw(ctx context.Context, tx Querier, n int, step int64, needed int) (ids []types.Suid, err error) {
	runs, err := s.counter.Draw(ctx, tx, reserve.Draw{AtLeast: firstSuidPosition, N: int64(n) * step, Align: step})
	if err != nil {
		return nil, storeError("drawing on", err)
	}
	for _, r := range runs {
		for position := r.First; position < min(r.End, endSuidPosition); position += step {
			ids = append(ids, types.Suid(position<<types.SuidShardBits|int64(s.shard)))
		}
	}
	if len(ids) < needed {
		return nil, fmt.Errorf("sqlx: shard %d: %w", s.shard, ErrBlocksExhausted)
	}
	return ids, nil
}

// AdvancePast makes every later ID come from a higher block than id, which may be
// of any shard. It never moves the store back, and is safe while others reserve.
//
// This SuidStore drops the blocks that it holds. Other processes go on using
// theirs, so stop them before an import.
func (s *SuidStore) AdvancePast(ctx context.Context, id types.Suid) error {
	if err := s.checkOpened(); err != nil {
		return err
	}
	if _, err := id.Value(); err != nil {
		return storeError("advancing", err)
	}
	if id.Block() == 0 {
		return nil
	}
	if _, err := s.counter.Draw(ctx, nil, reserve.Past(id)); err != nil {
		return fmt.Errorf("sqlx: advancing the Suid block store past %v: %w", id, err)
	}
	s.dropCache()
	return nil
}

// AdvancePastKeys moves the store past the keys in an integer column. It is meant for every start,
// before a table's first insert, and the GORM plugin calls it. If the store is past the keys already,
// it only reads. Inside a transaction pass that as tx, and otherwise nil. Both names are quoted; the
// table may be "schema.table". After [ErrNoKeyColumn], tx can still be used.
//
// It leaves out stray keys, which would lengthen every ID or exhaust the store: those over 2^44,
// or more than 2^36 beyond both the store and the next smaller key. It logs a warning if there are
// some, or if the role may not read the column. It is an error if the table's own PostgreSQL schema
// has another store of this shard.
func (s *SuidStore) AdvancePastKeys(ctx context.Context, tx Querier, table, column string) error {
	if err := s.checkOpened(); err != nil {
		return err
	}
	passed, err := s.counter.PassKeys(ctx, s.served, tx, table, column)
	if err != nil {
		return fmt.Errorf("sqlx: checking the keys of %q: %w", table, err)
	}
	if passed.Block() > s.cache.above.Load() {
		s.dropCache()
		s.cache.above.Store(passed.Block())
	}
	return nil
}

// suidCache holds committed blocks.
type suidCache struct {
	blocks    atomic.Pointer[types.SuidGenerator]
	above     atomic.Int64 // a block that AdvancePastKeys has put them past
	refilling atomic.Int64 // counts the goroutines in refill and tryRefill
	notBefore time.Time    // of the next call of tryRefill that tries; only one is let in at a time
}

// refill is for a caller that holds none of the pool's connections.
func (c *suidCache) refill(ctx context.Context) (types.Suid, error) {
	c.refilling.Add(1)
	defer c.refilling.Add(-1)
	return c.blocks.Load().Next(ctx)
}

// tryRefill is for a caller that is in a transaction. It does not queue behind
// another refill, which may be waiting for the caller's connection.
func (c *suidCache) tryRefill(ctx context.Context, id *types.Suid) bool {
	const backoff = 5 * time.Second
	if !c.refilling.CompareAndSwap(0, 1) {
		return false
	}
	defer c.refilling.Add(-1)
	if time.Now().Before(c.notBefore) {
		return false
	}
	attempt, cancel := context.WithTimeout(ctx, reserve.SpareTimeout)
	defer cancel()
	var err error
	if *id, err = c.blocks.Load().Next(attempt); err != nil && ctx.Err() == nil {
		c.notBefore = time.Now().Add(backoff)
	}
	return err == nil
}

func (s *SuidStore) dropCache() { s.cache.blocks.Store(types.NewSuidGenerator(s)) }
