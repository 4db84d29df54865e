package jsonx

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"

	gojson "github.com/goccy/go-json"
	"github.com/goccy/go-json/jsontext"
)

// PathError says where a document holds a bad ID, or another value that does not fit.
type PathError struct {
	// Path leads to the value or map key, as in `items[3].ownerId` or
	// `scores["1z!"]`. It spells names as the document does, cut short with "..."
	// after 64 characters, and is empty for the document as a whole.
	Path string

	// Err is the cause. For a bad ID it is, or wraps, a *types.Error with the input
	// and the reason. For a wrong type it wraps a *json.UnmarshalTypeError.
	Err error

	document string // lets an outer call tell which of its values this was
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

func newTokenReader(data []byte) *jsontext.Decoder {
	return jsontext.NewDecoder(bytes.NewReader(data), gojson.DefaultOptionsV1())
}

// pathAt returns the path of the value or name that reaches end. It reads data
// afresh: the decoder that goccy lends takes quadratic time to list its levels.
func pathAt(data []byte, end int64) string {
	dec := newTokenReader(data)
	for dec.InputOffset() < end {
		if _, err := dec.ReadToken(); err != nil {
			break
		}
	}
	return pathOfLastRead(dec)
}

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
