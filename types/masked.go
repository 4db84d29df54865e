package types

import (
	"cmp"
	"database/sql/driver"
	"time"
	"unsafe"

	"github.com/idmint/idmint/internal/idtype"
	"github.com/idmint/idmint/internal/masking"
)

// Masked is a positive bigint in the database that shows the outside world no time, no
// order and no neighbour to guess. In Go it is its text, the entity's prefix and 26 digits,
// as in "usr_29c897emjrhktpzqmm8tn0a9bd". So a library that calls none of its methods
// never meets the integer. The zero value is empty, means unset and is stored as 0.
//
// Only Value, Scan, Untyped and [FromInt64] give or take the integer. A conversion can put
// any string here, but Value refuses one that was made up or changed, as [Parse] does.
// Masking is no permission check: whoever has a text can pass it on.
type Masked[E MaskedEntity] string

// IDFormat describes the type to the other packages of idmint.
func (Masked[E]) IDFormat() Format {
	d := describeTyped[Snowflake44, E]("Masked")
	d.Masked, d.ReadsNumbers, d.Keys = true, false, keyFinder[E]()
	d.Schema = prefixedSchema(d.Prefix, idtype.Schema{
		Description: "An opaque ID.",
		Pattern:     `[0-7][0-9a-hjkmnp-tv-z]{25}`, MinLength: masking.TextLen, MaxLength: masking.TextLen, Example: "29c897emjrhktpzqmm8tn0a9bd",
	})
	d.Check = func() error {
		_, err := d.Keys()
		return err
	}
	return idtype.String(d, Parse[Masked[E]])
}

// Untyped returns the stored ID, whose text is not masked, or -1 if id is not valid.
func (id Masked[E]) Untyped() Snowflake44 {
	stored, _ := id.unmask()
	return Snowflake44(stored)
}

// Time returns the millisecond in which the ID was made, in UTC. An auto-increment key
// holds no time, and gives one on the first day of 1900.
func (id Masked[E]) Time() time.Time { return id.Untyped().Time() }

// IsValid reports whether id is unset, or is a text that the entity's mask reads.
func (id Masked[E]) IsValid() bool { return id.IsZero() || id.Untyped().IsValid() }

// Compare returns -1, 0 or +1 as id sorts before, with or after other in a database.
// The operator < compares the texts, whose order means nothing.
func (id Masked[E]) Compare(other Masked[E]) int { return cmp.Compare(id.Untyped(), other.Untyped()) }

// String returns the text, or one such as "usr_(unset)" that no parser reads.
func (id Masked[E]) String() string {
	if id != "" && id.isWellFormed() {
		return string(id)
	}
	return shared(&id).stringOf(id.AppendText(nil))
}

func (id Masked[E]) isWellFormed() bool {
	prefix, text := idtype.For[Masked[E]]().Prefix, string(id)
	return prefix != "" && (text == "" || hasPrefix(text, prefix) && masking.IsText(text[len(prefix)+1:]))
}

// AppendText appends the text to b. It checks the prefix, the length and the digits, and needs no mask.
func (id Masked[E]) AppendText(b []byte) ([]byte, error) {
	if !id.isWellFormed() {
		_, err := id.unmask()
		return b, err
	}
	return append(b, id...), nil
}

// MarshalText returns what AppendText appends. A prefix of over five characters costs a second allocation.
func (id Masked[E]) MarshalText() ([]byte, error) { return id.AppendText(new([32]byte)[:0]) }

// AppendBinary appends the 16 masked bytes to b, or none if the ID is unset.
func (id Masked[E]) AppendBinary(b []byte) ([]byte, error) {
	keys, noKeys := idtype.For[Masked[E]]().Keys()
	stored, err := id.unmask()
	if err = cmp.Or(noKeys, err); err != nil || stored == 0 {
		return b, err
	}
	return keys.AppendBinary(b, stored), nil
}

// UnmarshalBinary reads what AppendBinary writes.
func (id *Masked[E]) UnmarshalBinary(data []byte) error {
	d := idtype.For[Masked[E]]()
	keys, err := d.Keys()
	switch {
	case err != nil || len(data) == 0:
		return shared(id).Set("", err)
	case len(data) != len(masking.Sealed{}):
		return binaryLengthError(d, data, len(masking.Sealed{}))
	}
	stored, err := keys.Open(masking.Sealed(data))
	if err != nil {
		return errorOf(d, nil, err.Error(), ErrSyntax)
	}
	return shared(id).Set(id.mask(stored))
}

// Value returns the int64 that a database stores.
func (id Masked[E]) Value() (driver.Value, error) { return id.unmask() }

// Scan reads what [Snowflake44.Scan] reads, and masks it.
func (id *Masked[E]) Scan(src any) error {
	stored, err := scanInteger(src)
	if err != nil {
		return retypeError(idtype.For[Masked[E]](), err)
	}
	return shared(id).Set(id.mask(stored))
}

func (*Masked[E]) mask(stored int64) (Masked[E], error) {
	d := idtype.For[Masked[E]]()
	keys, err := d.Keys()
	switch {
	case err != nil || stored == 0:
		return "", err
	case stored < 0:
		return "", errorOf(d, nil, "it is negative", ErrRange)
	}
	text := appendPrefix(make([]byte, 0, len(d.Prefix)+1+masking.TextLen), d.Prefix)
	return Masked[E](asString(keys.AppendText(text, stored))), nil
}

// unmask returns noRow beside an error.
func (id Masked[E]) unmask() (int64, error) {
	d := idtype.For[Masked[E]]()
	stored, _, err := openMasked(d, string(id), new(masking.Sealed))
	if err == nil && stored == 0 && !id.IsZero() {
		return noRow, zeroError(d, nil)
	}
	return stored, err
}

func parseMasked[E MaskedEntity](text []byte) (id Masked[E], err error) {
	// The cipher needs a block on the heap, so it borrows the memory of the result.
	result := make([]byte, max(min(len(text), maxInputLen), len(masking.Sealed{})))
	stored, isFallback, err := openMasked(idtype.For[Masked[E]](), asString(text), (*masking.Sealed)(result))
	switch {
	case err != nil || stored == 0:
		return "", err
	case isFallback:
		return id.mask(stored)
	}
	copy(result, text)
	return Masked[E](asString(result)), nil
}

func openMasked(d *idtype.Description, text string, scratch *masking.Sealed) (stored int64, isFallback bool, err error) {
	keys, err := d.Keys()
	switch {
	case err != nil:
		return noRow, false, err
	case text == "":
		return 0, false, nil
	case !hasPrefix(text, d.Prefix):
		return noRow, false, errorOf(d, nil, expectedText(d), ErrSyntax)
	}
	if stored, isFallback, err = keys.OpenText(scratch, text[len(d.Prefix)+1:]); err != nil {
		return noRow, false, errorOf(d, nil, err.Error(), ErrSyntax)
	}
	return stored, isFallback, nil
}

// asString does not copy b, which must not change while the string is in use.
func asString(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }
