package types

import (
	"cmp"
	"database/sql/driver"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/idmint/idmint/internal/idtype"
	"github.com/idmint/idmint/internal/masking"
)

// Masked is a [Snowflake44] in the database that shows the outside world no time,
// no order and no neighbour to guess. Its text is the entity's prefix and 26
// digits, as in "usr_29c897emjrhktpzqmm8tn0a9bd". A text that was made up or
// changed is [ErrSyntax].
//
// Only Value, Scan, Untyped and a Go conversion give or take the stored integer.
// Masking is no permission check: whoever has a text can pass it on.
type Masked[E MaskedEntity] int64

func parseMasked[E MaskedEntity](text []byte) (Masked[E], error) {
	prefix, keys, err := maskOf[E]()
	if err != nil {
		return 0, err
	}
	if !hasPrefix(text, prefix) {
		return 0, hiddenError[Masked[E]](missingPrefix(prefix), ErrSyntax)
	}
	stored, err := keys.OpenText(text[len(prefix)+1:])
	if err != nil {
		return 0, hiddenError[Masked[E]](err.Error(), ErrSyntax)
	}
	return Masked[E](stored), nil
}

func (*Masked[E]) parse(s string) (Masked[E], error) { return parseMasked[E]([]byte(s)) }

func (Masked[E]) negativeError() error { return hiddenError[Masked[E]]("it is negative", ErrRange) }

// Untyped returns the stored ID, whose text is not masked.
func (id Masked[E]) Untyped() Snowflake44 { return Snowflake44(id) }

// Time returns the millisecond in which the ID was made, in UTC.
func (id Masked[E]) Time() time.Time { return id.Untyped().Time() }

// IsValid reports whether the stored integer is not negative.
func (id Masked[E]) IsValid() bool { return id >= 0 }

// IsZero reports whether id is the zero value.
func (id Masked[E]) IsZero() bool { return id == 0 }

// Compare returns -1, 0 or +1 as id sorts before, with or after other in a
// database, which is by time.
func (id Masked[E]) Compare(other Masked[E]) int { return cmp.Compare(id, other) }

// String returns the masked text. If there is none, it returns the type's name
// and "(invalid)" or "(no mask)".
func (id Masked[E]) String() string {
	switch text, err := id.MarshalText(); {
	case err == nil:
		return string(text)
	case id.IsValid():
		return string(nameOf[Masked[E]]()) + "(no mask)"
	}
	return string(nameOf[Masked[E]]()) + "(invalid)"
}

// Format makes package fmt print the masked text for every verb, %d included.
func (id Masked[E]) Format(f fmt.State, verb rune) {
	if !strings.ContainsRune("qv", verb) {
		verb = 's'
	}
	fmt.Fprintf(f, fmt.FormatString(f, verb), id.String())
}

// AppendText appends the masked text to b.
func (id Masked[E]) AppendText(b []byte) ([]byte, error) {
	if !id.IsValid() {
		return b, id.negativeError()
	}
	prefix, keys, err := maskOf[E]()
	if err != nil {
		return b, err
	}
	return keys.AppendText(appendPrefix(b, prefix, masking.TextLen), int64(id)), nil
}

// MarshalText returns the masked text.
func (id Masked[E]) MarshalText() ([]byte, error) { return id.AppendText(nil) }

// UnmarshalText reads the masked text, and no other spelling.
func (id *Masked[E]) UnmarshalText(text []byte) error { return decodeInto(id, parseMasked[E], text) }

// UnmarshalParam reads a request parameter for gin and echo. An empty one is zero.
func (id *Masked[E]) UnmarshalParam(param string) error { return unmarshalParam(id, id.parse, param) }

// MarshalJSON returns the masked text as a JSON string.
func (id Masked[E]) MarshalJSON() ([]byte, error) {
	return closeQuote(id.AppendText(openQuote(maxPrefixedLen + masking.TextLen)))
}

// UnmarshalJSON reads the masked text from a JSON string.
func (id *Masked[E]) UnmarshalJSON(data []byte) error {
	return unmarshalJSON(id, data, parseMasked[E], parseMasked[E])
}

// AppendBinary appends the 16 masked bytes to b.
func (id Masked[E]) AppendBinary(b []byte) ([]byte, error) {
	if !id.IsValid() {
		return b, id.negativeError()
	}
	_, keys, err := maskOf[E]()
	if err != nil {
		return b, err
	}
	return keys.AppendBinary(b, int64(id)), nil
}

// MarshalBinary returns the 16 masked bytes.
func (id Masked[E]) MarshalBinary() ([]byte, error) { return id.AppendBinary(nil) }

// UnmarshalBinary reads the 16 masked bytes.
func (id *Masked[E]) UnmarshalBinary(data []byte) error {
	_, keys, err := maskOf[E]()
	if err != nil {
		return err
	}
	if len(data) != len(masking.Sealed{}) {
		return hiddenError[Masked[E]](fmt.Sprintf("the binary form has %d bytes, not %d", len(masking.Sealed{}), len(data)), ErrSyntax)
	}
	stored, ok := keys.Open(masking.Sealed(data))
	if !ok {
		return hiddenError[Masked[E]](masking.ErrNotIssued.Error(), ErrSyntax)
	}
	*id = Masked[E](stored)
	return nil
}

// Value returns the int64 that a database stores. It needs no mask.
func (id Masked[E]) Value() (driver.Value, error) {
	if !id.IsValid() {
		return nil, id.negativeError()
	}
	return int64(id), nil
}

// Scan reads what [Snowflake44.Scan] reads. It needs no mask.
func (id *Masked[E]) Scan(src any) error {
	err := (*Snowflake44)(id).Scan(src)
	if err == nil {
		return nil
	}
	var plain *Error
	if errors.As(err, &plain) {
		return hiddenError[Masked[E]](plain.Reason, plain.Err)
	}
	return err
}

// IDFormat describes the type to the other packages of idmint.
func (Masked[E]) IDFormat() Format {
	d := describeTyped[Snowflake44, E]("Masked")
	d.Masked, d.ReadsNumbers = true, false
	d.Schema = prefixedSchema(d.Prefix, idtype.Schema{
		Description: "An opaque ID.",
		Pattern:     `[0-7][0-9a-hjkmnp-tv-z]{25}`, MinLength: masking.TextLen, MaxLength: masking.TextLen, Example: "29c897emjrhktpzqmm8tn0a9bd",
	})
	d.Check = func() error {
		_, _, err := maskOf[E]()
		return err
	}
	return idtype.Integer[Masked[E]](d)
}
