package main

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
	"testing"

	"github.com/idmint/idmint/conformance"
)

// object is a vector or a line of --json, with every value as text.
type object map[string]string

func (o *object) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(strings.NewReader(string(data)))
	decoder.UseNumber()
	var values map[string]any
	if err := decoder.Decode(&values); err != nil {
		return err
	}
	*o = object{}
	for key, value := range values {
		(*o)[key] = fmt.Sprint(value)
	}
	return nil
}

type vectors struct {
	Valid, Accepted, Invalid, InvalidIntegers, Times, NoTime []object
}

// vectorKinds maps each key that inspect prints to its key in a valid vector.
var vectorKinds = map[string]struct {
	file string
	keys map[string]string
}{
	"snowflake44":    {"snowflake44.json", object{"text": "int", "stored": "int", "time": "time", "random": "random", "guid": "uuid"}},
	"token":          {"token.json", object{"text": "text", "stored": "int", "raw": "raw"}},
	"extended-token": {"extended_token.json", object{"text": "text", "stored": "int", "raw": "raw"}},
	"suid":           {"suid.json", object{"text": "text", "stored": "int", "base32": "base32", "block": "block", "id": "id", "shard": "shard", "is_block": "isBlock"}},
	"ron":            {"ronuuid.json", object{"text": "text", "stored": "uuid", "variety": "variety"}},
}

func loadVectors(t *testing.T, kind string) (all vectors) {
	t.Helper()
	data, err := fs.ReadFile(conformance.Vectors(), vectorKinds[kind].file)
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(data, &all); err != nil {
		t.Fatal(err)
	}
	if len(all.Valid) == 0 {
		t.Fatalf("%s has no vectors", kind)
	}
	return all
}

// decodeRow returns the one ID that a run of inspect --json has printed.
func decodeRow(t *testing.T, got result) (row object) {
	t.Helper()
	if got.status != 0 {
		t.Fatalf("exit status %d: %s", got.status, got.stderr)
	}
	if err := json.Unmarshal([]byte(got.stdout), &row); err != nil {
		t.Fatalf("%q: %v", got.stdout, err)
	}
	return row
}

func TestInspectAgreesWithValidVectors(t *testing.T) {
	for kind, layout := range vectorKinds {
		t.Run(kind, func(t *testing.T) {
			first := map[bool]string{false: "1", true: "A"}[kind == "token"]
			for _, vector := range loadVectors(t, kind).Valid {
				text, stored := vector[layout.keys["text"]], vector[layout.keys["stored"]]
				noPrefix := "--json"
				if kind == "ron" {
					noPrefix = "--prefix="
				}
				for way, got := range map[string]result{
					"text argument":   idmint("inspect", kind, "--json", "--text", noPrefix, "--", text),
					"stored argument": idmint("inspect", kind, "--json", "--stored", stored),
					"text line":       afterAnID(pipeInto(first+"\n\""+text+`"`, "inspect", kind, "--json", "--text", noPrefix)),
					"stored line":     pipeInto(stored, "inspect", kind, "--json", "--stored"),
				} {
					if way == "text line" && heading.MatchString(text) {
						continue
					}
					row := decodeRow(t, got)
					for key, vectorKey := range layout.keys {
						if row[key] != vector[vectorKey] {
							t.Errorf("%q as a %s: %s = %q, want %q", text, way, key, row[key], vector[vectorKey])
						}
					}
				}
			}
		})
	}
}

func TestInspectPrintsTheCanonicalTextOfAcceptedVectors(t *testing.T) {
	for kind := range vectorKinds {
		for _, vector := range loadVectors(t, kind).Accepted {
			row := decodeRow(t, idmint("inspect", kind, "--json", vector["input"]))
			if row["text"] != vector["text"] {
				t.Errorf("%s %q: text = %q, want %q", kind, vector["input"], row["text"], vector["text"])
			}
		}
	}
}

func TestInspectRefusesInvalidVectors(t *testing.T) {
	for kind := range vectorKinds {
		all := loadVectors(t, kind)
		for _, vector := range all.Invalid {
			input := vector["input"]
			if input != strings.TrimSpace(input) {
				continue // unlike the parsers, the command trims
			}
			t.Run(kind+"/"+vector["why"], func(t *testing.T) {
				got := idmint("inspect", kind, "--", input)
				got.wantErrorWith(t, "idmint: argument 1: ")
				wantContains(t, got.stderr, strconv.Quote(input))
			})
		}
		for _, vector := range all.InvalidIntegers {
			t.Run(kind+"/stored/"+vector["why"], func(t *testing.T) {
				idmint("inspect", kind, "--stored", "--", vector["int"]).wantErrorWith(t, "idmint: argument 1: invalid ")
			})
		}
	}
}

func TestInspectShowsATimeOnlyForRONIDsThatHaveOne(t *testing.T) {
	all := loadVectors(t, "ron")
	for _, vector := range append(all.Times, all.NoTime...) {
		row := decodeRow(t, idmint("inspect", "ron", "--json", vector["text"]))
		for _, key := range []string{"time", "sequence"} {
			if row[key] != vector[key] {
				t.Errorf("%s: %s = %q, want %q", vector["text"], key, row[key], vector[key])
			}
		}
	}
}

// afterAnID drops the first row, which keeps the second line from being taken for a title.
func afterAnID(got result) result {
	_, got.stdout, _ = strings.Cut(got.stdout, "\n")
	return got
}
