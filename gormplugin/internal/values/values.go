// Package values checks what a statement writes to an ID column or compares it
// with. GORM takes these values as any, and would send text to a bigint column.
package values

import (
	"database/sql/driver"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/schema"

	"github.com/idmint/idmint/gormplugin/internal/rows"
	"github.com/idmint/idmint/internal/dialect"
	"github.com/idmint/idmint/internal/gormfield"
	"github.com/idmint/idmint/internal/idtype"
)

// Install checks each SET and WHERE clause as GORM builds it. No callback sees
// them whole: GORM makes a SET clause inside the callback that runs it.
func Install(db *gorm.DB) {
	const installed = "idmint"
	if _, ok := db.ClauseBuilders[installed]; ok {
		return // db has a copy of another's Config, and shares this map
	}
	db.ClauseBuilders[installed] = nil
	for name, rewrite := range map[string]func(*gorm.Statement, clause.Expression) (clause.Expression, bool){"SET": update, "WHERE": condition} {
		build := db.ClauseBuilders[name]
		if build == nil {
			build = clause.Clause.Build
		}
		db.ClauseBuilders[name] = func(c clause.Clause, builder clause.Builder) {
			if stmt, ok := builder.(*gorm.Statement); ok && stmt.Schema != nil {
				c.Expression, _ = rewrite(stmt, c.Expression)
			}
			build(c, builder)
		}
	}
}

// CheckInsert checks the values in an insert's maps and in its conflict clause.
func CheckInsert(stmt *gorm.Statement) {
	if c, ok := stmt.Clauses["ON CONFLICT"].Expression.(clause.OnConflict); ok {
		var changed bool
		if c.DoUpdates, changed = assignments(stmt, c.DoUpdates); changed {
			stmt.AddClause(c)
		}
	}
	for _, columns := range rows.Maps(stmt) {
		for name, value := range columns {
			if id, changed := written(stmt, name, value); changed {
				columns[name] = id
			}
		}
	}
}

func update(stmt *gorm.Statement, e clause.Expression) (clause.Expression, bool) {
	set, ok := e.(clause.Set)
	if !ok {
		return e, false
	}
	set, changed := assignments(stmt, set)
	if erases := func(a clause.Assignment) bool { return erasesID(stmt, a) }; slices.ContainsFunc(set, erases) {
		return slices.DeleteFunc(slices.Clone(set), erases), true
	}
	if !changed {
		return e, false
	}
	return set, true
}

// erasesID reports whether Save would write a struct's zero over a generated ID.
// The struct may have been built by hand, or loaded before a backfill.
func erasesID(stmt *gorm.Statement, a clause.Assignment) bool {
	if !slices.Contains(stmt.Selects, "*") || reflect.Indirect(reflect.ValueOf(stmt.Dest)).Kind() != reflect.Struct {
		return false
	}
	field, value := stmt.Schema.LookUpField(a.Column.Name), reflect.ValueOf(a.Value)
	return field != nil && value.IsValid() && value.IsZero() && value.Kind() != reflect.Pointer &&
		field.Tag.Get(gormfield.TagKey) == gormfield.TagAuto
}

func assignments(stmt *gorm.Statement, set clause.Set) (clause.Set, bool) {
	return rewriteEach(set, func(a clause.Assignment) (_ clause.Assignment, changed bool) {
		a.Value, changed = written(stmt, a.Column.Name, a.Value)
		return a, changed
	})
}

func written(stmt *gorm.Statement, name string, value any) (_ any, changed bool) {
	field, id := idColumn(stmt, clause.Column{Name: name})
	if id == nil {
		return value, false
	}
	read, changed, err := read(id, value)
	if err != nil {
		_ = stmt.AddError(gormfield.Error(field, err))
		return value, false
	}
	return read, changed
}

// read turns text into the column's ID, and refuses the ID of another entity.
func read(id *idtype.Description, value any) (_ any, changed bool, err error) {
	if source := reflect.Indirect(reflect.ValueOf(value)); source.IsValid() && id.Prefix != "" {
		if other := idtype.Of(source.Type()); other != nil && other.Prefix != "" && other.Prefix != id.Prefix {
			return nil, false, fmt.Errorf("it holds %s_ IDs, and was given a %s_ ID", id.Prefix, other.Prefix)
		}
	}
	read, changed, err := gormfield.FromText(id, value)
	if changed && err == nil && id.Storage == dialect.UUID {
		read, err = read.(driver.Valuer).Value() // so that a string in the caller's map stays a string
	}
	return read, changed, err
}

// idColumn returns the model's field for a column, if that holds an ID.
func idColumn(stmt *gorm.Statement, name any) (*schema.Field, *idtype.Description) {
	column, _ := name.(clause.Column)
	if text, ok := name.(string); ok {
		column.Name = text
	}
	if table, rest, ok := strings.Cut(column.Name, "."); ok {
		column.Table, column.Name = table, rest
	}
	field := stmt.Schema.LookUpField(column.Name)
	if column.Name == clause.PrimaryKey {
		field = stmt.Schema.PrioritizedPrimaryField
	}
	switch {
	case field == nil || field.Serializer != nil || field.Tag.Get(gormfield.TagKey) == gormfield.TagSkip:
		return nil, nil
	case column.Table != "" && column.Table != clause.CurrentTable && column.Table != stmt.Table:
		return nil, nil
	}
	return field, gormfield.Held(field)
}

// rewriteEach copies a slice only if an element changes, as statements share their clauses.
func rewriteEach[S ~[]E, E any](elements S, rewrite func(E) (E, bool)) (_ S, changed bool) {
	for i := range elements {
		if element, ok := rewrite(elements[i]); ok {
			if !changed {
				elements, changed = slices.Clone(elements), true
			}
			elements[i] = element
		}
	}
	return elements, changed
}
