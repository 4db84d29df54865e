package jsonx

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"strings"

	gojson "github.com/goccy/go-json"
	jsonv2 "github.com/goccy/go-json/v2"

	"github.com/idmint/idmint/types"
)

// locate adds a path to err where it can. It decodes data once more and watches
// every unmarshaler, so the rules that match names to fields stay goccy's.
//
// A method that failed inside this package must not be called again: nested ones
// would double the work at each level.
func (d *decoding) locate(data []byte, v any, err error) error {
	var located, inner *PathError
	var mismatch *gojson.UnmarshalTypeError
	switch {
	case errors.As(err, &mismatch) && isBadTarget(data, mismatch):
		return fmt.Errorf("%w: %w", errBadTarget, standardTypeError(mismatch))
	case errors.As(err, &inner):
		located = locateInner(data, v, err, inner)
	case badID(err) != nil:
		located = locateID(data, v)
	default:
		located = d.locateOther(data, v, err)
	}
	if located == nil {
		return standardError(data, err)
	}
	located.document = string(bytes.Trim(data, whitespace))
	return located
}

// badID returns the *types.Error in err's chain, or nil.
func badID(err error) *types.Error {
	var bad *types.Error
	errors.As(err, &bad)
	return bad
}

// locateOther finds a wrong type, an unknown field, or a scalar such as a time
// that its method refuses.
func (d *decoding) locateOther(data []byte, v any, err error) (located *PathError) {
	var mismatch *gojson.UnmarshalTypeError
	isMismatch := errors.As(err, &mismatch)
	again := watch(data, v, d.plain, func(call methodCall) bool {
		switch {
		case isMismatch && mismatch.Type == reflect.TypeOf(call.target).Elem():
			if call.isWrongKind() || call.run() != nil {
				located = &PathError{Path: pathAt(data, call.end), Err: typeError{standardTypeError(mismatch)}}
			}
		case call.isScalar():
			if refusal := call.run(); refusal != nil && refusal.Error() == err.Error() {
				located = &PathError{Path: pathAt(data, call.end), Err: err}
			}
		}
		return located != nil
	})
	var fault *jsonv2.SemanticError
	if located != nil || !errors.As(again, &fault) {
		return located
	}
	switch {
	case isMismatch && mismatch.Type == fault.GoType:
		return &PathError{Path: pathAt(data, fault.ByteOffset+1), Err: typeError{standardTypeError(mismatch)}}
	case errors.Is(fault, jsonv2.ErrUnknownName) && strings.HasPrefix(err.Error(), "json: unknown field"):
		return &PathError{Path: pathAt(data, fault.ByteOffset+1), Err: errors.New("unknown field")}
	}
	return nil
}
