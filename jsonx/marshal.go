package jsonx

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	gojson "github.com/goccy/go-json"
	"github.com/goccy/go-json/jsontext"
	jsonv2 "github.com/goccy/go-json/v2"

	"github.com/idmint/idmint/internal/idtype"
	"github.com/idmint/idmint/types"
)

// Marshal returns the JSON of v, with the same bytes as encoding/json of Go 1.27.
// An invalid ID is an error that wraps a *types.Error.
func Marshal(v any) ([]byte, error) {
	data, err := jsonv2.Marshal(withTwins(v), gojson.DefaultOptionsV1())
	if err == nil {
		return data, nil
	}
	if failed := new(gojson.MarshalerError); errors.As(err, &failed) {
		return nil, failed.Err // the wrapper could name a twin
	}
	return nil, err
}

// The twin of a type has the same memory layout, and in place of each ID a type
// that has AppendText and no MarshalJSON, which the engine writes without allocating.
var twinOf = perType(func(t reflect.Type) reflect.Type { return twinBuilder{}.build(t) })

// withTwins converts v to its twin, or the values of a map[string]any, which is the
// usual envelope of a response.
func withTwins(v any) any {
	value, envelopeType := reflect.ValueOf(v), reflect.TypeFor[map[string]any]()
	if value.Kind() != reflect.Map || value.IsNil() || !value.CanConvert(envelopeType) || marshalsItself(value.Type()) {
		return asTwin(v)
	}
	envelope := make(map[string]any, value.Len())
	for name, member := range value.Convert(envelopeType).Interface().(map[string]any) {
		envelope[name] = asTwin(member)
	}
	return envelope
}

func asTwin(v any) any {
	original := reflect.TypeOf(v)
	switch {
	case v != nil && needsStandard(original):
		return standard{v}
	case v == nil || twinOf(original) == original:
		return v
	}
	copied := reflect.New(original)
	copied.Elem().Set(reflect.ValueOf(v))
	return reflect.NewAt(twinOf(original), copied.UnsafePointer()).Elem().Interface()
}

// needsStandard reports whether a type may hold a value that has only Go 1.27's MarshalJSONTo.
// The engine does not call that method, which may be there to leave out a password.
var needsStandard = perType(func(t reflect.Type) bool {
	isGo127 := hasMarshalJSONTo(reflect.TypeFor[types.Suid]())
	return isGo127 && slices.ContainsFunc(idtype.Parts(t, isVisible), func(part reflect.StructField) bool {
		t := part.Type
		return t.Kind() == reflect.Interface || hasMarshalJSONTo(t) && !has[json.Marshaler](t) && !has[jsonv2.MarshalerTo](t)
	})
})

func hasMarshalJSONTo(t reflect.Type) bool {
	_, found := reflect.PointerTo(t).MethodByName("MarshalJSONTo")
	return found
}

// standard has encoding/json write its value.
type standard struct{ value any }

func (s standard) MarshalJSON() ([]byte, error) { return json.Marshal(s.value) }

// twinBuilder maps the types that it has met to their twins.
type twinBuilder map[reflect.Type]reflect.Type

// build returns t itself for an array, a map, an interface or a type that has its own
// methods, and where a type recurs. The engine calls MarshalJSON on the IDs in those.
func (b twinBuilder) build(t reflect.Type) reflect.Type {
	switch id := idtype.Of(t); {
	case id != nil:
		return id.Twin
	case t == reflect.TypeFor[time.Time]():
		return reflect.TypeFor[timestamp]()
	case isDeletedAt(t):
		return reflect.TypeFor[deletedAt]()
	case b[t] != nil:
		return b[t]
	}
	b[t] = t
	switch kind := t.Kind(); {
	case marshalsItself(t):
	case kind == reflect.Struct:
		b[t] = b.buildStruct(t)
	case kind == reflect.Pointer && b.build(t.Elem()) != t.Elem():
		b[t] = reflect.PointerTo(b.build(t.Elem()))
	case kind == reflect.Slice && b.build(t.Elem()) != t.Elem():
		b[t] = reflect.SliceOf(b.build(t.Elem()))
	}
	return b[t]
}

func (b twinBuilder) buildStruct(t reflect.Type) reflect.Type {
	fields, changed := make([]reflect.StructField, t.NumField()), false
	for i := range fields {
		field := t.Field(i)
		if hasOption(field, "embed") || field.Anonymous && !isPromoted(field) {
			return t
		}
		if field.Anonymous { // reflect.StructOf panics on most embedded fields, and this tag has the same effect
			field = reflect.StructField{Name: fmt.Sprint("Embedded_", i), Type: field.Type, Tag: `json:",embed"`}
		}
		if field.IsExported() {
			field.Type = b.build(field.Type)
		}
		fields[i], changed = field, changed || field.Type != t.Field(i).Type
	}
	if !changed {
		return t
	}
	return reflect.StructOf(fields)
}

// timestamp is the twin of time.Time. The engine has a quicker path for a time that is embedded.
type timestamp struct{ time.Time }

// deletedAt is the twin of gorm.DeletedAt, whose MarshalJSON calls encoding/json
// even to write null.
type deletedAt sql.NullTime

func isDeletedAt(t reflect.Type) bool {
	return t.PkgPath() == "gorm.io/gorm" && t.Name() == "DeletedAt" && t.ConvertibleTo(reflect.TypeFor[deletedAt]())
}

func (d deletedAt) MarshalJSONTo(out *jsontext.Encoder) error {
	if !d.Valid {
		return out.WriteToken(jsontext.Null)
	}
	return jsonv2.MarshalEncode(out, d.Time)
}
