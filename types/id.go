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

func must[T ID](id T, err error) T {
	if err != nil {
		panic(err)
	}
	return id
}
