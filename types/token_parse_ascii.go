package types

import "encoding/binary"

// parseToken has a short way for the usual token, a name without umlauts. It packs
// the name from its end.
func parseToken(text []byte) (Token, error) {
	if len(text) == 0 || len(text) > TokenPlaces || text[0]-'A' >= 26 {
		return parseAnyToken(text)
	}
	var rest asciiName
	if len(text) < 8 {
		for i := len(text) - 1; i > 0; i-- {
			rest = rest.after(text[i])
		}
	} else {
		// Padding to 12 bytes costs less than a loop whose end cannot be predicted.
		end := binary.LittleEndian.Uint32(text[len(text)-4:])
		end = uint32(uint64(end) >> (uint(TokenPlaces-len(text)) * 8 % 64))
		rest = rest.after(byte(end >> 24)).after(byte(end >> 16)).after(byte(end >> 8)).after(byte(end))
		rest = rest.after(text[7]).after(text[6]).after(text[5]).after(text[4])
		rest = rest.after(text[3]).after(text[2]).after(text[1])
	}
	if places := rest.tally - uint64(len(text)-1)*tallyByte; places >= TokenPlaces { // wraps round if a byte was skipped
		return parseAnyToken(text)
	}
	return Token(rest.packed<<symbolBits | uint64(text[0]-'A'+1)), nil
}

// asciiName is the end of a name. Its tally counts both bytes and places.
type asciiName struct{ packed, tally uint64 }

const tallyByte = 1 << 8

// after puts c in front. It skips padding, and any byte that no ASCII name has.
func (n asciiName) after(c byte) asciiName {
	return asciiName{n.packed*asciiBytes.factor[c] + asciiBytes.symbols[c], n.tally + asciiBytes.tally[c]}
}

// asciiBytes holds each byte's symbols, and the factor that makes room for them.
var asciiBytes = func() (table struct{ symbols, factor, tally [256]uint64 }) {
	for c := range table.factor {
		table.factor[c] = 1
	}
	set := func(char rune, symbols, places uint64) {
		table.symbols[char], table.factor[char], table.tally[char] = symbols, 1<<(places*symbolBits), tallyByte+places
	}
	for s := uint64(1); s <= 26; s++ {
		set(smallLetters[s], s, 1)
		set(capitalLetters[s], s<<symbolBits, 2) // a gap, then the letter
	}
	set('.', uint64(specialSymbol), 1)
	return table
}()
