// Package twin builds the types of jsonx's fast path.
//
// A plain type is made only of IDs, times, strings, numbers and booleans, in
// structs, slices, arrays and pointers. It has no interfaces, JSON methods,
// recursion or unusual tags, so goccy's faster v2 gives it the same meaning as
// encoding/json does.
//
// The twin of a plain type has the same memory layout, and in place of each ID a
// type that has AppendText and no MarshalJSON, which goccy encodes without allocating.
package twin

import (
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/idmint/idmint/internal/idtype"
)

var (
	twins    sync.Map // from reflect.Type to the result of Of
	plainTag = regexp.MustCompile(`^(\w[\w-]*)?(,omitempty|,omitzero)*$`)
)

// Of returns the twin of t, or nil if t is not plain.
func Of(t reflect.Type) reflect.Type {
	if t == nil {
		return nil
	}
	cached, ok := twins.Load(t)
	if !ok {
		cached, _ = twins.LoadOrStore(t, build(t, nil))
	}
	twin, _ := cached.(reflect.Type)
	return twin
}

func build(t reflect.Type, enclosing []reflect.Type) reflect.Type {
	if id := idtype.Of(t); id != nil {
		return id.Twin
	}
	if t == reflect.TypeFor[time.Time]() {
		return t
	}
	if t == reflect.TypeFor[json.Number]() || hasJSONMethods(t) || slices.Contains(enclosing, t) {
		return nil
	}
	enclosing = append(enclosing, t)
	switch t.Kind() {
	case reflect.Bool, reflect.String, reflect.Float32, reflect.Float64,
		reflect.Int, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64,
		reflect.Uint, reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64:
		return t
	case reflect.Struct:
		return buildStruct(t, enclosing)
	case reflect.Pointer:
		if t.Name() != "" { // a named pointer type hides its target's methods
			return nil
		}
		return buildContainer(t, enclosing, reflect.PointerTo)
	case reflect.Slice:
		return buildContainer(t, enclosing, reflect.SliceOf)
	case reflect.Array:
		return buildContainer(t, enclosing, func(elem reflect.Type) reflect.Type { return reflect.ArrayOf(t.Len(), elem) })
	}
	return nil
}

func buildContainer(t reflect.Type, enclosing []reflect.Type, containerOf func(reflect.Type) reflect.Type) reflect.Type {
	switch elem := build(t.Elem(), enclosing); elem {
	case nil:
		return nil
	case t.Elem():
		return t
	default:
		return containerOf(elem)
	}
}

func buildStruct(t reflect.Type, enclosing []reflect.Type) reflect.Type {
	fields := make([]reflect.StructField, t.NumField())
	for i := range fields {
		field := t.Field(i)
		if tag := field.Tag.Get("json"); field.IsExported() && tag != "-" {
			field.Type = build(field.Type, enclosing)
			if field.Type == nil || !plainTag.MatchString(tag) {
				return nil
			}
		}
		if field.Anonymous && !canEmbed(field) {
			return nil
		}
		fields[i] = field
	}
	return reflect.StructOf(fields)
}

// canEmbed reports whether reflect.StructOf is sure to accept an embedded field.
// It may panic on a type with methods, so this accepts only a struct's twin.
func canEmbed(field reflect.StructField) bool {
	return field.IsExported() && field.Type.Kind() == reflect.Struct && field.Type.Name() == ""
}

// hasJSONMethods looks for methods by name, as the signatures vary between JSON packages.
// The names are constants so that the linker can still drop unused methods.
func hasJSONMethods(t reflect.Type) bool {
	p := reflect.PointerTo(t)
	found := func(_ reflect.Method, ok bool) bool { return ok }
	return found(p.MethodByName("MarshalJSON")) || found(p.MethodByName("UnmarshalJSON")) ||
		found(p.MethodByName("MarshalJSONTo")) || found(p.MethodByName("UnmarshalJSONFrom")) ||
		found(p.MethodByName("MarshalText")) || found(p.MethodByName("UnmarshalText")) ||
		found(p.MethodByName("AppendText")) || found(p.MethodByName("IsZero"))
}
