package jsonx

import (
	"bytes"
	"errors"
	"reflect"
	"strings"

	gojson "github.com/goccy/go-json"
)

var errBadTarget = errors.New("jsonx: no JSON fits the target")

// isBadTarget reports whether a mismatch is the fault of the Go type, whatever the value.
func isBadTarget(data []byte, mismatch *gojson.UnmarshalTypeError) bool {
	t := mismatch.Type
	switch {
	case t == nil:
		return false
	case mismatch.Err != nil && strings.Contains(mismatch.Err.Error(), "embedded pointer to unexported"):
		return true
	}
	switch t.Kind() {
	case reflect.Chan, reflect.Func, reflect.Complex64, reflect.Complex128, reflect.UnsafePointer:
		return true
	case reflect.Interface:
		return t.NumMethod() > 0
	case reflect.Struct, reflect.Array, reflect.Pointer, reflect.Bool: // none can be a map's key
		// The name must match too: an error from inside a method has offsets of its own.
		name := mismatch.Field[strings.LastIndexByte(mismatch.Field, '.')+1:]
		return mismatch.Value == "string" && name != "" &&
			endsName(data, mismatch.Offset) && bytes.HasSuffix(data[:mismatch.Offset], []byte(name+`"`))
	}
	return false
}
