package gormplugin

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"github.com/idmint/idmint/types"
)

const (
	pluginName     = "idmint"
	assignCallback = "idmint:assign"
	checkCallback  = "idmint:check"
	insertCallback = "gorm:create"
)

// Plugin is a [gorm.Plugin]. It starts no goroutine and needs no closing, so
// keep it only if you need its methods. It is safe for concurrent use.
type Plugin struct {
	config
	optionErr error
	opened    atomic.Bool
	plans     sync.Map // *schema.Schema to *plan
}

// New returns a plugin for [gorm.DB.Use], which reports any bad option. Without
// options it shares the generators of [types.NewSnowflake44] and [types.NewRONUUID].
func New(options ...Option) *Plugin {
	p := new(Plugin)
	for _, option := range options {
		if option != nil {
			p.optionErr = errors.Join(p.optionErr, option(&p.config))
		}
	}
	if p.snowflakes.option == "" {
		p.snowflakes.next = func(context.Context) (types.Snowflake44, error) { return types.NewSnowflake44(), nil }
	}
	if p.ronUUIDs.option == "" {
		p.ronUUIDs.next = func(context.Context) (types.RONUUID, error) { return types.NewRONUUID(), nil }
	}
	return p
}

// Name implements [gorm.Plugin].
func (p *Plugin) Name() string { return pluginName }

// Initialize implements [gorm.Plugin]. It creates the tables that the options
// need, because DDL during an insert would commit a MySQL transaction.
func (p *Plugin) Initialize(db *gorm.DB) error {
	if p.optionErr != nil {
		return p.optionErr
	}
	callbacks := db.Callback().Create()
	insert := callbacks.Get(insertCallback)
	switch {
	case callbacks.Get(assignCallback) != nil:
		return fmt.Errorf("gormplugin: %w on this database", gorm.ErrRegistered)
	case insert == nil:
		return errors.New("gormplugin: the database has no " + insertCallback + " callback")
	}
	switch err := p.open(db); {
	case errors.Is(err, errOpenedElsewhere) && db.Plugins[pluginName] == gorm.Plugin(p):
		// db has a copy of another's Config. dbresolver opens its replicas like
		// that and keeps only their pools, so the error waits for an insert.
		return callbacks.Before("*").Register(assignCallback, func(db *gorm.DB) { _ = db.AddError(err) })
	case err != nil:
		return err
	}
	// "*" is the one place that is before the transaction and the hooks, with or
	// without SkipDefaultTransaction.
	return errors.Join(
		callbacks.Before("*").Register(assignCallback, p.assign),
		callbacks.Replace(insertCallback, func(db *gorm.DB) { p.insert(db, insert) }),
		db.Callback().Update().Before("*").Register(checkCallback, p.check),
	)
}

// check refuses a faulty model in an update too, as that is how GORM adds to an association.
func (p *Plugin) check(db *gorm.DB) {
	if db.Error == nil && db.Statement.Schema != nil {
		_ = db.AddError(p.planFor(db.Statement.Schema).err)
	}
}

var errOpenedElsewhere = errors.New("gormplugin: this plugin keeps its state in another database: call New for each database")

func (p *Plugin) open(db *gorm.DB) error {
	if len(p.openers) == 0 || db.DryRun {
		return nil
	}
	if p.opened.Swap(true) {
		return errOpenedElsewhere
	}
	for _, open := range p.openers {
		if err := open(db.Statement.Context, db); err != nil {
			p.opened.Store(false)
			return fmt.Errorf("gormplugin: %w", err)
		}
	}
	return nil
}

// NewSnowflake44 returns an ID ahead of an insert, from the same generator or
// lease. Inside a transaction, db must be that transaction.
func (p *Plugin) NewSnowflake44(db *gorm.DB) (types.Snowflake44, error) { return p.snowflakes.one(db) }

// NewSuid returns an ID ahead of an insert, from the same blocks. Inside a
// transaction, db must be that transaction.
func (p *Plugin) NewSuid(db *gorm.DB) (types.Suid, error) { return p.suids.one(db) }

// NewRONUUID returns an ID ahead of an insert, from the same generator.
func (p *Plugin) NewRONUUID(db *gorm.DB) (types.RONUUID, error) { return p.ronUUIDs.one(db) }

// NewUUID returns an ID ahead of an insert, from the same generator.
func (p *Plugin) NewUUID(db *gorm.DB) (uuid.UUID, error) { return p.uuids.one(db) }
