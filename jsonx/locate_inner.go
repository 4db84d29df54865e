package jsonx

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"

	gojson "github.com/goccy/go-json"
)

// locateInner extends the path of a method that called this package itself. A scalar
// cannot nest, so its method is tried again. Any other is known by the JSON that it
// passed on, and if two could have, the path is left empty.
func locateInner(data []byte, v any, err error, inner *PathError) *PathError {
	located := &PathError{Err: err}
	if errors.Is(inner, err) { // nothing wraps it
		located.Err = inner.Err
	}
	passedOn := []byte(inner.document)
	pathOf := func(call methodCall) string {
		if bytes.Equal(call.value, passedOn) {
			return joinPaths(pathAt(data, call.end), inner.Path)
		}
		return pathAt(data, call.end)
	}
	var suspect *methodCall
	_ = watch(data, v, gojson.DefaultOptionsV1(), func(call methodCall) bool {
		switch _, isRaw := call.target.(*json.RawMessage); {
		case call.isScalar():
			if refusal := call.run(); refusal != nil && refusal.Error() == err.Error() {
				located.Path = pathOf(call)
				return true
			}
		case isRaw || !bytes.Contains(call.value, passedOn):
		case suspect == nil:
			call.value = call.value.Clone()
			suspect, located.Path = &call, pathOf(call)
		case reflect.TypeOf(call.target) != reflect.TypeOf(suspect.target) || !bytes.Equal(call.value, suspect.value):
			located.Path = ""
		}
		return false
	})
	return located
}
