package ecosystem

import (
	"bytes"
	"encoding/json"
	"strconv"
	"testing"

	"github.com/go-viper/mapstructure/v2"
	"github.com/spf13/viper"

	"github.com/idmint/idmint/types"
)

func viperCodec(format string, options ...viper.DecoderConfigOption) codec {
	return codec{name: "viper, " + format, unmarshal: func(data []byte, into any) error {
		v := viper.New()
		v.SetConfigType(format)
		if err := v.ReadConfig(bytes.NewReader(data)); err != nil {
			return err
		}
		return v.Unmarshal(into, options...)
	}}
}

func decodeMap[T types.AnyID](value any) (T, error) {
	var to field[T]
	err := mapstructure.Decode(map[string]any{"id": value}, &to)
	return to.ID, err
}

func TestViper(t *testing.T) { eachKind(t, anyKind.testViper) }

func (k kind[T]) testViper(t *testing.T) {
	for format, documents := range map[string]map[string]string{"json": jsonDocuments, "yaml": yamlDocuments, "toml": tomlDocuments} {
		for _, shape := range []string{"field", "pointer", "slice"} { // viper puts keys in lower case
			k.readsExactly(t, format+" "+shape, texts, k.decoder(viperCodec(format), documents[shape], strconv.Quote))
		}
	}
	textHook := viperCodec("json", viper.DecodeHook(mapstructure.TextUnmarshallerHookFunc()))
	k.readsExactly(t, "with the hook for UnmarshalText", texts, k.decoder(textHook, jsonDocuments["field"], strconv.Quote))
	k.readsExactly(t, "mapstructure key", texts, func(text string) ([]T, error) {
		var h holder[T]
		err := mapstructure.Decode(map[string]any{"keys": map[string]int{text: 1}}, &h)
		return h.ids(), err
	})

	for _, id := range k.ids() {
		for _, value := range []any{id, &id} {
			if got, err := decodeMap[T](value); err != nil || got != id {
				t.Errorf("the %T %v was read as %v, %v", value, id, got, err)
			}
		}
	}
}

// A plain type's stored form is in maps of database rows, and in existing configuration files.
func TestMapstructureReadsStoredForms(t *testing.T) {
	for _, stored := range []any{1091, int64(1091), uint32(1091), 1091.0, json.Number("1091")} {
		if id, token := must(decodeMap[types.Snowflake44](stored)), must(decodeMap[types.Token](stored)); id != 1091 || token != 1091 {
			t.Errorf("the %T was read as %d and %d", stored, id, token)
		}
	}
	id := types.NewRONUUID()
	for _, stored := range []any{id.UUID(), [16]byte(id), id[:], id.UUID().String()} {
		if got := must(decodeMap[types.RONUUID](stored)); got != id {
			t.Errorf("the %T was read as %v, want %v", stored, got, id)
		}
	}
}

// The text of these types can be all digits, so 123 could mean two IDs.
func TestViperRefusesAnAmbiguousNumber(t *testing.T) {
	for format, documents := range map[string]map[string]string{"json": jsonDocuments, "yaml": yamlDocuments, "toml": tomlDocuments} {
		refuses(t, format, kind[types.Suid]{}.decoder(viperCodec(format), documents["field"], bare), "123")
		refuses(t, format, kind[types.ExtendedToken]{}.decoder(viperCodec(format), documents["field"], bare), "123")
	}
}

// viper reads every JSON number as a float64, which rounds a Snowflake44.
func TestViperRefusesARoundedNumber(t *testing.T) {
	var k kind[types.Snowflake44]
	refuses(t, "JSON", k.decoder(viperCodec("json"), jsonDocuments["field"], bare), "2100917226765523696")
	k.readsExactly(t, "YAML", []string{"2100917226765523696", "-1", "1.5", "true"}, k.decoder(viperCodec("yaml"), yamlDocuments["field"], bare))
}
