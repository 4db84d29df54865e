package types

import (
	"database/sql/driver"

	"github.com/idmint/idmint/internal/idtype"
)

// SuidOf is a [Suid] for one [Entity], so that the compiler tells one
// entity's IDs from another's. Its text has the entity's prefix, as in
// "lnk_1z4". Its column and binary form are the plain type's.
//
// A Go conversion makes one from the plain type: LinkID(suid).
type SuidOf[E Entity] int64

func parseSuidOf[E Entity](text []byte) (id SuidOf[E], err error) {
	rest, err := cutPrefix[SuidOf[E], E](text)
	if err != nil {
		return id, err
	}
	plain, err := parseSuid(rest)
	if err != nil {
		return id, withPrefix[SuidOf[E]](text, err)
	}
	return SuidOf[E](plain), nil
}

func (*SuidOf[E]) parse(s string) (SuidOf[E], error) { return parseSuidOf[E]([]byte(s)) }

// Untyped returns the plain ID.
func (id SuidOf[E]) Untyped() Suid { return Suid(id) }

// IsValid reports whether the plain ID is valid.
func (id SuidOf[E]) IsValid() bool { return id.Untyped().IsValid() }

// IsZero reports whether id is the zero value.
func (id SuidOf[E]) IsZero() bool { return id.Untyped().IsZero() }

// Compare returns -1, 0 or +1 as id sorts before, with or after other in a database.
func (id SuidOf[E]) Compare(other SuidOf[E]) int { return id.Untyped().Compare(other.Untyped()) }

// String returns the text.
func (id SuidOf[E]) String() string {
	text, err := id.AppendText(make([]byte, 0, maxPrefixedLen+maxSuidLen))
	return typedString(text, err, id.Untyped())
}

// AppendText appends the text to b.
func (id SuidOf[E]) AppendText(b []byte) ([]byte, error) {
	if !id.IsValid() {
		return id.Untyped().AppendText(b) // returns the error, and appends nothing
	}
	prefix, err := prefixOf[E]()
	if err != nil {
		return b, err
	}
	return id.Untyped().AppendText(appendPrefix(b, prefix, maxSuidLen))
}

// MarshalText returns the text.
func (id SuidOf[E]) MarshalText() ([]byte, error) {
	if b := startText[E](maxSuidLen); b != nil && id.IsValid() {
		return id.Untyped().AppendText(b)
	}
	return id.AppendText(nil)
}

// UnmarshalText reads the prefix, and then what [ParseSuid] reads.
func (id *SuidOf[E]) UnmarshalText(text []byte) error { return decodeInto(id, parseSuidOf[E], text) }

// UnmarshalParam reads a request parameter for gin and echo. An empty one is zero.
func (id *SuidOf[E]) UnmarshalParam(param string) error { return unmarshalParam(id, id.parse, param) }

// MarshalJSON returns the text as a JSON string.
func (id SuidOf[E]) MarshalJSON() ([]byte, error) {
	return closeQuote(id.AppendText(openQuote(maxPrefixedLen + maxSuidLen)))
}

// UnmarshalJSON reads the text from a JSON string.
func (id *SuidOf[E]) UnmarshalJSON(data []byte) error {
	return unmarshalTypedJSON[E](id, data, parseSuidOf[E], (*Suid)(id))
}

// AppendBinary appends the plain ID's binary form to b.
func (id SuidOf[E]) AppendBinary(b []byte) ([]byte, error) { return id.Untyped().AppendBinary(b) }

// MarshalBinary returns the plain ID's binary form.
func (id SuidOf[E]) MarshalBinary() ([]byte, error) { return id.AppendBinary(nil) }

// UnmarshalBinary reads the plain ID's binary form.
func (id *SuidOf[E]) UnmarshalBinary(data []byte) error { return (*Suid)(id).UnmarshalBinary(data) }

// Value returns what a database stores, which has no prefix.
func (id SuidOf[E]) Value() (driver.Value, error) { return id.Untyped().Value() }

// Scan reads what [Suid.Scan] reads.
func (id *SuidOf[E]) Scan(src any) error { return (*Suid)(id).Scan(src) }

// IDFormat describes the type to the other packages of idmint.
func (SuidOf[E]) IDFormat() Format {
	return idtype.Integer[SuidOf[E]](describeTyped[Suid, E]("SuidOf"))
}
