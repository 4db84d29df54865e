package gormplugin

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"gorm.io/gorm"
	"gorm.io/gorm/schema"

	"github.com/idmint/idmint/gormplugin/internal/rows"
	"github.com/idmint/idmint/gormplugin/internal/upsert"
	"github.com/idmint/idmint/gormplugin/internal/values"
	"github.com/idmint/idmint/internal/dialect"
	"github.com/idmint/idmint/internal/gormfield"
)

// assign is the first callback of an insert. It fills the empty IDs, so that the
// model's hooks see them.
func (p *Plugin) assign(db *gorm.DB) {
	stmt := db.Statement
	if db.Error != nil || stmt.Schema == nil {
		return
	}
	plan, err := p.planFor(stmt.Schema)
	if err != nil {
		_ = db.AddError(err)
		return
	}
	for _, field := range plan.fields {
		if !selectField(stmt, field.Field) || !field.isFilled(stmt.Schema) || db.DryRun && field.generator.reserves {
			continue
		}
		if err := p.fill(stmt, plan, field); err != nil {
			_ = db.AddError(gormfield.Error(field.Field, err))
			return
		}
	}
}

// selectField reports whether the statement inserts the field, after adding a
// key to a Select that left it out.
func selectField(stmt *gorm.Statement, field *schema.Field) bool {
	if len(stmt.Selects) == 0 && len(stmt.Omits) == 0 {
		return true
	}
	columns, restricted := stmt.SelectAndOmitColumns(true, false)
	if selected, named := columns[field.DBName]; named {
		return selected
	}
	if restricted && field.PrimaryKey {
		stmt.Selects = append(slices.Clip(stmt.Selects), field.DBName) // other statements share the old array
		return true
	}
	return !restricted
}

// fill gives a new ID to each row in which the field is empty, and records them in the statement.
func (p *Plugin) fill(stmt *gorm.Statement, plan *plan, field *plannedField) error {
	ctx, made := stmt.Context, &assignment{plan: plan, field: field}
	all := rows.Append(made.oneRow[:0], stmt)
	made.rows = all[:0]
	for _, r := range all {
		if !r.IsEmpty(ctx, field.Field) {
			continue
		}
		if !r.IsWritable() {
			return fmt.Errorf("cannot set the new ID: %w", gorm.ErrInvalidValue)
		}
		made.rows = append(made.rows, r)
	}
	if len(made.rows) == 0 {
		return nil
	}
	if err := p.checkInsert(stmt, field); err != nil {
		return err
	}
	made.makeRoom()
	if err := field.generator.source(stmt, made.ids); err != nil {
		return err
	}
	for i, r := range made.rows {
		r.Set(ctx, field.Field, made.ids.Index(i))
	}
	made.earlier = takeAssignment(stmt)
	stmt.Settings.Store(assignmentKey{stmt}, made)
	return nil
}

// insert replaces GORM's own callback, which runs after the model's hooks.
func (p *Plugin) insert(db *gorm.DB, gormInsert func(*gorm.DB)) {
	stmt := db.Statement
	made := takeAssignment(stmt)
	if db.Error != nil || stmt.Schema == nil || made.needsNoChecks(stmt) {
		gormInsert(db)
	} else if plan, err := p.planFor(stmt.Schema); db.AddError(err) == nil && db.AddError(checkRequiredKeys(stmt, plan)) == nil {
		values.CheckInsert(stmt)
		upsert.Insert(db, gormInsert, &plan.upserts, made)
	}

	// Clear the new IDs after a failure. In a retry with Save, an ID that collided
	// would be taken for an existing row's key, and overwrite that row.
	if db.Error != nil {
		made.Each(stmt.Context, func(field *schema.Field, r rows.Row) { r.Clear(stmt.Context, field) })
	}
}

// checkRequiredKeys refuses an empty key that the plugin does not make.
func checkRequiredKeys(stmt *gorm.Statement, plan *plan) (err error) {
	require := func(field *schema.Field, advice string) {
		if err == nil && selectField(stmt, field) && slices.ContainsFunc(rows.Of(stmt), func(r rows.Row) bool { return r.IsEmpty(stmt.Context, field) }) {
			err = gormfield.Error(field, fmt.Errorf("%w: %s", gorm.ErrPrimaryKeyRequired, advice))
		}
	}
	for _, field := range plan.fields {
		if field.id.Chosen {
			require(field.Field, "a token is chosen, not generated: set it")
		} else if !field.isFilled(stmt.Schema) {
			require(field.Field, `it is also a foreign key: set it, or tag it idmint:"auto"`)
		}
	}
	if plan.lookalikeKey != nil && !stmt.DryRun {
		require(plan.lookalikeKey, `its type is not an ID type, so nothing fills it: use a typed ID such as types.Snowflake44Of[E], set it, or tag it idmint:"-"`)
	}
	return err
}

// assignment is the new IDs of one field, on their way from assign to insert.
type assignment struct {
	plan    *plan
	field   *plannedField
	rows    []rows.Row
	ids     reflect.Value // a slice or an array, parallel to rows
	earlier *assignment   // of the statement's other fields

	// With room for one row, the usual insert allocates once.
	oneRow     [1]rows.Row
	oneInteger [1]int64
	oneUUID    [1][16]byte
}

// assignmentKey is the key of an assignment in a statement's Settings. As with InstanceSet,
// it names the statement, because GORM copies the settings to the inserts of associations.
type assignmentKey struct{ stmt *gorm.Statement }

// takeAssignment returns nil if the statement has no new IDs.
func takeAssignment(stmt *gorm.Statement) *assignment {
	stored, _ := stmt.Settings.LoadAndDelete(assignmentKey{stmt})
	made, _ := stored.(*assignment)
	return made
}

func (a *assignment) makeRoom() {
	switch id, n := a.field.id, len(a.rows); {
	case n > 1:
		a.ids = reflect.MakeSlice(reflect.SliceOf(id.Plain.Type), n, n)
	case id.Storage == dialect.Integer:
		a.ids = reflect.ValueOf(&a.oneInteger).Elem()
	default:
		a.ids = reflect.ValueOf(&a.oneUUID).Elem()
	}
}

// needsNoChecks reports whether nothing is left to check: the statement is a plain
// insert of structs, and their only ID field has been filled.
func (a *assignment) needsNoChecks(stmt *gorm.Statement) bool {
	return a != nil && len(a.plan.fields) == 1 && a.plan.lookalikeKey == nil && len(stmt.Clauses) == 0 && !a.rows[0].IsMap()
}

// Each visits the new IDs that no hook has replaced. A nil assignment has none.
func (a *assignment) Each(ctx context.Context, visit func(*schema.Field, rows.Row)) {
	if a == nil {
		return
	}
	a.earlier.Each(ctx, visit)
	for i, r := range a.rows {
		if r.Get(ctx, a.field.Field).Equal(a.ids.Index(i).Convert(a.field.IndirectFieldType)) {
			visit(a.field.Field, r)
		}
	}
}
