// Package jsonschema describes an ID type's text in JSON Schema, for jsonx and for
// adapt, which links no JSON library.
package jsonschema

import (
	"math"
	"reflect"

	"github.com/idmint/idmint/internal/idtype"
)

// Schema has the keywords that an ID needs.
type Schema struct {
	Title       string   `json:"title"`
	Description string   `json:"description"`
	Type        string   `json:"type"`
	Pattern     string   `json:"pattern"`
	MinLength   int      `json:"minLength"`
	MaxLength   int      `json:"maxLength"`
	Examples    []string `json:"examples"`
	Enum        []string `json:"enum,omitempty"`
}

// Of returns the schema of T.
func Of[T any]() Schema {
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
