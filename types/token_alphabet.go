package types

import (
	"fmt"
	"unicode/utf8"
)

// TokenPlaces is the number of symbols that a [Token] or [ExtendedToken] holds.
const TokenPlaces = 12

// A symbol is the 5-bit code in one place of a token. The first place is in the
// lowest bits.
type symbol uint8

const (
	symbolBits = 5
	symbolMask = 1<<symbolBits - 1
	tokenBits  = TokenPlaces * symbolBits

	gapSymbol     symbol = 0  // written _
	sharpSSymbol  symbol = 30 // the one letter that has no capital
	specialSymbol symbol = 31 // a dot in a Token, an escape in an ExtendedToken

	maxTokenLen = 2 * TokenPlaces // bytes: an umlaut takes two
)

var (
	capitalLetters = [32]rune([]rune("_ABCDEFGHIJKLMNOPQRSTUVWXYZÄÖÜß."))
	smallLetters   = [32]rune([]rune("_abcdefghijklmnopqrstuvwxyzäöüß."))
)

func (s symbol) hasCapital() bool { return gapSymbol < s && s < sharpSSymbol }

// letterSymbol returns the symbol of a letter in either case.
func letterSymbol(char rune) (s symbol, capital, ok bool) {
	switch {
	case 'A' <= char && char <= 'Z':
		return symbol(char-'A') + 1, true, true
	case 'a' <= char && char <= 'z':
		return symbol(char-'a') + 1, false, true
	}
	for s := symbol(27); s <= sharpSSymbol; s++ {
		if char == smallLetters[s] || char == capitalLetters[s] {
			return s, char != smallLetters[s], true
		}
	}
	return 0, false, false
}

// nextTokenChar decodes the first character of text. It joins a vowel and a
// combining diaeresis, which is how macOS file names spell an umlaut.
func nextTokenChar(text []byte) (char rune, size int) {
	const diaeresis = "\u0308"
	char, size = utf8.DecodeRune(text)
	if end := size + len(diaeresis); end <= len(text) && string(text[size:end]) == diaeresis {
		if umlaut, ok := umlauts[char]; ok {
			return umlaut, end
		}
	}
	return char, size
}

var umlauts = map[rune]rune{'A': 'Ä', 'O': 'Ö', 'U': 'Ü', 'a': 'ä', 'o': 'ö', 'u': 'ü'}

// symbolPacker builds a token's integer. It counts on past the last place, so
// that an error can say how many places the input needs.
type symbolPacker struct {
	packed int64
	places int
}

func (p *symbolPacker) add(s symbol) {
	if p.places < TokenPlaces {
		p.packed |= int64(s) << (p.places * symbolBits)
	}
	p.places++
}

func (p *symbolPacker) finish(name typeName, input []byte, advice string) (int64, error) {
	if p.places > TokenPlaces {
		return 0, name.rangeError(input, fmt.Sprintf("it needs %d places, and there are %d: %s", p.places, TokenPlaces, advice))
	}
	return p.packed, nil
}

// parseRawSymbols reads a raw form in which special stands for the last symbol.
func parseRawSymbols(name typeName, text []byte, special rune) (int64, error) {
	if len(text) > maxInputLen {
		return 0, name.tooLongError(text)
	}
	var packer symbolPacker
	for at := 0; at < len(text); {
		char, size := nextTokenChar(text[at:])
		switch s, capital, _ := letterSymbol(char); {
		case capital || s == sharpSSymbol:
			packer.add(s)
		case char == '_':
			packer.add(gapSymbol)
		case char == special:
			packer.add(specialSymbol)
		default:
			return 0, name.characterError(text, at, fmt.Sprintf("a raw form has only A-Z, Ä, Ö, Ü, ß, '_' and %q", special))
		}
		at += size
	}
	return packer.finish(name, text, "shorten it")
}

func appendRawSymbols(b []byte, packed int64, special rune) []byte {
	for ; packed != 0; packed >>= symbolBits {
		if s := symbol(packed & symbolMask); s == specialSymbol {
			b = utf8.AppendRune(b, special)
		} else {
			b = utf8.AppendRune(b, capitalLetters[s])
		}
	}
	return b
}
