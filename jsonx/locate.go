package jsonx

import (
	"bytes"
	"encoding"
	"encoding/json"
	"errors"

	gojson "github.com/goccy/go-json"
	"github.com/goccy/go-json/jsontext"
	jsonv2 "github.com/goccy/go-json/v2"

	"github.com/idmint/idmint/types"
)

// badID returns the *types.Error in err's chain, or nil.
func badID(err error) *types.Error {
	var bad *types.Error
	errors.As(err, &bad)
	return bad
}

// locate adds a path to the error of a bad ID. It decodes data once more and
// watches every unmarshaler, so the rules that match names to fields stay goccy's.
func locate(data []byte, v any, err error) error {
	l := locator{data: data}
	watch := jsonv2.WithUnmarshalers(jsonv2.JoinUnmarshalers(
		jsonv2.UnmarshalFromFunc(func(dec *jsontext.Decoder, u json.Unmarshaler) error { return l.decode(dec, u) }),
		jsonv2.UnmarshalFromFunc(func(dec *jsontext.Decoder, u encoding.TextUnmarshaler) error { return l.decode(dec, u) }),
	))
	_ = jsonv2.Unmarshal(data, v, gojson.DefaultOptionsV1(), watch) // the outcome is in l
	if l.found == nil {
		return err
	}
	return l.found
}

type locator struct {
	data  []byte
	found *PathError
}

// decode gives the next value or name to target, as the first pass did.
func (l *locator) decode(dec *jsontext.Decoder, target any) error {
	value, err := dec.ReadValue()
	if err != nil {
		return err
	}
	isName := bytes.HasPrefix(bytes.TrimLeft(l.data[dec.InputOffset():], whitespace), []byte(":"))
	err = callUnmarshaler(target, value, isName)
	if badID(err) == nil {
		return err
	}
	l.found = errorWithin(value, err)
	l.found.Path = joinPaths(pathAt(l.data, dec.InputOffset()), l.found.Path)
	return &jsontext.SyntacticError{Err: err} // the one kind of error that stops the decoding
}

func callUnmarshaler(target any, value jsontext.Value, isName bool) error {
	if u, ok := target.(json.Unmarshaler); ok && !isName {
		return u.UnmarshalJSON(value.Clone())
	}
	if u, ok := target.(encoding.TextUnmarshaler); ok && value.Kind() == '"' {
		text, _ := jsontext.AppendUnquote(nil, value) // fails only on invalid UTF-8, which it replaces
		return u.UnmarshalText(text)
	}
	return nil
}

// errorWithin places err inside a value that a type's own UnmarshalJSON refused.
// If that did not use this package, the refused input is sought in the value.
func errorWithin(value jsontext.Value, err error) *PathError {
	var inner *PathError
	switch {
	case !errors.As(err, &inner):
		return &PathError{pathOfOnly(badID(err).Input, value), err}
	case errors.Is(inner, err): // nothing wraps it
		return &PathError{inner.Path, inner.Err}
	}
	return &PathError{inner.Path, err}
}

// pathAt returns the path of the value or name that ends at end. It reads data
// afresh: the decoder that goccy lends takes quadratic time to list its levels.
func pathAt(data []byte, end int64) string {
	dec := jsontext.NewDecoder(bytes.NewReader(data), gojson.DefaultOptionsV1())
	for dec.InputOffset() < end {
		if _, err := dec.ReadToken(); err != nil {
			break
		}
	}
	return pathOfLastRead(dec)
}

// pathOfOnly returns the path of input in value, or "" unless it occurs just once.
func pathOfOnly(input string, value jsontext.Value) (path string) {
	dec := jsontext.NewDecoder(bytes.NewReader(value), gojson.DefaultOptionsV1())
	seen := false
	for token, err := dec.ReadToken(); err == nil; token, err = dec.ReadToken() {
		if token.String() != input {
			continue
		}
		if seen {
			return ""
		}
		path, seen = pathOfLastRead(dec), true
	}
	return path
}
