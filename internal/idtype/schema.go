package idtype

import (
	"math"
	"reflect"
	"strings"
)

// Schema describes the text that a type writes, in the terms of JSON Schema.
type Schema struct {
	Description          string
	Pattern              string // without anchors; for both ECMAScript and package regexp
	MinLength, MaxLength int
	Example              string
}

// Admit widens s to the texts of other. The first one admitted gives the example.
func (s *Schema) Admit(other Schema) {
	if s.Pattern == "" {
		s.MinLength, s.Example = other.MinLength, other.Example
	}
	s.Pattern = strings.TrimPrefix(s.Pattern+"|"+other.Pattern, "|")
	s.MinLength, s.MaxLength = min(s.MinLength, other.MinLength), max(s.MaxLength, other.MaxLength)
}

// JSONSchema is a schema as jsonx and adapt publish it.
type JSONSchema struct {
	Title       string   `json:"title"`
	Description string   `json:"description"`
	Type        string   `json:"type"`
	Pattern     string   `json:"pattern"`
	MinLength   int      `json:"minLength"`
	MaxLength   int      `json:"maxLength"`
	Examples    []string `json:"examples"`
	Enum        []string `json:"enum,omitempty"`
}

// JSONSchemaOf returns the schema of T.
func JSONSchemaOf[T any]() JSONSchema {
	d := For[T]()
	if d == nil { // a type of the user's that has an ID's methods
		return JSONSchema{Title: reflect.TypeFor[T]().Name(), Type: "string", MaxLength: math.MaxInt32, Examples: []string{}}
	}
	var members []string
	for _, member := range d.Members {
		members = append(members, member.Name)
	}
	return JSONSchema{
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
