package adapt

import (
	"encoding"
	"fmt"
	"reflect"

	"github.com/idmint/idmint/internal/idtype"
)

// FormDecoder makes a decoder of go-playground/form read each ID type in S as text.
// S is the struct that you decode into, or an ID type. An empty value is zero.
//
//	adapt.FormDecoder[Filter](decoder)
func FormDecoder[S any, Func ~func([]string) (any, error)](decoder interface{ RegisterCustomTypeFunc(Func, ...any) }) {
	for _, id := range idTypesIn[S]() {
		decoder.RegisterCustomTypeFunc(func(values []string) (any, error) {
			if len(values) == 0 {
				return id.zero(), nil
			}
			return id.parseOrZero(values[0])
		}, id.zero())
	}
}

// FormEncoder makes an encoder of go-playground/form write each ID type in S as text.
func FormEncoder[S any, Func ~func(any) ([]string, error)](encoder interface{ RegisterCustomTypeFunc(Func, ...any) }) {
	for _, id := range idTypesIn[S]() {
		encoder.RegisterCustomTypeFunc(func(value any) ([]string, error) {
			text, err := textOf(value)
			return []string{text}, err
		}, id.zero())
	}
}

// SchemaEncoder makes an encoder of gorilla/schema write each ID type in S as text.
// It has no way to fail, so an invalid ID is written as String prints it, which no
// parser reads. A nil pointer is written as the empty string. The decoder needs nothing.
func SchemaEncoder[S any](encoder interface {
	RegisterEncoder(any, func(reflect.Value) string)
}) {
	encode := func(value reflect.Value) string {
		if value = reflect.Indirect(value); !value.IsValid() {
			return "" // the library would write "null", which is a Suid
		}
		return fmt.Sprint(value.Interface())
	}
	for _, id := range idTypesIn[S]() {
		encoder.RegisterEncoder(id.zero(), encode)
		encoder.RegisterEncoder(reflect.New(id.Type).Interface(), encode)
	}
}

// EnvParsers returns the FuncMap with which caarlos0/env reads each ID type in S as
// text when it is a map's key or value. Fields and slices need nothing.
//
//	env.Options{FuncMap: adapt.EnvParsers[Config, env.ParserFunc]()}
func EnvParsers[S any, Func ~func(string) (any, error)]() map[reflect.Type]Func {
	parsers := map[reflect.Type]Func{}
	for _, id := range idTypesIn[S]() {
		parsers[id.Type] = id.parse
	}
	return parsers
}

// idType is an ID type that is known only by reflection.
type idType struct{ reflect.Type }

// idTypesIn returns the ID types in S, through fields, pointers, slices and maps.
func idTypesIn[S any]() []idType {
	var found []idType
	seen := map[reflect.Type]bool{}
	var visit func(reflect.Type)
	visit = func(t reflect.Type) {
		if seen[t] {
			return
		}
		seen[t] = true
		if idtype.Of(t) != nil {
			found = append(found, idType{t})
			return
		}
		switch t.Kind() {
		case reflect.Struct:
			for i := range t.NumField() {
				visit(t.Field(i).Type)
			}
		case reflect.Map:
			visit(t.Key())
			visit(t.Elem())
		case reflect.Pointer, reflect.Slice, reflect.Array:
			visit(t.Elem())
		}
	}
	visit(reflect.TypeFor[S]())
	return found
}

func (t idType) zero() any { return reflect.Zero(t.Type).Interface() }

func (t idType) parse(text string) (any, error) {
	id := reflect.New(t.Type)
	err := id.Interface().(encoding.TextUnmarshaler).UnmarshalText([]byte(text))
	return id.Elem().Interface(), err
}

func (t idType) parseOrZero(text string) (any, error) {
	if text == "" {
		return t.zero(), nil
	}
	return t.parse(text)
}

func textOf(id any) (string, error) {
	text, err := id.(encoding.TextMarshaler).MarshalText()
	return string(text), err
}
