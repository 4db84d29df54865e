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
)

// ErrNotIssued is the one refusal of a text that has the right length and digits,
// so that a sender learns nothing from it.
var ErrNotIssued = errors.New("it was not issued for this type, or it has been changed")

// The other refusals of a text. They are reasons for a person to read.
var (
	errLength   = fmt.Errorf("it must have %d characters after the prefix", TextLen)
	errAlphabet = errors.New("after the prefix it has only digits and lower-case letters, without i, l, o and u")
)

var (
	digitValues [5][256]int32 // what a byte is worth in each of five places; negative if it is no digit
	digitPairs  [1024][2]byte // the two digits of every 10-bit number
	isPair      [1 << 16]byte // 1 for two bytes that are both digits
)

func init() {
	for place := range digitValues {
		for c := range digitValues[place] {
			digitValues[place][c] = int32(strings.IndexByte(digits, byte(c))) << ((4 - place) * digitBits)
		}
	}
	for n := range digitPairs {
		digitPairs[n] = [2]byte{digits[n>>digitBits], digits[n%32]}
		isPair[binary.LittleEndian.Uint16(digitPairs[n][:])] = 1
	}
}

// fiveDigits returns the value of the first five bytes, which is negative unless all are digits.
func fiveDigits(s string) int64 {
	v := &digitValues
	return int64(v[4][s[4]] | v[3][s[3]] | v[2][s[2]] | v[1][s[1]] | v[0][s[0]])
}

// IsText reports whether s has the length and the digits of a masked text, after its prefix.
func IsText(s string) bool {
	at := func(i int) byte { return isPair[uint16(s[i])|uint16(s[i+1])<<8] }
	return len(s) == TextLen && s[0] <= '7' &&
		at(0)&at(2)&at(4)&at(6)&at(8)&at(10)&at(12)&at(14)&at(16)&at(18)&at(20)&at(22)&at(24) != 0
}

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

// OpenText returns the stored integer that 26 digits stand for. Its error does not quote them.
func (k Keys) OpenText(text []byte) (int64, error) {
	stored, _, err := k.OpenIn(new(Sealed), string(text))
	return stored, err
}

// OpenIn is like OpenText, but overwrites scratch where that would allocate. It also
// reports whether only a fallback reads the text.
func (k Keys) OpenIn(scratch *Sealed, s string) (stored int64, isFallback bool, err error) {
	if len(s) != TextLen {
		return 0, false, errLength
	}
	first := int64(digitValues[4][s[0]])
	a, b, c, d, e := fiveDigits(s[1:]), fiveDigits(s[6:]), fiveDigits(s[11:]), fiveDigits(s[16:]), fiveDigits(s[21:])
	switch {
	case first|a|b|c|d|e < 0:
		return 0, false, errAlphabet
	case first > 7:
		return 0, false, ErrNotIssued
	}
	return k.open(scratch, uint64(first<<61|a<<36|b<<11|c>>14), uint64(c<<50|d<<25|e))
}
