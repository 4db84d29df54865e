package types

import (
	"database/sql/driver"
	"time"

	"github.com/google/uuid"

	"github.com/idmint/idmint/internal/idtype"
)

// RONUUIDOf is a [RONUUID] for one [Entity], so that the compiler tells one
// entity's IDs from another's. Its text has the entity's prefix, as in
// "evt_1CQAneD+replica". Its column and binary form are the plain type's.
//
// A Go conversion makes one from the plain type: EventID(types.NewRONUUID()).
type RONUUIDOf[E Entity] [16]byte

func parseRONUUIDOf[E Entity](text []byte) (id RONUUIDOf[E], err error) {
	rest, err := cutPrefix[RONUUIDOf[E], E](text)
	if err != nil {
		return id, err
	}
	plain, err := parseRONUUID(rest)
	if err != nil {
		return id, withPrefix[RONUUIDOf[E]](text, err)
	}
	return RONUUIDOf[E](plain), nil
}

func (*RONUUIDOf[E]) parse(s string) (RONUUIDOf[E], error) { return parseRONUUIDOf[E]([]byte(s)) }

// Untyped returns the plain ID.
func (id RONUUIDOf[E]) Untyped() RONUUID { return RONUUID(id) }

// Time returns what [RONUUID.Time] returns.
func (id RONUUIDOf[E]) Time() (time.Time, error) { return id.Untyped().Time() }

// UUID returns the plain ID's UUID form, which has no prefix.
func (id RONUUIDOf[E]) UUID() uuid.UUID { return id.Untyped().UUID() }

// IsValid reports whether the plain ID is valid.
func (id RONUUIDOf[E]) IsValid() bool { return id.Untyped().IsValid() }

// IsZero reports whether id is the zero value.
func (id RONUUIDOf[E]) IsZero() bool { return id.Untyped().IsZero() }

// Compare returns -1, 0 or +1 as id sorts before, with or after other in a database.
func (id RONUUIDOf[E]) Compare(other RONUUIDOf[E]) int { return id.Untyped().Compare(other.Untyped()) }

// String returns the text.
func (id RONUUIDOf[E]) String() string {
	text, err := id.AppendText(make([]byte, 0, maxPrefixedLen+maxRONLen))
	return typedString(text, err, id.Untyped())
}

// AppendText appends the text to b.
func (id RONUUIDOf[E]) AppendText(b []byte) ([]byte, error) {
	if !id.IsValid() {
		return id.Untyped().AppendText(b) // returns the error, and appends nothing
	}
	prefix, err := prefixOf[E]()
	if err != nil {
		return b, err
	}
	return id.Untyped().AppendText(appendPrefix(b, prefix, maxRONLen))
}

// MarshalText returns the text.
func (id RONUUIDOf[E]) MarshalText() ([]byte, error) {
	if b := startText[E](maxRONLen); b != nil && id.IsValid() {
		return id.Untyped().AppendText(b)
	}
	return id.AppendText(nil)
}

// UnmarshalText reads the prefix, and then what [ParseRONUUID] reads.
func (id *RONUUIDOf[E]) UnmarshalText(text []byte) error {
	return decodeInto(id, parseRONUUIDOf[E], text)
}

// UnmarshalParam reads a request parameter for gin and echo. An empty one is zero.
func (id *RONUUIDOf[E]) UnmarshalParam(param string) error {
	return unmarshalParam(id, id.parse, param)
}

// MarshalJSON returns the text as a JSON string.
func (id RONUUIDOf[E]) MarshalJSON() ([]byte, error) {
	return closeQuote(id.AppendText(openQuote(maxPrefixedLen + maxRONLen)))
}

// UnmarshalJSON reads the text from a JSON string.
func (id *RONUUIDOf[E]) UnmarshalJSON(data []byte) error {
	return unmarshalTypedJSON[E](id, data, parseRONUUIDOf[E], (*RONUUID)(id))
}

// AppendBinary appends the plain ID's binary form to b.
func (id RONUUIDOf[E]) AppendBinary(b []byte) ([]byte, error) { return id.Untyped().AppendBinary(b) }

// MarshalBinary returns the plain ID's binary form.
func (id RONUUIDOf[E]) MarshalBinary() ([]byte, error) { return id.AppendBinary(nil) }

// UnmarshalBinary reads the plain ID's binary form.
func (id *RONUUIDOf[E]) UnmarshalBinary(data []byte) error {
	return (*RONUUID)(id).UnmarshalBinary(data)
}

// Value returns what a database stores, which has no prefix.
func (id RONUUIDOf[E]) Value() (driver.Value, error) { return id.Untyped().Value() }

// Scan reads what [RONUUID.Scan] reads.
func (id *RONUUIDOf[E]) Scan(src any) error { return (*RONUUID)(id).Scan(src) }

// IDFormat describes the type to the other packages of idmint.
func (RONUUIDOf[E]) IDFormat() Format {
	return idtype.UUID[RONUUIDOf[E]](describeTyped[RONUUID, E]("RONUUIDOf"))
}
