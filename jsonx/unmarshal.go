package jsonx

import (
	"reflect"
	"strings"

	gojson "github.com/goccy/go-json"
	jsonv2 "github.com/goccy/go-json/v2"
)

// Unmarshal reads one JSON value into the pointer v, as encoding/json does,
// except that a number read into an interface is a json.Number.
//
// A bad ID gives a [*PathError], as does a value of the wrong type. To find the
// path, the document is decoded again, so UnmarshalJSON methods may run more than
// once. After any error, v may be partly filled.
func Unmarshal(data []byte, v any) error { return lenient.unmarshal(data, v) }

// decoding holds one set of options in the forms that goccy's v1 and v2 take.
type decoding struct {
	general gojson.DecodeOptionFunc
	plain   jsonv2.Options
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
		general: func(o *gojson.DecodeOption) { o.Flags |= settings.Flags },
		plain: jsonv2.JoinOptions(
			gojson.DefaultOptionsV1(),
			gojson.ReportErrorsWithLegacySemantics(false), // saves a pass over the input
			jsonv2.RejectUnknownMembers(disallowUnknownFields),
		),
	}
}

func (d *decoding) unmarshal(data []byte, v any) error {
	// v2 is stricter in places, so v1 has the last word on what is an error.
	if plainTwin(reflect.TypeOf(v)) != nil && jsonv2.Unmarshal(data, v, d.plain) == nil {
		return nil
	}
	switch err := gojson.UnmarshalWithOption(data, v, d.general); err.(type) { //nolint:errorlint // only goccy's own
	case nil:
		return nil
	case *gojson.SyntaxError, *gojson.InvalidUnmarshalError:
		return standardError(data, err)
	default:
		return d.locate(data, v, err)
	}
}
