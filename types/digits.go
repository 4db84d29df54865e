package types

import (
	"math"

	"github.com/google/uuid"
)

// notDigit marks a byte outside the alphabet in a table made by digitValues. No
// digit has this bit, so one test of several ORed values checks them all.
const notDigit = 0x80

// digitValues maps each byte of the alphabets to its place in them.
func digitValues(alphabets ...string) (values [256]byte) {
	for i := range values {
		values[i] = notDigit
	}
	for _, alphabet := range alphabets {
		for value, digit := range []byte(alphabet) {
			values[digit] = byte(value)
		}
	}
	return values
}

const groupLen = 5

// groupTable reads five digits with no shift and no branch. It holds what each
// byte is worth in each place, and -1 for a byte that is no digit.
type groupTable [groupLen][256]int32

func newGroupTable(values [256]byte, digitBits int) (table groupTable) {
	for place := range table {
		for c, value := range values {
			table[place][c] = -1
			if value != notDigit {
				table[place][c] = int32(value) << ((groupLen - 1 - place) * digitBits)
			}
		}
	}
	return table
}

// read returns the value of the first five bytes, or -1 unless all are digits.
func (t *groupTable) read(text []byte) int64 {
	return int64(t[4][text[4]] | t[3][text[3]] | t[2][text[2]] | t[1][text[1]] | t[0][text[0]])
}

// readOne returns the value of a digit, or -1.
func (t *groupTable) readOne(c byte) int64 { return int64(t[groupLen-1][c]) }

// digitPairs returns the two digits of every number below the square of the base.
func digitPairs(alphabet string) [][2]byte {
	pairs := make([][2]byte, 0, len(alphabet)*len(alphabet))
	for _, first := range []byte(alphabet) {
		for _, second := range []byte(alphabet) {
			pairs = append(pairs, [2]byte{first, second})
		}
	}
	return pairs
}

func isDecimalDigit(c byte) bool { return '0' <= c && c <= '9' }

// parseDecimal reads digits of any length as an integer that is not negative.
// The error for any other character says what was expected.
func parseDecimal(name typeName, text []byte, expected string) (int64, error) {
	switch {
	case len(text) == 0:
		return 0, name.syntaxError(text, "it is empty")
	case len(text) > maxInputLen:
		return 0, name.tooLongError(text)
	}
	first := 0
	if text[0] == '-' && len(text) > 1 {
		first = 1
	}
	var n int64
	overflow := false
	for i := first; i < len(text); i++ {
		if !isDecimalDigit(text[i]) {
			return 0, name.characterError(text, i, "expected "+expected)
		}
		digit := int64(text[i] - '0')
		overflow = overflow || n > (math.MaxInt64-digit)/10
		n = n*10 + digit
	}
	switch {
	case first > 0:
		return 0, name.rangeError(text, "it is negative")
	case overflow:
		return 0, name.rangeError(text, "it needs more than 63 bits")
	}
	return n, nil
}

// parseDashedHex reads only the 36-character form of a UUID, where uuid.Parse
// also takes a URN, bare hex, or any two characters round the ID.
func parseDashedHex(text []byte) (u uuid.UUID, ok bool) {
	if len(text) != 36 || text[8] != '-' || text[13] != '-' || text[18] != '-' || text[23] != '-' {
		return uuid.Nil, false
	}
	var seen byte
	for i, at := range [16]byte{0, 2, 4, 6, 9, 11, 14, 16, 19, 21, 24, 26, 28, 30, 32, 34} {
		high, low := hexValues[text[at]], hexValues[text[at+1]]
		u[i] = high<<4 | low
		seen |= high | low
	}
	return u, seen&notDigit == 0
}

var hexValues = digitValues("0123456789abcdef", "0123456789ABCDEF")
