package types

import (
	"database/sql/driver"
	"time"

	"github.com/google/uuid"

	"github.com/idmint/idmint/internal/idtype"
)

// Snowflake44Of is a [Snowflake44] for one [Entity], so that the compiler tells one
// entity's IDs from another's. Its text has the entity's prefix, as in
// "usr_2100917226765523696". Its column and binary form are the plain type's.
//
// A Go conversion makes one from the plain type: UserID(types.NewSnowflake44()).
type Snowflake44Of[E Entity] int64

func parseSnowflake44Of[E Entity](text []byte) (id Snowflake44Of[E], err error) {
	rest, err := cutPrefix[Snowflake44Of[E], E](text)
	if err != nil {
		return id, err
	}
	plain, err := parseSnowflake44(rest)
	if err != nil {
		return id, withPrefix[Snowflake44Of[E]](text, err)
	}
	return Snowflake44Of[E](plain), nil
}

func (*Snowflake44Of[E]) parse(s string) (Snowflake44Of[E], error) {
	return parseSnowflake44Of[E]([]byte(s))
}

// Untyped returns the plain ID.
func (id Snowflake44Of[E]) Untyped() Snowflake44 { return Snowflake44(id) }

// Time returns the millisecond in which the ID was made, in UTC.
func (id Snowflake44Of[E]) Time() time.Time { return id.Untyped().Time() }

// UUID returns the plain ID's UUID form, which has no prefix.
func (id Snowflake44Of[E]) UUID() uuid.UUID { return id.Untyped().UUID() }

// IsValid reports whether the plain ID is valid.
func (id Snowflake44Of[E]) IsValid() bool { return id.Untyped().IsValid() }

// IsZero reports whether id is the zero value.
func (id Snowflake44Of[E]) IsZero() bool { return id.Untyped().IsZero() }

// Compare returns -1, 0 or +1 as id sorts before, with or after other in a database.
func (id Snowflake44Of[E]) Compare(other Snowflake44Of[E]) int {
	return id.Untyped().Compare(other.Untyped())
}

// String returns the text.
func (id Snowflake44Of[E]) String() string {
	text, err := id.AppendText(make([]byte, 0, maxPrefixedLen+maxDecimalLen))
	return typedString(text, err, id.Untyped())
}

// AppendText appends the text to b.
func (id Snowflake44Of[E]) AppendText(b []byte) ([]byte, error) {
	if !id.IsValid() {
		return id.Untyped().AppendText(b) // returns the error, and appends nothing
	}
	prefix, err := prefixOf[E]()
	if err != nil {
		return b, err
	}
	return id.Untyped().AppendText(appendPrefix(b, prefix, maxDecimalLen))
}

// MarshalText returns the text.
func (id Snowflake44Of[E]) MarshalText() ([]byte, error) {
	if b := startText[E](maxDecimalLen); b != nil && id.IsValid() {
		return id.Untyped().AppendText(b)
	}
	return id.AppendText(nil)
}

// UnmarshalText reads the prefix, and then what [ParseSnowflake44] reads.
func (id *Snowflake44Of[E]) UnmarshalText(text []byte) error {
	return decodeInto(id, parseSnowflake44Of[E], text)
}

// UnmarshalParam reads a request parameter for gin and echo. An empty one is zero.
func (id *Snowflake44Of[E]) UnmarshalParam(param string) error {
	return unmarshalParam(id, id.parse, param)
}

// MarshalJSON returns the text as a JSON string.
func (id Snowflake44Of[E]) MarshalJSON() ([]byte, error) {
	return closeQuote(id.AppendText(openQuote(maxPrefixedLen + maxDecimalLen)))
}

// UnmarshalJSON reads the text from a JSON string.
func (id *Snowflake44Of[E]) UnmarshalJSON(data []byte) error {
	return unmarshalTypedJSON[E](id, data, parseSnowflake44Of[E], (*Snowflake44)(id))
}

// AppendBinary appends the plain ID's binary form to b.
func (id Snowflake44Of[E]) AppendBinary(b []byte) ([]byte, error) {
	return id.Untyped().AppendBinary(b)
}

// MarshalBinary returns the plain ID's binary form.
func (id Snowflake44Of[E]) MarshalBinary() ([]byte, error) { return id.AppendBinary(nil) }

// UnmarshalBinary reads the plain ID's binary form.
func (id *Snowflake44Of[E]) UnmarshalBinary(data []byte) error {
	return (*Snowflake44)(id).UnmarshalBinary(data)
}

// Value returns what a database stores, which has no prefix.
func (id Snowflake44Of[E]) Value() (driver.Value, error) { return id.Untyped().Value() }

// Scan reads what [Snowflake44.Scan] reads.
func (id *Snowflake44Of[E]) Scan(src any) error { return (*Snowflake44)(id).Scan(src) }

// IDFormat describes the type to the other packages of idmint.
func (Snowflake44Of[E]) IDFormat() Format {
	return idtype.Integer[Snowflake44Of[E]](describeTyped[Snowflake44, E]("Snowflake44Of"))
}
