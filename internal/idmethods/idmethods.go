// Package idmethods writes the methods that all ID types share, for the types of
// package types and for the enums of "idmint enum".
package idmethods

import (
	_ "embed"
	"strings"
	"text/template"
)

//go:embed methods.go.tmpl
var templateText string

// Type is an ID type. An enum needs only Name and Enum.
type Type struct {
	Name    string // such as "SuidOf[E]"
	Enum    bool
	Integer bool   // its kind is int64
	Plain   string // the plain type of a typed ID
	MaxLen  string // a constant for the size of a buffer for its text; empty if its kind is string
}

// Methods returns Go source that has no imports, and that gofmt has yet to align.
func (t Type) Methods() (string, error) {
	var source strings.Builder
	err := template.Must(template.New("").Parse(templateText)).ExecuteTemplate(&source, "methods", t)
	return source.String(), err
}
