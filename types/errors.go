package types

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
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

	publicName string // replaces Type in the message, if it is set
}

// Error returns a message that a client may see. It names a typed ID by its prefix, and not by its Go type.
func (e *Error) Error() string {
	return fmt.Sprintf("invalid %s %q: %s", cmp.Or(e.publicName, e.Type), e.Input, e.Reason)
}

// Unwrap returns [ErrSyntax] or [ErrRange].
func (e *Error) Unwrap() error { return e.Err }

// maxInputLen bounds the work of every parser.
const maxInputLen = excerpt.MaxLen

// errorOf returns an error for any ID type. It never quotes input that may be a masked ID's integer.
func errorOf(d *idtype.Description, input []byte, reason string, class error) *Error {
	err := &Error{Type: d.Name, Input: excerpt.Of(input), Reason: reason, Err: class}
	if d.Masked || d.OneOf != nil {
		err.Input = "(hidden)"
	}
	if d.Prefix != "" || d.OneOf != nil {
		err.publicName = strings.TrimSpace(d.Prefix + " ID")
	}
	return err
}

// retypeError makes another type's error one of d's.
func retypeError(d *idtype.Description, err error) error {
	var other *Error
	if !errors.As(err, &other) {
		return err
	}
	retyped := errorOf(d, nil, other.Reason, other.Err)
	retyped.Input = cmp.Or(retyped.Input, other.Input)
	return retyped
}

// expectedText is the reason for refusing an input that does not even start as the type's text does.
func expectedText(d *idtype.Description) string {
	var choices []string
	for _, member := range d.Members {
		choices = append(choices, member.Name)
	}
	for _, member := range d.OneOf {
		choices = append(choices, strconv.Quote(member.Prefix+"_"))
	}
	switch {
	case d.Members != nil:
		return "it must be one of " + strings.Join(choices, ", ")
	case d.OneOf != nil:
		return "it must start with one of " + strings.Join(choices, ", ")
	}
	return `it must start with "` + d.Prefix + `_"`
}

// notTextError refuses a value of a kind that cannot hold the text, such as a number.
// A fault in the type's declaration comes first, and an enum lists its members.
func notTextError(d *idtype.Description, input []byte, reason string) error {
	if err := d.Check(); err != nil {
		return err
	}
	if d.Members != nil {
		reason = expectedText(d)
	}
	return errorOf(d, input, reason, ErrSyntax)
}

func zeroError(d *idtype.Description, input []byte) error {
	return errorOf(d, input, "it is zero, which means unset", ErrRange)
}

func binaryLengthError(d *idtype.Description, data []byte, want int) error {
	return errorOf(d, data, fmt.Sprintf("the binary form has %d bytes, not %d", want, len(data)), ErrSyntax)
}

// typeName is a plain type as errors name it.
type typeName string

func (t typeName) syntaxError(input []byte, reason string) error {
	return &Error{Type: string(t), Input: excerpt.Of(input), Reason: reason, Err: ErrSyntax}
}

func (t typeName) rangeError(input []byte, reason string) error {
	return &Error{Type: string(t), Input: excerpt.Of(input), Reason: reason, Err: ErrRange}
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

// characterError refuses the character that starts at input[at].
func (t typeName) characterError(input []byte, at int, advice string) error {
	char, size := utf8.DecodeRune(input[at:])
	shown := strconv.QuoteRune(char)
	if char == utf8.RuneError && size == 1 {
		shown = fmt.Sprintf("byte %#x", input[at])
	}
	return t.syntaxError(input, fmt.Sprintf("unexpected %s at position %d: %s", shown, utf8.RuneCount(input[:at])+1, advice))
}

func errNotConstructed(generator string) error {
	return fmt.Errorf("types: a %s must come from New%[1]s", generator)
}
