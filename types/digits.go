package types

import (
	"bytes"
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
func parseDecimal(text []byte, expected string) (int64, error) {
	if len(text) > maxInputLen {
		return 0, snowflakeName.tooLongError(text)
	}
	digits := bytes.TrimPrefix(text, []byte("-"))
	var n uint64
	for i, c := range digits {
		if !isDecimalDigit(c) {
			return 0, snowflakeName.characterError(text, len(text)-len(digits)+i, "expected "+expected)
		}
		n = min(n, math.MaxInt64/10+1)*10 + uint64(c-'0') // once too large, it stays so and cannot wrap round
	}
	switch {
	case len(digits) == 0:
		return 0, snowflakeName.syntaxError(text, "it has no digits")
	case len(digits) < len(text):
		return 0, snowflakeName.rangeError(text, "it is negative")
	case n > math.MaxInt64:
		return 0, snowflakeName.rangeError(text, "it needs more than 63 bits")
	}
	return int64(n), nil
}

// parseDashedHex reads only the 36-character form of a UUID, where uuid.Parse
// also takes a URN, bare hex, or any two characters round the ID, and makes its input escape.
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
