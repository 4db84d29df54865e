package types

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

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
			return 0, tokenName.characterError(text, at, tokenAdvice(char))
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

func tokenAdvice(char rune) string {
	const alphabet = "a token has only A-Z, a-z, Ä, Ö, Ü, ä, ö, ü, ß and dots"
	if _, ok := escapedSymbols[char]; ok {
		return alphabet + "; ExtendedToken also has digits and punctuation"
	}
	return alphabet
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
