package types

import (
	"math/bits"

	"github.com/idmint/idmint/internal/idtype"
)

// Token is a short name, such as "Admin" or "InProgress", packed into an
// integer. Tokens are chosen, not generated.
//
// A name is a capital, then letters (A-Z, ÄÖÜ, a-z, äöüß) and dots. It has 12
// places: each capital after the first takes two, and anything else one. For
// digits and punctuation, see [ExtendedToken].
//
// The zero value is the empty name, and is stored as 0.
type Token int64

const tokenName typeName = "Token"

// ParseToken reads a name. It accepts a raw form only for the values that have
// no name, such as "_HALLO" and ".NET".
func ParseToken(s string) (Token, error) { return parseToken([]byte(s)) }

// MustParseToken is like [ParseToken], but panics on an error.
func MustParseToken(s string) Token { return must(ParseToken(s)) }

// ParseRawToken reads up to 12 symbols, such as "HALLO_WELT" for the name
// "HalloWelt". Trailing underscores are padding.
func ParseRawToken(s string) (Token, error) {
	packed, err := parseRawSymbols(tokenName, []byte(s), '.')
	return Token(packed), err
}

// Raw returns the symbols without trailing underscores, such as "HALLO_WELT".
func (id Token) Raw() string {
	if !id.IsValid() {
		return id.String()
	}
	return string(appendRawSymbols(make([]byte, 0, maxTokenLen), int64(id), '.'))
}

// Places returns how many of the 12 places the token uses.
func (id Token) Places() int {
	return (bits.Len64(uint64(id)&(1<<tokenBits-1)) + symbolBits - 1) / symbolBits
}

// CodePage returns bits 62 to 60, which are 0 in every valid token.
func (id Token) CodePage() int { return int(id >> tokenBits & 7) }

// IsValid reports whether id is from 0 to 2^60-1.
func (id Token) IsValid() bool { return id>>tokenBits == 0 }

// IDFormat describes the type to the other packages of idmint.
func (Token) IDFormat() Format {
	const name = `[A-ZÄÖÜ][A-Za-zÄÖÜäöüß.]{0,11}`
	// A raw form has no name if, at its start or after a gap, it lacks a capital.
	const nameless = `([A-ZÄÖÜß._]{0,10}_)?([.ß]|[_.ß][A-ZÄÖÜß._]{0,10}[A-ZÄÖÜß.])`
	return idtype.Integer(idtype.Description{
		Name: string(tokenName), Vectors: "token.json", ReadsNumbers: true, Chosen: true,
		Schema: idtype.Schema{
			Description: "A short name of letters and dots.",
			Pattern:     `(` + name + `|` + nameless + `)?`, MaxLength: TokenPlaces, Example: "HalloWelt",
		},
	}, Parse[Token])
}
