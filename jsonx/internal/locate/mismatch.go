package locate

import (
	"bytes"
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"

	gojson "github.com/goccy/go-json"

	"github.com/idmint/idmint/internal/excerpt"
)

// ErrBadTarget marks a mismatch that is the fault of the Go type.
var ErrBadTarget = errors.New("jsonx: no JSON fits the target")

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

func standardMismatch(err *gojson.UnmarshalTypeError) *json.UnmarshalTypeError {
	return &json.UnmarshalTypeError{Value: err.Value, Type: err.Type, Offset: err.Offset, Struct: err.Struct, Field: err.Field}
}

// wrongTypeError words a mismatch in JSON's terms, for a client that knows no Go names.
type wrongTypeError struct{ mismatch *json.UnmarshalTypeError }

func (e wrongTypeError) Unwrap() error { return e.mismatch }

func (e wrongTypeError) Error() string {
	return fmt.Sprintf("expected %s, found %s", jsonKindOf(e.mismatch.Type), excerpt.Of(e.mismatch.Value))
}

func jsonKindOf(t reflect.Type) string {
	switch zero := reflect.Zero(t); {
	case t == reflect.TypeFor[json.Number](), zero.CanFloat():
		return "a number"
	case t.Kind() == reflect.String, reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]()):
		return "a string"
	case zero.CanInt():
		return fmt.Sprintf("an integer of %d bits", t.Bits())
	case zero.CanUint():
		return fmt.Sprintf("an unsigned integer of %d bits", t.Bits())
	case t.Kind() == reflect.Bool:
		return "true or false"
	case t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return "a string in base 64"
	case t.Kind() == reflect.Slice, t.Kind() == reflect.Array:
		return "an array"
	}
	return "an object"
}
