// Package gormfield adapts GORM's schema to the ID fields in it. GORM calls it
// through the ID types' own methods, so it works with or without the plugin.
package gormfield

import (
	"context"
	"database/sql/driver"
	"encoding"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"

	"github.com/google/uuid"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/schema"

	"github.com/idmint/idmint/internal/dialect"
	"github.com/idmint/idmint/internal/idtype"
)

// The struct tag, and its values.
const (
	TagKey     = "idmint"
	TagAuto    = "auto"
	TagSkip    = "-"
	TagDefault = "default:" // the ID's text follows
)

// AssignCallback is the name of the plugin's callback that fills IDs.
const AssignCallback = "idmint:assign"

// Prepare runs once for each ID field, while GORM parses its model. It returns
// the clauses that GORM adds to each insert.
func Prepare(field *schema.Field) []clause.Interface {
	if field == nil || field.Serializer != nil {
		return nil
	}
	id := idtype.Of(field.IndirectFieldType)
	if id == nil {
		return nil // a struct that embeds an ID
	}
	prepareCounted(field)
	field.Set = setter(field, id)
	switch stored, err := Default(field); {
	case err != nil:
		return []clause.Interface{check(func(*gorm.Statement) error { return Error(field, err) })}
	case stored != nil:
		field.HasDefaultValue, field.DefaultValue, field.DefaultValueInterface = true, fmt.Sprint(stored), stored
	case !id.Chosen && (field.Tag.Get(TagKey) == TagAuto || IsSuppliedKey(field)):
		return []clause.Interface{check(func(stmt *gorm.Statement) error { return checkFilled(stmt, field) })}
	}
	return nil
}

// IsSuppliedKey reports whether a field is its model's whole key, and the program
// must give it a value.
func IsSuppliedKey(field *schema.Field) bool {
	keys := field.Schema.PrimaryFields
	return len(keys) == 1 && keys[0] == field && field.Creatable && !field.HasDefaultValue && field.Tag.Get(TagKey) != TagSkip
}

// Held returns the description of the ID in a field, which may be a pointer or a
// sql.Null. It returns nil if the field holds no ID.
func Held(field *schema.Field) *idtype.Description {
	if id := idtype.Of(field.IndirectFieldType); id != nil {
		return id
	}
	return idtype.InNull(field.IndirectFieldType)
}

// Error names the field in an error.
func Error(field *schema.Field, err error) error {
	return fmt.Errorf("gormplugin: %s.%s: %w", field.Schema.Name, field.Name, err)
}

// setter returns a Set that reads text, and otherwise acts as GORM does for an int64.
// For a type that has Scan, GORM's own ignores a nil pointer, and so keeps the old ID.
func setter(field *schema.Field, id *idtype.Description) func(context.Context, reflect.Value, any) error {
	gormSet := field.Set
	return func(ctx context.Context, model reflect.Value, value any) (err error) {
		source := reflect.ValueOf(value)
		for source.Kind() == reflect.Pointer {
			source = source.Elem()
		}
		switch kind := source.Kind(); {
		case kind == reflect.Invalid || kind == reflect.Struct && isNull(value):
			field.ReflectValueOf(ctx, model).SetZero()
			return nil
		case source.Type() == field.FieldType: // each scanned row comes this way
			field.ReflectValueOf(ctx, model).Set(source)
			return nil
		case source.Type() == reflect.TypeFor[clause.Expr]() || source.Type() == reflect.TypeFor[gorm.DB]():
			return nil // only the database knows the result
		case source.CanInt():
			value = source.Int() // Scan takes no other integer
		case source.CanUint():
			value = int64(source.Uint())
		}
		if value, _, err = Read(id, value); err != nil {
			return Error(field, err)
		}
		return gormSet(ctx, model, value)
	}
}

func isNull(value any) bool {
	valuer, ok := value.(driver.Valuer)
	if !ok {
		return false
	}
	stored, err := valuer.Value()
	return stored == nil && err == nil
}

// Read returns the ID that a string or *string names, and any other value as it
// is. It refuses what a database would turn into some other ID.
func Read(id *idtype.Description, value any) (_ any, changed bool, err error) {
	source, isPlain := reflect.Indirect(reflect.ValueOf(value)), id == id.Plain
	if _, isValuer := value.(driver.Valuer); isValuer {
		return value, false, nil
	}
	switch {
	case source.Kind() == reflect.Bool, source.CanFloat() && (!isPlain || !isExact(source)):
		return nil, false, fmt.Errorf("this %v is not a %s: pass the ID or its text", source.Type(), id.Name)
	case source.Kind() != reflect.String:
		return value, false, nil
	}
	text := source.String()
	_, notDigits := strconv.ParseInt(text, 10, 64)
	switch {
	case notDigits == nil && id.Masked: // the parser's error would quote them
		return nil, false, fmt.Errorf("a %s is never read from digits: pass the ID or its text", id.Name)
	case notDigits == nil && isPlain && id.Storage == dialect.Integer:
		return value, false, nil // the stored integer, as it is to SQL
	case id.Storage == dialect.UUID && uuid.Validate(text) == nil:
		if len(text) != len(uuid.Nil.String()) {
			return value, false, nil // another spelling of the stored form, which PostgreSQL reads
		}
		id = id.Plain // the stored form, which has no prefix
	}
	parsed, err := Parse(id, text)
	return parsed, true, err
}

// isExact reports whether a float is a whole number that no other integer rounds to.
func isExact(float reflect.Value) bool {
	f, limit := float.Float(), float64(1<<53)
	if float.Kind() == reflect.Float32 {
		limit = 1 << 24
	}
	return f == math.Trunc(f) && math.Abs(f) < limit
}

// Parse reads the text of an ID.
func Parse(id *idtype.Description, text string) (driver.Valuer, error) {
	parsed := reflect.New(id.Type)
	err := parsed.Interface().(encoding.TextUnmarshaler).UnmarshalText([]byte(text))
	return parsed.Elem().Interface().(driver.Valuer), err
}

// Default returns the stored form of the ID in an idmint:"default:…" tag, or nil
// if the field has no such tag.
func Default(field *schema.Field) (driver.Value, error) {
	text, tagged := strings.CutPrefix(field.Tag.Get(TagKey), TagDefault)
	if !tagged {
		return nil, nil
	}
	id := idtype.Of(field.IndirectFieldType)
	if id == nil {
		return nil, fmt.Errorf(`idmint:"default:…" needs an ID or a pointer to one, not a %v`, field.FieldType)
	}
	if _, both := field.TagSettings["DEFAULT"]; both {
		return nil, errors.New("it has a default in both tags: keep one")
	}
	parsed, err := Parse(id, text)
	if err != nil {
		return nil, fmt.Errorf("its default: %w", err)
	}
	return parsed.Value()
}

// checkFilled refuses a zero that the plugin would have replaced, if there is no plugin.
func checkFilled(stmt *gorm.Statement, field *schema.Field) error {
	if stmt.DryRun || stmt.Callback().Create().Get(AssignCallback) != nil || !hasZero(stmt, stmt.ReflectValue, field) {
		return nil
	}
	columns, restricted := stmt.SelectAndOmitColumns(true, false)
	if selected, named := columns[field.DBName]; !selected && (named || restricted) {
		return nil
	}
	return Error(field, fmt.Errorf(`%w: it is zero: call db.Use(gormplugin.New()), set it, or tag it idmint:"-"`, gorm.ErrPrimaryKeyRequired))
}

// hasZero reports whether the field is zero in a struct, or in one of a slice's.
// A map without the column is left to the database, which may have a default.
func hasZero(stmt *gorm.Statement, rows reflect.Value, field *schema.Field) bool {
	switch rows.Kind() {
	case reflect.Slice, reflect.Array:
		for i := range rows.Len() {
			if hasZero(stmt, reflect.Indirect(rows.Index(i)), field) {
				return true
			}
		}
	case reflect.Struct:
		if rows.Type() == field.Schema.ModelType && rows.CanAddr() {
			value := reflect.Indirect(field.ReflectValueOf(stmt.Context, rows))
			return !value.IsValid() || value.IsZero()
		}
		_, zero := field.ValueOf(stmt.Context, rows)
		return zero
	}
	return false
}

// check is a clause that writes no SQL, and may fail its statement.
type check func(*gorm.Statement) error

func (check) Name() string                           { return "" }
func (check) Build(clause.Builder)                   {}
func (check) MergeClause(*clause.Clause)             {}
func (c check) ModifyStatement(stmt *gorm.Statement) { _ = stmt.AddError(c(stmt)) }
