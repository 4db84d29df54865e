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
	var at fault
	mismatch := mismatchIn(f.Err)
	switch {
	case !f.Nested && isBadTarget(f.Data, mismatch, f.Err):
		return "", false, fmt.Errorf("%w: %w", ErrBadTarget, withStandardType(f.Err))
	case f.Nested || isBadID(f.Err):
		at = f.findRefusal()
	default:
		at = f.findOther(mismatch)
	}
	if at.cause == nil {
		return "", false, withStandardType(f.Err)
	}
	return joinPaths(pathOfLastRead(f.Stream, false), pathAt(f.Data, at.end, at.hideName)), true, at.cause
}

// fault is an error, and the end of the value or name that causes it.
type fault struct {
	cause    error
	end      int64
	hideName bool // the path ends before this name
}

// faultAt reports that a call's unmarshaler returned err. A refused key of a masked
// type may be the stored integer, which no error shows.
func faultAt(call methodCall, err error) fault {
	id := call.idType()
	if id != nil && id.Check() != nil {
		err = fmt.Errorf("%w: %w", ErrBadTarget, err)
	}
	return fault{err, call.end, call.isMaskedName()}
}

func isBadID(err error) bool { return errors.As(err, new(*types.Error)) }

// findRefusal finds the first value that its unmarshaler refuses.
//
// Running a nested unmarshaler again would double the work at each level. So a
// value that is over half of the document is not run, and is taken to be at fault
// if no other is. The work then doubles only where the size halves.
func (f Failure) findRefusal() (at fault) {
	_ = f.watch(gojson.DefaultOptionsV1(), func(call methodCall) (stop bool) {
		if f.Nested && len(call.value) > len(f.Data)/2 {
			at = faultAt(call, f.Err)
		} else if err := call.run(); err != nil && (f.Nested || isBadID(err)) {
			at = faultAt(call, err)
			return true
		}
		return false
	})
	return at
}

// findOther finds a wrong type, an unknown field, or a scalar such as a time that
// its unmarshaler refuses. mismatch is nil unless the failure is a wrong type.
func (f Failure) findOther(mismatch *json.UnmarshalTypeError) (at fault) {
	badlyQuoted := strings.HasPrefix(f.Err.Error(), "json: invalid use of ,string")
	options := jsonv2.JoinOptions(f.Options, gojson.StringifyWithLegacySemantics(!badlyQuoted))
	again := f.watch(options, func(call methodCall) (stop bool) {
		switch {
		case call.isMaskedName(): // no path may lead through a refused one
			if refusal := call.run(); refusal != nil {
				at = faultAt(call, refusal)
			}
		case mismatch != nil && mismatch.Type == reflect.TypeOf(call.target).Elem():
			if call.isWrongKind() || call.run() != nil {
				at = faultAt(call, wrongTypeError{mismatch})
			}
		case call.isScalar():
			if refusal := call.run(); refusal != nil && refusal.Error() == f.Err.Error() {
				at = faultAt(call, f.Err)
			}
		}
		return at.cause != nil
	})
	var met *jsonv2.SemanticError
	switch {
	case at.cause != nil || !errors.As(again, &met):
		return at
	case mismatch != nil && mismatch.Type == met.GoType:
		at.cause = wrongTypeError{mismatch}
	case badlyQuoted && met.GoType != nil && strings.HasSuffix(f.Err.Error(), met.GoType.String()):
		at.cause = f.Err
	case errors.Is(met, jsonv2.ErrUnknownName) && strings.HasPrefix(f.Err.Error(), "json: unknown field"):
		at.cause = errors.New("unknown field")
	}
	at.end = met.ByteOffset + 1
	return at
}
