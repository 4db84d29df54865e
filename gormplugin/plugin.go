// Package gormplugin gives GORM models their primary keys on insert.
//
//	db.Use(gormplugin.New())
//
// With that line, a zero key of type [types.Snowflake44] or [types.RONUUID], or of
// a typed or masked ID that is stored as one, is filled before the model's hooks
// run. Options add [types.Suid] and [uuid.UUID] keys, and leases for many writers.
// A token or enum key is never generated, and an empty one is an error.
//
// Only a model's own, single-column key is filled unasked. A struct tag changes that:
//
//	idmint:"auto"           fill this field too: a column that is no key, a part
//	                        of a composite key, or an int64 that holds a Snowflake44
//	idmint:"default:Draft"  the column's default is the ID with this text
//	idmint:"-"              leave this field alone
//
// After an upsert, each struct holds the key of the row that is stored, or zero
// if that row cannot be found. A new key that meets an existing row is an error,
// and overwrites nothing.
package gormplugin

import (
	"errors"
	"fmt"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"github.com/idmint/idmint/gormplugin/internal/rows"
	"github.com/idmint/idmint/gormplugin/internal/values"
	"github.com/idmint/idmint/internal/gormfield"
	"github.com/idmint/idmint/sqlx"
)

// AnyKey is the constraint for every type of primary key that the plugin knows: a
// plain, typed, masked or enum ID, or a [uuid.UUID].
type AnyKey interface{ ~int64 | ~[16]byte | ~string }

// Model is a base model to embed in place of [gorm.Model]: a key, timestamps and
// soft delete. DeletedAt has no index, because SQLite would prefer that index to
// the key's and sort the whole table for each page.
type Model[T AnyKey] struct {
	ID        T              `gorm:"primaryKey" json:"id"`
	CreatedAt time.Time      `json:"createdAt"`
	UpdatedAt time.Time      `json:"updatedAt"`
	DeletedAt gorm.DeletedAt `json:"deletedAt,omitzero"`
}

const (
	pluginName     = "idmint"
	checkCallback  = "idmint:check"
	insertCallback = "gorm:create"
	queryCallback  = "gorm:query"
)

// Plugin is a [gorm.Plugin]. It starts no goroutine and needs no closing, so
// keep it only if you need its methods. It is safe for concurrent use.
type Plugin struct {
	config
	optionErr error
	opened    atomic.Bool
	plans     sync.Map // *schema.Schema to *plan
	checked   sync.Map // each tableColumn that the block store has passed
}

// New returns a plugin for [gorm.DB.Use], which reports any bad option. Without
// options it shares the generators of [types.NewSnowflake44] and [types.NewRONUUID].
func New(options ...Option) *Plugin {
	p := &Plugin{config: config{generators: make(map[reflect.Type]*generator)}}
	for _, option := range options {
		if option != nil {
			p.optionErr = errors.Join(p.optionErr, option(&p.config))
		}
	}
	return p
}

// Name implements [gorm.Plugin].
func (p *Plugin) Name() string { return pluginName }

// Initialize implements [gorm.Plugin]. It creates the tables that the options
// need, because DDL during an insert would commit a MySQL transaction.
func (p *Plugin) Initialize(db *gorm.DB) error {
	if err := errors.Join(p.optionErr, checkDB(db)); err != nil {
		return err
	}
	callbacks := db.Callback().Create()
	switch {
	case callbacks.Get(gormfield.AssignCallback) != nil:
		return fmt.Errorf("gormplugin: %w on this database", gorm.ErrRegistered)
	case callbacks.Get(insertCallback) == nil || db.Callback().Query().Get(queryCallback) == nil:
		return errors.New("gormplugin: the database has no " + insertCallback + " or " + queryCallback + " callback")
	}
	if err := p.open(db); err != nil {
		err = fmt.Errorf("gormplugin: %w", err)
		if !errors.Is(err, errOpenedElsewhere) || pluginOf(db) != p {
			return err
		}
		// db has a copy of another's Config. dbresolver opens its replicas like
		// that and keeps only their pools, so the error waits for an insert.
		return callbacks.Before("*").Register(gormfield.AssignCallback, func(db *gorm.DB) { _ = db.AddError(err) })
	}
	if err := values.Install(db); err != nil {
		return err
	}
	insert := callbacks.Get(insertCallback) // after Install, which wraps it
	// "*" is the one place that is before the transaction and the hooks, with or
	// without SkipDefaultTransaction.
	return errors.Join(
		callbacks.Before("*").Register(gormfield.AssignCallback, p.assign),
		callbacks.Replace(insertCallback, func(db *gorm.DB) { p.insert(db, insert) }),
		db.Callback().Update().Before("*").Register(checkCallback, p.check),
		db.Callback().Raw().After("*").Register(checkCallback, gormfield.ExplainUUIDColumn),
	)
}

func checkDB(db *gorm.DB) error {
	if db == nil || db.Config == nil || db.Statement == nil {
		return fmt.Errorf("gormplugin: the database is nil or not open: %w", gorm.ErrInvalidDB)
	}
	return nil
}

// pluginOf returns nil if db has no plugin. In gorm.Config, a plugin may be under any key.
func pluginOf(db *gorm.DB) *Plugin {
	for _, plugin := range db.Plugins {
		if p, ok := plugin.(*Plugin); ok {
			return p
		}
	}
	return nil
}

// check refuses a faulty model in an update, because GORM adds to an association by updating its owner.
func (p *Plugin) check(db *gorm.DB) {
	if db.Error == nil && db.Statement.Schema != nil {
		_, err := p.planFor(db.Statement.Schema)
		_ = db.AddError(err)
	}
}

var (
	errOpenedElsewhere = errors.New("this plugin keeps its state in another database: call New for each database")
	errHeldConnection  = errors.New("this cannot be done inside a transaction or db.Connection")
)

// open sets up the state that the options keep in the database.
func (p *Plugin) open(db *gorm.DB) (err error) {
	if len(p.openers) == 0 || db.DryRun {
		return nil
	}
	if replica, err := isReplica(db); err != nil {
		return err
	} else if replica || p.opened.Swap(true) {
		return errOpenedElsewhere
	}
	defer func() { p.opened.Store(err == nil) }()
	dialect, err := sqlx.ParseDialect(db.Name())
	if err != nil {
		return err
	}
	if _, held := rows.HeldConnection(db.Statement); held {
		return errHeldConnection
	}
	pool, err := db.DB()
	for i := 0; i < len(p.openers) && err == nil; i++ {
		err = p.openers[i](db.Statement.Context, pool, dialect)
	}
	return err
}

// isReplica reports whether dbresolver opened db. It does so from its own Initialize,
// with a copy of the Config, so the plugins in that can meet a replica before the
// primary. It adds its callbacks only to the first database that it is given.
func isReplica(db *gorm.DB) (bool, error) {
	const resolver = "gorm:db_resolver"
	for _, plugin := range db.Plugins {
		if plugin.Name() == resolver && db.Callback().Create().Get(resolver) == nil {
			err := plugin.Initialize(db) // its turn may come after ours; a second call does nothing
			return db.Callback().Create().Get(resolver) == nil, err
		}
	}
	return false, nil
}

// NewID returns an ID of any generated type ahead of an insert, from the generator,
// lease or blocks of db's plugin. Inside a transaction, db must be that transaction.
// For a Suid, pass db.Model(&Link{}), and the block store first moves past that table's keys.
func NewID[T AnyKey](db *gorm.DB) (none T, _ error) {
	if err := checkDB(db); err != nil {
		return none, err
	}
	p := pluginOf(db)
	if p == nil {
		return none, errors.New("gormplugin: NewID needs the plugin: call db.Use(gormplugin.New()) first")
	}
	return newID[T](p, db)
}

// NewUUID returns an ID ahead of an insert, from the same generator.
func (p *Plugin) NewUUID(db *gorm.DB) (uuid.UUID, error) { return newID[uuid.UUID](p, db) }
