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
	replacementValues = digitValues(replacementSymbols, strings.ToUpper(replacementSymbols))
)

func parseSuid(text []byte) (Suid, error) {
	if len(text) == 0 || len(text) > maxSuidLen {
		return parseAnySuid(text)
	}
	var id Suid
	var seen byte
	for _, c := range text {
		id = id<<base32Bits | Suid(base32Values[c])
		seen |= base32Values[c]
	}
	if seen&notDigit != 0 || id > MaxSuid {
		return parseAnySuid(text)
	}
	return id, nil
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
	var id Suid
	overflow := false
	for i := first; i < len(text); i++ {
		value, width := base32Values[text[i]], base32Bits
		if value == notDigit {
			value, width = replacementValues[text[i]], 2*base32Bits
		}
		if value == notDigit {
			return 0, suidName.characterError(text, i, "a suid has only the digits 0-9 and the letters a-z")
		}
		id = id<<width | Suid(value)
		overflow = overflow || id > MaxSuid
	}
	if overflow {
		return 0, suidName.rangeError(text, "it needs more than 53 bits")
	}
	return id, nil
}

func (id Suid) appendText(b []byte) []byte {
	if id.IsBlock() && id.Block() != 0 {
		return append(appendBase32(b, uint64(id.Block())), replacementSymbols[id.Shard()])
	}
	return appendBase32(b, uint64(id))
}

func appendBase32(b []byte, n uint64) []byte {
	b, text := extend(b, (bits.Len64(n|1)+base32Bits-1)/base32Bits)
	for i := len(text) - 1; i >= 0; i-- {
		text[i] = base32Digits[n%32]
		n /= 32
	}
	return b
}
