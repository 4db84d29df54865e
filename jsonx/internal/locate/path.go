package locate

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"

	gojson "github.com/goccy/go-json"
	"github.com/goccy/go-json/jsontext"

	"github.com/idmint/idmint/internal/excerpt"
)

var identifier = regexp.MustCompile(`^[\pL_][\pL\d_]*$`)

// pathAt returns the path of the value or name that reaches end. It reads data
// again, because the decoder that goccy gives to watch takes
// quadratic time to list its levels.
func pathAt(data []byte, end int64, omitLast bool) string {
	dec := jsontext.NewDecoder(bytes.NewReader(data), gojson.DefaultOptionsV1())
	for dec.InputOffset() < end {
		if _, err := dec.ReadToken(); err != nil {
			break
		}
	}
	return pathOfLastRead(dec, omitLast)
}

// pathOfLastRead returns the path of the value or name that dec has just read.
func pathOfLastRead(dec *jsontext.Decoder, omitLast bool) string {
	if dec == nil {
		return ""
	}
	pointer := dec.StackPointer()
	if omitLast {
		pointer = pointer.Parent()
	}
	var path strings.Builder
	level := 0
	for step := range pointer.Tokens() {
		level++
		step = excerpt.Of(step)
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
