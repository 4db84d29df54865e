package gormplugin

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"gorm.io/gorm"
	"gorm.io/gorm/schema"

	"github.com/idmint/idmint/gormplugin/internal/rows"
	"github.com/idmint/idmint/internal/idtype"
	"github.com/idmint/idmint/sqlx"
)

// generator makes the IDs of one plain type, and of the types that have its stored form.
type generator struct {
	option   string // the option that configured it
	reserves bool   // it may do I/O, which a dry run must not
	source   source
}

// source sets each element of a slice or an addressable array to a new ID. The
// elements may be of any type that has the IDs' stored form.
type source func(stmt *gorm.Statement, ids reflect.Value) error

// generatorFor returns the generator that an option set, or else the type's own.
func (c *config) generatorFor(id *idtype.Description) *generator {
	if configured := c.generators[id.Plain.Type]; configured != nil {
		return configured
	}
	return &generator{source: func(_ *gorm.Statement, ids reflect.Value) (err error) {
		switch {
		case id.Counted:
			return errors.New("a Suid needs a source of blocks: pass WithSuidShard or WithSuidSource to gormplugin.New")
		case id == uuidKey:
			return errors.New("a UUID needs a generator: pass WithUUIDv7 to gormplugin.New")
		}
		for i := 0; i < ids.Len() && err == nil; i++ {
			err = id.Plain.New(ids.Index(i))
		}
		return err
	}}
}

func fromFunc[T AnyKey](next func(context.Context) (T, error)) source {
	return func(stmt *gorm.Statement, ids reflect.Value) error {
		for i := range ids.Len() {
			id, err := next(stmt.Context)
			if err != nil {
				return err
			}
			if id == *new(T) {
				return fmt.Errorf("the generator returned a zero %v", reflect.TypeFor[T]())
			}
			rows.SetID(ids.Index(i), reflect.ValueOf(id))
		}
		return nil
	}
}

// fromDatabase reserves on the statement's own connection if it holds one.
func fromDatabase[T AnyKey](next func(context.Context) (T, error), fillTx func(context.Context, sqlx.Querier, []T) error) source {
	fromPool := fromFunc(next)
	return func(stmt *gorm.Statement, ids reflect.Value) error {
		conn, held := rows.HeldConnection(stmt)
		if !held {
			return fromPool(stmt, ids)
		}
		reserved := make([]T, ids.Len())
		err := fillTx(stmt.Context, conn, reserved)
		for i := range reserved {
			rows.SetID(ids.Index(i), reflect.ValueOf(reserved[i]))
		}
		return err
	}
}

// notOpened is the source of an option whose store db.Use has not opened yet.
func notOpened(*gorm.Statement, reflect.Value) error {
	return errors.New("the plugin is not ready: pass it to db.Use")
}

// generate returns a slice of n new IDs, of the plain type of id.
func (g *generator) generate(stmt *gorm.Statement, id *idtype.Description, n int) (reflect.Value, error) {
	ids := reflect.MakeSlice(reflect.SliceOf(id.Plain.Type), n, n)
	return ids, g.source(stmt, ids)
}

func newID[T AnyKey](p *Plugin, db *gorm.DB) (none T, _ error) {
	if err := checkDB(db); err != nil {
		return none, err
	}
	id := describeType(reflect.TypeFor[T]())
	if id == nil || id.Chosen {
		return none, fmt.Errorf("gormplugin: a %T is not a generated ID", none)
	}
	if err := id.Check(); err != nil {
		return none, fmt.Errorf("gormplugin: %w", err)
	}
	g := p.generatorFor(id)
	if db.DryRun && g.reserves {
		return none, fmt.Errorf("gormplugin: %s cannot reserve IDs: %w", g.option, gorm.ErrDryRunModeUnsupported)
	}
	if id.Counted {
		if err := p.checkModelTable(db); err != nil {
			return none, fmt.Errorf("gormplugin: %w", err)
		}
	}
	ids, err := g.generate(db.Statement, id, 1)
	if err != nil {
		return none, fmt.Errorf("gormplugin: %w", err)
	}
	return ids.Index(0).Convert(id.Type).Interface().(T), nil
}

// checkModel reports a bad option or a fault in the model.
func (p *Plugin) checkModel(_ *gorm.DB, model *schema.Schema) error {
	_, err := p.planFor(model)
	return errors.Join(p.optionErr, err)
}

// generate returns a slice of n new IDs for a field, of its plain type.
func (p *Plugin) generate(stmt *gorm.Statement, field *schema.Field, n int) (reflect.Value, error) {
	id := describe(field)
	if err := p.checkTable(stmt, field, id); err != nil {
		return reflect.Value{}, err
	}
	return p.generatorFor(id).generate(stmt, id, n)
}
