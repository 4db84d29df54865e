package jsonx

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	gojson "github.com/goccy/go-json"
	"github.com/goccy/go-json/jsontext"
	jsonv2 "github.com/goccy/go-json/v2"

	"github.com/idmint/idmint/internal/idtype"
)

// Unmarshal reads one JSON value into the pointer v, as encoding/json does,
// except that a number read into an interface is a json.Number.
//
// A bad ID gives a [*PathError], as does a value of the wrong type. Reading stops at
// the first error, and may leave v partly filled.
func Unmarshal(data []byte, v any) error { return unmarshal(data, v, false, nil) }

var decodeOptions = jsonv2.JoinOptions(
	exactNumbers(),
	gojson.DefaultOptionsV1(),
	gojson.ReportErrorsWithLegacySemantics(false), // those errors have no path
	jsonv2.WithUnmarshalers(jsonv2.UnmarshalFunc(readNumber)),
)

// exactNumbers returns the option that reads a number into an interface as a json.Number.
// goccy has no constructor for it, but passes it to a method after UseNumber.
func exactNumbers() jsonv2.Options {
	var passed optionsReceiver
	source := gojson.NewDecoder(strings.NewReader("0"))
	source.UseNumber()
	_ = source.Decode(&passed) // a number always decodes
	return passed.options
}

type optionsReceiver struct{ options jsonv2.Options }

func (r *optionsReceiver) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	r.options = jsonv2.JoinOptions(in.Options())
	return in.SkipValue()
}

// readNumber replaces the engine's own reading, which takes any string for a number.
func readNumber(data []byte, number *json.Number) error {
	text := jsontext.Value(data)
	if unquoted, err := jsontext.AppendUnquote(nil, data); err == nil {
		text = unquoted
	}
	switch {
	case string(data) == "null":
	case text.Kind() == '0' && text.IsValid() && !bytes.ContainsAny(text, whitespace):
		*number = json.Number(text)
	default:
		return strconv.ErrSyntax
	}
	return nil
}

// unmarshal reads data into v. If data is the last value read from a stream, the
// path of an error starts at the root of that stream.
func unmarshal(data []byte, v any, disallowUnknownFields bool, stream *jsontext.Decoder) error {
	if value := reflect.ValueOf(v); value.Kind() != reflect.Pointer || value.IsNil() {
		return fmt.Errorf("%w: %w", errBadTarget, &json.InvalidUnmarshalError{Type: reflect.TypeOf(v)})
	}
	target := targetOf(reflect.TypeOf(v))
	err := explain(target.decode(data, v, disallowUnknownFields), data, stream)
	if err == nil && target.hasQuotedText {
		return checkParts(v, requireFinite)
	}
	return err
}

// target says what a Go type holds, at any depth.
type target struct {
	fault         error
	hasQuotedText bool        // a boolean or string that is tagged ",string"
	foldsNames    atomic.Bool // matching exact names first is unsafe, or has failed before
}

func (tg *target) decode(data []byte, v any, disallowUnknownFields bool) error {
	if tg.fault != nil {
		return tg.fault
	}
	// Only the legacy rule reads quoted text. It also reads "NaN" as a float.
	quoting := gojson.StringifyWithLegacySemantics(tg.hasQuotedText)

	// Exact names take a tenth less time to read, and most documents have no others.
	if !tg.foldsNames.Load() {
		err := jsonv2.Unmarshal(data, v, decodeOptions, quoting, jsonv2.MatchCaseInsensitiveNames(false), jsonv2.RejectUnknownMembers(true))
		if !errors.Is(err, jsonv2.ErrUnknownName) {
			return err
		}
		tg.foldsNames.Store(true)
	}
	return jsonv2.Unmarshal(data, v, decodeOptions, quoting, jsonv2.RejectUnknownMembers(disallowUnknownFields))
}

var targetOf = perType(func(t reflect.Type) *target {
	parts := idtype.Parts(t, isVisible)
	made := &target{hasQuotedText: slices.ContainsFunc(parts, isQuotedText)}
	made.foldsNames.Store(slices.ContainsFunc(parts, allowsOneTry))
	if i := slices.IndexFunc(parts, hasOnlyUnmarshalJSONFrom); i >= 0 {
		made.fault = fmt.Errorf("%w: %v needs an UnmarshalJSON method beside its UnmarshalJSONFrom", errBadTarget, parts[i].Type)
	}
	return made
})

func isQuotedText(part reflect.StructField) bool {
	kind := indirect(part.Type).Kind()
	return hasOption(part, "string") && (kind == reflect.Bool || kind == reflect.String)
}

// allowsOneTry is true for a user's method, which must not run twice, and for a map, which
// takes the names that are not exact if it is embedded.
func allowsOneTry(part reflect.StructField) bool {
	t := part.Type
	isKnown := idtype.Of(t) != nil || t == reflect.TypeFor[time.Time]() || isDeletedAt(t)
	return unmarshalsItself(t) && !isKnown || t.Kind() == reflect.Interface || t.Kind() == reflect.Map
}

// hasOnlyUnmarshalJSONFrom finds Go 1.27's method, which the engine does not call.
func hasOnlyUnmarshalJSONFrom(part reflect.StructField) bool {
	_, found := reflect.PointerTo(part.Type).MethodByName("UnmarshalJSONFrom")
	return found && !unmarshalsItself(part.Type) && part.Type != reflect.TypeFor[json.Number]()
}
