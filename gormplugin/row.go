package gormplugin

import (
	"context"
	"reflect"
	"slices"

	"gorm.io/gorm"
	"gorm.io/gorm/schema"
)

// row is one struct or map that a statement inserts.
type row struct{ model reflect.Value }

func rowsOf(stmt *gorm.Statement) []row { return appendRows(nil, stmt) }

// appendRows returns nothing for a value that GORM is about to refuse.
func appendRows(rows []row, stmt *gorm.Statement) []row {
	value := stmt.ReflectValue
	if value.Kind() != reflect.Slice && value.Kind() != reflect.Array {
		if !isRow(stmt, value) {
			return nil
		}
		return append(rows, row{value})
	}
	rows = slices.Grow(rows, value.Len())
	areModels := value.Type().Elem() == stmt.Schema.ModelType
	for i := range value.Len() {
		element := reflect.Indirect(value.Index(i))
		if !areModels && !isRow(stmt, element) {
			return nil
		}
		rows = append(rows, row{element})
	}
	return rows
}

func isRow(stmt *gorm.Statement, value reflect.Value) bool {
	switch value.Kind() {
	case reflect.Struct:
		return value.Type() == stmt.Schema.ModelType || value.CanConvert(stmt.Schema.ModelType)
	case reflect.Map:
		return value.Type() == reflect.TypeFor[map[string]any]()
	}
	return false
}

// columns returns a map's values, by field name or column name.
func (r row) columns() map[string]any { return r.model.Interface().(map[string]any) }

func (r row) isMap() bool { return r.model.Kind() == reflect.Map }

func (r row) isWritable() bool {
	if r.isMap() {
		return !r.model.IsNil()
	}
	return r.model.CanAddr()
}

// address identifies a writable row.
func (r row) address() uintptr {
	if r.isMap() {
		return r.model.Pointer()
	}
	return r.model.UnsafeAddr()
}

func (r row) mapKey(field *schema.Field) string {
	if _, ok := r.columns()[field.Name]; ok {
		return field.Name
	}
	return field.DBName
}

// field returns the field of an addressable struct.
func (r row) field(ctx context.Context, field *schema.Field) reflect.Value {
	if index := field.StructField.Index; len(index) == 1 && index[0] >= 0 {
		return r.model.Field(index[0]) // as GORM does, without an indirect call
	}
	return field.ReflectValueOf(ctx, r.model)
}

// get looks through a pointer, and returns the zero Value for nil.
func (r row) get(ctx context.Context, field *schema.Field) reflect.Value {
	switch {
	case r.isMap():
		return reflect.Indirect(reflect.ValueOf(r.columns()[r.mapKey(field)]))
	case r.model.CanAddr():
		return reflect.Indirect(r.field(ctx, field))
	}
	value, _ := field.ValueOf(ctx, r.model)
	return reflect.Indirect(reflect.ValueOf(value))
}

// isEmpty differs from GORM's test in that a pointer to a zero ID is empty too.
func (r row) isEmpty(ctx context.Context, field *schema.Field) bool {
	value := r.get(ctx, field)
	return !value.IsValid() || value.IsZero()
}

func (r row) holds(ctx context.Context, field *schema.Field, id reflect.Value) bool {
	value := r.get(ctx, field)
	return value.IsValid() && value.Type() == id.Type() && value.Equal(id)
}

func (r row) set(ctx context.Context, field *schema.Field, id reflect.Value) {
	if r.isMap() {
		r.columns()[r.mapKey(field)] = id.Convert(field.IndirectFieldType).Interface()
		return
	}
	target := r.field(ctx, field)
	for target.Kind() == reflect.Pointer { // a new pointer, as rows may share the old one
		target.Set(reflect.New(target.Type().Elem()))
		target = target.Elem()
	}
	if target.CanInt() {
		target.SetInt(id.Int()) // faster, and it also fills a plain int64
	} else {
		target.Set(id)
	}
}

func (r row) clear(ctx context.Context, field *schema.Field) {
	if r.isMap() {
		delete(r.columns(), r.mapKey(field))
	} else {
		r.field(ctx, field).SetZero()
	}
}

// copyFrom sets each field to what a pointer points to, or clears it for nil.
func (r row) copyFrom(ctx context.Context, fields []*schema.Field, pointers []reflect.Value) {
	for i, field := range fields {
		if pointers[i].IsNil() {
			r.clear(ctx, field)
		} else {
			r.set(ctx, field, pointers[i].Elem())
		}
	}
}

// sliceOf returns a pointer to a slice, through which GORM changes the same rows.
func sliceOf(rows []row) reflect.Value {
	element := func(r row) reflect.Value {
		if r.isMap() {
			return r.model
		}
		return r.model.Addr()
	}
	slice := reflect.New(reflect.SliceOf(element(rows[0]).Type()))
	for _, r := range rows {
		slice.Elem().Set(reflect.Append(slice.Elem(), element(r)))
	}
	return slice
}
