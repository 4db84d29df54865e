package idtype

import (
	"database/sql"
	"database/sql/driver"
	"reflect"
)

// Scan returns the ID that is stored as the given value.
func (d *Description) Scan(stored any) (driver.Valuer, error) {
	id := reflect.New(d.Type)
	err := id.Interface().(sql.Scanner).Scan(stored)
	return id.Elem().Interface().(driver.Valuer), err
}

// SetInt64 sets an addressable integer or masked ID to the value that is stored as n.
func SetInt64(into reflect.Value, n int64) error {
	if into.CanInt() {
		into.SetInt(n)
		return nil
	}
	return into.Addr().Interface().(sql.Scanner).Scan(n)
}

// Int64 is the inverse of [SetInt64].
func Int64(v reflect.Value) (int64, error) {
	if v.CanInt() {
		return v.Int(), nil
	}
	stored, err := v.Interface().(driver.Valuer).Value()
	n, _ := stored.(int64)
	return n, err
}
