// Package jsonschema describes an ID type's text in JSON Schema, for jsonx and for
// adapt, which links no JSON library.
package jsonschema

import (
	"math"
	"reflect"

	"github.com/idmint/idmint/internal/idtype"
)

// Keywords has the fields of jsonx.Schema.
type Keywords struct {
	Title, Description, Type, Pattern string
	MinLength, MaxLength              int
	Examples, Enum                    []string
}

// Of returns the schema of T.
func Of[T any]() Keywords {
	d := idtype.For[T]()
	if d == nil { // a type of the user's that has an ID's methods
		return Keywords{Title: reflect.TypeFor[T]().Name(), Type: "string", MaxLength: math.MaxInt32, Examples: []string{}}
	}
	var members []string
	for _, member := range d.Members {
		members = append(members, member.Name)
	}
	return Keywords{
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
