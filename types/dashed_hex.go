package types

import "github.com/google/uuid"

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
