package gormplugin

import (
	"slices"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

// assign runs before anything else in an insert, and fills the empty IDs.
func (p *Plugin) assign(db *gorm.DB) {
	stmt := db.Statement
	if db.Error != nil || stmt.Schema == nil {
		return
	}
	plan := p.planFor(stmt.Schema)
	if plan.err != nil {
		_ = db.AddError(plan.err)
		return
	}
	var made assignment
	for _, field := range plan.fields {
		if !selectField(stmt, field) || !field.isFilled(stmt.Schema) {
			continue
		}
		var err error
		if made, err = field.generator.fillField(db, field, made); err != nil {
			_ = db.AddError(fieldError(stmt.Schema, field.Field, err))
			break
		}
	}
	if made != nil {
		stmt.Clauses[assignmentClause] = clause.Clause{Expression: made}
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
