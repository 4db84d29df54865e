package jsonx

import "github.com/idmint/idmint/types"

// Schema is a JSON Schema (draft 2020-12), which OpenAPI 3.1 takes as it is.
type Schema struct {
	Title       string   `json:"title"`
	Description string   `json:"description"`
	Type        string   `json:"type"`
	Pattern     string   `json:"pattern"` // for both ECMAScript and package regexp
	MinLength   int      `json:"minLength"`
	MaxLength   int      `json:"maxLength"`
	Examples    []string `json:"examples"`
}

const (
	snowflake44Pattern = `0|[1-9][0-9]{0,18}`
	suidPattern        = `0|[1-9ac-kmnpr-z][0-9ac-kmnpr-z]{0,9}[0-9a-z]?`

	tokenName = `[A-ZÄÖÜ][A-Za-zÄÖÜäöüß.]{0,11}`
	// A raw form has no name if, at its start or after a gap, it lacks a capital.
	namelessToken = `([A-ZÄÖÜß._]{0,10}_)?([.ß]|[_.ß][A-ZÄÖÜß._]{0,10}[A-ZÄÖÜß.])`
	tokenPattern  = `(` + tokenName + `|` + namelessToken + `)?`

	extendedTokenPattern = `[A-Za-zÄÖÜäöüß0-9#+,.?()&@:'\\/=*!\]\[%^-]{0,12}`

	ronWord    = `(0|[0-9A-Z_a-z~]{0,9}[1-9A-Z_a-z~])`
	ronPattern = `([1-9A-F]/)?` + ronWord + `([$%+-]` + ronWord + `)?`
)

// SchemaOf returns the schema of the text that T writes. Every valid ID matches
// it. It does not replace the parser, which also reads other spellings, and
// refuses text of the right shape that is out of range.
func SchemaOf[T types.ID]() Schema {
	var id T
	switch any(id).(type) {
	case types.Snowflake44:
		return newSchema("Snowflake44", "A 63-bit ID that sorts by time, in decimal.", snowflake44Pattern, 1, 19, "2100917226765523696")
	case types.Suid:
		return newSchema("Suid", "A 53-bit ID, in base 32.", suidPattern, 1, 11, "1z4")
	case types.Token:
		return newSchema("Token", "A short name of letters and dots.", tokenPattern, 0, types.TokenPlaces, "HalloWelt")
	case types.ExtendedToken:
		return newSchema("ExtendedToken", "A short name of letters, digits and marks.", extendedTokenPattern, 0, types.TokenPlaces, "Utf8")
	default:
		return newSchema("RONUUID", "A 128-bit ID of the Replicated Object Notation.", ronPattern, 1, 23, "1CQAneD+replica")
	}
}

func newSchema(title, description, pattern string, minLength, maxLength int, example string) Schema {
	return Schema{title, description, "string", "^(" + pattern + ")$", minLength, maxLength, []string{example}}
}
