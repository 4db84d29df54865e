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

const handleName = "idmint:handle"

// handle is a plugin's state for one gorm.DB. It is kept among the plugins
// of that DB, so that every session finds it and it is freed with them.
type handle struct {
	*Plugin
	db      *gorm.DB
	pool    *sql.DB     // of db; nil if its connection does not show one
	ids     *idDatabase // nil after an error, and for a DB that only makes dry runs
	openErr error

	remoteStore *sqlx.SuidStore // ids.store, for inserts into another database

	plans   sync.Map // *schema.Schema to *plan
	checked sync.Map // each suidColumn that the store has passed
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
}

// open finds the handle's lease and store. earlier is a handle that came with the Config, or nil.
func (h *handle) open(earlier *handle) error {
	h.pool = rows.Pool(h.db.Statement)
	switch {
	case earlier != nil && earlier.Plugin == h.Plugin && isCopyOf(h.db.Config, earlier.db.Config):
		// dbresolver opens its replicas like this, and they must get no tables.
		h.ids, h.remoteStore, h.openErr = earlier.ids, earlier.remoteStore, earlier.openErr
		return nil
	case h.db.DryRun && h.idPool == nil:
		return nil
	}
	if err := h.openIDs(h.db.Statement.Context); err != nil {
		h.ids, h.openErr = nil, err
		return fmt.Errorf("gormplugin: %w", err)
	}
	return nil
}

// isCopyOf looks at a map that gorm.Open makes for each new Config.
func isCopyOf(config, original *gorm.Config) bool {
	return reflect.ValueOf(config.ClauseBuilders).UnsafePointer() == reflect.ValueOf(original.ClauseBuilders).UnsafePointer()
}

func (h *handle) openIDs(ctx context.Context) (err error) {
	dialect, ownErr := h.ownDialect()
	switch {
	case h.idPool != nil:
		h.ids, err = h.openCentral(ctx)
	case ownErr == nil:
		h.ids, err = h.openOwn(ctx, h.pool, dialect)
	case h.lease != nil:
		err = errNoLease(ownErr)
	}
	if err != nil || h.store == nil || h.db.DryRun {
		return err
	}
	if ownErr != nil {
		return fmt.Errorf("opening the Suid store: %w", ownErr)
	}
	h.remoteStore, err = h.ids.store.For(ctx, h.pool, dialect)
	return err
}

// ownDialect returns an error if idmint cannot run its own statements in the handle's database.
func (h *handle) ownDialect() (sqlx.Dialect, error) {
	if _, held := rows.HeldConnection(h.db.Statement); held {
		return "", fmt.Errorf("db.Use %w", errHeldConnection)
	}
	if h.pool == nil {
		return "", fmt.Errorf("GORM's connection, a %T, has no *sql.DB", h.db.Statement.ConnPool)
	}
	return sqlx.ParseDialect(h.db.Name())
}

var errHeldConnection = errors.New("cannot run inside a transaction or db.Connection")

func errNoLease(cause error) error {
	return fmt.Errorf("%w\nOr pass gormplugin.WithIDDatabase to lease from another database, or gormplugin.WithoutLease for a mock or a single writer", cause)
}

func (p *Plugin) openCentral(ctx context.Context) (ids *idDatabase, err error) {
	p.opening.Lock()
	defer p.opening.Unlock()
	if p.central == nil {
		p.central, err = p.openIn(ctx, p.idPool, p.idDialect)
	}
	return p.central, err
}

// openOwn creates a Suid store only for the plugin's first handle. Another in a second
// database would issue the same IDs.
func (p *Plugin) openOwn(ctx context.Context, pool *sql.DB, dialect sqlx.Dialect) (*idDatabase, error) {
	if p.store == nil {
		return p.openIn(ctx, pool, dialect)
	}
	p.opening.Lock()
	defer p.opening.Unlock()
	var options []sqlx.StoreOption
	if p.hasStore {
		options = append(options, sqlx.WithExistingStore())
	}
	ids, err := p.openIn(ctx, pool, dialect, options...)
	if p.hasStore && errors.Is(err, sqlx.ErrNoSuidStore) {
		return nil, fmt.Errorf("%w, and this plugin has one in another: pass WithIDDatabase, or call New for each database", err)
	}
	p.hasStore = p.hasStore || err == nil
	return ids, err
}

func (c *config) openIn(ctx context.Context, pool *sql.DB, dialect sqlx.Dialect, options ...sqlx.StoreOption) (_ *idDatabase, err error) {
	ids := &idDatabase{pool: pool}
	if c.store != nil {
		if ids.store, err = sqlx.CreateSuidStore(ctx, pool, dialect, c.store.shard, slices.Concat(c.store.options, options)...); err != nil {
			return nil, err
		}
	}
	if c.lease != nil {
		if ids.lease, err = sqlx.CreateSnowflakeLease(ctx, pool, dialect, c.lease.options...); err != nil {
			return nil, errNoLease(err)
		}
	}
	return ids, nil
}

// checkOpen returns an error if the handle has no lease or store.
func (h *handle) checkOpen() error {
	if h.ids != nil {
		return nil
	}
	return cmp.Or(h.openErr, errors.New("db.Use was called on a dry run, so it opened no database"))
}

// poolOf returns the pool that a statement writes to, which dbresolver may have changed.
func (h *handle) poolOf(stmt *gorm.Statement) *sql.DB { return cmp.Or(rows.Pool(stmt), h.pool) }

// heldInIDDatabase returns the statement's transaction if that holds a connection of the pool
// that IDs are reserved through. To wait for another of its connections could be a deadlock.
func (h *handle) heldInIDDatabase(stmt *gorm.Statement) (sqlx.Querier, bool) {
	conn, held := rows.HeldConnection(stmt)
	return conn, held && h.poolOf(stmt) == h.ids.pool
}
