package types

import (
	"database/sql"
	"encoding"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"net/url"
	"reflect"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"github.com/idmint/idmint/internal/dialect"
	"github.com/idmint/idmint/internal/idtype"
)

// Some libraries set a named integer directly, or respell a value, unless its type has
// a method of theirs. The module ecosystem tests these methods with the libraries.

func (m sharedMethods[T]) unmarshalText(text string) error {
	return any(m.id).(encoding.TextUnmarshaler).UnmarshalText([]byte(text))
}

func (m sharedMethods[T]) unmarshalBinary(data []byte) error {
	return any(m.id).(encoding.BinaryUnmarshaler).UnmarshalBinary(data)
}

func (m sharedMethods[T]) scan(stored any) error { return any(m.id).(sql.Scanner).Scan(stored) }

// unmarshalInput reads a value in a request. An empty one is zero, as if it were left out.
func (m sharedMethods[T]) unmarshalInput(text string) error {
	if text == "" {
		var zero T
		return m.Set(zero, nil)
	}
	return m.Set(Parse[T](text))
}

// UnmarshalParam is for gin, echo and oapi-codegen. Some routers leave a path's values
// escaped, so it refuses a text that is another ID once unescaped: "C%2FUSD" and "C/USD"
// are both RONUUIDs. A text with a slash was not escaped.
func (m sharedMethods[T]) UnmarshalParam(param string) error {
	if unescaped, err := url.PathUnescape(param); err == nil && unescaped != param && !strings.Contains(param, "/") {
		if _, err := Parse[T](unescaped); err == nil {
			return errorOf(idtype.For[T](), []byte(param), "it is ambiguous, because it is another ID once unescaped: "+
				"send a RONUUID as dashed hex, or read the path with adapt.PathID", ErrSyntax)
		}
	}
	return m.unmarshalInput(param)
}

// Receiver hides the ID's kind in a struct, so that huma calls UnmarshalText.
func (m sharedMethods[T]) Receiver() reflect.Value {
	return reflect.ValueOf(&inputReceiver{m.unmarshalInput}).Elem()
}

type inputReceiver struct{ unmarshal func(string) error }

func (r *inputReceiver) UnmarshalText(text []byte) error { return r.unmarshal(string(text)) }

// MarshalGQL is for gqlgen, and has no error to return. It writes an invalid ID as String
// prints it, which no parser reads.
func (m sharedMethods[T]) MarshalGQL(w io.Writer) {
	quoted, err := (*m.id).MarshalJSON()
	if err != nil {
		quoted = strconv.AppendQuote(nil, (*m.id).String())
	}
	_, _ = w.Write(quoted)
}

// UnmarshalGQL is for gqlgen.
func (m sharedMethods[T]) UnmarshalGQL(value any) error { return m.readString(value, m.unmarshalInput) }

// UnmarshalTOML is for BurntSushi/toml.
func (m sharedMethods[T]) UnmarshalTOML(value any) error { return m.readString(value, m.unmarshalText) }

// UnmarshalYAML is for goccy/go-yaml.
func (m sharedMethods[T]) UnmarshalYAML(decode func(any) error) error {
	var value any
	if err := decode(&value); err != nil {
		return err
	}
	return m.readString(value, m.unmarshalText)
}

// readString takes only a string. A library that has read a bare 0x1f as a
// number cannot tell it from the ID "31".
func (m sharedMethods[T]) readString(value any, read func(string) error) error {
	text, ok := value.(string)
	if !ok {
		reason := fmt.Sprintf("it was read as a %T, which loses its spelling: put it in quotes", value)
		return notTextError(idtype.For[T](), fmt.Append(nil, value), reason)
	}
	return read(text)
}

// UnmarshalMapstructure is for viper and mapstructure. It takes a number only where JSON
// does. A RONUUID with no prefix also takes 16 bytes, which is how pgx's maps hold it.
func (m sharedMethods[T]) UnmarshalMapstructure(value any) error {
	own, v := idtype.For[T](), reflect.Indirect(reflect.ValueOf(value))
	if !v.IsValid() {
		return nil
	}
	if other := idtype.Of(v.Type()); other != nil {
		if other != own && (other.Plain != own || other.Masked) {
			return notTextError(own, fmt.Append(nil, v), "it is a "+other.Name)
		}
		return m.Set(v.Convert(own.Type).Interface().(T), nil)
	}
	isText := v.Kind() == reflect.String && v.Type() != reflect.TypeFor[json.Number]()
	switch number, isNumber := exactNumber(v); {
	case isText && v.Len() == 0:
		return m.unmarshalInput("")
	case isText:
		return m.unmarshalText(v.String())
	case isNumber && own.ReadsNumbers:
		return m.scan(number)
	case own.Storage == dialect.UUID && own.Prefix == "" && v.CanConvert(own.Type) && v.Len() == len(uuid.Nil):
		return m.Set(checked(v.Convert(own.Type).Interface().(T)))
	}
	return m.readString(value, m.unmarshalText)
}

// exactNumber returns what Scan takes for v, if v is an integer that has not been rounded.
func exactNumber(v reflect.Value) (number any, ok bool) {
	const exactFloats = 1 << 53
	switch {
	case v.CanInt():
		return v.Int(), true
	case v.CanUint():
		return v.Uint(), true
	case v.CanFloat():
		return int64(v.Float()), v.Float() == math.Trunc(v.Float()) && math.Abs(v.Float()) < exactFloats
	}
	return v.String(), v.Kind() == reflect.String
}

// ScanRedis reads a string that holds either form: go-redis and some msgpack libraries
// write the binary form as a string, and programs write the text.
func (m sharedMethods[T]) ScanRedis(value string) error {
	d, err := idtype.For[T](), m.unmarshalText(value)
	if err == nil {
		return nil
	}
	// Like a database, a cache may hold the member of an enum that a newer program added.
	if token, notToken := ParseToken(value); d.Members != nil && notToken == nil {
		return m.scan(int64(token))
	}
	// A masked binary form is random and checks itself. In any other type, a mistyped
	// text of 8 or 16 bytes could pass for one.
	if (d.Masked || !looksLikeText(value)) && m.unmarshalBinary([]byte(value)) == nil {
		return nil
	}
	return err
}

// looksLikeText is false for the binary form of every Snowflake44 before the year
// 2095, which starts with a byte below the minus sign.
func looksLikeText(value string) bool {
	return value >= "-" && !strings.ContainsFunc(value, func(r rune) bool { return r < ' ' || r > '~' })
}

// UnmarshalMsgpack is for vmihailenco/msgpack. It reads one value: bin for the binary form, or str.
func (m sharedMethods[T]) UnmarshalMsgpack(data []byte) error {
	if string(data) == "\xc0" { // nil
		return m.scan(nil)
	}
	if content, ok := cutMsgpackHeader(data, 0xc4); ok {
		return m.unmarshalBinary(content)
	}
	if content, ok := cutMsgpackHeader(data, 0xd9); ok {
		return m.ScanRedis(string(content))
	}
	if len(data) > 0 && int(data[0]) == 0xa0+len(data)-1 && data[0] <= 0xbf { // fixstr
		return m.ScanRedis(string(data[1:]))
	}
	return notTextError(idtype.For[T](), data, "it must be a MessagePack str or bin")
}

// cutMsgpackHeader returns the content of a value whose code is first, first+1 or
// first+2, which give its length in 1, 2 or 4 bytes.
func cutMsgpackHeader(data []byte, first byte) (content []byte, ok bool) {
	if len(data) == 0 || data[0]-first > 2 {
		return nil, false
	}
	headerLen := 1 + 1<<(data[0]-first)
	if len(data) < headerLen {
		return nil, false
	}
	var length uint64
	for _, b := range data[1:headerLen] {
		length = length<<8 | uint64(b)
	}
	return data[headerLen:], length == uint64(len(data)-headerLen)
}

// ValidatorValue is for go-playground/validator. It is empty for zero and for an
// invalid ID, so that "required" refuses them.
func (m sharedMethods[T]) ValidatorValue() any {
	id := *m.id
	text, err := id.AppendText(nil)
	if err != nil || id.IsZero() || !id.IsValid() {
		return ""
	}
	return string(text)
}

// EncodeValues is for go-querystring. It writes zero as the empty string, because that
// library passes zero for a nil pointer.
func (m sharedMethods[T]) EncodeValues(key string, values *url.Values) error {
	text, err := (*m.id).AppendText(nil)
	if err != nil {
		return err
	}
	if (*m.id).IsZero() {
		text = nil
	}
	values.Add(key, string(text))
	return nil
}
