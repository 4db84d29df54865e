package types

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/idmint/idmint/internal/excerpt"
	"github.com/idmint/idmint/internal/idtype"
)

// Entity is what a typed ID names. Declare entities in a package that imports no other
// of yours, so that any package can refer to any ID:
//
//	type User struct{}
//	type UserID = types.Snowflake44Of[User]
//
//	func (User) IDPrefix() string { return "usr" }
//
// IDPrefix is called on the zero value, and must always return the same 1 to 16
// characters: words of a to z, joined by single underscores. The ID's text is that prefix,
// an underscore and the plain type's text, or empty if the ID is unset. With an empty
// prefix, every form is the plain type's.
//
// A model can be its own entity. Its fields must then write the type in full: an alias
// there can crash the compilers of Go 1.25 and 1.26.
type Entity interface {
	IDPrefix() string
}

// Snowflake44Of is a [Snowflake44] for one [Entity], so that the compiler tells one
// entity's IDs from another's. Its text has the entity's prefix, as in
// "usr_2100917226765523696". Its column and binary form are the plain type's.
//
// A Go conversion makes one from the plain type.
type Snowflake44Of[E Entity] int64

// Time returns the millisecond in which the ID was made, in UTC.
func (id Snowflake44Of[E]) Time() time.Time { return id.Untyped().Time() }

// UUID returns the plain ID's UUID form, which has no prefix.
func (id Snowflake44Of[E]) UUID() uuid.UUID { return id.Untyped().UUID() }

// IDFormat describes the type to the other packages of idmint.
func (Snowflake44Of[E]) IDFormat() Format {
	return idtype.Integer(describeTyped[Snowflake44, E]("Snowflake44Of"), Parse[Snowflake44Of[E]])
}

// SuidOf is to a [Suid] what [Snowflake44Of] is to a Snowflake44. Its text is like "lnk_1z4".
type SuidOf[E Entity] int64

// IDFormat describes the type to the other packages of idmint.
func (SuidOf[E]) IDFormat() Format {
	return idtype.Integer(describeTyped[Suid, E]("SuidOf"), Parse[SuidOf[E]])
}

// RONUUIDOf is to a [RONUUID] what [Snowflake44Of] is to a Snowflake44. Its text is like
// "evt_1CQAneD+replica".
type RONUUIDOf[E Entity] [16]byte

// Time returns what [RONUUID.Time] returns.
func (id RONUUIDOf[E]) Time() (time.Time, error) { return id.Untyped().Time() }

// UUID returns the plain ID's UUID form, which has no prefix.
func (id RONUUIDOf[E]) UUID() uuid.UUID { return id.Untyped().UUID() }

// IDFormat describes the type to the other packages of idmint.
func (RONUUIDOf[E]) IDFormat() Format {
	return idtype.UUID(describeTyped[RONUUID, E]("RONUUIDOf"), Parse[RONUUIDOf[E]])
}

// These count the underscore too.
const (
	maxPrefixLen   = idtype.MaxPrefixLen + len("_")
	usualPrefixLen = 32 - maxDecimalLen // the next size of allocation is a tenth slower
)

// describeTyped derives the description of a typed ID from its plain type's. A faulty
// entity gets no Prefix, so code that finds one has no need to call Check.
func describeTyped[Plain AnyID, E Entity](generic string) idtype.Description {
	d := *idtype.For[Plain]()
	d.Entity = reflect.TypeFor[E]()
	d.Name = genericName(generic, d.Entity)
	prefix, err := prefixOf[E]()
	d.Check = func() error { return err }
	d.ReadsNumbers = d.ReadsNumbers && prefix == "" && err == nil
	if prefix != "" {
		d.Prefix, d.Schema = prefix, prefixedSchema(prefix, d.Schema)
	}
	return d
}

func genericName(generic string, argument reflect.Type) string {
	return generic + "[" + cmp.Or(argument.Name(), argument.String()) + "]"
}

// callableZero returns a value on which T's methods can be called.
func callableZero[T any]() (zero T, err error) {
	switch t := reflect.TypeFor[T](); t.Kind() {
	case reflect.Pointer:
		return reflect.New(t.Elem()).Interface().(T), nil
	case reflect.Interface:
		return zero, fmt.Errorf("types: %v is an interface: use a type that implements it", t)
	}
	return zero, nil
}

func prefixOf[E Entity]() (string, error) {
	entity, err := callableZero[E]()
	if err != nil {
		return "", err
	}
	prefix := entity.IDPrefix()
	if prefix != "" && !idtype.IsPrefix(prefix) {
		return "", fmt.Errorf("types: the IDPrefix of %v is %q: it must be %s", reflect.TypeFor[E](), excerpt.Of(prefix), idtype.PrefixRule)
	}
	return prefix, nil
}

// prefixedSchema leaves out zero, which has no text under a prefix.
func prefixedSchema(prefix string, plain idtype.Schema) idtype.Schema {
	prefix += "_"
	return idtype.Schema{
		Description: plain.Description + ` It has the prefix "` + prefix + `".`,
		Pattern:     prefix + "(" + strings.TrimPrefix(plain.Pattern, "0|") + ")",
		MinLength:   len(prefix) + plain.MinLength,
		MaxLength:   len(prefix) + plain.MaxLength,
		Example:     prefix + plain.Example,
	}
}

func appendPrefix(b []byte, prefix string) []byte { return append(append(b, prefix...), '_') }

func hasPrefix(text, prefix string) bool {
	return len(text) > len(prefix) && text[len(prefix)] == '_' && text[:len(prefix)] == prefix
}

var zeroText = []byte("0")

// cutPrefix returns the plain type's text in the text of a typed ID. If there is none it
// returns nil, which the plain parser refuses, and typedError says why.
func cutPrefix(d *idtype.Description, text []byte) []byte {
	switch {
	case d.Prefix == "" && d.Check() == nil:
		return text
	case d.Prefix == "":
		return nil
	case hasPrefix(asString(text), d.Prefix):
		return text[len(d.Prefix)+1:]
	case len(text) == 0:
		return zeroText
	}
	return nil
}

// typedError makes the plain parser's error one about the whole text.
func typedError(d *idtype.Description, text []byte, err error) error {
	var plain *Error
	switch {
	case d.Prefix == "" || !errors.As(err, &plain):
		return cmp.Or(d.Check(), err)
	case !hasPrefix(string(text), d.Prefix):
		return errorOf(d, text, expectedText(d), ErrSyntax)
	}
	return errorOf(d, text, "after the prefix, "+plain.Reason, plain.Err)
}
