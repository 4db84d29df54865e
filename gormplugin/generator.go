package gormplugin

import (
	"context"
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
	return id.Convert(reflect.TypeFor[T]()).Interface().(T), nil
}

func (h *handle) newID(db *gorm.DB, id *idtype.Description) (none reflect.Value, _ error) {
	switch {
	case id == nil || id.Chosen:
		return none, errors.New("it is not a generated ID")
	case id.Counted && db.DryRun:
		return none, gorm.ErrDryRunModeUnsupported
	}
	if err := id.Check(); err != nil {
		return none, err
	}
	if err := h.checkModelFor(db, id); err != nil {
		return none, err
	}
	ids, err := h.generatorFor(id).source(request{handle: h, stmt: db.Statement, n: 1, ahead: true})
	if err == nil {
		ids, err = masked(id, ids)
	}
	if err != nil {
		return none, err
	}
	return ids.Index(0), nil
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
	stmt  *gorm.Statement
	n     int
	ahead bool // no insert is waiting, so the caller may hold a transaction that stmt does not show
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
	if r.stmt.DryRun && r.openErr == nil {
		return drawEach(r, r.nextInDryRun)
	}
	if err := r.checkOpen(); err != nil {
		return reflect.Value{}, err
	}
	if tx, held := r.heldInIDDatabase(r.stmt); held {
		ids := make([]types.Snowflake44, r.n)
		return reflect.ValueOf(ids), r.ids.lease.FillTx(r.stmt.Context, tx, ids)
	}
	if r.ahead {
		return drawEach(r, r.ids.lease.NextBesideTx)
	}
	return drawEach(r, r.ids.lease.Next)
}

// nextInDryRun gives a leased ID, since the program may store it later, and makes no query while
// the lease has one in hand. Where none can be had, as on a standby, a dry run still works.
func (h *handle) nextInDryRun(ctx context.Context) (types.Snowflake44, error) {
	if h.ids != nil {
		if id, ok := h.ids.lease.NextOffline(); ok {
			return id, nil
		}
		if id, err := h.ids.lease.NextBesideTx(ctx); err == nil {
			return id, nil
		}
	}
	return types.NewSnowflake44(), nil
}

func fromStore(r request) (reflect.Value, error) {
	if err := r.checkOpen(); err != nil {
		return reflect.Value{}, err
	}
	if tx, held := r.heldInIDDatabase(r.stmt); held {
		ids := make([]types.Suid, r.n)
		return reflect.ValueOf(ids), r.ids.store.FillTx(r.stmt.Context, tx, ids)
	}
	return drawEach(r, r.ids.store.Next)
}

// masked turns a slice of plain IDs into a slice of id's type, if that is masked.
// A Go conversion does the same for any other type.
func masked(id *idtype.Description, plain reflect.Value) (ids reflect.Value, err error) {
	if !id.Masked {
		return plain, nil
	}
	ids = reflect.MakeSlice(reflect.SliceOf(id.Type), plain.Len(), plain.Len())
	for i := 0; i < plain.Len() && err == nil; i++ {
		err = idtype.SetInt64(ids.Index(i), plain.Index(i).Int())
	}
	return ids, err
}

// checkModel reports a database that has no plugin, or a fault in the model.
func (*Plugin) checkModel(db *gorm.DB, model *schema.Schema) error {
	h, err := handleOf(db)
	if err == nil {
		_, err = h.planFor(model)
	}
	return err
}

// generate returns a slice of n new IDs for a field, of its plain type.
func (*Plugin) generate(stmt *gorm.Statement, field *schema.Field, n int) (none reflect.Value, _ error) {
	h, err := handleOf(stmt.DB)
	if err != nil {
		return none, err
	}
	id := describe(field)
	if _, err := h.passKeys(stmt, field, id); err != nil {
		return none, err
	}
	return h.generatorFor(id).source(request{handle: h, stmt: stmt, n: n})
}
