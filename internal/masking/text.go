package masking

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
)

// The text is one big-endian number in base 32. Its 26 digits hold 130 bits, so
// the first is at most 7. encoding/base32 would put the two spare bits last.
const (
	digits  = "0123456789abcdefghjkmnpqrstvwxyz"
	TextLen = 26

	digitBits = 5
	halfLen   = TextLen / 2 // 13 digits hold 65 bits: a uint64 and one more
	notDigit  = 0xff
)

// ErrNotIssued is the one refusal of a text that has the right length and digits,
// so that a sender learns nothing from it.
var ErrNotIssued = errors.New("it was not issued for this type, or it has been changed")

var digitValues = func() (values [256]byte) {
	for c := range values {
		values[c] = notDigit
	}
	for value, c := range []byte(digits) {
		values[c] = byte(value)
	}
	return values
}()

// IsText reports whether s has the length and the digits of a masked text, after its prefix.
func IsText(s string) bool { return len(s) == TextLen && strings.Trim(s, digits) == "" && s[0] <= '7' }

// AppendText appends the 26 digits to b.
func (s Sealed) AppendText(b []byte) []byte {
	high, low := binary.BigEndian.Uint64(s[:8]), binary.BigEndian.Uint64(s[8:])
	var text [TextLen]byte
	first, second := high>>1, low
	for i := halfLen - 1; i > 0; i-- {
		text[i], text[halfLen+i] = digits[first%32], digits[second%32]
		first, second = first>>digitBits, second>>digitBits
	}
	text[0], text[halfLen] = digits[first%32], digits[(high&1<<4|second)%32]
	return append(b, text[:]...)
}

// OpenText returns the stored integer that 26 digits stand for. Its error is a
// reason for a person to read, and does not quote the text.
func (k Keys) OpenText(text []byte) (int64, error) {
	if len(text) != TextLen {
		return 0, fmt.Errorf("it must have %d characters after the prefix", TextLen)
	}
	var first, second uint64
	var seen byte
	for i := range halfLen {
		a, b := digitValues[text[i]], digitValues[text[halfLen+i]]
		first, second, seen = first<<digitBits|uint64(a), second<<digitBits|uint64(b), seen|a|b
	}
	if seen == notDigit {
		return 0, errors.New("after the prefix it has only digits and lower-case letters, without i, l, o and u")
	}
	var sealed Sealed
	binary.BigEndian.PutUint64(sealed[:8], first<<1|uint64(digitValues[text[halfLen]]>>4))
	binary.BigEndian.PutUint64(sealed[8:], second)
	stored, ok := k.Open(sealed)
	if !ok || text[0] > '7' {
		return 0, ErrNotIssued
	}
	return stored, nil
}
