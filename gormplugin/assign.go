package gormplugin

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

// assignment is the IDs that one statement's rows got for one field.
type assignment struct {
	field plannedField
	rows  []row
	ids   reflect.Value // a slice, parallel to rows
}

// assignments travel from one callback to the next as a clause that is never
// built. Statement settings would be copied to the inserts of associations.
type assignments []assignment

const assignmentsClause = "idmint:assignments"

// Build implements clause.Expression.
func (assignments) Build(clause.Builder) {}

// assign runs before anything else in an insert, and fills the empty IDs.
func (p *Plugin) assign(db *gorm.DB) {
	stmt := db.Statement
	if db.Error != nil || stmt.Schema == nil {
		return
	}
	plan := p.planFor(stmt.Schema)
	if db.AddError(plan.err) != nil {
		return
	}
	var made assignments
	for _, field := range plan.fields {
		if !selectField(stmt, field) || !field.isFilled(stmt.Schema) {
			continue
		}
		filled, err := fillField(db, field)
		if err != nil {
			_ = db.AddError(fieldError(stmt.Schema, field.Field, err))
			break
		}
		if filled.ids.IsValid() {
			made = append(made, filled)
		}
	}
	if made != nil {
		stmt.Clauses[assignmentsClause] = clause.Clause{Expression: made}
	}
}

// selectField reports whether the statement inserts the field, after adding a
// key to a Select that left it out.
func selectField(stmt *gorm.Statement, field plannedField) bool {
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

func fillField(db *gorm.DB, field plannedField) (assignment, error) {
	ctx := db.Statement.Context
	empty := slices.DeleteFunc(rowsOf(db.Statement), func(r row) bool { return !r.isEmpty(ctx, field.Field) })
	if len(empty) == 0 {
		return assignment{}, nil
	}
	if slices.ContainsFunc(empty, func(r row) bool { return !r.isWritable() }) {
		return assignment{}, fmt.Errorf("cannot set the new ID: %w", gorm.ErrInvalidValue)
	}
	ids, err := field.generator.many(db, len(empty))
	if err != nil || !ids.IsValid() {
		return assignment{}, err
	}
	filled := assignment{field, empty, ids}
	for i, r := range empty {
		r.set(ctx, field.Field, filled.id(i))
	}
	return filled, nil
}

func (a assignment) id(i int) reflect.Value {
	id := a.ids.Index(i)
	if id.Type() != a.field.IndirectFieldType {
		return id.Convert(a.field.IndirectFieldType) // to a plain int64
	}
	return id
}

// each visits the new IDs that no hook has replaced.
func (all assignments) each(ctx context.Context, visit func(plannedField, row)) {
	for _, a := range all {
		for i, r := range a.rows {
			if r.holds(ctx, a.field.Field, a.id(i)) {
				visit(a.field, r)
			}
		}
	}
}

func takeAssignments(stmt *gorm.Statement) assignments {
	made, ok := stmt.Clauses[assignmentsClause].Expression.(assignments)
	if ok {
		delete(stmt.Clauses, assignmentsClause)
	}
	return made
}
