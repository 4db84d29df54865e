package gormplugin

import (
	"errors"
	"fmt"
	"slices"

	"gorm.io/gorm"
	"gorm.io/gorm/schema"

	"github.com/idmint/idmint/gormplugin/internal/rows"
	"github.com/idmint/idmint/gormplugin/internal/upsert"
	"github.com/idmint/idmint/gormplugin/internal/values"
	"github.com/idmint/idmint/internal/gormfield"
)

// assignment is a statement's new IDs, on their way from assign to insert.
type assignment struct {
	plan *plan
	ids  []rows.Cell
}

// assignmentKey is the key of an assignment in a statement's Settings. As with InstanceSet,
// it names the statement, because GORM copies the settings to the inserts of associations.
type assignmentKey struct{ stmt *gorm.Statement }

// assign is the first callback of an insert. It fills the empty IDs, so that the
// model's hooks see them.
func (h *handle) assign(db *gorm.DB) {
	stmt := db.Statement
	if db.Error != nil || stmt.Schema == nil {
		return
	}
	plan, err := h.planFor(stmt)
	if db.AddError(err) != nil || len(plan.upserts.IDs)+len(plan.fields) == 0 {
		return
	}
	made := &assignment{plan: plan}
	stmt.Settings.Store(assignmentKey{stmt}, made)
	for _, field := range plan.fields {
		if !selectField(stmt, field.Field) || !field.isFilled(stmt.Schema) || db.DryRun && field.id.Counted {
			continue
		}
		if err := h.fill(stmt, field, made); err != nil {
			_ = db.AddError(gormfield.Error(field.Field, err))
			return
		}
	}
}

// selectField reports whether the statement inserts the field, after adding a
// key to a Select that left it out. An Omit still removes that key.
func selectField(stmt *gorm.Statement, field *schema.Field) bool {
	if field.PrimaryKey && len(stmt.Selects) > 0 && !rows.Sends(stmt, field.DBName) {
		stmt.Selects = append(slices.Clip(stmt.Selects), field.DBName) // other statements share the old array
	}
	return rows.Sends(stmt, field.DBName)
}

var errCanRepeat = errors.New(`under WithoutLease two processes can make the same ID, and nothing would notice: ` +
	`tag it gorm:"uniqueIndex", or remove that option`)

// fill gives a new ID to each row in which the field is empty.
func (h *handle) fill(stmt *gorm.Statement, field *plannedField, made *assignment) error {
	all := rows.AppendEmpty(made.ids, stmt, field.Field)
	empty := all[len(made.ids):]
	switch {
	case len(empty) == 0:
		return nil
	case slices.ContainsFunc(empty, func(c rows.Cell) bool { return !c.Row.IsWritable() }):
		return fmt.Errorf("cannot set the new ID: %w", gorm.ErrInvalidValue)
	case field.generator.repeats && !made.plan.upserts.IsUniqueAlone(field.Field):
		return errCanRepeat
	}
	ids, err := field.generator.draw(field.id, request{handle: h, stmt: stmt, fields: []*schema.Field{field.Field}, n: len(empty)})
	if err != nil {
		return err
	}
	for i := range empty {
		empty[i].Value = ids.Index(i)
		empty[i].Row.Set(stmt.Context, field.Field, empty[i].Value)
	}
	made.ids = all
	return nil
}

// insert replaces GORM's own callback, which runs after the model's hooks.
func (h *handle) insert(db *gorm.DB, gormInsert func(*gorm.DB)) {
	stmt := db.Statement
	stored, _ := stmt.Settings.LoadAndDelete(assignmentKey{stmt})
	made, hasIDFields := stored.(*assignment)
	if db.Error == nil && stmt.Schema != nil && rows.Maps(stmt) != nil {
		values.CheckInsert(stmt)
	}
	if !hasIDFields {
		gormInsert(db)
	} else if db.Error == nil && db.AddError(checkRequired(stmt, made.plan)) == nil {
		upsert.Insert(db, gormInsert, made.plan.upserts, made.ids)
	}
	if db.Error == nil || !hasIDFields {
		return
	}
	h.missing.Clear()
	// In a retry with Save, an ID that collided would be taken for an existing row's key, and overwrite that row.
	for _, id := range made.ids {
		if id.IsUnchanged(stmt.Context) {
			id.Row.Clear(stmt.Context, id.Field)
		}
	}
}

// checkRequired refuses an empty key that the plugin does not make.
func checkRequired(stmt *gorm.Statement, plan *plan) error {
	for _, field := range plan.fields {
		if !field.isFilled(stmt.Schema) && selectField(stmt, field.Field) && rows.AppendEmpty(nil, stmt, field.Field) != nil {
			return gormfield.Error(field.Field, fmt.Errorf("%w: %s", gorm.ErrPrimaryKeyRequired, field.advice))
		}
	}
	return nil
}
