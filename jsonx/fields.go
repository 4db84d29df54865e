package jsonx

import (
	"encoding"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"sync"

	jsonv2 "github.com/goccy/go-json/v2"
)

// perType returns a function that remembers what compute gives for each type.
func perType[V any](compute func(reflect.Type) V) func(reflect.Type) V {
	var results sync.Map
	return func(t reflect.Type) V {
		result, ok := results.Load(t)
		if !ok {
			result, _ = results.LoadOrStore(t, compute(t))
		}
		return result.(V)
	}
}

func hasOption(field reflect.StructField, option string) bool {
	return slices.Contains(strings.Split(field.Tag.Get("json"), ",")[1:], option)
}

func taggedName(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return name
}

// isPromoted reports whether the fields of a field's struct stand in the outer object.
func isPromoted(field reflect.StructField) bool {
	return (field.Anonymous || hasOption(field, "embed")) && taggedName(field) == "" && indirect(field.Type).Kind() == reflect.Struct
}

// isVisible reports whether JSON holds the field, or the fields that it promotes.
func isVisible(field reflect.StructField) bool {
	return field.Tag.Get("json") != "-" && (field.IsExported() || field.Anonymous && indirect(field.Type).Kind() == reflect.Struct)
}

func indirect(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

// has reports whether t or a pointer to it has the methods of the interface I.
func has[I any](t reflect.Type) bool { return reflect.PointerTo(t).Implements(reflect.TypeFor[I]()) }

func marshalsItself(t reflect.Type) bool {
	return has[json.Marshaler](t) || has[jsonv2.MarshalerTo](t) || has[encoding.TextMarshaler](t) ||
		has[encoding.TextAppender](t) || has[interface{ IsZero() bool }](t)
}

func unmarshalsItself(t reflect.Type) bool {
	return has[json.Unmarshaler](t) || has[jsonv2.UnmarshalerFrom](t) || has[encoding.TextUnmarshaler](t)
}
