// Package gormfield adapts GORM's schema to the ID fields in it. GORM calls it
// through the ID types' own methods, so it works with or without the plugin.
package gormfield

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/schema"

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
	if field == nil || field.Serializer != nil || Held(field) == nil { // a struct that embeds an ID has its methods
		return nil
	}
	prepareCounted(field)
	adapt(field)
	for _, other := range field.Schema.Fields {
		if other.Serializer == nil && idtype.InNull(other.IndirectFieldType) != nil {
			adapt(other) // a sql.Null has no method for GORM to call, and it does no harm to adapt one twice
		}
	}
	switch stored, err := Default(field); {
	case err != nil:
		return []clause.Interface{check(func(*gorm.Statement) error { return Error(field, err) })}
	case stored != nil:
		field.HasDefaultValue, field.DefaultValue, field.DefaultValueInterface = true, fmt.Sprint(stored), stored
	case !Held(field).Chosen && (field.Tag.Get(TagKey) == TagAuto || IsSuppliedKey(field)):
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
	return cmp.Or(idtype.Of(field.IndirectFieldType), idtype.InNull(field.IndirectFieldType))
}

// Error names the field in an error.
func Error(field *schema.Field, err error) error {
	return fmt.Errorf("gormplugin: %s.%s: %w", field.Schema.Name, field.Name, err)
}

// IsChecked reports whether a field holds an ID in a column of the ID's own kind, and has not opted out of checks.
func IsChecked(field *schema.Field) bool {
	return field != nil && Held(field) != nil && field.Serializer == nil && field.Tag.Get(TagKey) != TagSkip
}

// IsNullWhenUnset reports whether a field's zero stands for NULL, as it does in GORM's inserts.
func IsNullWhenUnset(field *schema.Field) bool {
	return strings.EqualFold(field.DefaultValue, "null") && idtype.Of(field.FieldType) != nil
}

// Guard may refuse a value that is about to be converted for a field of a model.
// The Set of each ID field asks the one that its context has under GuardKey.
type Guard func(ctx context.Context, field *schema.Field, model reflect.Value, value any) error

// GuardKey is a context key.
type GuardKey struct{}

// adapt replaces the Set of a field by one that calls [Convert], and otherwise acts as GORM's
// does for an int64. GORM's own would make any value an ID by a Go conversion.
func adapt(field *schema.Field) {
	gormSet, gormValueOf := field.Set, field.ValueOf
	field.Set = func(ctx context.Context, model reflect.Value, value any) error {
		source := indirect(value)
		if source.IsValid() && source.Type() != field.IndirectFieldType {
			converted, err := convertForField(ctx, field, model, value)
			if err != nil || converted == nil {
				return err
			}
			value, source = converted, indirect(converted)
		}
		switch {
		case !source.IsValid(): // GORM's own ignores a nil pointer, and so keeps the old ID
			field.ReflectValueOf(ctx, model).SetZero()
		case source.Type() == field.FieldType: // each scanned row comes this way
			field.ReflectValueOf(ctx, model).Set(source)
		default:
			return gormSet(ctx, model, value)
		}
		return nil
	}
	if IsNullWhenUnset(field) {
		field.ValueOf = func(ctx context.Context, model reflect.Value) (any, bool) {
			value, isZero := gormValueOf(ctx, model)
			if isZero {
				return nil, true
			}
			return value, false
		}
	}
}

// convertForField returns a value of the field's type, a nil pointer for NULL, or nil if only the database knows the value.
func convertForField(ctx context.Context, field *schema.Field, model reflect.Value, value any) (_ any, err error) {
	if _, isSQL := value.(clause.Expression); isSQL || indirect(value).Type() == reflect.TypeFor[gorm.DB]() {
		return nil, nil
	}
	if guard, ok := ctx.Value(GuardKey{}).(Guard); ok {
		if err := guard(ctx, field, model, value); err != nil {
			return nil, err
		}
	}
	if value != field.DefaultValueInterface { // a default is in the stored form
		if value, _, err = Convert(Held(field), value); err != nil {
			return nil, Error(field, err)
		}
	}
	stored, err := driver.DefaultParameterConverter.ConvertValue(value)
	if err != nil {
		return value, nil //nolint:nilerr // an invalid ID stays, and fails the statement that sends it
	}
	if stored == nil {
		return (*int64)(nil), nil
	}
	scanned := reflect.New(field.IndirectFieldType)
	if err := scanned.Interface().(sql.Scanner).Scan(stored); err != nil {
		return nil, Error(field, err)
	}
	return scanned.Elem().Interface(), nil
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
		value, isZero := field.ValueOf(stmt.Context, rows)
		return isZero || indirect(value).IsZero()
	}
	return false
}

// check is a clause that writes no SQL, and may fail its statement.
type check func(*gorm.Statement) error

func (check) Name() string                           { return "" }
func (check) Build(clause.Builder)                   {}
func (check) MergeClause(*clause.Clause)             {}
func (c check) ModifyStatement(stmt *gorm.Statement) { _ = stmt.AddError(c(stmt)) }
