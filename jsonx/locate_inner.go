package jsonx

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"

	gojson "github.com/goccy/go-json"
)

// locateInner extends the path of a method that called this package itself. It
// calls no method, and knows the one that failed by the JSON that it passed on.
func locateInner(data []byte, v any, err error, inner *PathError) *PathError {
	located := &PathError{Err: err}
	if errors.Is(inner, err) { // nothing wraps it
		located.Err = inner.Err
	}
	passedOn := []byte(inner.document)
	var suspect reflect.Type
	_ = watch(data, v, gojson.DefaultOptionsV1(), func(call methodCall) bool {
		_, isRaw := call.target.(*json.RawMessage)
		switch target := reflect.TypeOf(call.target); {
		case isRaw || target == suspect || !bytes.Contains(call.value, passedOn):
			return false
		case suspect != nil: // either of two types may have failed on it
			located.Path = ""
			return true
		default:
			suspect, located.Path = target, pathAt(data, call.end)
			if len(call.value) == len(passedOn) {
				located.Path = joinPaths(located.Path, inner.Path)
			}
			return false
		}
	})
	return located
}
