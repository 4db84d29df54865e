package jsonx

import (
	"github.com/idmint/idmint/internal/jsonschema"
	"github.com/idmint/idmint/types"
)

// Schema is a JSON Schema (draft 2020-12), which OpenAPI 3.1 takes as it is. Its fields are
// Title, Description, Type, Pattern, MinLength, MaxLength, Examples and Enum. The pattern
// suits both ECMAScript and package regexp.
type Schema = jsonschema.Schema

// SchemaOf returns the schema of the text that T writes. Every valid ID matches
// it. It does not replace the parser, which also reads other spellings, and
// refuses text of the right shape that is out of range.
//
// An enum's schema lists its members' texts, and a OneOf's pattern is the union of its
// members'. The empty text of an unset ID or enum matches no schema.
func SchemaOf[T types.AnyID]() Schema { return jsonschema.Of[T]() }
