package types

import (
	"cmp"
	"database/sql/driver"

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

var tokenStored = integerFormat[Token]{tokenName, TokenFromInt64}

// ParseToken reads a name. It accepts a raw form only for the values that have
// no name, such as "_HALLO" and ".NET".
func ParseToken(s string) (Token, error) { return parseToken([]byte(s)) }

func (*Token) parse(s string) (Token, error) { return ParseToken(s) }

// MustParseToken is like [ParseToken], but panics on an error.
func MustParseToken(s string) Token { return must(ParseToken(s)) }

// ParseRawToken reads up to 12 symbols, such as "HALLO_WELT" for the name
// "HalloWelt". Trailing underscores are padding.
func ParseRawToken(s string) (Token, error) {
	packed, err := parseRawSymbols(tokenName, []byte(s), '.')
	return Token(packed), err
}

// TokenFromInt64 returns the token that is stored as n.
func TokenFromInt64(n int64) (Token, error) {
	if err := checkCodePage(tokenName, n); err != nil {
		return 0, err
	}
	return Token(n), nil
}

// Raw returns the symbols without trailing underscores, such as "HALLO_WELT".
func (id Token) Raw() string {
	if !id.IsValid() {
		return id.String()
	}
	return string(appendRawSymbols(make([]byte, 0, maxTokenLen), int64(id), '.'))
}

// Places returns how many of the 12 places the token uses.
func (id Token) Places() int { return usedPlaces(int64(id)) }

// CodePage returns bits 62 to 60, which are 0 in every valid token.
func (id Token) CodePage() int { return codePage(int64(id)) }

// IsValid reports whether id is from 0 to 2^60-1.
func (id Token) IsValid() bool { return id>>tokenBits == 0 }

// String returns the name, or the raw form of a value that has no name.
func (id Token) String() string {
	text, err := id.AppendText(make([]byte, 0, maxTokenLen))
	if err != nil {
		return tokenName.invalidText(int64(id))
	}
	return string(text)
}

// IsZero reports whether id is the zero value.
func (id Token) IsZero() bool { return id == 0 }

// Compare returns -1, 0 or +1 as id sorts before, with or after other in a
// database, which is not alphabetical.
func (id Token) Compare(other Token) int { return cmp.Compare(id, other) }

// MarshalText returns the text.
func (id Token) MarshalText() ([]byte, error) { return id.AppendText(make([]byte, 0, maxTokenLen)) }

// UnmarshalText reads what [ParseToken] reads.
func (id *Token) UnmarshalText(text []byte) error { return decodeInto(id, parseToken, text) }

// UnmarshalParam reads a request parameter for gin and echo. An empty one is zero.
func (id *Token) UnmarshalParam(param string) error { return unmarshalParam(id, ParseToken, param) }

// MarshalJSON returns the text as a JSON string.
func (id Token) MarshalJSON() ([]byte, error) {
	return closeQuote(id.AppendText(openQuote(maxTokenLen)))
}

// UnmarshalJSON reads the text from a JSON string, or the stored integer from a
// bare number.
func (id *Token) UnmarshalJSON(data []byte) error {
	return unmarshalJSON(id, data, parseToken, tokenStored.parseDecimal)
}

// AppendBinary appends 8 bytes, big-endian, to b.
func (id Token) AppendBinary(b []byte) ([]byte, error) { return tokenStored.appendBinary(b, id) }

// MarshalBinary returns 8 bytes, big-endian.
func (id Token) MarshalBinary() ([]byte, error) { return id.AppendBinary(nil) }

// UnmarshalBinary reads 8 bytes, big-endian.
func (id *Token) UnmarshalBinary(data []byte) error { return tokenStored.unmarshalBinary(id, data) }

// Value returns the int64 that a database stores.
func (id Token) Value() (driver.Value, error) { return tokenStored.value(id) }

// Scan reads the stored integer: an int64, a uint64 or decimal digits. NULL is zero.
func (id *Token) Scan(src any) error { return tokenStored.scan(id, src) }

// IDFormat describes the type to the other packages of idmint.
func (Token) IDFormat() Format {
	const name = `[A-ZÄÖÜ][A-Za-zÄÖÜäöüß.]{0,11}`
	// A raw form has no name if, at its start or after a gap, it lacks a capital.
	const nameless = `([A-ZÄÖÜß._]{0,10}_)?([.ß]|[_.ß][A-ZÄÖÜß._]{0,10}[A-ZÄÖÜß.])`
	return idtype.Integer[Token](idtype.Description{
		Name: string(tokenName), Vectors: "token.json", ReadsNumbers: true, Chosen: true,
		Schema: idtype.Schema{
			Description: "A short name of letters and dots.",
			Pattern:     `(` + name + `|` + nameless + `)?`, MaxLength: TokenPlaces, Example: "HalloWelt",
		},
	})
}
