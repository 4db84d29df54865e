package locate

import (
	"bytes"
	"encoding"
	"encoding/json"
	"errors"
	"reflect"

	"github.com/goccy/go-json/jsontext"
	jsonv2 "github.com/goccy/go-json/v2"

	"github.com/idmint/idmint/internal/idtype"
)

// methodCall is a value or name that is about to go to an unmarshaler.
type methodCall struct {
	target any
	value  jsontext.Value
	end    int64 // in the document
	isName bool
}

func (c methodCall) isScalar() bool { return c.value.Kind() != '{' && c.value.Kind() != '[' }

func (c methodCall) idType() *idtype.Description { return idtype.Of(reflect.TypeOf(c.target).Elem()) }

func (c methodCall) isMaskedName() bool { return c.isName && c.idType() != nil && c.idType().Masked }

// isWrongKind reports whether the target reads only text, and the value is none.
func (c methodCall) isWrongKind() bool {
	_, readsJSON := c.target.(json.Unmarshaler)
	return !readsJSON && c.value.Kind() != '"' && c.value.Kind() != 'n'
}

func (c methodCall) run() error {
	if u, ok := c.target.(json.Unmarshaler); ok && !c.isName {
		return u.UnmarshalJSON(c.value.Clone())
	}
	if u, ok := c.target.(encoding.TextUnmarshaler); ok && c.value.Kind() == '"' {
		text, _ := jsontext.AppendUnquote(nil, c.value) // fails only on invalid UTF-8, which it replaces
		return u.UnmarshalText(text)
	}
	return nil
}

// endsName reports whether the name of a member ends at the offset.
func endsName(data []byte, offset int64) bool {
	return offset <= int64(len(data)) && bytes.HasPrefix(bytes.TrimLeft(data[offset:], " \t\r\n"), []byte(":"))
}

// watch decodes the document again, and calls visit in place of each unmarshaler.
func (f Failure) watch(options jsonv2.Options, visit func(methodCall) (stop bool)) error {
	intercept := func(dec *jsontext.Decoder, target any) error {
		value, err := dec.ReadValue()
		if err != nil {
			return err
		}
		end := dec.InputOffset()
		if visit(methodCall{target, value, end, endsName(f.Data, end)}) {
			return &jsontext.SyntacticError{Err: errors.New("found")} // the one kind of error that stops the decoding
		}
		return nil
	}
	return jsonv2.Unmarshal(f.Data, f.Target, options, jsonv2.WithUnmarshalers(jsonv2.JoinUnmarshalers(
		jsonv2.UnmarshalFromFunc(func(dec *jsontext.Decoder, u json.Unmarshaler) error { return intercept(dec, u) }),
		jsonv2.UnmarshalFromFunc(func(dec *jsontext.Decoder, u encoding.TextUnmarshaler) error { return intercept(dec, u) }),
	)))
}
