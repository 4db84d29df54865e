// Package locate finds the path of a decoding error. It decodes the document once
// more and watches every unmarshaler, so goccy alone matches names to fields.
package locate

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"

	gojson "github.com/goccy/go-json"
	"github.com/goccy/go-json/jsontext"
	jsonv2 "github.com/goccy/go-json/v2"

	"github.com/idmint/idmint/types"
)

// Failure is an error from goccy's v1 or encoding/json, and the call that returned it.
type Failure struct {
	Data    []byte
	Target  any
	Options jsonv2.Options    // the call's options, as v2 takes them
	Stream  *jsontext.Decoder // has just read Data; nil if Data is a whole document
	Err     error
	Nested  bool // Err comes from an unmarshaler that called jsonx itself
}

// Fault returns the error to report for a failure, and its path if that is found.
// Errors of goccy's types get those of encoding/json, which callers already test for.
func Fault(f Failure) (path string, found bool, cause error) {
	switch err := f.Err.(type) { //nolint:errorlint // an error that a method has wrapped is the method's own
	case *gojson.InvalidUnmarshalError:
		return "", false, &json.InvalidUnmarshalError{Type: err.Type}
	case *gojson.SyntaxError:
		return "", false, cmp.Or(json.Unmarshal(f.Data, new(json.RawMessage)), f.Err)
	}
	var end int64
	mismatch := mismatchIn(f.Err)
	switch {
	case !f.Nested && isBadTarget(f.Data, mismatch, f.Err):
		return "", false, fmt.Errorf("%w: %w", ErrBadTarget, withStandardType(f.Err))
	case f.Nested || isBadID(f.Err):
		end, cause = f.findRefusal()
	default:
		end, cause = f.findOther(mismatch)
	}
	if cause == nil {
		return "", false, withStandardType(f.Err)
	}
	return joinPaths(pathOfLastRead(f.Stream), pathAt(f.Data, end)), true, cause
}

func isBadID(err error) bool { return errors.As(err, new(*types.Error)) }

// findRefusal returns the end of the first value that its unmarshaler refuses, and the error.
//
// Running a nested unmarshaler again would double the work at each level. So a
// value that is over half of the document is not run, and is taken to be at fault
// if no other is. The work then doubles only where the size halves.
func (f Failure) findRefusal() (end int64, cause error) {
	_ = f.watch(gojson.DefaultOptionsV1(), func(call methodCall) (stop bool) {
		if f.Nested && len(call.value) > len(f.Data)/2 {
			end, cause = call.end, f.Err
		} else if err := call.run(); err != nil && (f.Nested || isBadID(err)) {
			end, cause = call.end, err
			return true
		}
		return false
	})
	return end, cause
}

// findOther finds a wrong type, an unknown field, or a scalar such as a time that
// its unmarshaler refuses. mismatch is nil unless the failure is a wrong type.
func (f Failure) findOther(mismatch *json.UnmarshalTypeError) (end int64, cause error) {
	badlyQuoted := strings.HasPrefix(f.Err.Error(), "json: invalid use of ,string")
	options := jsonv2.JoinOptions(f.Options, gojson.StringifyWithLegacySemantics(!badlyQuoted))
	again := f.watch(options, func(call methodCall) (stop bool) {
		switch {
		case mismatch != nil && mismatch.Type == reflect.TypeOf(call.target).Elem():
			if call.isWrongKind() || call.run() != nil {
				end, cause = call.end, wrongTypeError{mismatch}
			}
		case call.isScalar():
			if refusal := call.run(); refusal != nil && refusal.Error() == f.Err.Error() {
				end, cause = call.end, f.Err
			}
		}
		return cause != nil
	})
	var fault *jsonv2.SemanticError
	switch {
	case cause != nil || !errors.As(again, &fault):
		return end, cause
	case mismatch != nil && mismatch.Type == fault.GoType:
		return fault.ByteOffset + 1, wrongTypeError{mismatch}
	case badlyQuoted && fault.GoType != nil && strings.HasSuffix(f.Err.Error(), fault.GoType.String()):
		return fault.ByteOffset + 1, f.Err
	case errors.Is(fault, jsonv2.ErrUnknownName) && strings.HasPrefix(f.Err.Error(), "json: unknown field"):
		return fault.ByteOffset + 1, errors.New("unknown field")
	}
	return 0, nil
}
