package gormplugin

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"gorm.io/gorm"
	"gorm.io/gorm/schema"

	"github.com/idmint/idmint/gormplugin/internal/rows"
	"github.com/idmint/idmint/gormplugin/internal/upsert"
	"github.com/idmint/idmint/internal/gormfield"
)

// assign is the first callback of an insert. It fills the empty IDs, so that the
// model's hooks see them.
func (h *handle) assign(db *gorm.DB) {
	stmt := db.Statement
	if db.Error != nil || stmt.Schema == nil {
		return
	}
	plan, err := h.planFor(stmt.Schema)
	if db.AddError(err) != nil {
		return
	}
	var made *assignment
	for _, field := range plan.fields {
		if !selectField(stmt, field.Field) || !field.isFilled(stmt.Schema) || db.DryRun && field.id.Counted {
			continue
		}
		next := &assignment{plan: plan, field: field, earlier: made}
		if err := h.fill(stmt, next); err != nil {
			_ = db.AddError(gormfield.Error(field.Field, err))
			break
		}
		if len(next.rows) > 0 {
			made = next
		}
	}
	if made != nil {
		stmt.Settings.Store(assignmentKey{stmt}, made)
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

var errCanRepeat = errors.New(`under WithoutLease two processes can make the same ID, and nothing would notice: ` +
	`tag it gorm:"uniqueIndex", or remove that option`)

// fill gives a new ID to each row in which the assignment's field is empty.
func (h *handle) fill(stmt *gorm.Statement, a *assignment) (err error) {
	ctx, field := stmt.Context, a.field
	a.rows = slices.DeleteFunc(rows.Append(a.oneRow[:0], stmt), func(r rows.Row) bool { return !r.IsEmpty(ctx, field.Field) })
	switch {
	case len(a.rows) == 0:
		return nil
	case slices.ContainsFunc(a.rows, func(r rows.Row) bool { return !r.IsWritable() }):
		return fmt.Errorf("cannot set the new ID: %w", gorm.ErrInvalidValue)
	case field.generator.repeats && !a.plan.upserts.IsUniqueAlone(stmt.Schema, field.Field):
		return errCanRepeat
	}
	if a.missing, err = h.passKeys(stmt, field.Field, field.id); err != nil {
		return err
	}
	if a.ids, err = field.generator.source(request{handle: h, stmt: stmt, n: len(a.rows)}); err != nil {
		return err
	}
	if a.ids, err = masked(field.id, a.ids); err != nil {
		return err
	}
	for i, r := range a.rows {
		r.Set(ctx, field.Field, a.ids.Index(i))
	}
	return nil
}

// insert replaces GORM's own callback, which runs after the model's hooks.
func (h *handle) insert(db *gorm.DB, gormInsert func(*gorm.DB)) {
	stmt := db.Statement
	stored, _ := stmt.Settings.LoadAndDelete(assignmentKey{stmt})
	made, _ := stored.(*assignment)
	if db.Error != nil || stmt.Schema == nil || made.needsNoChecks(stmt) {
		gormInsert(db)
	} else if plan, err := h.planFor(stmt.Schema); db.AddError(err) == nil && db.AddError(checkRequiredKeys(stmt, plan)) == nil {
		leaveToDatabase(stmt, plan.upserts.AutoIncrement)
		upsert.Insert(db, gormInsert, &plan.upserts, made)
		_ = db.AddError(scanKeysInMaps(stmt, plan.upserts.AutoIncrement))
	}

	if db.Error != nil {
		// In a retry with Save, an ID that collided would be taken for an
		// existing row's key, and overwrite that row.
		made.Each(stmt.Context, func(field *schema.Field, r rows.Row) { r.Clear(stmt.Context, field) })
		return
	}
	for ; made != nil; made = made.earlier {
		if made.missing != nil {
			h.stopLookingFor(stmt, *made.missing)
		}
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
	if plan.unfilledKey != nil {
		require(plan.unfilledKey, plan.unfilledAdvice)
	}
	return err
}

// leaveToDatabase removes a zero from an auto-increment key, which may be nil. GORM
// would insert one that is in a map or behind a pointer.
func leaveToDatabase(stmt *gorm.Statement, key *schema.Field) {
	if key == nil {
		return
	}
	for _, r := range rows.Of(stmt) {
		if r.IsWritable() && r.IsEmpty(stmt.Context, key) {
			r.Clear(stmt.Context, key)
		}
	}
}

// scanKeysInMaps replaces the integers that GORM puts in maps for an auto-increment key, which may be nil.
func scanKeysInMaps(stmt *gorm.Statement, key *schema.Field) error {
	if key == nil {
		return nil
	}
	for _, columns := range rows.Maps(stmt) {
		if stored, ok := columns[key.DBName].(int64); ok {
			id, err := describe(key).Scan(stored)
			if err != nil {
				return gormfield.Error(key, err)
			}
			columns[key.DBName] = id
		}
	}
	return nil
}

// assignment is the new IDs of one field, on their way from assign to insert.
type assignment struct {
	plan    *plan
	field   *plannedField
	rows    []rows.Row
	ids     reflect.Value // a slice, parallel to rows
	missing *suidColumn   // the field's column, if the store did not find it
	earlier *assignment   // of the statement's other fields

	oneRow [1]rows.Row // saves the usual insert an allocation
}

// assignmentKey is the key of an assignment in a statement's Settings. As with InstanceSet,
// it names the statement, because GORM copies the settings to the inserts of associations.
type assignmentKey struct{ stmt *gorm.Statement }

// needsNoChecks reports whether the statement is a plain insert, and
// the model's only ID field has been filled.
func (a *assignment) needsNoChecks(stmt *gorm.Statement) bool {
	return a != nil && len(stmt.Clauses) == 0 && len(a.plan.upserts.IDs) == 1 && a.plan.unfilledKey == nil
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
