package gormplugin

import (
	"fmt"

	"gorm.io/gorm"
)

// insert wraps GORM's own callback, which runs after the model's hooks.
func (p *Plugin) insert(db *gorm.DB, gormInsert func(*gorm.DB)) {
	stmt := db.Statement
	made := takeAssignment(stmt)
	p.checkAndInsert(db, made, gormInsert)

	// Left in place, an ID that collided would pass for an existing row's key in
	// a retry with Save, and overwrite that row.
	if db.Error != nil && made != nil {
		made.each(stmt.Context, func(field plannedField, r row) { r.clear(stmt.Context, field.Field) })
	}
}

func (p *Plugin) checkAndInsert(db *gorm.DB, made assignment, gormInsert func(*gorm.DB)) {
	if db.Error != nil || db.Statement.Schema == nil {
		gormInsert(db)
		return
	}
	plan := p.planFor(db.Statement.Schema)
	if db.AddError(checkRequiredKeys(db.Statement, plan)) != nil {
		return
	}
	if upsert, ok := newUpsert(db, plan, gormInsert); ok {
		upsert.run(made)
		return
	}
	gormInsert(db)
}

// checkRequiredKeys refuses an empty key that the plugin does not make.
func checkRequiredKeys(stmt *gorm.Statement, plan *plan) error {
	for _, field := range plan.fields {
		if field.isFilled(stmt.Schema) || !selectField(stmt, field) {
			continue
		}
		advice := "a token is chosen, not generated: set it"
		if field.generator != nil {
			advice = `it is also a foreign key: set it, or tag it idmint:"auto"`
		}
		for _, r := range rowsOf(stmt) {
			if r.isEmpty(stmt.Context, field.Field) {
				return fieldError(stmt.Schema, field.Field, fmt.Errorf("%w: %s", gorm.ErrPrimaryKeyRequired, advice))
			}
		}
	}
	return nil
}
