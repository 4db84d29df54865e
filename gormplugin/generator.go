package gormplugin

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"reflect"

	"gorm.io/gorm"
	"gorm.io/gorm/schema"

	"github.com/idmint/idmint/internal/idtype"
	"github.com/idmint/idmint/types"
)

// NewID returns an ID of any generated type ahead of an insert, from the generator,
// lease or blocks of db's plugin. Inside a transaction, pass that transaction.
// For a Suid, pass db.Model(&Link{}), and the block store first moves past that table's keys.
func NewID[T AnyKey](db *gorm.DB) (none T, _ error) {
	h, err := handleOf(db)
	if err != nil {
		return none, err
	}
	id, err := h.newID(db, describeType(reflect.TypeFor[T]()))
	if err != nil {
		return none, fmt.Errorf("gormplugin: a new %T: %w", none, err)
	}
	return id.Index(0).Convert(reflect.TypeFor[T]()).Interface().(T), nil
}

func (h *handle) newID(db *gorm.DB, id *idtype.Description) (none reflect.Value, err error) {
	switch {
	case id == nil || id.Chosen:
		return none, errors.New("it is not a generated ID")
	case id.Counted && db.DryRun:
		return none, gorm.ErrDryRunModeUnsupported
	case id.Check() != nil:
		return none, id.Check()
	}
	r := request{handle: h, stmt: db.Statement, n: 1, ahead: true}
	if model := db.Statement.Model; model != nil {
		if r.stmt, err = insertInto(db, model); err != nil {
			return none, err
		}
		if key := r.stmt.Schema.PrioritizedPrimaryField; key != nil && key.AutoIncrement && key.IndirectFieldType == id.Type {
			return none, fmt.Errorf("the database counts %s.%s, so only an insert can give it", key.Schema.Name, key.Name)
		}
		r.fields = suidFields(r.stmt.Schema)
	}
	return h.generatorFor(id).draw(id, r)
}

// generator makes the IDs of one plain type, and of the types that have its stored form.
type generator struct {
	option  string // the option that configured it
	source  source
	repeats bool // another process may make the same ID
}

// source returns a slice of new IDs of one plain type.
type source func(request) (reflect.Value, error)

type request struct {
	*handle
	stmt   *gorm.Statement
	fields []*schema.Field // whose columns the IDs are for; they matter only for Suids
	n      int
	ahead  bool // no insert is waiting, so the caller may hold a transaction that stmt does not show
}

// generatorFor returns one that only fails, if the type needs an option that is missing.
func (c *config) generatorFor(id *idtype.Description) *generator {
	if configured := c.generators[id.Plain.Type]; configured != nil {
		return configured
	}
	missing := errors.New("a UUID needs a generator: pass WithUUIDv7 to gormplugin.New")
	if id.Counted {
		missing = errors.New("a Suid needs a source of blocks: pass WithSuidShard or WithSuidSource to gormplugin.New")
	}
	return &generator{source: func(request) (reflect.Value, error) { return reflect.Value{}, missing }}
}

// draw returns a slice of new IDs that Go can convert to id's type.
func (g *generator) draw(id *idtype.Description, r request) (reflect.Value, error) {
	plain, err := g.source(r)
	if err != nil || !id.Masked {
		return plain, err
	}
	masked := reflect.MakeSlice(reflect.SliceOf(id.Type), r.n, r.n)
	for i := 0; i < r.n && err == nil; i++ {
		err = masked.Index(i).Addr().Interface().(sql.Scanner).Scan(plain.Index(i).Int())
	}
	return masked, err
}

func fromFunc[T AnyKey](next func(context.Context) (T, error)) source {
	return func(r request) (reflect.Value, error) { return drawEach(r, next) }
}

func drawEach[T AnyKey](r request, next func(context.Context) (T, error)) (_ reflect.Value, err error) {
	ids := make([]T, r.n)
	for i := range ids {
		if ids[i], err = next(r.stmt.Context); err != nil {
			return reflect.Value{}, err
		}
		if ids[i] == *new(T) {
			return reflect.Value{}, fmt.Errorf("the generator returned a zero %v", reflect.TypeFor[T]())
		}
	}
	return reflect.ValueOf(ids), nil
}

func fromLease(r request) (reflect.Value, error) {
	if r.stmt.DryRun && errors.Is(r.openErr, errDryRunOnly) {
		return drawEach(r, unleased)
	}
	if r.openErr != nil {
		return reflect.Value{}, r.openErr
	}
	switch tx, held := r.heldInIDDatabase(r.stmt); {
	case r.stmt.DryRun:
		return drawEach(r, r.ids.nextInDryRun)
	case held:
		ids := make([]types.Snowflake44, r.n)
		return reflect.ValueOf(ids), r.ids.lease.FillTx(r.stmt.Context, tx, ids)
	case r.ahead:
		return drawEach(r, r.ids.lease.NextBesideTx)
	}
	return drawEach(r, r.ids.lease.Next)
}

func unleased(context.Context) (types.Snowflake44, error) { return types.NewSnowflake44(), nil }

// nextInDryRun gives a leased ID, since the program may store it later, and
// makes no query while the lease has one in hand. A standby has none to give.
func (d *idDatabase) nextInDryRun(ctx context.Context) (types.Snowflake44, error) {
	if id, ok := d.lease.NextOffline(); ok {
		return id, nil
	}
	id, err := d.lease.NextBesideTx(ctx)
	if err != nil && d.wasReadOnly {
		return unleased(ctx)
	}
	return id, err
}

func fromStore(r request) (reflect.Value, error) {
	if r.openErr != nil {
		return reflect.Value{}, r.openErr
	}
	for _, field := range r.fields {
		if err := r.passKeys(field); err != nil {
			return reflect.Value{}, err
		}
	}
	if tx, held := r.heldInIDDatabase(r.stmt); held {
		ids := make([]types.Suid, r.n)
		return reflect.ValueOf(ids), r.ids.store.FillTx(r.stmt.Context, tx, ids)
	}
	return drawEach(r, r.ids.store.Next)
}

// generate returns a slice of n new IDs for a field, of its plain type.
func (h *handle) generate(stmt *gorm.Statement, field *schema.Field, n int) (reflect.Value, error) {
	return h.generatorFor(describe(field)).source(request{handle: h, stmt: stmt, fields: []*schema.Field{field}, n: n})
}
