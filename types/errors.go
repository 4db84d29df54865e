package types

import (
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/idmint/idmint/internal/excerpt"
	"github.com/idmint/idmint/internal/idtype"
)

var (
	// ErrSyntax means that an input is not in the type's format.
	ErrSyntax = errors.New("invalid syntax")

	// ErrRange means that an input is well formed but does not fit the type.
	// An input with both faults is ErrSyntax.
	ErrRange = errors.New("value out of range")
)

// Error says why an input was refused.
type Error struct {
	Type   string // such as "Token"
	Input  string // the input, cut short with "..." after 64 bytes; "(hidden)" for a masked ID
	Reason string // what is wrong, for a person to read
	Err    error  // ErrSyntax or ErrRange
}

func (e *Error) Error() string {
	return fmt.Sprintf("invalid %s %q: %s", e.Type, e.Input, e.Reason)
}

// Unwrap returns [ErrSyntax] or [ErrRange].
func (e *Error) Unwrap() error { return e.Err }

// maxInputLen bounds the work of every parser.
const maxInputLen = excerpt.MaxLen

// typeName is an ID type as errors name it.
type typeName string

func nameOf[T AnyID]() typeName {
	if d := idtype.For[T](); d != nil {
		return typeName(d.Name)
	}
	return typeName(reflect.TypeFor[T]().Name())
}

// refusal is ErrSyntax for any ID type.
func refusal[T AnyID](input []byte, reason string) error {
	if d := idtype.For[T](); d != nil && d.Masked {
		return hiddenError[T](reason, ErrSyntax)
	}
	return nameOf[T]().syntaxError(input, reason)
}

// hiddenError is the error of a masked ID. It never quotes the input, which may
// be a stored integer.
func hiddenError[T AnyID](reason string, class error) error {
	return &Error{string(nameOf[T]()), "(hidden)", reason, class}
}

func (t typeName) syntaxError(input []byte, reason string) error {
	return &Error{string(t), excerpt.Of(input), reason, ErrSyntax}
}

func (t typeName) rangeError(input []byte, reason string) error {
	return &Error{string(t), excerpt.Of(input), reason, ErrRange}
}

func (t typeName) integerError(n int64, reason string) error {
	return t.rangeError(strconv.AppendInt(nil, n, 10), reason)
}

func (t typeName) timeError(at time.Time, reason string) error {
	return t.rangeError(at.UTC().AppendFormat(nil, time.RFC3339Nano), reason)
}

func (t typeName) tooLongError(input []byte) error {
	return t.syntaxError(input, fmt.Sprintf("it is %d bytes long, and no ID has more than %d", len(input), maxInputLen))
}

func (t typeName) scanTypeError(src any, column string) error {
	return t.syntaxError(fmt.Append(nil, src), fmt.Sprintf("cannot scan a %T: the column must be %s", src, column))
}

func (t typeName) binaryLengthError(data []byte, want int) error {
	return t.syntaxError(data, fmt.Sprintf("the binary form has %d bytes, not %d", want, len(data)))
}

// characterError refuses the character that starts at input[at].
func (t typeName) characterError(input []byte, at int, advice string) error {
	char, size := utf8.DecodeRune(input[at:])
	shown := strconv.QuoteRune(char)
	if char == utf8.RuneError && size == 1 {
		shown = fmt.Sprintf("byte %#x", input[at])
	}
	return t.syntaxError(input, fmt.Sprintf("unexpected %s at position %d: %s", shown, utf8.RuneCount(input[:at])+1, advice))
}

// invalidText is what String prints for an integer that is no ID.
func (t typeName) invalidText(n int64) string {
	return fmt.Sprintf("%s(%d)", t, n)
}

func errNotConstructed(generator string) error {
	return fmt.Errorf("types: a %s must come from New%[1]s", generator)
}
