package jsonx

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/goccy/go-json/jsontext"
)

// PathError says where a document holds a bad ID.
type PathError struct {
	// Path leads to the value or map key, as in `items[3].ownerId` or
	// `scores["1z!"]`. It spells names as the document does, cut short with "..."
	// after 64 characters, and is empty if the ID is the whole document.
	Path string

	// Err is, or wraps, a *types.Error, which holds the input and the reason.
	Err error
}

func (e *PathError) Error() string {
	if e.Path == "" {
		return e.Err.Error()
	}
	return e.Path + ": " + e.Err.Error()
}

// Unwrap returns Err, so that errors.Is finds types.ErrSyntax or types.ErrRange.
func (e *PathError) Unwrap() error { return e.Err }

const maxNameLen = 64

var identifier = regexp.MustCompile(`^[\pL_][\pL\d_]*$`)

// pathOfLastRead returns the path of the value or name that dec has just read.
func pathOfLastRead(dec *jsontext.Decoder) string {
	var path strings.Builder
	level := 0
	for step := range dec.StackPointer().Tokens() {
		level++
		if short := fmt.Sprintf("%.*s", maxNameLen, step); short != step {
			step = short + "..."
		}
		switch container, _ := dec.StackIndex(level); {
		case container == '[':
			path.WriteString("[" + step + "]")
		case identifier.MatchString(step):
			path.WriteString("." + step)
		default:
			fmt.Fprintf(&path, "[%q]", step)
		}
	}
	return strings.TrimPrefix(path.String(), ".")
}

func joinPaths(outer, inner string) string {
	if outer == "" || inner == "" || inner[0] == '[' {
		return outer + inner
	}
	return outer + "." + inner
}
