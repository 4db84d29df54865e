package types

import "github.com/idmint/idmint/internal/idtype"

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
		return 0, extendedTokenName.rangeError([]byte(s), noNameEncodesToIt)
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
func (id ExtendedToken) Places() int { return usedPlaces(int64(id)) }

// CodePage returns bits 62 to 60, which are 0 in every valid token.
func (id ExtendedToken) CodePage() int { return codePage(int64(id)) }

// IsValid reports whether some name encodes to id.
func (id ExtendedToken) IsValid() bool {
	_, ok := id.appendName(make([]byte, 0, maxTokenLen))
	return ok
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
