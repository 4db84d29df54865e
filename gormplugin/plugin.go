// Package gormplugin gives GORM models their primary keys on insert.
//
//	db.Use(gormplugin.New())
//
// With that line, a zero key of type [types.Snowflake44] or [types.RONUUID], or of
// a typed or masked ID that is stored as one, is filled before the model's hooks
// run. Snowflake44s come from a lease in the database, so no two writers make the
// same one. Options add [types.Suid] and [uuid.UUID] keys, and serve many databases.
// A token or enum key is never generated, and an empty one is an error.
//
// Only a model's own, single-column key is filled unasked. A struct tag changes that:
//
//	idmint:"auto"           fill this field too: a column that is no key, a part
//	                        of a composite key, or an int64 that holds a Snowflake44
//	idmint:"default:Draft"  the column's default is the ID with this text
//	idmint:"-"              leave this field alone
//	gorm:"autoIncrement"    the database counts this typed or masked key
//
// After an upsert, each struct holds the key of the row that is stored, or zero
// if that row cannot be found. A new key that meets an existing row is an error,
// and overwrites nothing.
package gormplugin

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync"
	"time"

	"gorm.io/gorm"

	"github.com/idmint/idmint/gormplugin/internal/values"
	"github.com/idmint/idmint/internal/gormfield"
	"github.com/idmint/idmint/internal/idtype"
	"github.com/idmint/idmint/types"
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
	handleName     = "idmint:handle"
	checkCallback  = "idmint:check_model"
	insertCallback = "gorm:create"
	resolverName   = "gorm:db_resolver" // of dbresolver, and of its callbacks
)

// Plugin is a [gorm.Plugin]. It starts no goroutine and needs no closing, so
// keep it only if you need its methods. It is safe for concurrent use, and
// one value may be passed to any number of handles.
type Plugin struct {
	config
	optionErr error

	opening sync.Mutex
	first   *idDatabase // the first that was opened, if handles share it or its shard

	entitiesMu sync.Mutex
	entities   []*idtype.Description // of the keys of the models so far
}

// New returns a plugin for [gorm.DB.Use], which reports any bad option. Without
// options it leases Snowflake44s, and shares the clock of [types.NewRONUUID].
func New(options ...Option) *Plugin {
	p := &Plugin{config: config{generators: make(map[reflect.Type]*generator)}}
	for _, option := range options {
		if option != nil {
			p.optionErr = errors.Join(p.optionErr, option(&p.config))
		}
	}
	// Each default fails, and changes nothing, if an option has taken its place.
	_ = WithSnowflakeLease()(&p.config)
	_ = WithRONUUIDGenerator(func() (types.RONUUID, error) { return types.NewRONUUID(), nil })(&p.config)
	return p
}

// Name implements [gorm.Plugin].
func (p *Plugin) Name() string { return pluginName }

// Initialize implements [gorm.Plugin]. It creates the tables of the lease and the Suid
// store, because DDL during an insert would commit a MySQL transaction. If it cannot open
// them, inserts that need them repeat its error, until another call of [gorm.DB.Use] succeeds.
func (p *Plugin) Initialize(db *gorm.DB) error {
	if err := errors.Join(p.optionErr, checkDB(db)); err != nil {
		return err
	}
	if routed, err := isOpenedByResolver(db); routed || err != nil {
		return err
	}
	earlier, _ := db.Plugins[handleName].(*handle)
	if earlier != nil && db.Callback().Create().Get(gormfield.AssignCallback) != nil {
		if earlier.openErr == nil {
			return fmt.Errorf("gormplugin: %w on this database", gorm.ErrRegistered)
		}
		*earlier = handle{Plugin: p}
		return earlier.open(db, nil)
	}
	h := &handle{Plugin: p}
	if slices.Contains(slices.Collect(maps.Values(db.Plugins)), gorm.Plugin(p)) {
		db.Plugins = maps.Clone(db.Plugins) // other handles may have been opened with the same map
	}
	db.Plugins[handleName] = h
	return errors.Join(h.open(db, earlier), h.register(db))
}

// isOpenedByResolver reports whether dbresolver opened db, only to keep its pool. It does so
// from its own Initialize, with a copy of the Config, so the plugins in that can meet a replica
// before the primary. It adds its callbacks only to the first database that it is given.
func isOpenedByResolver(db *gorm.DB) (bool, error) {
	for _, plugin := range db.Plugins {
		if plugin.Name() == resolverName && db.Callback().Create().Get(resolverName) == nil {
			err := plugin.Initialize(db) // its turn may come after ours; a second call does nothing
			return db.Callback().Create().Get(resolverName) == nil, err
		}
	}
	return false, nil
}

func (h *handle) register(db *gorm.DB) error {
	if err := values.Install(db); err != nil {
		return err
	}
	callbacks := db.Callback()
	create := callbacks.Create()
	insert := create.Get(insertCallback) // after Install, which wraps it

	// "*" is the one place that is before the transaction and the hooks, with or without
	// SkipDefaultTransaction. The newest callback there runs first, and dbresolver's
	// must: a table's keys are checked in the database that it chooses.
	assign := h.assign
	var routeErr error
	if route := create.Get(resolverName); route != nil {
		routeErr = create.Before("*").Replace(resolverName, func(*gorm.DB) {})
		assign = func(db *gorm.DB) {
			route(db)
			h.assign(db)
		}
	}
	return errors.Join(
		routeErr,
		create.Before("*").Register(gormfield.AssignCallback, assign),
		create.Replace(insertCallback, func(db *gorm.DB) { h.insert(db, insert) }),
		callbacks.Update().Before("*").Register(checkCallback, h.check),
		callbacks.Query().Before("*").Register(checkCallback, h.check),
	)
}

// check refuses a faulty model in a query, which would show its IDs wrongly, and in
// an update, because GORM adds to an association by updating its owner.
func (h *handle) check(db *gorm.DB) {
	if db.Error == nil && db.Statement.Schema != nil {
		_, err := h.planFor(db.Statement)
		_ = db.AddError(err)
	}
}

func checkDB(db *gorm.DB) error {
	if db == nil || db.Config == nil || db.Statement == nil {
		return fmt.Errorf("gormplugin: the database is nil or not open: %w", gorm.ErrInvalidDB)
	}
	return nil
}
