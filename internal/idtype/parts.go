package idtype

import "reflect"

// Parts returns t, and each field, key and element in it, at any depth. It passes over
// the fields for which follow is false.
func Parts(t reflect.Type, follow func(reflect.StructField) bool) []reflect.StructField {
	parts, seen := []reflect.StructField{{Type: t}}, map[reflect.Type]bool{}
	for next := 0; next < len(parts); next++ {
		switch t, kind := parts[next].Type, parts[next].Type.Kind(); {
		case seen[t]:
		case kind == reflect.Map:
			parts = append(parts, reflect.StructField{Type: t.Key()}, reflect.StructField{Type: t.Elem()})
		case kind == reflect.Pointer, kind == reflect.Slice, kind == reflect.Array:
			parts = append(parts, reflect.StructField{Type: t.Elem()})
		case kind == reflect.Struct:
			for i := range t.NumField() {
				if follow(t.Field(i)) {
					parts = append(parts, t.Field(i))
				}
			}
		}
		seen[parts[next].Type] = true
	}
	return parts
}
