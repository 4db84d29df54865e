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

// mismatchIn returns the wrong type that err reports, or nil.
func mismatchIn(err error) (mismatch *json.UnmarshalTypeError) {
	if own := new(gojson.UnmarshalTypeError); errors.As(err, &own) {
		err = withStandardType(own)
	}
	errors.As(err, &mismatch)
	return mismatch
}

func withStandardType(err error) error {
	if e, ok := err.(*gojson.UnmarshalTypeError); ok { //nolint:errorlint // an error that a method has wrapped is the method's own
		return &json.UnmarshalTypeError{Value: e.Value, Type: e.Type, Offset: e.Offset, Struct: e.Struct, Field: e.Field}
	}
	return err
}

// isBadTarget reports whether err is the fault of the Go type, whatever the value.
func isBadTarget(data []byte, mismatch *json.UnmarshalTypeError, err error) bool {
	if own := new(gojson.UnmarshalTypeError); errors.As(err, &own) && own.Err != nil {
		err = own.Err
	}
	if strings.HasPrefix(strings.TrimPrefix(err.Error(), "json: "), "cannot set embedded pointer to unexported") {
		return true
	}
	if mismatch == nil || mismatch.Type == nil {
		return false
	}
	switch t := mismatch.Type; t.Kind() {
	case reflect.Chan, reflect.Func, reflect.Complex64, reflect.Complex128, reflect.UnsafePointer:
		return true
	case reflect.Interface:
		return t.NumMethod() > 0
	case reflect.Map: // how encoding/json reports a key type that it cannot read
		return mismatch.Value == "object"
	case reflect.Struct, reflect.Array, reflect.Pointer, reflect.Bool: // how goccy does
		// The name must match too: an error from inside a method has offsets of its own.
		name := mismatch.Field[strings.LastIndexByte(mismatch.Field, '.')+1:]
		return mismatch.Value == "string" && name != "" &&
			endsName(data, mismatch.Offset) && bytes.HasSuffix(data[:mismatch.Offset], []byte(name+`"`))
	}
	return false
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
