package jsonx

import (
	"github.com/idmint/idmint/internal/jsonschema"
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
	Enum        []string `json:"enum,omitempty"` // an enum's members
}

// SchemaOf returns the schema of the text that T writes. Every valid ID matches
// it. It does not replace the parser, which also reads other spellings, and
// refuses text of the right shape that is out of range.
//
// An enum's schema lists its members' texts, and a OneOf's pattern is the union of its
// members'. The empty text of an unset ID or enum matches no schema.
func SchemaOf[T types.AnyID]() Schema { return Schema(jsonschema.Of[T]()) }
