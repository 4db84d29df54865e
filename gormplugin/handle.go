package gormplugin

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"gorm.io/gorm"

	"github.com/idmint/idmint/gormplugin/internal/rows"
	"github.com/idmint/idmint/sqlx"
)

// handle is a plugin's state for one gorm.DB. It is kept among the plugins
// of that DB, so that every session finds it and it is freed with them.
type handle struct {
	*Plugin
	origin  *gorm.Config // of the DB that opened ids
	pool    *sql.DB      // the DB's own; nil if its connection does not show one
	ids     *idDatabase
	openErr error // why ids cannot be used

	sharesFile  bool            // pool and the ID database are on one SQLite file, which a transaction locks
	remoteStore *sqlx.SuidStore // ids.store, for inserts into any other database, such as a source of dbresolver

	plans   sync.Map // *schema.Schema to *plan
	passed  sync.Map // each suidColumn that the store has passed
	missing sync.Map // each that it did not find
}

// Name implements [gorm.Plugin].
func (*handle) Name() string { return handleName }

// Initialize implements [gorm.Plugin].
func (*handle) Initialize(*gorm.DB) error { return nil }

func handleOf(db *gorm.DB) (*handle, error) {
	if err := checkDB(db); err != nil {
		return nil, err
	}
	h, ok := db.Plugins[handleName].(*handle)
	if !ok {
		return nil, errors.New("gormplugin: the database has no plugin: call db.Use(gormplugin.New()) first")
	}
	return h, nil
}

// idDatabase is the home of the lease and the Suid store. Either is nil if the options need none.
type idDatabase struct {
	pool  *sql.DB
	lease *sqlx.SnowflakeLease
	store *sqlx.SuidStore

	wasReadOnly bool // when the lease was opened
}

var errDryRunOnly = errors.New("db.Use was called on a dry run, so it opened no database")

// open finds the handle's lease and store. earlier is a handle that came with the Config, or nil.
func (h *handle) open(db *gorm.DB, earlier *handle) error {
	h.origin, h.pool = db.Config, rows.Pool(db.Statement)
	switch {
	case earlier != nil && earlier.Plugin == h.Plugin && isCopyOf(db.Config, earlier.origin):
		// dbresolver opens its replicas like this, and they must get no tables.
		h.origin, h.ids, h.remoteStore, h.openErr = earlier.origin, earlier.ids, earlier.remoteStore, earlier.openErr
	case db.DryRun && h.idPool == nil:
		h.openErr = errDryRunOnly
	default:
		if h.openErr = h.openIDs(db.Statement.Context, db); h.openErr != nil {
			return fmt.Errorf("gormplugin: %w", h.openErr)
		}
	}
	return nil
}

// isCopyOf looks at a map that gorm.Open makes for each new Config.
func isCopyOf(config, original *gorm.Config) bool {
	return config != original &&
		reflect.ValueOf(config.ClauseBuilders).UnsafePointer() == reflect.ValueOf(original.ClauseBuilders).UnsafePointer()
}

func (h *handle) openIDs(ctx context.Context, db *gorm.DB) (err error) {
	dialect, ownErr := h.dialectOf(db)
	switch {
	case h.idPool != nil:
		h.ids, err = h.openIn(ctx, h.idPool, h.idDialect)
	case ownErr == nil:
		h.ids, err = h.openIn(ctx, h.pool, dialect)
	case h.hasLease:
		err = h.adviseOnLease(ownErr)
	}
	if err != nil || db.DryRun {
		return err
	}
	if dialect == sqlx.SQLite && h.idDialect == dialect && h.pool != h.idPool {
		h.sharesFile = isOneFile(ctx, h.pool, h.idPool)
	}
	if !h.hasStore {
		return nil
	}
	if ownErr != nil {
		return fmt.Errorf("opening the Suid store: %w", ownErr)
	}
	if _, err := h.ids.store.For(ctx, h.pool, dialect); err != nil { // retires the database's own store
		return err
	}
	h.remoteStore, err = h.ids.store.For(ctx, nil, dialect)
	return err
}

func isOneFile(ctx context.Context, a, b *sql.DB) bool {
	const query = "SELECT file FROM pragma_database_list WHERE name = 'main' AND file <> ''"
	var fileOfA, fileOfB string
	return a.QueryRowContext(ctx, query).Scan(&fileOfA) == nil && b.QueryRowContext(ctx, query).Scan(&fileOfB) == nil && fileOfA == fileOfB
}

// dialectOf returns an error if idmint cannot run its own statements in the handle's database.
func (h *handle) dialectOf(db *gorm.DB) (sqlx.Dialect, error) {
	if _, held := rows.HeldConnection(db.Statement); held {
		return "", fmt.Errorf("db.Use %w", errHeldConnection)
	}
	if h.pool == nil {
		return "", fmt.Errorf("GORM's connection, a %T, has no *sql.DB", db.Statement.ConnPool)
	}
	return sqlx.ParseDialect(db.Name())
}

var errHeldConnection = errors.New("cannot run inside a transaction or db.Connection")

func (c *config) adviseOnLease(cause error) error {
	if c.idPool != nil {
		return fmt.Errorf("%w\nCheck too that the dialect given to WithIDDatabase, %q, is that of its pool", cause, c.idDialect)
	}
	return fmt.Errorf("%w\nOr pass gormplugin.WithIDDatabase to lease from another database, or gormplugin.WithoutLease for a mock or a single writer", cause)
}

// openIn returns the lease and the store in a pool's database. It creates a store only in the
// plugin's first database, since one in a second would issue the same IDs.
func (p *Plugin) openIn(ctx context.Context, pool *sql.DB, dialect sqlx.Dialect) (ids *idDatabase, err error) {
	if !p.hasStore && p.idPool == nil {
		return p.create(ctx, pool, dialect, nil) // handles share nothing, so none waits for another
	}
	p.opening.Lock()
	defer p.opening.Unlock()
	switch {
	case p.first == nil:
		p.first, err = p.create(ctx, pool, dialect, nil)
		return p.first, err
	case p.first.pool == pool:
		return p.first, nil
	}
	ids, err = p.create(ctx, pool, dialect, sqlx.WithExistingStore())
	if errors.Is(err, sqlx.ErrNoSuidStore) {
		err = fmt.Errorf("%w, and this plugin has one in another: pass WithIDDatabase, or call New for each database", err)
	}
	return ids, err
}

// create reports the errors of both, so that an administrator gets all the SQL at once.
func (c *config) create(ctx context.Context, pool *sql.DB, dialect sqlx.Dialect, storeOption sqlx.StoreOption) (*idDatabase, error) {
	ids := &idDatabase{pool: pool}
	var storeErr, leaseErr error
	if c.hasStore {
		ids.store, storeErr = sqlx.CreateSuidStore(ctx, pool, dialect, c.shard, append(slices.Clip(c.storeOptions), storeOption)...)
	}
	if c.hasLease {
		if ids.lease, leaseErr = sqlx.CreateSnowflakeLease(ctx, pool, dialect, c.leaseOptions...); leaseErr != nil {
			return nil, errors.Join(c.adviseOnLease(leaseErr), storeErr)
		}
		_, hasSpan := ids.lease.NextOffline()
		ids.wasReadOnly = !hasSpan
	}
	if storeErr != nil {
		return nil, storeErr
	}
	return ids, nil
}

// poolOf returns the pool that a statement writes to, which dbresolver may have changed.
func (h *handle) poolOf(stmt *gorm.Statement) *sql.DB { return cmp.Or(rows.Pool(stmt), h.pool) }

// isIDDatabase reports whether a transaction of this pool could hold up a reservation for ever.
func (h *handle) isIDDatabase(pool *sql.DB) bool {
	return pool == h.ids.pool || pool == h.pool && h.sharesFile
}

// heldInIDDatabase returns the statement's transaction, if IDs must be reserved in that.
func (h *handle) heldInIDDatabase(stmt *gorm.Statement) (sqlx.Querier, bool) {
	conn, held := rows.HeldConnection(stmt)
	return conn, held && h.isIDDatabase(h.poolOf(stmt))
}
