package ecosystem

import (
	"strconv"
	"strings"
	"testing"

	burntsushi "github.com/BurntSushi/toml"
	pelletier "github.com/pelletier/go-toml/v2"

	"github.com/idmint/idmint/types"
)

var (
	burntSushiTOML = codec{"BurntSushi/toml", burntsushi.Marshal, burntsushi.Unmarshal}
	pelletierTOML  = codec{"pelletier/go-toml", pelletier.Marshal, pelletier.Unmarshal}

	tomlDocuments = map[string]string{
		"field":   "field.id = %s\n",
		"pointer": "pointer = %s\n",
		"slice":   "slice = [%s]\n",
		"key":     "[keys]\n%s = 1\n",
	}
)

// tomlScalars leaves out texts that are TOML's own syntax.
var tomlScalars = textsWithout(func(text string) bool { return strings.ContainsAny(text, "#[]', ") })

func TestTOML(t *testing.T) { eachKind(t, anyKind.testTOML) }

func (k kind[T]) testTOML(t *testing.T) {
	for shape, document := range tomlDocuments {
		t.Run(shape, func(t *testing.T) {
			exact := []codec{k.throughText(pelletierTOML)}
			if shape == "key" && !k.isString() {
				refuses(t, "BurntSushi/toml", k.decoder(burntSushiTOML, document, strconv.Quote), k.ids()[1].String())
			} else if shape != "key" {
				exact = append(exact, burntSushiTOML)
			}
			for _, c := range exact {
				k.neverMisreads(t, c.name+", bare,", tomlScalars, k.decoder(c, document, bare))
			}
			if shape != "key" || !k.isInteger() {
				exact = append(exact, pelletierTOML) // in quotes only
			}
			for _, c := range exact {
				k.roundTrips(t, c, shape, k.ids())
				if !k.isString() || c.name != pelletierTOML.name { // it writes a string as it is
					k.refusesToWriteInvalid(t, c, shape)
				}
				k.readsExactly(t, c.name+", quoted,", texts, k.decoder(c, document, strconv.Quote))
			}
		})
	}
}

func TestPelletierTOMLSetsIntegersDirectly(t *testing.T) {
	var k kind[types.Suid]
	value := k.decoder(pelletierTOML, tomlDocuments["field"], bare)
	misreads(t, value, "123", types.MustParseSuid("3v"))
	misreads(t, value, "-1", types.Suid(-1))
	misreads(t, k.decoder(pelletierTOML, tomlDocuments["key"], strconv.Quote), "123", types.MustParseSuid("3v"))
}
