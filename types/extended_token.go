package types

import (
	"strings"
	"unicode/utf8"

	"github.com/idmint/idmint/internal/idtype"
)

// ExtendedToken is a short name that may hold digits and punctuation, such as
// "Utf8" or "C++", packed into an integer. The Snowflake44 library for .NET has
// written this format since December 2025.
//
// It uses the code of [Token]'s dot as an escape, so one integer can mean
// different names in the two types. A name that starts with a capital and holds
// only letters has the same integer in both.
//
// The zero value is the empty name, and is stored as 0.
type ExtendedToken int64

const extendedTokenName typeName = "ExtendedToken"

// ParseExtendedToken reads a name of letters (A-Z, ÄÖÜ, a-z, äöüß), digits and
// the marks # + , . ? ( ) - & @ : ' \ / = * ! ] [ % ^.
func ParseExtendedToken(s string) (ExtendedToken, error) { return parseExtendedToken([]byte(s)) }

// MustParseExtendedToken is like [ParseExtendedToken], but panics on an error.
func MustParseExtendedToken(s string) ExtendedToken { return must(ParseExtendedToken(s)) }

// ParseRawExtendedToken reads up to 12 symbols, such as "UTF#B" for the name
// "Utf8". Trailing underscores are padding.
func ParseRawExtendedToken(s string) (ExtendedToken, error) {
	packed, err := parseRawSymbols(extendedTokenName, []byte(s), '#')
	if err == nil && !ExtendedToken(packed).IsValid() {
		return 0, extendedTokenName.rangeError([]byte(s), "no name encodes to these symbols")
	}
	return ExtendedToken(packed), err
}

// Raw returns the symbols without trailing underscores, such as "UTF#B".
func (id ExtendedToken) Raw() string {
	if !id.IsValid() {
		return id.String()
	}
	return string(appendRawSymbols(make([]byte, 0, maxTokenLen), int64(id), '#'))
}

// Places returns how many of the 12 places the token uses.
func (id ExtendedToken) Places() int { return Token(id).Places() }

// CodePage returns bits 62 to 60, which are 0 in every valid token.
func (id ExtendedToken) CodePage() int { return Token(id).CodePage() }

// IsValid reports whether some name encodes to id.
func (id ExtendedToken) IsValid() bool {
	_, ok := id.appendName(make([]byte, 0, maxTokenLen))
	return ok
}

// AppendText appends the name to b.
func (id ExtendedToken) AppendText(b []byte) ([]byte, error) {
	name, ok := id.appendName(make([]byte, 0, maxTokenLen))
	if !ok {
		return b, extendedTokenName.integerError(int64(id), "no name encodes to it")
	}
	return append(b, name...), nil
}

// IDFormat describes the type to the other packages of idmint.
func (ExtendedToken) IDFormat() Format {
	return idtype.Integer(idtype.Description{
		Name: string(extendedTokenName), Vectors: "extended_token.json", Chosen: true,
		Schema: idtype.Schema{
			Description: "A short name of letters, digits and marks.",
			Pattern:     `[A-Za-zÄÖÜäöüß0-9#+,.?()&@:'\\/=*!\]\[%^-]{0,12}`, MaxLength: TokenPlaces, Example: "Utf8",
		},
	}, Parse[ExtendedToken])
}

// escapedChars holds the digit or mark that each symbol stands for after an
// escape, or in a run that a digit has opened.
const escapedChars = `_+8,.3?641()7-&09@:5'\/=*!2][%^#`

func parseExtendedToken(text []byte) (ExtendedToken, error) {
	if len(text) > maxInputLen {
		return 0, extendedTokenName.tooLongError(text)
	}
	packer, read := packExtendedName(text)
	if read < len(text) {
		return 0, extendedTokenName.characterError(text, read,
			`a name has only A-Z, a-z, Ä, Ö, Ü, ä, ö, ü, ß, digits and the marks #+,.?()-&@:'\/=*!][%^`)
	}
	packed, err := packer.finish(extendedTokenName, text, "shorten it, or change less often between cases, digits and marks")
	return ExtendedToken(packed), err
}

// packExtendedName stops at the first character that has no symbol.
func packExtendedName(text []byte) (packer symbolPacker, read int) {
	expectCapital, inRun := true, false
	for read < len(text) {
		char, size := nextTokenChar(text[read:])
		if s, capital, ok := letterSymbol(char); ok {
			if inRun {
				packer.add(gapSymbol)
			}
			if capital != expectCapital {
				packer.add(gapSymbol)
			}
			packer.add(s)
			expectCapital, inRun = false, false
		} else if s := strings.IndexRune(escapedChars, char); s > int(gapSymbol) {
			if !inRun {
				packer.add(specialSymbol)
			}
			packer.add(symbol(s))
			expectCapital, inRun = true, inRun || isDecimalDigit(byte(char))
		} else {
			break
		}
		read += size
	}
	return packer, read
}

// appendName decodes leniently into an empty buffer, then proves the name by encoding it again.
func (id ExtendedToken) appendName(b []byte) (_ []byte, ok bool) {
	capital, escaped, inRun := true, false, false
	for rest := uint64(id); rest != 0; rest >>= symbolBits {
		switch s := symbol(rest & symbolMask); {
		case s == gapSymbol && inRun:
			inRun = false
		case s == gapSymbol:
			capital = !capital
		case escaped || inRun:
			char := escapedChars[s]
			b = append(b, char)
			capital, escaped, inRun = true, false, inRun || isDecimalDigit(char)
		case s == specialSymbol:
			escaped = true
		case capital:
			b, capital = utf8.AppendRune(b, capitalLetters[s]), false
		default:
			b = utf8.AppendRune(b, smallLetters[s])
		}
	}
	packer, _ := packExtendedName(b)
	return b, packer.places <= TokenPlaces && packer.packed == int64(id)
}
