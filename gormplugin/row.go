package gormplugin

import (
	"context"
	"reflect"

	"gorm.io/gorm"
	"gorm.io/gorm/schema"
)

// row is one struct or map that a statement inserts.
type row struct {
	model   reflect.Value  // a struct, unless columns is set
	columns map[string]any // by field name or column name
}

// rowsOf returns nothing for a value that GORM is about to refuse.
func rowsOf(stmt *gorm.Statement) []row {
	value := stmt.ReflectValue
	if value.Kind() != reflect.Slice && value.Kind() != reflect.Array {
		if r, ok := rowOf(stmt, value); ok {
			return []row{r}
		}
		return nil
	}
	rows := make([]row, value.Len())
	for i := range rows {
		var ok bool
		if rows[i], ok = rowOf(stmt, reflect.Indirect(value.Index(i))); !ok {
			return nil
		}
	}
	return rows
}

func rowOf(stmt *gorm.Statement, value reflect.Value) (_ row, ok bool) {
	switch value.Kind() {
	case reflect.Struct:
		return row{model: value}, value.Type() == stmt.Schema.ModelType || value.CanConvert(stmt.Schema.ModelType)
	case reflect.Map:
		columns, ok := value.Interface().(map[string]any)
		return row{model: value, columns: columns}, ok
	}
	return row{}, false
}

func (r row) isMap() bool { return r.model.Kind() == reflect.Map }

func (r row) isWritable() bool { return r.columns != nil || !r.isMap() && r.model.CanAddr() }

// address identifies a writable row.
func (r row) address() uintptr {
	if r.isMap() {
		return r.model.Pointer()
	}
	return r.model.UnsafeAddr()
}

func (r row) mapKey(field *schema.Field) string {
	if _, ok := r.columns[field.Name]; ok {
		return field.Name
	}
	return field.DBName
}

// get looks through a pointer, and returns the zero Value for nil.
func (r row) get(ctx context.Context, field *schema.Field) reflect.Value {
	switch {
	case r.isMap():
		return reflect.Indirect(reflect.ValueOf(r.columns[r.mapKey(field)]))
	case r.model.CanAddr():
		return reflect.Indirect(field.ReflectValueOf(ctx, r.model))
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
		r.columns[r.mapKey(field)] = id.Interface()
		return
	}
	target := field.ReflectValueOf(ctx, r.model)
	for target.Kind() == reflect.Pointer { // a new pointer, as rows may share the old one
		target.Set(reflect.New(target.Type().Elem()))
		target = target.Elem()
	}
	target.Set(id)
}

func (r row) clear(ctx context.Context, field *schema.Field) {
	if r.isMap() {
		delete(r.columns, r.mapKey(field))
	} else {
		field.ReflectValueOf(ctx, r.model).SetZero()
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
