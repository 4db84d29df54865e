package values

import (
	"reflect"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/idmint/idmint/internal/idtype"
)

// checkJoins is a callback that checks the conditions given to Joins, which GORM
// builds without the WHERE clause's builder.
func checkJoins(db *gorm.DB) {
	stmt := db.Statement
	for i, join := range stmt.Joins {
		if join.On == nil || stmt.Schema == nil {
			continue
		}
		if model := related(stmt.Schema, strings.Split(join.Name, ".")); model != nil {
			if on, changed := condition(&gorm.Statement{DB: db, Schema: model, Table: join.Name}, *join.On); changed {
				checked := on.(clause.Where)
				stmt.Joins[i].On = &checked
			}
		}
	}
}

// query runs GORM's query callback, with two kinds of destination that it cannot
// fill itself: a single ID, and a slice of pointers to IDs.
func query(db *gorm.DB, gormQuery func(*gorm.DB)) {
	stmt, dest := db.Statement, db.Statement.ReflectValue
	switch {
	case !dest.CanAddr():
	case idtype.Of(dest.Type()) != nil:
		// GORM scans a row into a pointer, but takes an array for a list of rows.
		stmt.ReflectValue = reflect.ValueOf(dest.Addr().Interface())
	case dest.Kind() == reflect.Slice && dest.Type().Elem().Kind() == reflect.Pointer && idtype.Of(dest.Type().Elem().Elem()) != nil:
		// GORM scans into what each element points to, so NULL needs a second pointer to be nil.
		pointers := reflect.New(reflect.SliceOf(reflect.PointerTo(dest.Type().Elem()))).Elem()
		stmt.ReflectValue = pointers
		defer func() {
			if stmt.ReflectValue = dest; !pointers.IsNil() {
				dest.Set(reflect.MakeSlice(dest.Type(), pointers.Len(), pointers.Len()))
				for i := range pointers.Len() {
					dest.Index(i).Set(pointers.Index(i).Elem())
				}
			}
		}()
	}
	gormQuery(db)
}
