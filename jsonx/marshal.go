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
	return marshalGeneral(v)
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
