package types

import (
	"errors"
	"reflect"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/idmint/idmint/internal/idtype"
)

// Enum is the constraint for the types that "idmint enum" writes: a [Token] with
// a list of members. The functions that take it are for that generated code.
type Enum interface {
	AnyIntegerID
	IsKnown() bool
}

// EnumFormat returns the [Format] of an enum that has these members.
func EnumFormat[T Enum](members []T) Format {
	d := *idtype.For[Token]()
	d.Name, d.ReadsNumbers = reflect.TypeFor[T]().Name(), false
	d.Schema = idtype.Schema{Description: "One of a list of names.", MinLength: TokenPlaces}
	var patterns []string
	for i, member := range members {
		name := Token(member).String()
		if i == 0 {
			d.Schema.Example = name
		}
		d.Members = append(d.Members, idtype.Member{Name: name, Stored: int64(member)})
		patterns = append(patterns, regexp.QuoteMeta(name))
		length := utf8.RuneCountInString(name)
		d.Schema.MinLength, d.Schema.MaxLength = min(d.Schema.MinLength, length), max(d.Schema.MaxLength, length)
	}
	d.Schema.Pattern = strings.Join(patterns, "|")
	return idtype.Integer[T](d)
}

// UnmarshalEnum reads input with a method of [Token], and accepts only a member or
// the empty text. Its errors list the members.
func UnmarshalEnum[T Enum, Input any](into *T, unmarshal func(*Token, Input) error, input Input) error {
	const untouched = -1 // no valid Token, so it is still there only after a null
	token := Token(untouched)
	if err := unmarshal(&token, input); err != nil || token == untouched {
		return enumError[T](err)
	}
	return decodeInto(into, enumMember[T], int64(token))
}

// UnmarshalEnumJSON reads a member or the empty text from a JSON string.
func UnmarshalEnumJSON[T Enum](into *T, data []byte) error {
	if err := unmarshalJSON(into, data, parseEnum[T], parseEnum[T]); err != nil {
		return enumError[T](err)
	}
	return nil
}

func parseEnum[T Enum](text []byte) (T, error) {
	token, err := parseToken(text)
	if err != nil {
		return 0, err
	}
	return enumMember[T](int64(token))
}

func enumMember[T Enum](stored int64) (T, error) {
	if stored != 0 && !T(stored).IsKnown() {
		return 0, nameOf[T]().rangeError([]byte(Token(stored).String()), oneOfTheMembers[T]())
	}
	return T(stored), nil
}

// enumError replaces the reason in an error by the list of members.
func enumError[T Enum](err error) error {
	var token *Error
	if !errors.As(err, &token) {
		return err
	}
	return &Error{string(nameOf[T]()), token.Input, oneOfTheMembers[T](), token.Err}
}

func oneOfTheMembers[T Enum]() string {
	var names []string
	if d := idtype.For[T](); d != nil {
		for _, member := range d.Members {
			names = append(names, member.Name)
		}
	}
	return "it must be one of " + strings.Join(names, ", ")
}
