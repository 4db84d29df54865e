package gormplugin

import (
	"context"
	"reflect"
	"slices"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/schema"
)

func supportsReturning(stmt *gorm.Statement) bool {
	return slices.Contains(stmt.Callback().Create().Clauses, returningClause)
}

// canReturnKeys reports whether each row of the batch should come back from a
// RETURNING clause. If one were skipped, the rest would shift on to the wrong structs.
func (u *upsert) canReturnKeys(db *gorm.DB, b batch) bool {
	stmt, c := db.Statement, u.conflict
	_, wholeRows := returningOf(stmt)
	switch {
	case db.DryRun || !c.hasClause || c.DoNothing || c.insertIgnore || wholeRows || !supportsReturning(stmt):
		return false
	case len(c.Where.Exprs) > 0 && len(b.rows) > 1:
		return false
	case c.coversOnlyKeyOf(stmt.Schema) && !u.hasOtherIDs():
		return false // the keys cannot change
	}
	return !slices.ContainsFunc(b.rows, func(r row) bool { return r.isMap() || !r.isWritable() }) &&
		!slices.ContainsFunc(u.fieldsToAdopt(), func(field *schema.Field) bool { return !field.Readable })
}

// insertReturningKeys reports whether every row came back. If not, the IDs are as they were.
func (u *upsert) insertReturningKeys(db *gorm.DB, b batch) (returned bool) {
	stmt, fields := db.Statement, u.fieldsToAdopt()
	restore := saveFields(stmt.Context, b.rows, fields)

	own, hasOwn := stmt.Clauses[returningClause]
	returning, _ := own.Expression.(clause.Returning)
	if !hasOwn {
		fields = append(fields, stmt.Schema.FieldsWithDefaultDBValue...) // what GORM would have asked for
	}
	returning.Columns = slices.Clone(returning.Columns)
	for _, field := range fields {
		if column := (clause.Column{Name: field.DBName}); field.Readable && !slices.Contains(returning.Columns, column) {
			returning.Columns = append(returning.Columns, column)
		}
	}
	stmt.Clauses[returningClause] = clause.Clause{Name: returningClause, Expression: returning}
	u.gormInsert(db)
	if delete(stmt.Clauses, returningClause); hasOwn {
		stmt.Clauses[returningClause] = own
	}

	ran, _ := stmt.Clauses[conflictClause].Expression.(clause.OnConflict) // UpdateAll with no columns does nothing
	if returned = db.Error == nil && !ran.DoNothing && db.RowsAffected == int64(len(b.rows)); !returned {
		restore()
	}
	return returned
}

// saveFields returns a function that gives the fields their present values again.
func saveFields(ctx context.Context, rows []row, fields []*schema.Field) (restore func()) {
	rows = slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return !r.isWritable() })
	saved := make([]reflect.Value, 0, len(rows)*len(fields))
	for _, r := range rows {
		for _, field := range fields {
			value := r.get(ctx, field)
			if value.IsValid() {
				value = reflect.ValueOf(value.Interface()) // a copy
			}
			saved = append(saved, value)
		}
	}
	return func() {
		for i, value := range saved {
			switch r, field := rows[i/len(fields)], fields[i%len(fields)]; {
			case !value.IsValid():
				r.clear(ctx, field)
			case r.isMap():
				r.columns()[r.mapKey(field)] = value.Interface()
			default:
				r.set(ctx, field, value)
			}
		}
	}
}
