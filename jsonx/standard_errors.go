package jsonx

import (
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"

	gojson "github.com/goccy/go-json"
)

// standardError gives goccy's errors the types of encoding/json, which callers
// already test for.
func standardError(data []byte, err error) error {
	switch err := err.(type) { //nolint:errorlint // an error that a method has wrapped is the method's own
	case *gojson.InvalidUnmarshalError:
		return &json.InvalidUnmarshalError{Type: err.Type}
	case *gojson.UnmarshalTypeError:
		return standardTypeError(err)
	case *gojson.SyntaxError:
		if malformed := json.Unmarshal(data, new(json.RawMessage)); malformed != nil {
			return malformed
		}
	}
	return err
}

func standardTypeError(err *gojson.UnmarshalTypeError) *json.UnmarshalTypeError {
	return &json.UnmarshalTypeError{Value: err.Value, Type: err.Type, Offset: err.Offset, Struct: err.Struct, Field: err.Field}
}

// typeError words a mismatch in JSON's terms, for a client that knows no Go names.
type typeError struct{ mismatch *json.UnmarshalTypeError }

func (e typeError) Unwrap() error { return e.mismatch }

func (e typeError) Error() string {
	return fmt.Sprintf("expected %s, found %.64s", jsonKindOf(e.mismatch.Type), e.mismatch.Value)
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
