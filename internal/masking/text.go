package masking

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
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

// digitPairs holds the two digits of every 10-bit number.
var digitPairs = func() (pairs [1024][2]byte) {
	for n := range pairs {
		pairs[n] = [2]byte{digits[n>>digitBits], digits[n%32]}
	}
	return pairs
}()

// AppendText appends the 26 digits for a stored integer, which must not be negative.
func (k Keys) AppendText(b []byte, stored int64) []byte {
	// The binary form is made in the place of the text, which then covers it.
	start := len(b)
	b = k.AppendBinary(slices.Grow(b, TextLen), stored)[:start+TextLen]
	text := (*[TextLen]byte)(b[start:])
	high, low := binary.BigEndian.Uint64(text[:8]), binary.BigEndian.Uint64(text[8:])
	putTenDigits((*[10]byte)(text[:]), high>>16)
	putTenDigits((*[10]byte)(text[6:]), high<<14|low>>50)
	putTenDigits((*[10]byte)(text[16:]), low)
	return b
}

// putTenDigits writes the low 50 bits of n.
func putTenDigits(text *[10]byte, n uint64) {
	*(*[2]byte)(text[0:]) = digitPairs[n>>40%1024]
	*(*[2]byte)(text[2:]) = digitPairs[n>>30%1024]
	*(*[2]byte)(text[4:]) = digitPairs[n>>20%1024]
	*(*[2]byte)(text[6:]) = digitPairs[n>>10%1024]
	*(*[2]byte)(text[8:]) = digitPairs[n%1024]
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
