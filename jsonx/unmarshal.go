package jsonx

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"
	"strings"

	gojson "github.com/goccy/go-json"
	"github.com/goccy/go-json/jsontext"
	jsonv2 "github.com/goccy/go-json/v2"

	"github.com/idmint/idmint/jsonx/internal/locate"
	"github.com/idmint/idmint/jsonx/internal/twin"
)

// Unmarshal reads one JSON value into the pointer v, as encoding/json does,
// except that a number read into an interface is a json.Number.
//
// A bad ID gives a [*PathError], as does a value of the wrong type. To find the
// path, the document is decoded again, so UnmarshalJSON methods may run more than
// once. After any error, v may be partly filled.
func Unmarshal(data []byte, v any) error { return lenient.unmarshal(data, v, nil) }

// PathError says where a document holds a bad ID, or another value that does not fit.
type PathError struct {
	// Path leads to the value or map key, as in `items[3].ownerId` or
	// `scores["1z!"]`. It spells names as the document does, cut short with "..."
	// after 64 bytes, and is empty for the document as a whole. It ends at a
	// value that has its own UnmarshalJSON method, and before a masked key that is refused.
	Path string

	// Err is the cause. For a bad ID it is, or wraps, a *types.Error with the input
	// and the reason. For a wrong type it wraps a *json.UnmarshalTypeError.
	Err error
}

func (e *PathError) Error() string {
	if e.Path == "" {
		return e.Err.Error()
	}
	return e.Path + ": " + e.Err.Error()
}

// Unwrap returns Err, so that errors.Is finds types.ErrSyntax or types.ErrRange.
func (e *PathError) Unwrap() error { return e.Err }

// decoding holds one set of options, in the forms that the three decoders take.
type decoding struct {
	disallowUnknownFields bool
	v1                    gojson.DecodeOptionFunc
	v2                    jsonv2.Options
}

var (
	lenient = newDecoding(false)
	strict  = newDecoding(true)
)

func newDecoding(disallowUnknownFields bool) *decoding {
	// goccy offers these settings only on a Decoder, which is slower than its
	// Unmarshal, so their flags are copied from one.
	model := gojson.NewDecoder(strings.NewReader("null"))
	model.UseNumber()
	if disallowUnknownFields {
		model.DisallowUnknownFields()
	}
	var settings gojson.DecodeOption
	_ = model.DecodeWithOption(new(any), func(o *gojson.DecodeOption) { settings = *o }) // null always decodes

	return &decoding{
		disallowUnknownFields: disallowUnknownFields,
		v1:                    func(o *gojson.DecodeOption) { o.Flags |= settings.Flags },
		v2: jsonv2.JoinOptions(
			gojson.DefaultOptionsV1(),
			gojson.ReportErrorsWithLegacySemantics(false), // saves a pass over the input
			gojson.StringifyWithLegacySemantics(false),    // refuses "NaN" and "+7"
			jsonv2.RejectUnknownMembers(disallowUnknownFields),
		),
	}
}

// unmarshal reads data into v. If data is the last value read from a stream, the
// path of an error starts at the root of that stream.
func (d *decoding) unmarshal(data []byte, v any, stream *jsontext.Decoder) error {
	err := d.decode(data, v)
	if err == nil {
		return nil
	}
	path, found, err := locate.Fault(locate.Failure{
		Data: data, Target: v, Options: d.v2, Stream: stream,
		Err: err, Nested: errors.As(err, new(*PathError)),
	})
	if found {
		return &PathError{path, err}
	}
	return err
}

// decode uses the fastest decoder that reads data as encoding/json does.
func (d *decoding) decode(data []byte, v any) error {
	target := twin.Of(reflect.TypeOf(v))
	traits := target.Traits(v)

	// v2 is stricter in places, so only the others decide that a document is in error.
	if traits&(twin.Irregular|twin.Dynamic|twin.Unmarshaler) == 0 && d.decodeFast(data, v, target) {
		return nil
	}

	// v1 takes "NaN" and "+7" for a number that is tagged ",string", keeps a byte
	// slice on null, and drops some pointers that interfaces hold. But encoding/json
	// misreads an ID that is tagged ",string".
	v1Differs := traits&(twin.Quoted|twin.Chained) != 0 || traits&twin.Bytes != 0 && bytes.Contains(data, []byte("null"))
	if !v1Differs || traits&twin.QuotedID != 0 || !gojson.Valid(data) {
		return gojson.UnmarshalWithOption(data, v, d.v1)
	}
	standard := json.NewDecoder(bytes.NewReader(data))
	standard.UseNumber()
	if d.disallowUnknownFields {
		standard.DisallowUnknownFields()
	}
	return standard.Decode(v)
}

// Decoding takes about a tenth less time if names need not be compared in either case.
var exactNames = jsonv2.JoinOptions(lenient.v2, jsonv2.MatchCaseInsensitiveNames(false), jsonv2.RejectUnknownMembers(true))

func (d *decoding) decodeFast(data []byte, v any, target *twin.Twin) (ok bool) {
	if target.Inexact.Load() {
		return jsonv2.Unmarshal(data, v, d.v2) == nil
	}
	err := jsonv2.Unmarshal(data, v, exactNames)
	if errors.Is(err, jsonv2.ErrUnknownName) {
		target.Inexact.Store(true)
	}
	return err == nil
}
