package types

import (
	"database/sql/driver"
	"encoding"
	"encoding/json"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/idmint/idmint/internal/idtype"
)

// AnyID is the constraint that every ID type satisfies: plain, typed, masked or enum.
type AnyID interface {
	~int64 | ~[16]byte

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

// AnyIntegerID is the constraint for every ID type that is stored as a bigint.
type AnyIntegerID interface {
	AnyID
	~int64
}

// ID is the constraint for the five plain ID types. Most code wants [AnyID].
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

// IntegerID is the constraint for the plain ID types that are stored as a bigint.
type IntegerID interface {
	ID
	~int64
}

// Parse reads the text of any ID type.
func Parse[T AnyID](s string) (T, error) {
	// The types of this package parse through a nil pointer, which allocates nothing.
	if own, ok := any((*T)(nil)).(interface{ parse(string) (T, error) }); ok {
		return own.parse(s)
	}
	id := new(T)
	unmarshaler, ok := any(id).(encoding.TextUnmarshaler)
	if !ok {
		return *id, fmt.Errorf("types: %T is not an ID type: it has no UnmarshalText", *id)
	}
	err := unmarshaler.UnmarshalText([]byte(s))
	return *id, err
}

// MustParse is like [Parse], but panics on an error.
func MustParse[T AnyID](s string) T { return must(Parse[T](s)) }

// Format describes an ID type to the other packages of idmint, which get it from
// the type's IDFormat method. It has nothing for other code to use.
type Format = idtype.Handle

// decodeInto changes *id only if decode accepts the input.
func decodeInto[T AnyID, Input string | []byte | int64 | uuid.UUID](id *T, decode func(Input) (T, error), input Input) error {
	decoded, err := decode(input)
	if err == nil {
		*id = decoded
	}
	return err
}

func unmarshalParam[T AnyID](id *T, parse func(string) (T, error), param string) error {
	if param == "" {
		var zero T
		*id = zero
		return nil
	}
	return decodeInto(id, parse, param)
}

func must[T AnyID](id T, err error) T {
	if err != nil {
		panic(err)
	}
	return id
}

// timeRange returns the smallest IDs of two times.
func timeRange[T ID](name typeName, smallest func(time.Time) (T, error), from, before time.Time) (low, high T, err error) {
	var zero T
	if before.Before(from) {
		return zero, zero, name.timeError(before, "the period ends before it starts, at "+from.UTC().Format(time.RFC3339Nano))
	}
	if low, err = smallest(from); err != nil {
		return zero, zero, err
	}
	if high, err = smallest(before); err != nil {
		return zero, zero, err
	}
	return low, high, nil
}

// isTooLate tells, of a time that some format cannot hold, whether it is after
// that format's years. Every format holds the year 2100.
func isTooLate(t time.Time) bool { return t.Year() > 2100 }
