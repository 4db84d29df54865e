package types

import (
	"encoding"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"net/url"
	"reflect"
	"strconv"
	"strings"

	"github.com/idmint/idmint/internal/idtype"
)

// Some libraries set a named integer directly, or respell a value, unless its type
// has a method of theirs. This file has what those methods do, and hooks_gen.go
// gives them to each type. The module ecosystem tests them with the libraries.

//go:generate go test -run TestGeneratedHooksAreCurrent -update-hooks

// hooked is a pointer to an ID.
type hooked[T AnyID] interface {
	*T
	encoding.BinaryUnmarshaler
	Scan(src any) error
}

// unmarshalString takes only a string. A library that has read a bare 0x1f as a
// number cannot tell it from the ID "31".
func unmarshalString[T AnyID](id *T, value any) error {
	text, ok := value.(string)
	if !ok {
		return refusal[T](fmt.Append(nil, value), fmt.Sprintf("it was read as a %T, which loses its spelling: put it in quotes", value))
	}
	return decodeInto(id, Parse[T], text)
}

func unmarshalYAML[T AnyID](id *T, decode func(any) error) error {
	var value any
	if err := decode(&value); err != nil {
		return err
	}
	return unmarshalString(id, value)
}

// bindString reads the text, or the empty string as zero. For a type that reads a
// bare JSON number, digits are the stored integer here too.
func bindString[T AnyID, P hooked[T]](id P, text string) error {
	digits := text != "" && strings.Trim(text, "0123456789") == ""
	if own := idtype.For[T](); digits && own.ReadsNumbers && own.Check() == nil {
		return id.Scan(text)
	}
	return unmarshalParam(id, Parse[T], text)
}

// unmarshalMapstructure reads a string as text. A type with no prefix also takes its
// stored form as a number or as 16 bytes, which is how maps of database rows hold it.
func unmarshalMapstructure[T AnyID, P hooked[T]](id P, value any) error {
	own, v := idtype.For[T](), reflect.Indirect(reflect.ValueOf(value))
	if !v.IsValid() {
		return nil
	}
	if other := idtype.Of(v.Type()); other != nil {
		if other != own && (other.Plain != own || other.Masked) {
			return refusal[T](fmt.Append(nil, v), "it is a "+other.Name)
		}
		*id = v.Convert(own.Type).Interface().(T)
		return nil
	}
	if v.Kind() == reflect.String && v.Type() != reflect.TypeFor[json.Number]() {
		return bindString(id, v.String())
	}
	if stored, ok := storedForm(v, own.Type.Kind()); ok && own.Prefix == "" && own.Check() == nil {
		return id.Scan(stored)
	}
	return unmarshalString(id, value)
}

// storedForm returns what Scan takes for v, if v is exactly a value of that kind.
func storedForm(v reflect.Value, kind reflect.Kind) (stored any, ok bool) {
	const exactFloats = 1 << 53
	switch {
	case kind == reflect.Array:
		if array := reflect.TypeFor[RONUUID](); v.CanConvert(array) && v.Len() == array.Len() {
			return v.Convert(array).Interface().(RONUUID).UUID().String(), true
		}
	case v.CanInt():
		return v.Int(), true
	case v.CanUint():
		return v.Uint(), true
	case v.CanFloat():
		return int64(v.Float()), v.Float() == math.Trunc(v.Float()) && math.Abs(v.Float()) < exactFloats
	case v.Kind() == reflect.String:
		return v.String(), true
	}
	return nil, false
}

// unmarshalTextOrBinary reads a string that holds either form: go-redis and some
// msgpack libraries write the binary form as a string, and programs write the text.
func unmarshalTextOrBinary[T AnyID, P hooked[T]](id P, value string) error {
	err := decodeInto(id, Parse[T], value)
	// A masked binary form is random and checks itself. In any other type, a mistyped
	// text of 8 or 16 bytes could pass for one.
	if err != nil && (idtype.For[T]().Masked || !looksLikeText(value)) && id.UnmarshalBinary([]byte(value)) == nil {
		return nil
	}
	return err
}

// looksLikeText is false for the binary form of every Snowflake44 before the year
// 2095, which starts with a byte below the minus sign.
func looksLikeText(value string) bool {
	return value >= "-" && !strings.ContainsFunc(value, func(r rune) bool { return r < ' ' || r > '~' })
}

// unmarshalMsgpack reads one MessagePack value: bin for the binary form, or str.
func unmarshalMsgpack[T AnyID, P hooked[T]](id P, data []byte) error {
	if string(data) == "\xc0" { // nil
		return id.Scan(nil)
	}
	if content, ok := cutMsgpackHeader(data, 0xc4); ok {
		return id.UnmarshalBinary(content)
	}
	if content, ok := cutMsgpackHeader(data, 0xd9); ok {
		return unmarshalTextOrBinary(id, string(content))
	}
	if len(data) > 0 && int(data[0]) == 0xa0+len(data)-1 && data[0] <= 0xbf { // fixstr
		return unmarshalTextOrBinary(id, string(data[1:]))
	}
	return refusal[T](data, "it must be a MessagePack str or bin")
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

// marshalGQL has no error to return. An invalid ID is written as String prints
// it, which no parser reads.
func marshalGQL(id fmt.Stringer, w io.Writer) {
	_, _ = io.WriteString(w, strconv.Quote(id.String()))
}

// validatorValue is empty for zero and for an invalid ID, so that "required" refuses them.
func validatorValue[T AnyID](id T) any {
	text, err := id.AppendText(nil)
	if err != nil || id.IsZero() {
		return ""
	}
	return string(text)
}

// encodeValues writes zero as the empty string, because go-querystring passes zero
// for a nil pointer.
func encodeValues[T AnyID](id T, key string, values *url.Values) error {
	text, err := id.AppendText(nil)
	if err != nil {
		return err
	}
	if id.IsZero() {
		text = nil
	}
	values.Add(key, string(text))
	return nil
}

// textReceiver hides the ID's kind in a struct, so that huma calls UnmarshalText.
func textReceiver(id encoding.TextUnmarshaler) reflect.Value {
	return reflect.ValueOf(&struct{ encoding.TextUnmarshaler }{id}).Elem()
}
