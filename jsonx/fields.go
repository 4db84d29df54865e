package jsonx

import (
	"encoding"
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	jsonv2 "github.com/goccy/go-json/v2"
)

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

func unmarshalsItself(t reflect.Type) bool {
	p := reflect.PointerTo(t)
	return p.Implements(reflect.TypeFor[json.Unmarshaler]()) || p.Implements(reflect.TypeFor[jsonv2.UnmarshalerFrom]()) ||
		p.Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}
