package types

import (
	"bytes"
	"cmp"
	"database/sql/driver"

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

var extendedTokenStored = integerFormat[ExtendedToken]{extendedTokenName, ExtendedTokenFromInt64}

// ParseExtendedToken reads a name of letters (A-Z, ÄÖÜ, a-z, äöüß), digits and
// the marks # + , . ? ( ) - & @ : ' \ / = * ! ] [ % ^.
func ParseExtendedToken(s string) (ExtendedToken, error) { return parseExtendedToken([]byte(s)) }

func (*ExtendedToken) parse(s string) (ExtendedToken, error) { return ParseExtendedToken(s) }

// MustParseExtendedToken is like [ParseExtendedToken], but panics on an error.
func MustParseExtendedToken(s string) ExtendedToken { return must(ParseExtendedToken(s)) }

// ParseRawExtendedToken reads up to 12 symbols, such as "UTF#B" for the name
// "Utf8". Trailing underscores are padding.
func ParseRawExtendedToken(s string) (ExtendedToken, error) {
	packed, err := parseRawSymbols(extendedTokenName, []byte(s), '#')
	if err == nil && !ExtendedToken(packed).IsValid() {
		return 0, extendedTokenName.rangeError([]byte(s), noNameEncodesToIt)
	}
	return ExtendedToken(packed), err
}

// ExtendedTokenFromInt64 returns the token that is stored as n.
func ExtendedTokenFromInt64(n int64) (ExtendedToken, error) {
	if _, err := ExtendedToken(n).AppendText(make([]byte, 0, maxTokenLen)); err != nil {
		return 0, err
	}
	return ExtendedToken(n), nil
}

// Raw returns the symbols without trailing underscores, such as "UTF#B".
func (id ExtendedToken) Raw() string {
	if !id.IsValid() {
		return id.String()
	}
	return string(appendRawSymbols(make([]byte, 0, maxTokenLen), int64(id), '#'))
}

// Places returns how many of the 12 places the token uses.
func (id ExtendedToken) Places() int { return usedPlaces(int64(id)) }

// CodePage returns bits 62 to 60, which are 0 in every valid token.
func (id ExtendedToken) CodePage() int { return codePage(int64(id)) }

// IsValid reports whether some name encodes to id.
func (id ExtendedToken) IsValid() bool {
	_, ok := id.appendName(make([]byte, 0, maxTokenLen))
	return ok
}

// String returns the name.
func (id ExtendedToken) String() string {
	name, ok := id.appendName(make([]byte, 0, maxTokenLen))
	if !ok {
		return extendedTokenName.invalidText(int64(id))
	}
	return string(name)
}

const noNameEncodesToIt = "no name encodes to it"

// AppendText appends the name to b.
func (id ExtendedToken) AppendText(b []byte) ([]byte, error) {
	if err := checkCodePage(extendedTokenName, int64(id)); err != nil {
		return b, err
	}
	name, ok := id.appendName(make([]byte, 0, maxTokenLen))
	if !ok {
		return b, extendedTokenName.integerError(int64(id), noNameEncodesToIt)
	}
	return append(b, name...), nil
}

// IsZero reports whether id is the zero value.
func (id ExtendedToken) IsZero() bool { return id == 0 }

// Compare returns -1, 0 or +1 as id sorts before, with or after other in a
// database, which is not alphabetical.
func (id ExtendedToken) Compare(other ExtendedToken) int { return cmp.Compare(id, other) }

// MarshalText returns the text.
func (id ExtendedToken) MarshalText() ([]byte, error) {
	return id.AppendText(make([]byte, 0, maxTokenLen))
}

// UnmarshalText reads what [ParseExtendedToken] reads.
func (id *ExtendedToken) UnmarshalText(text []byte) error {
	return decodeInto(id, parseExtendedToken, text)
}

// UnmarshalParam reads a request parameter for gin and echo. An empty one is zero.
func (id *ExtendedToken) UnmarshalParam(param string) error {
	return unmarshalParam(id, ParseExtendedToken, param)
}

// MarshalJSON returns the text as a JSON string.
func (id ExtendedToken) MarshalJSON() ([]byte, error) {
	quoted, err := closeQuote(id.AppendText(openQuote(maxTokenLen)))
	if bytes.IndexByte(quoted, '\\') >= 0 { // the one mark that JSON must escape
		quoted = bytes.ReplaceAll(quoted, []byte(`\`), []byte(`\\`))
	}
	return quoted, err
}

// UnmarshalJSON reads the text from a JSON string. It refuses a bare number.
func (id *ExtendedToken) UnmarshalJSON(data []byte) error {
	return unmarshalJSON(id, data, parseExtendedToken, refuseJSONNumber)
}

// AppendBinary appends 8 bytes, big-endian, to b.
func (id ExtendedToken) AppendBinary(b []byte) ([]byte, error) {
	return extendedTokenStored.appendBinary(b, id)
}

// MarshalBinary returns 8 bytes, big-endian.
func (id ExtendedToken) MarshalBinary() ([]byte, error) { return id.AppendBinary(nil) }

// UnmarshalBinary reads 8 bytes, big-endian.
func (id *ExtendedToken) UnmarshalBinary(data []byte) error {
	return extendedTokenStored.unmarshalBinary(id, data)
}

// Value returns the int64 that a database stores.
func (id ExtendedToken) Value() (driver.Value, error) { return extendedTokenStored.value(id) }

// Scan reads the stored integer: an int64, a uint64 or decimal digits. NULL is zero.
func (id *ExtendedToken) Scan(src any) error { return extendedTokenStored.scan(id, src) }

// IDFormat describes the type to the other packages of idmint.
func (ExtendedToken) IDFormat() Format {
	return idtype.Integer[ExtendedToken](idtype.Description{
		Name: string(extendedTokenName), Vectors: "extended_token.json", Chosen: true,
		Schema: idtype.Schema{
			Description: "A short name of letters, digits and marks.",
			Pattern:     `[A-Za-zÄÖÜäöüß0-9#+,.?()&@:'\\/=*!\]\[%^-]{0,12}`, MaxLength: TokenPlaces, Example: "Utf8",
		},
	})
}
