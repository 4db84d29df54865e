// Package values checks what a statement writes to an ID column or compares it
// with. GORM takes these values as any, and would send text to a bigint column.
package values

import (
	"cmp"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/schema"
	"gorm.io/gorm/utils"

	"github.com/idmint/idmint/gormplugin/internal/rows"
	"github.com/idmint/idmint/internal/dialect"
	"github.com/idmint/idmint/internal/gormfield"
	"github.com/idmint/idmint/internal/idtype"
)

// Install checks each SET and WHERE clause as GORM builds it. No callback sees
// them whole: GORM makes a SET clause inside the callback that runs it.
func Install(db *gorm.DB) error {
	wrapBuilders(db)
	gormQuery := db.Callback().Query().Get("gorm:query")
	return errors.Join(
		db.Callback().Query().Replace("gorm:query", func(db *gorm.DB) { query(db, gormQuery) }),
		db.Callback().Query().Before("*").Register("idmint:joins", checkJoins),
		db.Callback().Row().Before("*").Register("idmint:joins", checkJoins),
	)
}

func wrapBuilders(db *gorm.DB) {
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
	if changed {
		setNullable(stmt, e.(clause.Set), set)
	}
	if erases := func(a clause.Assignment) bool { return erasesID(stmt, a) }; slices.ContainsFunc(set, erases) {
		return slices.DeleteFunc(slices.Clone(set), erases), true
	}
	if !changed {
		return e, false
	}
	return set, true
}

// setNullable gives the model's sql.Null fields the IDs that were read from text.
// GORM has scanned the text into them, which leaves Valid set and the old ID.
func setNullable(stmt *gorm.Statement, given, read clause.Set) {
	for i, a := range read {
		field := stmt.Schema.LookUpField(a.Column.Name)
		if field == nil || idtype.InNull(field.IndirectFieldType) == nil || reflect.Indirect(reflect.ValueOf(given[i].Value)).Kind() != reflect.String {
			continue
		}
		for _, r := range rows.Of(stmt) {
			if r.IsWritable() && !r.IsMap() {
				nullable := reflect.New(field.IndirectFieldType)
				stored, _ := driver.DefaultParameterConverter.ConvertValue(a.Value)
				if nullable.Interface().(sql.Scanner).Scan(stored) == nil {
					r.Set(stmt.Context, field, nullable.Elem())
				}
			}
		}
	}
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
	if id == nil || staysText(stmt, field, value) {
		return value, false
	}
	read, changed, err := read(id, value)
	if err == nil && !isMember(id, value) {
		err = fmt.Errorf("that integer is no member of %s: pass a constant or its name", id.Name)
	}
	if err != nil {
		_ = stmt.AddError(gormfield.Error(field, err))
		return value, false
	}
	return read, changed
}

// isMember is false for a bare integer that is none of an enum's members. The
// enum's own type may hold a newer program's member, and is not checked.
func isMember(id *idtype.Description, value any) bool {
	source := reflect.Indirect(reflect.ValueOf(value))
	if id.Members == nil || !source.CanInt() && !source.CanUint() || describeValue(value) != nil || source.IsZero() {
		return true
	}
	stored := source.Convert(reflect.TypeFor[int64]()).Int()
	return slices.ContainsFunc(id.Members, func(member idtype.Member) bool { return member.Stored == stored })
}

// describeValue returns the description of an ID, which may be behind a pointer or in a sql.Null.
func describeValue(value any) *idtype.Description {
	source := reflect.Indirect(reflect.ValueOf(value))
	if !source.IsValid() {
		return nil
	}
	return cmp.Or(idtype.Of(source.Type()), idtype.InNull(source.Type()))
}

// fits reports whether an ID may stand in a column of another type: one is the
// other's plain type, or both are forms of one entity's key.
func fits(column, value *idtype.Description) bool {
	columnIsPlain, valueIsPlain := column == column.Plain, value == value.Plain
	if columnIsPlain && valueIsPlain || column == value {
		return true
	}
	return column.Plain == value.Plain && (columnIsPlain || valueIsPlain || column.Prefix != "" && column.Prefix == value.Prefix)
}

// read turns text into the column's ID, and refuses an ID of another entity or enum.
func read(id *idtype.Description, value any) (_ any, changed bool, err error) {
	if other := describeValue(value); other != nil && !fits(id, other) {
		return nil, false, errOtherType(id.Type, other)
	}
	read, changed, err := gormfield.Read(id, value)
	if changed && err == nil && id.Storage == dialect.UUID {
		read, err = read.(driver.Valuer).Value() // so that a string in the caller's map stays a string
	}
	return read, changed, err
}

func errOtherType(column reflect.Type, given *idtype.Description) error {
	return fmt.Errorf("it is a %v, and was given a %v", column, given.Type)
}

// idColumn returns the field for a column of the model or of a joined relation.
// The description is nil if that holds no ID.
func idColumn(stmt *gorm.Statement, name any) (*schema.Field, *idtype.Description) {
	column, _ := name.(clause.Column)
	if text, ok := name.(string); ok {
		column.Name = text
	}
	if table, rest, ok := strings.Cut(column.Name, "."); ok {
		column.Table, column.Name = table, rest
	}
	model := stmt.Schema
	if column.Table != "" && column.Table != clause.CurrentTable && column.Table != stmt.Table {
		if model = related(model, utils.SplitNestedRelationName(column.Table)); model == nil {
			return nil, nil
		}
	}
	field := model.LookUpField(column.Name)
	if column.Name == clause.PrimaryKey {
		field = model.PrioritizedPrimaryField
	}
	if field == nil || field.Serializer != nil || field.Tag.Get(gormfield.TagKey) == gormfield.TagSkip {
		return nil, nil
	}
	return field, gormfield.Held(field)
}

// related follows a path of relations, each given by its name or its table's. It
// returns nil if there is none.
func related(model *schema.Schema, path []string) *schema.Schema {
	if len(path) == 0 {
		return model
	}
	var next *schema.Schema
	model.Relationships.Mux.RLock()
	for name, relation := range model.Relationships.Relations {
		if name == path[0] || next == nil && relation.FieldSchema.Table == path[0] {
			next = relation.FieldSchema
		}
	}
	model.Relationships.Mux.RUnlock()
	if next == nil {
		return nil
	}
	return related(next, path[1:])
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
