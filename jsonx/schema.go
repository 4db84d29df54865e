package jsonx

import (
	"github.com/idmint/idmint/internal/idtype"
	"github.com/idmint/idmint/types"
)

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

// SchemaOf returns the schema of the text that T writes. Every valid ID matches
// it. It does not replace the parser, which also reads other spellings, and
// refuses text of the right shape that is out of range.
func SchemaOf[T types.ID]() Schema {
	d := idtype.For[T]()
	return Schema{
		Title:       d.Name,
		Description: d.Schema.Description,
		Type:        "string",
		Pattern:     "^(" + d.Schema.Pattern + ")$",
		MinLength:   d.Schema.MinLength,
		MaxLength:   d.Schema.MaxLength,
		Examples:    []string{d.Schema.Example},
	}
}
