package types

import (
	"encoding/binary"
	"math"
	"strconv"
)

// Every Snowflake44 made since 1960 has 19 digits, so that length is converted
// eight digits at a time, with one digit in each byte of a uint64.
const (
	maxDecimalLen = 19
	eachByte      = 0x0101010101010101
	asciiZeros    = '0' * eachByte
)

func isDecimalDigit(c byte) bool { return '0' <= c && c <= '9' }

// parseFullDecimal reads exactly 19 digits that fit an int64.
func parseFullDecimal(text []byte) (n int64, ok bool) {
	if len(text) != maxDecimalLen {
		return 0, false
	}
	head := (binary.LittleEndian.Uint64(text) ^ asciiZeros) << 40 // keeps three digits
	middle := binary.LittleEndian.Uint64(text[3:]) ^ asciiZeros
	tail := binary.LittleEndian.Uint64(text[11:]) ^ asciiZeros
	n = int64(joinDigits(head)*1e16 + joinDigits(middle)*1e8 + joinDigits(tail))
	return n, aboveNine(head)|aboveNine(middle)|aboveNine(tail) == 0 && n >= 0
}

// aboveNine is zero only if all eight bytes are 0 to 9.
func aboveNine(digits uint64) uint64 {
	return (digits | (digits + 6*eachByte)) & (0xf0 * eachByte)
}

// joinDigits adds up eight digits, the most significant in the lowest byte.
func joinDigits(digits uint64) uint64 {
	pairs := digits * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	fours := pairs * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return fours * (10000<<32 + 1) >> 32
}

// splitDigits is the inverse of joinDigits. Each multiply and shift divides
// every lane at once, by 100 and then by 10.
func splitDigits(n uint64) uint64 {
	fours := n/10000 | n%10000<<32
	hundreds := fours * 10486 >> 20 & 0x0000007f0000007f
	pairs := hundreds | (fours-hundreds*100)<<16
	tens := pairs * 103 >> 10 & 0x000f000f000f000f
	return tens | (pairs-tens*10)<<8
}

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

func appendDecimal(b []byte, n uint64) []byte {
	if n < 1e18 {
		return strconv.AppendUint(b, n, 10)
	}
	b, text := extend(b, maxDecimalLen)
	binary.LittleEndian.PutUint64(text, splitDigits(n/1e16)>>40|asciiZeros)
	binary.LittleEndian.PutUint64(text[3:], splitDigits(n/1e8%1e8)|asciiZeros)
	binary.LittleEndian.PutUint64(text[11:], splitDigits(n%1e8)|asciiZeros)
	return b
}
