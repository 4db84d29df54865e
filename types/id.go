package types

import (
	"database/sql/driver"
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"time"

	"github.com/idmint/idmint/internal/dialect"
	"github.com/idmint/idmint/internal/idtype"
)

// AnyID is the constraint that every ID type satisfies: plain, typed, masked, enum or [OneOf].
type AnyID interface {
	~int64 | ~[16]byte | ~string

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

// AnyIntegerID is the constraint for the ID types that are integers in Go. [Masked] is not one.
type AnyIntegerID interface {
	AnyID
	~int64
}

// Format describes an ID type to the other packages of idmint, which get it from
// the type's IDFormat method. It has nothing for other code to use.
type Format = idtype.Handle

// Parse reads the text of any ID type, as a request gives it. Zero means unset, so a
// text such as "0" or "usr_0" is [ErrRange]. Only tokens and enums read the empty text.
func Parse[T AnyID](s string) (T, error) {
	var zero T
	// The types of this package parse through a nil pointer, which allocates nothing.
	own, ok := any((*T)(nil)).(interface{ parse(string) (T, error) })
	if !ok {
		return parseMember[T](s)
	}
	id, err := own.parse(s)
	if err != nil || id != zero {
		return id, err
	}
	switch d := idtype.For[T](); {
	case !d.ZeroIsUnset:
		return zero, nil
	case s == "":
		return zero, errorOf(d, nil, expectedText(d), ErrSyntax)
	default:
		return zero, zeroError(d, []byte(s))
	}
}

// MustParse is like [Parse], but panics on an error.
func MustParse[T AnyID](s string) T { return must(Parse[T](s)) }

// FromInt64 returns the ID that is stored as the given bigint. The inverse is its Value method.
func FromInt64[T AnyID](stored int64) (T, error) {
	if masked, ok := any((*T)(nil)).(interface{ mask(int64) (T, error) }); ok {
		return masked.mask(stored)
	}
	var id, zero T
	if d := idtype.For[T](); d == nil || d.Storage != dialect.Integer {
		return zero, fmt.Errorf("types: %v is not an ID type that is stored as a bigint", reflect.TypeFor[T]())
	}
	reflect.ValueOf(&id).Elem().SetInt(stored)
	return checked(id)
}

// checked returns an ID if it is valid, and otherwise the error that its text has.
func checked[T AnyID](id T) (T, error) {
	if id.IsValid() {
		return id, nil
	}
	var zero T
	_, err := id.AppendText(nil)
	return zero, err
}

func must[T AnyID](id T, err error) T {
	if err != nil {
		panic(err)
	}
	return id
}

// timeRange returns the smallest IDs of two times.
func timeRange[T AnyID](name typeName, smallest func(time.Time) (T, error), from, before time.Time) (low, high T, err error) {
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
