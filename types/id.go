package types

import (
	"database/sql/driver"
	"encoding"
	"encoding/json"
	"fmt"

	"github.com/google/uuid"
)

// ID is the constraint that the five ID types satisfy.
type ID interface {
	Snowflake44 | Token | ExtendedToken | Suid | RONUUID

	IsZero() bool
	IsValid() bool
	fmt.Stringer
	driver.Valuer
	json.Marshaler
	encoding.TextMarshaler
	encoding.TextAppender
	encoding.BinaryMarshaler
	encoding.BinaryAppender
}

// IntegerID is the constraint for the ID types that are stored as a bigint.
type IntegerID interface {
	ID
	~int64
}

// decodeInto changes *id only if decode accepts the input.
func decodeInto[T ID, Input string | []byte | int64 | uuid.UUID](id *T, decode func(Input) (T, error), input Input) error {
	decoded, err := decode(input)
	if err == nil {
		*id = decoded
	}
	return err
}

func unmarshalParam[T ID](id *T, parse func(string) (T, error), param string) error {
	if param == "" {
		var zero T
		*id = zero
		return nil
	}
	return decodeInto(id, parse, param)
}

// extend grows b by n bytes, and also returns those bytes for the caller to fill.
func extend(b []byte, n int) (whole, added []byte) {
	start := len(b)
	if cap(b)-start < n {
		b = append(b, make([]byte, n)...)
	}
	whole = b[:start+n]
	return whole, whole[start:]
}

// notDigit marks a byte outside the alphabet in a table made by digitValues. No
// digit has this bit, so one test of several ORed values checks them all.
const notDigit = 0x80

// digitValues maps each byte of the alphabets to its place in them.
func digitValues(alphabets ...string) (values [256]byte) {
	for i := range values {
		values[i] = notDigit
	}
	for _, alphabet := range alphabets {
		for value, digit := range []byte(alphabet) {
			values[digit] = byte(value)
		}
	}
	return values
}
