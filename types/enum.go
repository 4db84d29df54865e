package types

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"unicode/utf8"

	"github.com/idmint/idmint/internal/idtype"
)

// Enum is the constraint for the types that "idmint enum" writes: a list of members,
// each with a text and a [Token] that is stored.
type Enum interface {
	AnyIntegerID
	IsKnown() bool
}

// EnumFormat returns the [Format] of an enum whose members have these texts. It is for generated code.
func EnumFormat[T Enum](members []T, texts ...string) Format {
	d := *idtype.For[Token]()
	d.Name, d.ReadsNumbers, d.ZeroIsUnset = reflect.TypeFor[T]().Name(), false, true
	d.Schema = idtype.Schema{Description: "One of a list of names."}
	for i, text := range texts {
		length := utf8.RuneCountInString(text)
		d.Members = append(d.Members, idtype.Member{Name: text, Stored: int64(members[i])})
		d.Schema.Admit(idtype.Schema{Pattern: regexp.QuoteMeta(text), MinLength: length, MaxLength: length, Example: text})
	}
	return idtype.Integer(d, Parse[T])
}

// EnumMethods returns the implementation of an enum's methods. It is for generated code.
func EnumMethods[T Enum](id *T) enumMethods[T] { //nolint:revive // Its methods are no API.
	return enumMethods[T]{integer(id)}
}

type enumMethods[T Enum] struct{ integerMethods[T] }

// placeOf returns the index of a member, or -1.
func placeOf(d *idtype.Description, stored int64) int {
	return slices.IndexFunc(d.Members, func(member idtype.Member) bool { return member.Stored == stored })
}

func (m enumMethods[T]) IsKnown() bool { return placeOf(idtype.For[T](), int64(*m.id)) >= 0 }

// IsValid takes a Token that is no member, as a newer program may have stored one. But
// a Token of one letter is far more likely to be the number of another kind of enum.
func (m enumMethods[T]) IsValid() bool {
	return *m.id == 0 || *m.id > symbolMask && Token(*m.id).IsValid() || (*m.id).IsKnown()
}

// Compare puts unset first, then the members as declared, then unknown values.
func (m enumMethods[T]) Compare(other T) int {
	d := idtype.For[T]()
	rank := func(id T) int {
		if place := placeOf(d, int64(id)); place >= 0 || id == 0 {
			return place
		}
		return len(d.Members)
	}
	return cmp.Or(cmp.Compare(rank(*m.id), rank(other)), cmp.Compare(*m.id, other))
}

func (m enumMethods[T]) String() string {
	text, err := m.AppendText(make([]byte, 0, maxInputLen))
	if err != nil {
		return fmt.Sprintf("%s(%d)", idtype.For[T]().Name, int64(*m.id))
	}
	return string(text)
}

// GoString takes the names of the members' constants.
func (m enumMethods[T]) GoString(constants ...string) string {
	if place := placeOf(idtype.For[T](), int64(*m.id)); place >= 0 {
		return constants[place]
	}
	return fmt.Sprintf("%T(%d)", *m.id, int64(*m.id))
}

func (m enumMethods[T]) AppendText(b []byte) ([]byte, error) {
	d, token := idtype.For[T](), Token(*m.id)
	if place := placeOf(d, int64(token)); place >= 0 {
		return append(b, d.Members[place].Name...), nil
	}
	if token.IsValid() && !m.IsValid() {
		return b, typeName(d.Name).integerError(int64(token), "it is no member, and looks like the number of another kind of enum")
	}
	return token.AppendText(b)
}

// Parse reads a document, which may also have the name of a member's Token.
func (enumMethods[T]) Parse(text []byte) (T, error) {
	stored, err := readMember(idtype.For[T](), text, true)
	return T(stored), err
}

// parseMember is [Parse] for an enum.
func parseMember[T AnyID](s string) (id T, err error) {
	d := idtype.For[T]()
	if d == nil || d.Members == nil {
		return id, fmt.Errorf("types: %v is not an ID type", reflect.TypeFor[T]())
	}
	stored, err := readMember(d, []byte(s), false)
	if err != nil {
		return id, err
	}
	return FromInt64[T](stored)
}

func readMember(d *idtype.Description, text []byte, orTokenName bool) (int64, error) {
	for _, member := range d.Members {
		if member.Name == string(text) {
			return member.Stored, nil
		}
	}
	token, err := parseToken(text)
	place := placeOf(d, int64(token))
	switch {
	case errors.Is(err, ErrSyntax):
		return 0, errorOf(d, text, expectedText(d), ErrSyntax)
	case len(text) == 0, place >= 0 && (orTokenName || d.Members[place].Name == token.String()):
		return int64(token), nil
	}
	return 0, errorOf(d, text, expectedText(d), ErrRange)
}
