package ecosystem

import (
	"bytes"
	"encoding/binary"
	"strconv"
	"strings"
	"testing"

	"github.com/idmint/idmint/tests/testids"
)

const maskedInteger = 2100917226765523696

var maskedDigits = strconv.Itoa(maskedInteger)

func TestNoDocumentShowsAMaskedInteger(t *testing.T) {
	stored := binary.BigEndian.AppendUint64(nil, maskedInteger)
	for _, c := range []codec{yamlV3, goccyYAML, burntSushiTOML, pelletierTOML, gobCodec, msgpackCodec} {
		for shape, h := range holders(testids.OrderID(maskedInteger)) {
			data, err := c.marshal(h)
			if err != nil {
				data = []byte(err.Error())
			}
			if bytes.Contains(data, []byte(maskedDigits)) || bytes.Contains(data, stored) {
				t.Errorf("%s wrote a %s as %q", c.name, shape, data)
			}
		}
	}
}

func TestNoDocumentGivesAMaskedInteger(t *testing.T) {
	var k kind[testids.OrderID]
	for _, format := range []struct {
		documents map[string]string
		codecs    []codec
	}{
		{yamlDocuments, []codec{yamlV3, goccyYAML, viperCodec("yaml")}},
		{tomlDocuments, []codec{burntSushiTOML, k.throughText(pelletierTOML), viperCodec("toml")}},
		{jsonDocuments, []codec{viperCodec("json")}},
	} {
		for _, c := range format.codecs {
			for shape, document := range format.documents {
				for _, quote := range []func(string) string{bare, strconv.Quote} {
					refuses(t, c.name+" "+shape, k.decoder(c, document, quote), maskedDigits)
				}
			}
		}
	}
	if _, err := k.decoder(viperCodec("yaml"), yamlDocuments["field"], bare)(maskedDigits); strings.Contains(err.Error(), maskedDigits) {
		t.Errorf("the error shows the integer: %v", err)
	}
}

// pelletier/go-toml calls no method for a bare integer or a key, so idmintvet reports it.
func TestPelletierTOMLGivesAMaskedInteger(t *testing.T) {
	for _, document := range tomlDocuments {
		misreads(t, kind[testids.OrderID]{}.decoder(pelletierTOML, document, bare), maskedDigits, maskedInteger)
	}
}

// gin's Bind lets the client choose the format, and two of its libraries call no method
// for an integer. idmintvet reports it.
func TestGinBindGivesAMaskedIntegerInTOMLAndBSON(t *testing.T) {
	s := kind[testids.OrderID]{}.ginService(newGin())
	post := func(path, contentType, body string) reader[testids.OrderID] {
		return s.post(path, contentType, "%s", func(string) string { return body })
	}
	for contentType, body := range map[string]string{
		"application/toml": "pointer = 123",
		"application/bson": "\x12\x00\x00\x00\x10pointer\x00\x7b\x00\x00\x00\x00",
	} {
		misreads(t, post("/body", contentType, body), "123", 123)
		refuses(t, "BindJSON", post("/json", contentType, body), "123")
	}
	for contentType, body := range map[string]string{
		"application/json":      `{"pointer": 123}`,
		"application/yaml":      "pointer: 123",
		"application/x-msgpack": "\x81\xa7pointer\x7b",
	} {
		refuses(t, contentType, post("/body", contentType, body), "123")
	}
}
