package types

import (
	"math/bits"
	"strconv"
)

// RONWord is the 60-bit value or origin of a [RONUUID]. Its text is 10 digits of
// base 64, the most significant first, without trailing zeros: "1" is 2^54, and
// 1 is "0000000001".
type RONWord uint64

// RONNever is the time word of an event that never happens, written "~".
const RONNever RONWord = 63 << (ronWordBits - ronDigitBits)

const (
	ronWordName typeName = "RONWord"

	ronDigits            = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ_abcdefghijklmnopqrstuvwxyz~"
	ronDigitBits         = 6
	ronWordLen           = 10
	ronWordBits          = ronWordLen * ronDigitBits
	maxRONWord   RONWord = 1<<ronWordBits - 1

	ronAlphabetAdvice = "a word has only 0-9, A-Z, a-z, '_' and '~'"
	ronWordTooLong    = "a word has at most 10 digits"
)

var (
	ronValues = digitValues(ronDigits)
	ronGroups = newGroupTable(ronValues, ronDigitBits)
	ronPairs  = [1 << (2 * ronDigitBits)][2]byte(digitPairs(ronDigits))
)

// ParseRONWord reads from 1 to 10 digits. Trailing zeros are padding, so "node1"
// and "node10" are one word.
func ParseRONWord(s string) (RONWord, error) { return parseRONWord(ronWordName, []byte(s)) }

func parseRONWord(name typeName, text []byte) (RONWord, error) {
	switch word, length := scanRONWord(text); {
	case len(text) > maxInputLen:
		return 0, name.tooLongError(text)
	case len(text) == 0:
		return 0, name.syntaxError(text, "it is empty")
	case length < len(text):
		return 0, name.characterError(text, length, ronAlphabetAdvice)
	case length > ronWordLen:
		return 0, name.rangeError(text, ronWordTooLong)
	default:
		return word, nil
	}
}

// scanRONWord reads the digits that text starts with. If there are more than
// 10, the word is the last 10.
func scanRONWord(text []byte) (word RONWord, length int) {
	for length < len(text) && ronValues[text[length]] != notDigit {
		word = word<<ronDigitBits | RONWord(ronValues[text[length]])
		length++
	}
	return word << (max(ronWordLen-length, 0) * ronDigitBits) & maxRONWord, length
}

// String returns the digits without trailing zeros.
func (w RONWord) String() string { return w.text(w.abridgedLen()) }

// Padded returns all 10 digits.
func (w RONWord) Padded() string { return w.text(ronWordLen) }

func (w RONWord) text(length int) string {
	if w > maxRONWord {
		return "RONWord(" + strconv.FormatUint(uint64(w), 10) + ")"
	}
	return string(w.appendDigits(make([]byte, 0, ronWordLen), length))
}

func (w RONWord) abridgedLen() int {
	const firstDigit = 1 << (ronWordBits - ronDigitBits) // is written even if it is zero
	return ronWordLen - int(uint32(bits.TrailingZeros64(uint64(w|firstDigit)))/ronDigitBits)
}

func (w RONWord) appendDigits(b []byte, length int) []byte {
	var digits [ronWordLen]byte
	putRONWord(&digits, uint64(w))
	return append(b, digits[:length]...)
}

// putRONWord writes the low 60 bits of w as ten digits.
func putRONWord(text *[ronWordLen]byte, w uint64) {
	*(*[2]byte)(text[0:]) = ronPairs[w>>48%4096]
	*(*[2]byte)(text[2:]) = ronPairs[w>>36%4096]
	*(*[2]byte)(text[4:]) = ronPairs[w>>24%4096]
	*(*[2]byte)(text[6:]) = ronPairs[w>>12%4096]
	*(*[2]byte)(text[8:]) = ronPairs[w%4096]
}
