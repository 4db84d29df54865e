package adapt

import (
	"encoding"
	"fmt"
	"reflect"
	"slices"

	"github.com/idmint/idmint/internal/idtype"
)

// FormDecoder makes a decoder of go-playground/form read each ID type in S as text.
// S is the struct that you decode into, or an ID type. An empty value is zero.
//
//	adapt.FormDecoder[Filter](decoder)
func FormDecoder[S any, Func ~func([]string) (any, error)](decoder interface{ RegisterCustomTypeFunc(Func, ...any) }) {
	for _, id := range idTypesIn[S]() {
		decoder.RegisterCustomTypeFunc(func(values []string) (any, error) {
			return parse(id, values[0])
		}, zeroOf(id))
	}
}

// FormEncoder makes an encoder of go-playground/form write each ID type in S as text.
func FormEncoder[S any, Func ~func(any) ([]string, error)](encoder interface{ RegisterCustomTypeFunc(Func, ...any) }) {
	for _, id := range idTypesIn[S]() {
		encoder.RegisterCustomTypeFunc(func(value any) ([]string, error) {
			text, err := textOf(value)
			return []string{string(text)}, err
		}, zeroOf(id))
	}
}

// SchemaEncoder makes an encoder of gorilla/schema write each ID type in S as text.
// It has no way to fail, so an invalid ID is written as String prints it, which no
// parser reads. A nil pointer or unset ID is written as the empty string.
// The decoder needs nothing.
func SchemaEncoder[S any](encoder interface {
	RegisterEncoder(any, func(reflect.Value) string)
}) {
	encode := func(value reflect.Value) string {
		if value = reflect.Indirect(value); !value.IsValid() || value.IsZero() {
			return "" // the library would write "null", which is a Suid
		}
		return fmt.Sprint(value.Interface())
	}
	for _, id := range idTypesIn[S]() {
		encoder.RegisterEncoder(zeroOf(id), encode)
		encoder.RegisterEncoder(reflect.New(id).Interface(), encode)
	}
}

// EnvParsers returns the FuncMap with which caarlos0/env reads each ID type in S as
// text when it is a map's key or value. Fields and slices need nothing.
//
//	env.Options{FuncMap: adapt.EnvParsers[Config, env.ParserFunc]()}
func EnvParsers[S any, Func ~func(string) (any, error)]() map[reflect.Type]Func {
	parsers := map[reflect.Type]Func{}
	for _, id := range idTypesIn[S]() {
		parsers[id] = func(text string) (any, error) { return parse(id, text) }
	}
	return parsers
}

// idTypesIn returns the ID types in S, through fields, pointers, slices and maps.
func idTypesIn[S any]() (found []reflect.Type) {
	for _, part := range idtype.Parts(reflect.TypeFor[S](), func(reflect.StructField) bool { return true }) {
		if idtype.Of(part.Type) != nil && !slices.Contains(found, part.Type) {
			found = append(found, part.Type)
		}
	}
	return found
}

func zeroOf(t reflect.Type) any { return reflect.Zero(t).Interface() }

// parse reads the empty text as unset, and refuses zero's own text, as a parameter must.
func parse(id reflect.Type, text string) (any, error) {
	if text == "" {
		return zeroOf(id), nil
	}
	return idtype.Of(id).Parse(text)
}

func textOf(id any) ([]byte, error) {
	if reflect.ValueOf(id).IsZero() {
		return nil, nil
	}
	return id.(encoding.TextMarshaler).MarshalText()
}
