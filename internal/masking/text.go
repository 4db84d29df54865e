package masking

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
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

const isPair = 1 << (2 * digitBits)

var (
	digitPairs [1024][2]byte   // the two digits of every 10-bit number
	pairValues [1 << 16]uint16 // for two bytes that are both digits, isPair plus their number
)

func init() {
	for n := range digitPairs {
		digitPairs[n] = [2]byte{digits[n>>digitBits], digits[n%32]}
		pairValues[binary.LittleEndian.Uint16(digitPairs[n][:])] = isPair + uint16(n)
	}
}

func pairAt(s string, i int) uint64 { return uint64(pairValues[uint16(s[i])|uint16(s[i+1])<<8]) }

// IsText reports whether s has the length and the digits of a masked text, after its prefix.
func IsText(s string) bool {
	at := func(i int) uint64 { return pairAt(s, i) }
	return len(s) == TextLen && s[0] <= '7' &&
		at(0)&at(2)&at(4)&at(6)&at(8)&at(10)&at(12)&at(14)&at(16)&at(18)&at(20)&at(22)&at(24)&isPair != 0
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

// OpenText returns the stored integer that 26 digits stand for, and whether only a fallback
// reads them. It overwrites scratch. Its error does not quote the digits.
func (k Keys) OpenText(scratch *Sealed, s string) (stored int64, isFallback bool, err error) {
	if len(s) != TextLen {
		return 0, false, errLength
	}
	valid := uint64(isPair)
	at := func(i int) uint64 {
		pair := pairAt(s, i)
		valid &= pair
		return pair % isPair
	}
	high := at(0)<<50 | at(2)<<40 | at(4)<<30 | at(6)<<20 | at(8)<<10 | at(10)
	middle := at(12)
	low := at(14)<<50 | at(16)<<40 | at(18)<<30 | at(20)<<20 | at(22)<<10 | at(24)
	switch {
	case valid == 0:
		return 0, false, errAlphabet
	case s[0] > '7':
		return 0, false, ErrNotIssued
	}
	return k.open(scratch, high<<6|middle>>4, middle<<60|low)
}
