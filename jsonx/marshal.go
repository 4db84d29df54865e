package jsonx

import (
	"bytes"
	"encoding/json"
	"reflect"

	gojson "github.com/goccy/go-json"
	"github.com/goccy/go-json/jsontext"
	jsonv2 "github.com/goccy/go-json/v2"

	"github.com/idmint/idmint/jsonx/internal/twin"
)

// Go versions differ in how they write invalid UTF-8, which goccy's v1 follows
// and its v2 does not. Refusing it here leaves such strings to v1.
var twinOptions = jsonv2.JoinOptions(gojson.DefaultOptionsV1(), jsontext.AllowInvalidUTF8(false))

// Marshal returns the JSON of v, with the same bytes as encoding/json. An
// invalid ID is an error that wraps types.ErrRange.
func Marshal(v any) ([]byte, error) {
	if t := twin.Of(reflect.TypeOf(v)); t != nil && t != reflect.TypeOf(v) {
		if data, err := jsonv2.Marshal(viewAs(t, reflect.ValueOf(v)), twinOptions); err == nil {
			return data, nil
		}
	}
	return marshalGeneral(v)
}

// viewAs returns a pointer to v's data that has the type of v's twin.
func viewAs(twin reflect.Type, v reflect.Value) any {
	if v.Kind() == reflect.Pointer {
		return reflect.NewAt(twin.Elem(), v.UnsafePointer()).Interface()
	}
	addressable := reflect.New(v.Type())
	addressable.Elem().Set(v)
	return reflect.NewAt(twin, addressable.UnsafePointer()).Interface()
}

// marshalGeneral leaves v to encoding/json if it has a nil map key, which goccy's
// v1 writes as a bare null, or panics on as it sorts the keys.
func marshalGeneral(v any) (data []byte, err error) {
	defer func() {
		if recover() != nil {
			data, err = json.Marshal(v) // a panic in one of v's own methods comes again
		}
	}()
	data, err = gojson.Marshal(v)
	if bytes.Contains(data, []byte("null:")) && !gojson.Valid(data) {
		return json.Marshal(v)
	}
	return data, err
}
