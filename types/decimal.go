package types

import "math"

func isDecimalDigit(c byte) bool { return '0' <= c && c <= '9' }

// parseDecimal reads digits of any length as an integer that is not negative.
func parseDecimal(name typeName, text []byte) (int64, error) {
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
			return 0, name.characterError(text, i, "expected the decimal digits of a whole number")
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
