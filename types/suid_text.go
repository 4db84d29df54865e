package types

import (
	"bytes"
	"math/bits"
	"strings"
)

const (
	base32Digits       = "0123456789acdefghijkmnprstuvwxyz"
	replacementSymbols = "bloq" // stand for 00, 01, 02 and 03
	base32Bits         = 5
	maxSuidLen         = 11
	suidPrefix         = "Suid:"
)

var (
	base32Values      = digitValues(base32Digits, strings.ToUpper(base32Digits))
	base32Groups      = newGroupTable(base32Values, base32Bits)
	base32Pairs       = [1 << (2 * base32Bits)][2]byte(digitPairs(base32Digits))
	replacementValues = digitValues(replacementSymbols, strings.ToUpper(replacementSymbols))
)

// parseSuid has a fast path for plain digits.
func parseSuid(text []byte) (Suid, error) {
	if len(text) == 0 || len(text) > maxSuidLen {
		return parseAnySuid(text)
	}
	var n int64 // a bad digit makes it negative, and 10 more do not shift that out
	at := 0
	for ; at < len(text)-(groupLen-1); at += groupLen {
		n = n<<(groupLen*base32Bits) | base32Groups.read(text[at:at+groupLen])
	}
	for ; at < len(text); at++ {
		n = n<<base32Bits | base32Groups.readOne(text[at])
	}
	if !Suid(n).IsValid() {
		return parseAnySuid(text)
	}
	return Suid(n), nil
}

// parseAnySuid also reads the prefix and replacement symbols, and explains errors.
func parseAnySuid(text []byte) (Suid, error) {
	if len(text) > maxInputLen {
		return 0, suidName.tooLongError(text)
	}
	first := 0
	if len(text) >= len(suidPrefix) && bytes.EqualFold(text[:len(suidPrefix)], []byte(suidPrefix)) {
		first = len(suidPrefix)
	}
	if first == len(text) {
		return 0, suidName.syntaxError(text, "it has no digits")
	}
	var n uint64
	for i := first; i < len(text); i++ {
		value, width := base32Values[text[i]], base32Bits
		if value == notDigit {
			value, width = replacementValues[text[i]], 2*base32Bits
		}
		if value == notDigit {
			return 0, suidName.characterError(text, i, "a suid has only the digits 0-9 and the letters a-z")
		}
		n = min(n, uint64(MaxSuid))<<width | uint64(value) // once too large, it stays so and cannot wrap round
	}
	if n > uint64(MaxSuid) {
		return 0, suidName.rangeError(text, "it needs more than 53 bits")
	}
	return Suid(n), nil
}

// AppendText appends the base-32 text to b. In a block suid, one of b, l, o and q
// replaces the last two digits.
func (id Suid) AppendText(b []byte) ([]byte, error) {
	n := uint64(id)
	if n < 1<<(3*base32Bits) || !id.IsValid() || id.IsBlock() || cap(b)-len(b) < maxSuidLen {
		return id.appendAnyText(b)
	}
	// Four digits at a time, from the right. The leftmost four may overlap the next.
	digits := base32Len(n)
	text := b[len(b) : len(b)+maxSuidLen]
	putFourBase32((*[4]byte)(text), n>>(uint(digits-4)*base32Bits%64))
	for end := digits; end > 4; end -= 4 {
		putFourBase32((*[4]byte)(text[end-4:end]), n)
		n >>= 4 * base32Bits
	}
	return b[:len(b)+digits], nil
}

func putFourBase32(text *[4]byte, n uint64) {
	*(*[2]byte)(text[:]) = base32Pairs[n/1024%1024]
	*(*[2]byte)(text[2:]) = base32Pairs[n%1024]
}

// appendAnyText also writes block suids and the shortest IDs, and grows b.
func (id Suid) appendAnyText(b []byte) ([]byte, error) {
	if !id.IsValid() {
		return b, suidName.integerError(int64(id), "it must be from 0 to 2^53-1")
	}
	if id.IsBlock() && id.Block() != 0 {
		return append(appendBase32(b, uint64(id.Block())), replacementSymbols[id.Shard()]), nil
	}
	return appendBase32(b, uint64(id)), nil
}

func appendBase32(b []byte, n uint64) []byte {
	for place := base32Len(n) - 1; place >= 0; place-- {
		b = append(b, base32Digits[n>>(place*base32Bits)%32])
	}
	return b
}

func base32Len(n uint64) int { return int(uint32(bits.Len64(n|1)+base32Bits-1) / base32Bits) }
