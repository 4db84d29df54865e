package types

import (
	"bytes"
	"database/sql/driver"
	"encoding/binary"
	"encoding/json"
	"strconv"
)

const integerBinaryLen = 8

// integerFormat is the stored form that the integer types share.
type integerFormat[T IntegerID] struct {
	name      typeName
	fromInt64 func(int64) (T, error)
}

func (f *integerFormat[T]) value(id T) (driver.Value, error) {
	if _, err := f.fromInt64(int64(id)); err != nil {
		return nil, err
	}
	return int64(id), nil
}

func (f *integerFormat[T]) scan(id *T, src any) error {
	switch src := src.(type) {
	case nil:
		*id = 0
		return nil
	case int64:
		return decodeInto(id, f.fromInt64, src)
	case uint64:
		return decodeInto(id, f.parseDecimal, strconv.AppendUint(nil, src, 10))
	case []byte:
		return decodeInto(id, f.parseDecimal, src)
	case string:
		return decodeInto(id, f.parseDecimal, []byte(src))
	}
	return f.name.scanTypeError(src, "bigint")
}

// parseDecimal reads the stored integer, and never the ID's text: the Suid
// "123" is the integer 1091, so a guess would misread keys.
func (f *integerFormat[T]) parseDecimal(digits []byte) (T, error) {
	n, err := parseDecimal(f.name, digits, "the decimal digits of the stored integer, as a bigint column holds it, and not the ID's text")
	if err != nil {
		return 0, err
	}
	return f.fromInt64(n)
}

func (f *integerFormat[T]) appendBinary(b []byte, id T) ([]byte, error) {
	if _, err := f.fromInt64(int64(id)); err != nil {
		return b, err
	}
	return binary.BigEndian.AppendUint64(b, uint64(id)), nil
}

func (f *integerFormat[T]) unmarshalBinary(id *T, data []byte) error {
	if len(data) != integerBinaryLen {
		return f.name.binaryLengthError(data, integerBinaryLen)
	}
	return decodeInto(id, f.fromInt64, int64(binary.BigEndian.Uint64(data)))
}

// openQuote and closeQuote make a JSON string around a call of AppendText.
func openQuote(textLen int) []byte {
	return append(make([]byte, 0, textLen+len(`""`)), '"')
}

func closeQuote(b []byte, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	return append(b, '"'), nil
}

// unmarshalJSON reads a string with parseText, and a bare number with parseNumber,
// which is nil if the type reads only strings.
func unmarshalJSON[T AnyID](id *T, data []byte, parseText, parseNumber func([]byte) (T, error)) error {
	if last := len(data) - 1; last > 0 && data[0] == '"' && data[last] == '"' && bytes.IndexByte(data, '\\') < 0 {
		return decodeInto(id, parseText, data[1:last])
	}
	switch {
	case string(data) == "null":
		return nil
	case bytes.HasPrefix(data, []byte(`"`)):
		var text string
		if json.Unmarshal(data, &text) != nil {
			return refusal[T](data, "it is not a well-formed JSON string")
		}
		return decodeInto(id, parseText, []byte(text))
	case parseNumber != nil && isJSONNumber(data):
		return decodeInto(id, parseNumber, data)
	}
	return refusal[T](data, "it must be a JSON string")
}

func isJSONNumber(data []byte) bool {
	return len(data) > 0 && (data[0] == '-' || isDecimalDigit(data[0])) && json.Valid(data)
}

// refuseJSONNumber is parseNumber for a type whose text can be all digits, so
// that a bare number could mean either the text or the stored integer.
func refuseJSONNumber[T ID](data []byte) (T, error) {
	return *new(T), nameOf[T]().syntaxError(data, "a bare JSON number is ambiguous: send the text as a string, "+
		`with no ",string" tag on the field, or read the stored integer with jsonx.Number`)
}
