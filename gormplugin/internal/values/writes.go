package values

import (
	"context"
	"errors"
	"reflect"
	"runtime"
	"slices"
	"sync"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/schema"

	"github.com/idmint/idmint/gormplugin/internal/rows"
	"github.com/idmint/idmint/internal/gormfield"
	"github.com/idmint/idmint/internal/idtype"
	"github.com/idmint/idmint/internal/sqltext"
	"github.com/idmint/idmint/types"
)

// CheckInsert turns the values in an insert's maps into IDs. An upsert looks for
// rows by those values before it has any SQL.
func CheckInsert(stmt *gorm.Statement) {
	s := newStatement(stmt.DB)
	table, origin := &sqltext.Table{Name: stmt.Table}, ownTable
	if stmt.TableExpr != nil && stmt.TableExpr.SQL != stmt.Quote(stmt.Schema.Table) {
		table.SQL, origin = stmt.TableExpr.SQL, namedTable
	}
	for _, row := range rows.Maps(stmt) {
		for name, value := range row {
			field := stmt.Schema.LookUpField(name)
			if !gormfield.IsChecked(field) {
				continue
			}
			value, changed, err := s.checkVariable(column{sqltext.Column{Table: table, Name: field.DBName}, field, origin}, sqltext.Assignment, value)
			if err != nil {
				_ = stmt.AddError(err)
				return
			}
			if changed {
				row[name] = value
			}
		}
	}
}

func create(db *gorm.DB, gormCreate callback) {
	if hasOnlyTypedValues(db.Statement) {
		gormCreate(db)
	} else {
		run(db, gormCreate)
	}
	if model := db.Statement.ReflectValue; db.Error != nil && model.CanAddr() && errors.As(db.Error, new(*types.Error)) {
		if cause, ok := refusedAttributes.LoadAndDelete(model.UnsafeAddr()); ok {
			db.Error = cause.(error)
		}
	}
}

// hasOnlyTypedValues reports whether every value that an insert has for an ID column comes from an ID field.
func hasOnlyTypedValues(stmt *gorm.Statement) bool {
	if stmt.Schema == nil || rowType(stmt.ReflectValue) != stmt.Schema.ModelType {
		return false
	}
	hidesID := func(field *schema.Field) bool {
		return gormfield.Held(field) == nil && gormfield.ModelsOf(stmt.DB).Field(stmt.Table, field.DBName) != nil
	}
	if stmt.TableExpr != nil && slices.ContainsFunc(stmt.Schema.Fields, hidesID) {
		return false
	}
	c, isUpsert := stmt.Clauses["ON CONFLICT"]
	conflict, isGORMs := c.Expression.(clause.OnConflict)
	hasValue := func(a clause.Assignment) bool { return reflect.TypeOf(a.Value) != reflect.TypeFor[clause.Column]() }
	return !isUpsert || isGORMs && len(conflict.Where.Exprs)+len(conflict.TargetWhere.Exprs) == 0 && !slices.ContainsFunc(conflict.DoUpdates, hasValue)
}

// update keeps Save from writing a struct's zero over a generated ID. The struct may
// have been built by hand, or loaded before a backfill.
func update(db *gorm.DB, gormUpdate callback) {
	stmt, source := db.Statement, gorm.Statement{DB: db}
	dest := reflect.Indirect(reflect.ValueOf(stmt.Dest))
	if stmt.Schema != nil && slices.Contains(stmt.Selects, "*") && dest.Kind() == reflect.Struct && source.Parse(stmt.Dest) == nil {
		defer func(omits []string) { stmt.Omits = omits }(stmt.Omits)
		for _, field := range source.Schema.Fields {
			target := stmt.Schema.FieldsByDBName[field.DBName]
			if target == nil || target.Tag.Get(gormfield.TagKey) != gormfield.TagAuto || field.FieldType.Kind() == reflect.Pointer {
				continue
			}
			if _, isZero := field.ValueOf(stmt.Context, dest); isZero {
				stmt.Omits = append(slices.Clip(stmt.Omits), field.DBName)
			}
		}
	}
	run(db, gormUpdate)
}

// setNullable gives the model's sql.Null field the ID that was read from text. GORM has
// scanned the text into it, which leaves Valid set and the old ID.
func (s *statement) setNullable(field *schema.Field, id any) {
	_, isUpdate := s.stmt.Clauses["SET"]
	if !isUpdate || field.Schema != s.stmt.Schema || idtype.InNull(field.IndirectFieldType) == nil {
		return
	}
	models := s.stmt.ReflectValue
	if models.Kind() == reflect.Struct && models.CanAddr() {
		_ = field.Set(s.stmt.Context, models, id)
	}
	for i := 0; models.Kind() == reflect.Slice && i < models.Len(); i++ {
		_ = field.Set(s.stmt.Context, models.Index(i), id)
	}
}

// When FirstOrCreate finds no row, it sets the struct's fields from Attrs and Assign,
// drops their errors, and inserts the struct in a new statement. So a refused value
// leaves an invalid ID in its field, which no insert can store, and its error waits here.
var refusedAttributes sync.Map // from a struct's address to an error

// guardAttributes checks the fields that are set after a query for one struct has found no row.
func guardAttributes(stmt *gorm.Statement) {
	if stmt.Error == nil && stmt.RowsAffected == 0 && stmt.ReflectValue.Kind() == reflect.Struct {
		stmt.Context = context.WithValue(stmt.Context, gormfield.GuardKey{}, gormfield.Guard(guardAttribute))
	}
}

func guardAttribute(ctx context.Context, field *schema.Field, model reflect.Value, value any) error {
	_, _, err := convert(field, sqltext.Assignment, value)
	if err == nil || !model.CanAddr() {
		return err
	}
	invalidate(field.ReflectValueOf(ctx, model))
	refusedAttributes.Store(model.UnsafeAddr(), err)
	// No insert follows FirstOrInit.
	runtime.AddCleanup((*byte)(model.Addr().UnsafePointer()), func(address uintptr) { refusedAttributes.CompareAndDelete(address, err) }, model.UnsafeAddr())
	return err
}

// invalidate sets an ID, a pointer to one or a sql.Null to a value that Value refuses.
func invalidate(target reflect.Value) {
	switch target.Kind() {
	case reflect.Pointer:
		target.Set(reflect.New(target.Type().Elem()))
		invalidate(target.Elem())
	case reflect.Struct:
		target.FieldByName("Valid").SetBool(true)
		invalidate(target.FieldByName("V"))
	case reflect.String:
		target.SetString("invalid")
	case reflect.Array:
		target.Index(8).SetUint(0xff) // the variant of a UUID
	default:
		target.SetInt(-1)
	}
}
