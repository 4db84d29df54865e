package jsonx

import (
	"math"
	"reflect"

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
	Enum        []string `json:"enum,omitempty"` // an enum's members
}

// SchemaOf returns the schema of the text that T writes. Every valid ID matches
// it. It does not replace the parser, which also reads other spellings, and
// refuses text of the right shape that is out of range.
//
// An enum's schema lists its members' texts, and a OneOf's pattern is the union of its
// members'. The empty text of an unset ID or enum matches no schema.
func SchemaOf[T types.AnyID]() Schema {
	d := idtype.For[T]()
	if d == nil { // a type of the user's that has an ID's methods
		return Schema{Title: reflect.TypeFor[T]().Name(), Type: "string", MaxLength: math.MaxInt32, Examples: []string{}}
	}
	var members []string
	for _, member := range d.Members {
		members = append(members, member.Name)
	}
	return Schema{
		Title:       d.Name,
		Description: d.Schema.Description,
		Type:        "string",
		Pattern:     "^(" + d.Schema.Pattern + ")$",
		MinLength:   d.Schema.MinLength,
		MaxLength:   d.Schema.MaxLength,
		Examples:    []string{d.Schema.Example},
		Enum:        members,
	}
}
