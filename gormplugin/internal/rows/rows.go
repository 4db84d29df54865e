// Package rows gives one view of what a GORM statement inserts: a struct, a map,
// or a slice of either.
package rows

import (
	"context"
	"reflect"
	"slices"

	"gorm.io/gorm"
	"gorm.io/gorm/schema"
)

// Row is one struct or map that a statement inserts.
type Row struct{ model reflect.Value }

// Of returns a statement's rows, or nil for a value that GORM is about to refuse.
func Of(stmt *gorm.Statement) (rows []Row) {
	value := stmt.ReflectValue
	if value.Kind() != reflect.Slice && value.Kind() != reflect.Array {
		rows = append(rows, Row{value})
	} else {
		for i := range value.Len() {
			rows = append(rows, Row{reflect.Indirect(value.Index(i))})
		}
	}
	if slices.ContainsFunc(rows, func(r Row) bool { return !isRow(stmt, r.model) }) {
		return nil
	}
	return rows
}

// AppendEmpty appends a cell for each of the statement's rows in which the field is empty.
func AppendEmpty(cells []Cell, stmt *gorm.Statement, field *schema.Field) []Cell {
	for _, r := range Of(stmt) {
		if r.IsEmpty(stmt.Context, field) {
			cells = append(cells, Cell{Row: r, Field: field})
		}
	}
	return cells
}

func isRow(stmt *gorm.Statement, value reflect.Value) bool {
	if value.Kind() == reflect.Struct {
		return value.Type() == stmt.Schema.ModelType || value.CanConvert(stmt.Schema.ModelType)
	}
	return value.Kind() == reflect.Map && value.Type() == reflect.TypeFor[map[string]any]()
}

// Maps returns a statement's rows if they are maps.
func Maps(stmt *gorm.Statement) []map[string]any {
	switch dest := stmt.Dest.(type) {
	case map[string]any:
		return []map[string]any{dest}
	case *map[string]any:
		return []map[string]any{*dest}
	case []map[string]any:
		return dest
	case *[]map[string]any:
		return *dest
	}
	return nil
}

// IsMap reports whether the row is a map, and not a struct.
func (r Row) IsMap() bool { return r.model.Kind() == reflect.Map }

// IsWritable reports whether Set and Clear may be called.
func (r Row) IsWritable() bool {
	if r.IsMap() {
		return !r.model.IsNil()
	}
	return r.model.CanAddr()
}

// Address identifies a writable row.
func (r Row) Address() uintptr { return r.reference().Pointer() }

// reference returns a writable row as a map, or as a pointer to its struct.
func (r Row) reference() reflect.Value {
	if r.IsMap() {
		return r.model
	}
	return r.model.Addr()
}

// entry returns a map row, and the field's key in it: its name or its column's.
func (r Row) entry(field *schema.Field) (columns map[string]any, key string) {
	columns = r.model.Interface().(map[string]any)
	if _, ok := columns[field.Name]; ok {
		return columns, field.Name
	}
	return columns, field.DBName
}

// Get returns a field's value. It follows a pointer, and returns the zero Value for nil.
func (r Row) Get(ctx context.Context, field *schema.Field) reflect.Value {
	switch {
	case r.IsMap():
		columns, key := r.entry(field)
		return reflect.Indirect(reflect.ValueOf(columns[key]))
	case r.model.CanAddr():
		return reflect.Indirect(field.ReflectValueOf(ctx, r.model))
	}
	value, _ := field.ValueOf(ctx, r.model)
	return reflect.Indirect(reflect.ValueOf(value))
}

// Interface returns a copy of what Get does, or nil.
func (r Row) Interface(ctx context.Context, field *schema.Field) any {
	if value := r.Get(ctx, field); value.IsValid() {
		return value.Interface()
	}
	return nil
}

// IsEmpty differs from GORM's test in that a pointer to a zero ID is empty too.
func (r Row) IsEmpty(ctx context.Context, field *schema.Field) bool {
	value := r.Get(ctx, field)
	return !value.IsValid() || value.IsZero()
}

// Set sets a field to a value that converts to its type. The zero Value clears it.
func (r Row) Set(ctx context.Context, field *schema.Field, value reflect.Value) {
	if !value.IsValid() {
		r.Clear(ctx, field)
		return
	}
	if r.IsMap() {
		columns, key := r.entry(field)
		columns[key] = value.Convert(field.IndirectFieldType).Interface()
		return
	}
	target := field.ReflectValueOf(ctx, r.model)
	for target.Kind() == reflect.Pointer { // a new pointer, as rows may share the old one
		target.Set(reflect.New(target.Type().Elem()))
		target = target.Elem()
	}
	if target.CanInt() {
		target.SetInt(value.Int()) // Convert would allocate
	} else {
		target.Set(value.Convert(target.Type()))
	}
}

// Clear sets a struct's field to zero or nil, or deletes a map's entry.
func (r Row) Clear(ctx context.Context, field *schema.Field) {
	if r.IsMap() {
		columns, key := r.entry(field)
		delete(columns, key)
	} else {
		field.ReflectValueOf(ctx, r.model).SetZero()
	}
}

// SliceOf returns a pointer to a slice, through which GORM changes the same rows.
func SliceOf(rows []Row) reflect.Value {
	slice := reflect.New(reflect.SliceOf(rows[0].reference().Type()))
	for _, r := range rows {
		slice.Elem().Set(reflect.Append(slice.Elem(), r.reference()))
	}
	return slice
}

// Cell is a field of one row, and a value that it was given.
type Cell struct {
	Row   Row
	Field *schema.Field
	Value reflect.Value
}

// IsUnchanged reports whether the row still holds the value.
func (c Cell) IsUnchanged(ctx context.Context) bool {
	now := c.Row.Interface(ctx, c.Field)
	if !c.Value.IsValid() {
		return now == nil
	}
	return reflect.DeepEqual(now, c.Value.Convert(c.Field.IndirectFieldType).Interface())
}

// Save returns the present values of the fields, in the rows that can change.
func Save(ctx context.Context, rows []Row, fields []*schema.Field) (saved []Cell) {
	for _, r := range rows {
		for _, field := range fields {
			if r.IsWritable() {
				saved = append(saved, Cell{r, field, reflect.ValueOf(r.Interface(ctx, field))})
			}
		}
	}
	return saved
}

// Restore gives fields their saved values again.
func Restore(ctx context.Context, saved []Cell) {
	for _, c := range saved {
		if c.Row.IsMap() && c.Value.IsValid() {
			columns, key := c.Row.entry(c.Field)
			columns[key] = c.Value.Interface() // a map's entry may be of any type
		} else {
			c.Row.Set(ctx, c.Field, c.Value)
		}
	}
}
