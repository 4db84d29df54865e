package jsonx

import (
	"slices"
	"strings"

	gojson "github.com/goccy/go-json"
	"github.com/goccy/go-json/jsontext"
)

func locateID(data []byte, v any) (located *PathError) {
	_ = watch(data, v, gojson.DefaultOptionsV1(), func(call methodCall) bool {
		if err := call.run(); badID(err) != nil {
			located = &PathError{Path: joinPaths(pathAt(data, call.end), pathWithin(call, badID(err).Input)), Err: err}
		}
		return located != nil
	})
	return located
}

// maxTrials bounds the calls of a method that pathWithin makes.
const maxTrials = 4

// pathWithin finds the refused input in a value that a type's own method reads.
// Equal text proves nothing, so it swaps each match for a marker, and looks whether
// the method then refuses that.
func pathWithin(call methodCall, input string) string {
	const marker, markerJSON = "\x00", `"\u0000"`
	if call.isScalar() {
		return ""
	}
	dec, trials := newTokenReader(call.value), 0
	for trials < maxTrials {
		if kind := dec.PeekKind(); kind == '{' || kind == '[' || kind == '}' || kind == ']' {
			_, _ = dec.ReadToken() // the peek has found it
			continue
		}
		scalar, err := dec.ReadValue()
		if err != nil {
			break
		}
		if !isInput(scalar, input) {
			continue
		}
		end, trial := int(dec.InputOffset()), call
		trial.value = slices.Concat(call.value[:end-len(scalar)], []byte(markerJSON), call.value[end:])
		if bad := badID(trial.run()); bad != nil && bad.Input == marker {
			return pathOfLastRead(dec)
		}
		trials++
	}
	return ""
}

// isInput compares a scalar with an error's input, which may be cut short.
func isInput(scalar jsontext.Value, input string) bool {
	text := scalar
	if scalar.Kind() == '"' {
		text, _ = jsontext.AppendUnquote(nil, scalar)
	}
	start, isCut := strings.CutSuffix(input, "...")
	return string(text) == input || isCut && strings.HasPrefix(string(text), start)
}
