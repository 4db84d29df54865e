package jsonx

import (
	"bytes"
	"encoding/json"

	gojson "github.com/goccy/go-json"
	"github.com/goccy/go-json/jsontext"
	jsonv2 "github.com/goccy/go-json/v2"
)

// Go versions differ in how they write invalid UTF-8, which goccy's v1 follows
// and its v2 does not. Refusing it here leaves such strings to v1.
var twinOptions = jsonv2.JoinOptions(gojson.DefaultOptionsV1(), jsontext.AllowInvalidUTF8(false))

// Marshal returns the JSON of v, with the same bytes as encoding/json. An
// invalid ID is an error that wraps types.ErrRange.
func Marshal(v any) ([]byte, error) {
	if twin, ok := asTextTwin(v); ok {
		if data, err := jsonv2.Marshal(twin, twinOptions); err == nil {
			return data, nil
		}
	}
	if data, ok := marshalGeneral(v); ok {
		return data, nil
	}
	return json.Marshal(v)
}

// marshalGeneral reports whether goccy's v1 wrote sound JSON. It writes a nil map
// key as a bare null, or panics as it sorts one. A panic or an error of v's own
// methods comes again from encoding/json.
func marshalGeneral(v any) (data []byte, ok bool) {
	defer func() { _ = recover() }()
	data, err := gojson.Marshal(v)
	return data, err == nil && (!bytes.Contains(data, []byte("null:")) || gojson.Valid(data))
}
