package ecosystem

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	goccy "github.com/goccy/go-yaml"
	"go.yaml.in/yaml/v3"

	"github.com/idmint/idmint/types"
)

var (
	yamlV3    = codec{"yaml/v3", yaml.Marshal, yaml.Unmarshal}
	goccyYAML = codec{"goccy/go-yaml", goccy.Marshal, goccy.Unmarshal}

	yamlDocuments = map[string]string{
		"field":   "field:\n  id: %s\n",
		"pointer": "pointer: %s\n",
		"slice":   "slice:\n- %s\n",
		"key":     "keys:\n  %s: 1\n",
	}
	yamlNulls = []string{"null", "Null", "NULL", "~"}
)

// yamlScalars leaves out the nulls, and texts that are YAML's own syntax.
var yamlScalars = textsWithout(func(text string) bool {
	return slices.Contains(yamlNulls, text) || text != strings.TrimSpace(text) ||
		strings.ContainsAny(text[:1], "#&*!['?") || slices.Contains([]string{"-", "---", "..."}, text)
})

func TestYAML(t *testing.T) { eachKind(t, anyKind.testYAML) }

func (k kind[T]) testYAML(t *testing.T) {
	for shape, document := range yamlDocuments {
		t.Run(shape, func(t *testing.T) {
			k.roundTrips(t, yamlV3, shape, k.ids())
			k.refusesToWriteInvalid(t, yamlV3, shape)
			k.readsExactly(t, "yaml/v3, quoted,", texts, k.decoder(yamlV3, document, strconv.Quote))
			k.neverMisreads(t, "yaml/v3, bare,", yamlScalars, k.decoder(yamlV3, document, bare))

			k.readsExactly(t, "goccy, quoted,", texts, k.decoder(goccyYAML, document, strconv.Quote))
			k.neverMisreads(t, "goccy, bare,", yamlScalars, k.decoder(goccyYAML, document, bare))
			k.roundTrips(t, goccyYAML, shape, k.ids())
			if shape != "key" {
				k.refusesToWriteInvalid(t, goccyYAML, shape)
			}
		})
	}
}

// "null" is a Suid, "Null" a Token and "~" a RONUUID, but no method of an ID is
// called for them.
func TestBareYAMLNullIsNoID(t *testing.T) {
	var k kind[types.RONUUID]
	for _, null := range yamlNulls {
		for _, c := range []codec{yamlV3, goccyYAML} {
			misreads(t, k.decoder(c, yamlDocuments["field"], bare), null, types.RONUUID{})
			misreads(t, k.decoder(c, yamlDocuments["pointer"], bare), null)
		}
		misreads(t, k.decoder(yamlV3, yamlDocuments["slice"], bare), null)
		misreads(t, k.decoder(yamlV3, yamlDocuments["key"], bare), null)
		misreads(t, k.decoder(goccyYAML, yamlDocuments["slice"], bare), null, types.RONUUID{})
	}
}

func TestYAMLv3ReadsBareScalarsAsWritten(t *testing.T) {
	k := kind[types.RONUUID]{}
	for shape, document := range yamlDocuments {
		k.readsExactly(t, shape, []string{"123", "010", "1e5", "0x1f", "1_000", "true", "No"}, k.decoder(yamlV3, document, bare))
	}
}

func TestGoccyYAMLReadsBareWordsAndAnchors(t *testing.T) {
	k := kind[types.Suid]{}
	for _, document := range []string{"pointer: %s # a comment\n", "other: &a %s\npointer: *a\n", "pointer: &a '%s'\n"} {
		k.readsExactly(t, document, []string{"1z4", "zz"}, k.decoder(goccyYAML, document, bare))
	}
}

func TestGoccyYAMLWritesAnInvalidKey(t *testing.T) {
	if got := string(must(goccy.Marshal(map[types.Token]int{-1: 1}))); got != "Token(-1): 1\n" {
		t.Errorf("an invalid key was written as %q", got)
	}
}
