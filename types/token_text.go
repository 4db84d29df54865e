package types

import (
	"encoding/binary"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// parseToken has a fast path for the usual token, a name without umlauts. It packs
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

// parseAnyToken packs the text as a name while it learns what kind of text it is.
func parseAnyToken(text []byte) (Token, error) {
	if len(text) > maxInputLen {
		return 0, tokenName.tooLongError(text)
	}
	var name symbolPacker
	isName, isRaw := true, true
	rawHasName := true
	wantCapital := true // in the raw form of a name: at the start, and after a gap
	for at := 0; at < len(text); {
		char, size := nextTokenChar(text[at:])
		s, capital, isLetter := letterSymbol(char)
		switch {
		case char == '.':
			s = specialSymbol
		case char == '_':
			isName = false
		case !isLetter:
			return 0, tokenName.characterError(text, at,
				"a token has only A-Z, a-z, Ä, Ö, Ü, ä, ö, ü, ß and dots; ExtendedToken also has digits and punctuation")
		case capital && at > 0:
			name.add(gapSymbol)
		}
		name.add(s)
		isName = isName && (capital || at > 0)
		isRaw = isRaw && (capital || !s.hasCapital())
		rawHasName = rawHasName && (capital || !wantCapital)
		wantCapital = char == '_'
		at += size
	}

	switch {
	case isName:
		packed, err := name.finish(tokenName, text, "shorten it, or use fewer capitals, as each after the first takes two")
		return Token(packed), err
	case isRaw && wantCapital:
		return 0, tokenName.syntaxError(text, "a token does not end in an underscore")
	case isRaw && rawHasName:
		return 0, tokenName.syntaxError(text, "it is the raw form of a name"+suggestName(strings.ToLower(string(text))))
	case isRaw:
		packed, err := parseRawSymbols(tokenName, text, '.')
		return Token(packed), err
	}
	return 0, tokenName.syntaxError(text, "a name starts with a capital and has no underscores"+suggestName(string(text)))
}

// suggestName turns "hallo_welt" into advice to write "HalloWelt".
func suggestName(text string) string {
	var name strings.Builder
	for word := range strings.SplitSeq(text, "_") {
		if first, size := utf8.DecodeRuneInString(word); size > 0 {
			name.WriteRune(unicode.ToUpper(first))
			name.WriteString(word[size:])
		}
	}
	if first, _ := utf8.DecodeRuneInString(name.String()); !unicode.IsUpper(first) {
		return ""
	}
	if _, err := ParseToken(name.String()); err != nil {
		return fmt.Sprintf(", and %q would need more than %d places", name.String(), TokenPlaces)
	}
	return fmt.Sprintf(": write %q", name.String())
}

// AppendText appends the name to b, or the raw form of a value that has no name.
func (id Token) AppendText(b []byte) ([]byte, error) {
	if !id.IsValid() || cap(b)-len(b) < maxTokenLen {
		return id.appendAnyText(b)
	}
	// Two places at a time. size%16 equals size; the modulus removes a bounds check.
	text := (*[maxTokenLen]byte)(b[len(b) : len(b)+maxTokenLen])
	rest, size := uint64(id), uint64(0)
	spelt := spellings[rest%placePairs|afterGap]
	for ; rest >= placePairs && spelt != 0; spelt = spellings[rest%placePairs|spelt.state()] {
		binary.LittleEndian.PutUint16(text[size%16:], spelt.letters())
		size += spelt.size()
		rest /= placePairs
	}
	if spelt == 0 {
		return id.appendAnyText(b)
	}
	// The last pair may have one letter, and no later one to cover a spare byte.
	last := spelt.size() - 1
	text[size%16] = byte(spelt.letters())
	text[(size+last)%16] = byte(spelt.letters() >> (last % 2 * 8))
	return b[:len(b)+int(size+last+1)], nil
}

// appendAnyText also writes umlauts and raw forms, and grows b.
func (id Token) appendAnyText(b []byte) ([]byte, error) {
	switch {
	case id < 0:
		return b, tokenName.integerError(int64(id), "it is negative")
	case id.CodePage() != 0:
		return b, tokenName.integerError(int64(id), fmt.Sprintf("it has code page %d, and only 0 is defined", id.CodePage()))
	}
	start, letters := len(b), &capitalLetters
	for rest := id; rest != 0; rest >>= symbolBits {
		switch s := symbol(rest & symbolMask); {
		case letters == &capitalLetters && !s.hasCapital():
			return appendRawSymbols(b[:start], int64(id), '.'), nil
		case s == gapSymbol:
			letters = &capitalLetters
		default:
			b, letters = utf8.AppendRune(b, letters[s]), &smallLetters
		}
	}
	return b, nil
}

// spelling is what two places of a name add to its text. It is packed into a word,
// so that one load fetches it: two letters, how many of them count, and afterGap
// if the second place is a gap. Zero means that no ASCII name has these places.
type spelling uint32

const (
	placePairs = 1 << (2 * symbolBits)
	afterGap   = placePairs
)

func (s spelling) letters() uint16 { return uint16(s >> 16) }
func (s spelling) size() uint64    { return uint64(uint8(s)) }
func (s spelling) state() uint64   { return uint64(s & afterGap) }

// spellings is indexed by two places, plus afterGap if a capital is due.
var spellings = func() (table [2 * placePairs]spelling) {
	for i := range table {
		table[i] = spell(i&afterGap != 0, symbol(i&symbolMask), symbol(i>>symbolBits&symbolMask))
	}
	return table
}()

func spell(capital bool, places ...symbol) (spelt spelling) {
	for _, s := range places {
		char := smallLetters[s]
		if capital {
			char = capitalLetters[s]
		}
		if char >= utf8.RuneSelf || capital && !s.hasCapital() {
			return 0
		}
		if capital = s == gapSymbol; !capital {
			spelt += spelling(char)<<(16+8*spelt.size()) + 1
		}
	}
	if capital {
		spelt |= afterGap
	}
	return spelt
}
