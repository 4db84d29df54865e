package stored

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
	"os"
	"reflect"
	"testing"

	"github.com/idmint/idmint/jsonx"
)

func writeJSON(t *testing.T, name string, value any) {
	t.Helper()
	document, err := json.MarshalIndent(value, "", "  ")
	succeed(t, err)
	succeed(t, os.WriteFile(name+".json", append(document, '\n'), 0o644))
}

// writeDocuments writes name.json and name.gob.
func writeDocuments[T any](t *testing.T, name string, rows []T) {
	t.Helper()
	writeJSON(t, name, rows)
	var binary bytes.Buffer
	succeed(t, gob.NewEncoder(&binary).Encode(rows))
	succeed(t, os.WriteFile(name+".gob", binary.Bytes(), 0o644))
}

// checkDocuments reads what writeDocuments wrote, and checks that the JSON is still written so.
func checkDocuments[T any](t *testing.T, name string, want []T) {
	t.Helper()
	var document bytes.Buffer
	succeed(t, json.Compact(&document, readFixture(t, name+".json")))
	for codec, read := range map[string]func(into any) error{
		"encoding/json": func(into any) error { return json.Unmarshal(document.Bytes(), into) },
		"jsonx":         func(into any) error { return jsonx.Unmarshal(document.Bytes(), into) },
		"gob":           gob.NewDecoder(bytes.NewReader(readFixture(t, name+".gob"))).Decode,
	} {
		var got []T
		succeed(t, read(&got))
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s read %v, want %v", codec, got, want)
		}
	}
	for _, marshal := range []func(any) ([]byte, error){json.Marshal, jsonx.Marshal} {
		if written, err := marshal(want); err != nil || !bytes.Equal(written, document.Bytes()) {
			t.Errorf("wrote %s, want %s: %v", written, &document, err)
		}
	}
}
