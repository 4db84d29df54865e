package jsonx

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"
	"runtime"
	"strings"

	gojson "github.com/goccy/go-json"
	"github.com/goccy/go-json/jsontext"
	jsonv2 "github.com/goccy/go-json/v2"

	"github.com/idmint/idmint/jsonx/internal/twin"
)

// Go versions differ in how they write invalid UTF-8, which goccy's v1 follows
// and its v2 does not. Refusing it here leaves such strings to v1.
var twinOptions = jsonv2.JoinOptions(
	gojson.DefaultOptionsV1(),
	jsontext.AllowInvalidUTF8(false),
	jsontext.PreserveRawStrings(false), // slow, and changes nothing that an ID writes
)

// Marshal returns the JSON of v, with the same bytes as encoding/json. An
// invalid ID is an error that wraps types.ErrRange.
func Marshal(v any) (data []byte, err error) {
	returned := false
	defer func() {
		// goccy panics on a few rare values, such as a map with a nil key.
		if !returned && isGoccyPanicking() && recover() != nil {
			data, err = json.Marshal(v)
		}
	}()
	data, err = marshal(v)
	returned = true
	return data, err
}

func marshal(v any) ([]byte, error) {
	if view, ok := twin.Of(reflect.TypeOf(v)).View(v); ok {
		data, err := jsonv2.Marshal(view, twinOptions)
		if err == nil {
			return data, nil
		}
		// A method that failed is not called again. Its error is returned bare, as
		// goccy's wrapper could name a twin.
		if refusal := new(gojson.MarshalerError); errors.As(err, &refusal) {
			return nil, refusal.Err
		}
	}
	data, err := gojson.Marshal(v)
	if bytes.Contains(data, []byte("null:")) && !gojson.Valid(data) { // v1 wrote a nil map key
		return json.Marshal(v)
	}
	return data, err
}

// isGoccyPanicking tells a deferred function whether the panic began in goccy,
// and not in one of the value's own methods.
func isGoccyPanicking() bool {
	const skip = 3 // Callers, this function and the deferred one
	callers := make([]uintptr, 16)
	frames := runtime.CallersFrames(callers[:runtime.Callers(skip, callers)])
	for {
		if frame, _ := frames.Next(); !strings.HasPrefix(frame.Function, "runtime.") {
			return strings.HasPrefix(frame.Function, "github.com/goccy/go-json/")
		}
	}
}
