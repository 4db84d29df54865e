package values

import (
	"cmp"
	"database/sql"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/callbacks"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/schema"

	"github.com/idmint/idmint/gormplugin/internal/rows"
	"github.com/idmint/idmint/internal/dialect"
	"github.com/idmint/idmint/internal/gormfield"
	"github.com/idmint/idmint/internal/idtype"
	"github.com/idmint/idmint/internal/sqltext"
)

func query(db *gorm.DB, gormQuery callback) {
	stmt := db.Statement
	defer guardAttributes(stmt)
	// Another plugin's callback may add conditions.
	if isReadByKey(stmt) && reflect.ValueOf(gormQuery).Pointer() == reflect.ValueOf(callbacks.Query).Pointer() {
		gormQuery(db)
		return
	}
	s, row := newStatement(db), rowType(stmt.ReflectValue)
	switch dest := stmt.ReflectValue; {
	case !dest.CanAddr() || idtype.Of(row) == nil:
	case dest.Type() == row:
		// GORM scans a row into a pointer, but takes an array for a list of rows.
		stmt.ReflectValue = reflect.ValueOf(dest.Addr().Interface())
	case dest.Type() == reflect.SliceOf(reflect.PointerTo(row)):
		// GORM scans into what each element points to, so NULL needs a second pointer to be nil.
		stmt.ReflectValue = reflect.New(reflect.SliceOf(reflect.PointerTo(dest.Type().Elem()))).Elem()
		defer copyPointers(stmt, dest)
	}
	s.run(gormQuery)
}

// rowToCheck returns the type that a statement reads each row into, or nil if that cannot lose the type of an ID.
func rowToCheck(stmt *gorm.Statement) reflect.Type {
	row := rowType(stmt.ReflectValue)
	if stmt.Schema == nil || row == reflect.TypeFor[int64]() || row == stmt.Schema.ModelType && readsOwnColumns(stmt) {
		return nil
	}
	return row
}

// readsOwnColumns reports whether GORM chooses the table and the columns, from the statement's model.
func readsOwnColumns(stmt *gorm.Statement) bool {
	_, hasSelect := stmt.Clauses["SELECT"]
	return !hasSelect && len(stmt.Selects) == 0 && stmt.TableExpr == nil && stmt.SQL.Len() == 0
}

// isReadByKey reports whether a statement is First(&model, id) or Take, with an ID of the
// key's own type. That has nothing to check, and reading its SQL would add 5% to its time.
func isReadByKey(stmt *gorm.Statement) bool {
	where, _ := stmt.Clauses["WHERE"].Expression.(clause.Where)
	if len(where.Exprs) != 1 || !stmt.RaiseErrorOnNotFound || stmt.Schema == nil || rowType(stmt.ReflectValue) != stmt.Schema.ModelType {
		return false
	}
	others := len(stmt.Clauses) - 2 + len(stmt.Joins) // beside WHERE and LIMIT
	if order, ok := stmt.Clauses["ORDER BY"].Expression.(clause.OrderBy); ok && order.Expression == nil {
		others--
	}
	in, _ := where.Exprs[0].(clause.IN)
	column, _ := in.Column.(clause.Column)
	key := stmt.Schema.PrioritizedPrimaryField
	return others == 0 && readsOwnColumns(stmt) &&
		column.Name == clause.PrimaryKey && key != nil && len(in.Values) == 1 && isOfField(in.Values[0], key)
}

// rowType returns the type that GORM scans each row into, or nil if there is no destination.
func rowType(dest reflect.Value) reflect.Type {
	if dest.Kind() == reflect.Interface {
		dest = dest.Elem()
	}
	if !dest.IsValid() {
		return nil
	}
	row := dest.Type()
	for row.Kind() == reflect.Pointer || row.Kind() == reflect.Slice && row.Elem().Kind() != reflect.Uint8 {
		row = row.Elem()
	}
	return row
}

func copyPointers(stmt *gorm.Statement, dest reflect.Value) {
	pointers := stmt.ReflectValue
	stmt.ReflectValue = dest
	if pointers.IsNil() {
		return
	}
	dest.Set(reflect.MakeSlice(dest.Type(), pointers.Len(), pointers.Len()))
	for i := range pointers.Len() {
		dest.Index(i).Set(pointers.Index(i).Elem())
	}
}

// checkResult refuses to read an ID column into a type that would misread it.
func (s *statement) checkResult(query string, result *sql.Rows) error {
	parsed := sqltext.Parse(query)
	if parsed.Returning && s.row.Kind() != reflect.Map {
		return nil // a refusal would come after the write, and lose what it returned
	}
	names, err := result.Columns()
	s.ids = make(map[string]*schema.Field)
	for i, name := range names {
		sources, repeat := s.sourcesOf(parsed.Query, names, i)
		c := s.find(parsed.Query, sources)
		if !gormfield.IsChecked(c.field) {
			continue
		}
		id := gormfield.Held(c.field)
		if c.origin != ownTable && id.Storage == dialect.Integer {
			columns, _ := result.ColumnTypes()
			isUntyped := i < len(columns) && columns[i].DatabaseTypeName() == "" // as max(id) is in SQLite
			if !hasInteger(columns, name) && (c.origin == namedTable || !isUntyped) {
				continue
			}
		}
		name = cmp.Or(s.stmt.ColumnMapping[name], name)
		if s.row.Kind() == reflect.Map {
			if other := s.otherType(parsed.Query, sources, id); other != nil {
				return gormfield.Error(c.field, fmt.Errorf("the column %s may also hold %s.%s: give each a column of its own", name, other.Schema.Name, other.Name))
			}
			s.ids[name] = c.field
			continue
		}
		switch target, isShown := s.targetOf(s.row, name, repeat); {
		case target == nil:
		case misreads(target, id):
			return gormfield.Error(c.field, fmt.Errorf("a %v would misread its stored value: read %s into a %v", target, name, id.Type))
		case id.Masked && isShown && unmasks(target):
			return gormfield.Error(c.field, fmt.Errorf(`a %v would show its stored integer: read %s into a %v, or tag that field json:"-"`, target, name, id.Type))
		}
	}
	return err
}

// sourcesOf returns the columns that names[i] may be a copy of, and which repeat of its name it is.
func (s *statement) sourcesOf(query *sqltext.Query, names []string, i int) (_ []sqltext.Column, repeat int) {
	name := names[i]
	repeat, last := occurrences(names[:i], name), occurrences(names, name)-1
	if last > 0 {
		switch repeats, dest := query.Repeats(name), s.schemaOf(s.row); {
		case len(repeats) != last+1:
		case s.row.Kind() == reflect.Map: // it keeps the last
			return repeats[last], last
		case dest == nil:
		case repeat == last || fieldFor(dest, name, last) != fieldFor(dest, name, 0):
			return repeats[repeat], repeat
		}
	}
	sources, _ := query.Source(name)
	slices.Reverse(sources) // if * gives a name twice, GORM keeps the last
	return sources, 0
}

func occurrences(names []string, name string) (n int) {
	for _, other := range names {
		if other == name {
			n++
		}
	}
	return n
}

// otherType returns the field of a source that holds another ID or an ordinary key, as in a union, or nil.
func (s *statement) otherType(query *sqltext.Query, sources []sqltext.Column, id *idtype.Description) *schema.Field {
	for i, source := range sources {
		field := s.find(query, sources[i:i+1]).field
		if gormfield.IsChecked(field) && !gormfield.Fits(id, gormfield.Held(field)) {
			return field
		}
		if key := s.models.OrdinaryKey(source.Table.Name, source.Name); key != nil && !gormfield.IsChecked(field) {
			return key
		}
	}
	return nil
}

// targetOf returns the type that a column of the result is scanned into, or nil if none
// needs a check. It is shown if it is a field that JSON writes.
func (s *statement) targetOf(row reflect.Type, name string, repeat int) (_ reflect.Type, isShown bool) {
	dest := s.schemaOf(row)
	if dest == nil {
		return row, false
	}
	field := fieldFor(dest, name, repeat)
	if first, rest, isNested := strings.Cut(name, "__"); field == nil && isNested { // as Joins names the columns of a relation
		if relation := dest.FieldsByName[first]; relation != nil && relation.IndirectFieldType.Kind() == reflect.Struct {
			return s.targetOf(relation.IndirectFieldType, rest, 0)
		}
	}
	if field == nil || !field.Readable || field.Serializer != nil || field.Tag.Get(gormfield.TagKey) == gormfield.TagSkip {
		return nil, false
	}
	return field.IndirectFieldType, field.Tag.Get("json") != "-"
}

// schemaOf returns nil unless GORM scans a row into the type's fields.
func (s *statement) schemaOf(row reflect.Type) *schema.Schema {
	dest := gorm.Statement{DB: s.stmt.DB}
	if row.Kind() != reflect.Struct || isScanner(row) || dest.Parse(reflect.New(row).Interface()) != nil {
		return nil
	}
	return dest.Schema
}

// fieldFor follows GORM, which gives each repeat of a name to the next field that has it.
func fieldFor(dest *schema.Schema, name string, repeat int) *schema.Field {
	if repeat > 0 {
		fields := slices.DeleteFunc(slices.Clone(dest.Fields), func(f *schema.Field) bool { return f.DBName != name || !f.Readable })
		if repeat < len(fields) {
			return fields[repeat]
		}
	}
	return dest.LookUpField(name)
}

func isScanner(t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[sql.Scanner]())
}

// misreads reports whether a type would take an ID's stored value for its text, or
// for another entity's ID. An integer type asks for the stored value.
func misreads(target reflect.Type, id *idtype.Description) bool {
	if other := cmp.Or(idtype.Of(target), idtype.InNull(target)); other != nil {
		return !gormfield.Fits(id, other)
	}
	switch {
	case target == reflect.TypeFor[sql.NullString](), target == reflect.TypeFor[sql.Null[string]]():
	case isScanner(target):
		return false
	case target.Kind() == reflect.Interface:
		return id.Masked || id.OneOf != nil
	case target.Kind() != reflect.String && target.Kind() != reflect.Slice:
		return false
	}
	return !isStoredAsText(id)
}

// unmasks reports whether a type holds a masked ID as its integer. What a program's own Scanner holds is not known.
func unmasks(target reflect.Type) bool {
	if other := cmp.Or(idtype.Of(target), idtype.InNull(target)); other != nil {
		return !other.Masked
	}
	return !isScanner(target) || target.PkgPath() == "database/sql"
}

// finishMaps runs once GORM has read the rows.
func (s *statement) finishMaps() {
	if db := s.stmt.DB; db.Error == nil && len(s.ids) > 0 {
		_ = db.AddError(s.putIDs(rows.Maps(s.stmt), int(db.RowsAffected)))
	} else if db.Error != nil && s.row != nil && s.row.Kind() == reflect.Map && strings.HasPrefix(db.Error.Error(), "sql: Scan error") {
		db.Error = fmt.Errorf("%w (gormplugin: GORM reads a column as the model's field of that name: if it is another, give it an alias)", db.Error)
	}
}

// putIDs replaces the stored values in the last n maps, which are those that GORM has filled.
func (s *statement) putIDs(maps []map[string]any, n int) (err error) {
	for _, row := range maps[max(len(maps)-n, 0):] {
		for name, field := range s.ids {
			if row[name] == nil {
				continue
			}
			// GORM has read it as the model's field of that name, which may be a uint.
			if row[name], err = gormfield.Held(field).Scan(cmp.Or[any](sent(row[name]), row[name])); err != nil {
				return gormfield.Error(field, err)
			}
		}
	}
	return nil
}
