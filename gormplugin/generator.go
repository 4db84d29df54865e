package gormplugin

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"github.com/idmint/idmint/sqlx"
	"github.com/idmint/idmint/types"
)

// generator makes the keys of one type.
type generator[T Key] struct {
	option   string // the option that configured it
	next     func(context.Context) (T, error)
	fillTx   func(context.Context, sqlx.Querier, []T) error // set if it draws on the same database
	reserves bool                                           // it may do I/O, which a dry run must not
}

// anyGenerator is a generator whose type is known only by reflection.
type anyGenerator interface {
	// fillField gives an ID to each row that lacks one, and adds that to earlier.
	fillField(db *gorm.DB, field plannedField, earlier assignment) (assignment, error)
}

func (g *generator[T]) configure(configured generator[T]) error {
	if g.option != "" {
		return fmt.Errorf("gormplugin: %s and %s both make %v keys: keep one", g.option, configured.option, reflect.TypeFor[T]())
	}
	*g = configured
	return nil
}

func (g *generator[T]) configureLocal(option string, next func() (T, error)) error {
	if next == nil {
		return nilArgumentError(option)
	}
	return g.configure(generator[T]{option: option, next: func(context.Context) (T, error) { return next() }})
}

func (g *generator[T]) one(db *gorm.DB) (T, error) {
	var key [1]T
	if db == nil || db.Statement == nil {
		return key[0], fmt.Errorf("gormplugin: a new ID needs the database or transaction: %w", gorm.ErrInvalidDB)
	}
	if db.DryRun && g.reserves {
		return key[0], fmt.Errorf("gormplugin: %s cannot reserve IDs: %w", g.option, gorm.ErrDryRunModeUnsupported)
	}
	if err := g.fill(db, key[:]); err != nil {
		return *new(T), fmt.Errorf("gormplugin: %w", err)
	}
	return key[0], nil
}

func (g *generator[T]) fill(db *gorm.DB, keys []T) error {
	if g.next == nil {
		return g.missing()
	}
	ctx := db.Statement.Context
	if g.fillTx != nil {
		if conn, held := heldConnection(db); held {
			return g.fillTx(ctx, conn, keys)
		}
	}
	for i := range keys {
		key, err := g.next(ctx)
		if err != nil {
			return err
		}
		if key == *new(T) {
			return fmt.Errorf("the generator returned a zero %T", key)
		}
		keys[i] = key
	}
	return nil
}

func (g *generator[T]) missing() error {
	switch keyType := reflect.TypeFor[T](); {
	case g.option == "" && keyType == reflect.TypeFor[types.Suid]():
		return errors.New("a Suid needs a source of blocks: pass WithSuidShard or WithSuidSource to gormplugin.New")
	case g.option == "" && keyType == reflect.TypeFor[uuid.UUID]():
		return errors.New("a UUID needs a generator: pass WithUUIDv7 to gormplugin.New")
	}
	return errors.New("the plugin is not ready: make it with gormplugin.New and pass it to db.Use")
}
