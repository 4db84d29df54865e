package jsonx

import (
	"encoding/json"
	"reflect"
	"slices"

	jsonv2 "github.com/goccy/go-json/v2"

	"github.com/idmint/idmint/types"
)

// The engine does not call MarshalJSONTo and UnmarshalJSONFrom with Go 1.27's own jsontext.
// It would silently go round a method that, say, leaves out a password.

// needsStandard reports whether a value of a type may hold one that only that MarshalJSONTo writes.
var needsStandard = perType(func(t reflect.Type) bool {
	isGo127 := hasMarshalJSONTo(reflect.TypeFor[types.Suid]())
	return isGo127 && slices.ContainsFunc(partsOf(t), func(part reflect.StructField) bool {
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

func hasOnlyUnmarshalJSONFrom(part reflect.StructField) bool {
	_, found := reflect.PointerTo(part.Type).MethodByName("UnmarshalJSONFrom")
	return found && !unmarshalsItself(part.Type) && part.Type != reflect.TypeFor[json.Number]()
}
