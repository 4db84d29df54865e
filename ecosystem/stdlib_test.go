package ecosystem

import (
	"bytes"
	"encoding"
	"encoding/gob"
	"encoding/json"
	"encoding/xml"
	"errors"
	"flag"
	"fmt"
	"html"
	"io"
	"log/slog"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/idmint/idmint/types"
)

func TestXML(t *testing.T)  { eachKind(t, anyKind.testXML) }
func TestGob(t *testing.T)  { eachKind(t, anyKind.testGob) }
func TestSlog(t *testing.T) { eachKind(t, anyKind.testSlog) }
func TestFlag(t *testing.T) { eachKind(t, anyKind.testFlag) }

type xmlRecord[T types.AnyID] struct {
	XMLName   xml.Name `xml:"r"`
	Attribute T        `xml:"attribute,attr"`
	Element   T        `xml:"element"`
	Pointer   *T       `xml:"pointer"`
	Slice     []T      `xml:"item"`
}

func (k kind[T]) testXML(t *testing.T) {
	for document, ids := range map[string]func(xmlRecord[T]) []T{
		`<r attribute="%s"/>`:          func(r xmlRecord[T]) []T { return []T{r.Attribute} },
		`<r><element>%s</element></r>`: func(r xmlRecord[T]) []T { return []T{r.Element} },
		`<r><pointer>%s</pointer></r>`: func(r xmlRecord[T]) []T { return pointee(r.Pointer) },
		`<r><item>%s</item></r>`:       func(r xmlRecord[T]) []T { return r.Slice },
	} {
		k.readsExactly(t, document, texts, func(text string) ([]T, error) {
			var record xmlRecord[T]
			err := xml.Unmarshal(fmt.Appendf(nil, document, html.EscapeString(text)), &record)
			return ids(record), err
		})
	}
	for _, id := range k.ids() {
		want := xmlRecord[T]{xml.Name{Local: "r"}, id, id, &id, []T{id, id}}
		var got xmlRecord[T]
		if err := xml.Unmarshal(must(xml.Marshal(want)), &got); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q came back as %v, %v", id, got, err)
		}
	}
	for _, id := range k.invalid {
		for _, record := range []xmlRecord[T]{{Attribute: id}, {Element: id}, {Pointer: &id}, {Slice: []T{id}}} {
			if data, err := xml.Marshal(record); !errors.As(err, new(*types.Error)) {
				t.Errorf("wrote %v as %s, %v", id, data, err)
			}
		}
	}
}

var gobCodec = codec{
	name: "gob",
	marshal: func(v any) ([]byte, error) {
		var out bytes.Buffer
		err := gob.NewEncoder(&out).Encode(v)
		return out.Bytes(), err
	},
	unmarshal: func(data []byte, v any) error { return gob.NewDecoder(bytes.NewReader(data)).Decode(v) },
}

// rawBinary is a peer's ID type that writes whatever it holds.
type rawBinary []byte

func (b rawBinary) MarshalBinary() ([]byte, error) { return b, nil }

func (k kind[T]) testGob(t *testing.T) {
	for shape := range holders(0) {
		k.roundTrips(t, gobCodec, shape, k.ids())
		k.refusesToWriteInvalid(t, gobCodec, shape)
	}
	ones := bytes.Repeat([]byte{0xff}, 16)
	for _, sent := range []any{rawBinary(ones), rawBinary(ones[:8]), rawBinary{1}, int64(123), "123"} {
		var id T
		if err := gobCodec.unmarshal(must(gobCodec.marshal(sent)), &id); err == nil {
			t.Errorf("read the %T %v as %v", sent, sent, id)
		}
	}
}

func (k kind[T]) testSlog(t *testing.T) {
	asText := func(value any) string {
		var out strings.Builder
		slog.New(slog.NewTextHandler(&out, nil)).Info("", "id", value)
		_, logged, _ := strings.Cut(strings.TrimSpace(out.String()), " id=")
		if strings.HasPrefix(logged, `"`) {
			return must(strconv.Unquote(logged))
		}
		return logged
	}
	asJSON := func(value any) any {
		var out bytes.Buffer
		slog.New(slog.NewJSONHandler(&out, nil)).Info("", "id", value)
		var record map[string]any
		check(t, json.Unmarshal(out.Bytes(), &record))
		return record["id"]
	}
	for _, id := range k.ids()[1:] {
		text := id.String()
		got := []any{asText(id), asText(&id), asText([]T{id}), asJSON(id), asJSON(&id), asJSON([]T{id}), asJSON(map[T]bool{id: true})}
		want := []any{text, text, "[" + text + "]", text, text, []any{text}, map[string]any{text: true}}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("logged %v, want %v", got, want)
		}
	}
	for _, id := range k.invalid {
		for _, logged := range []string{asText(id), fmt.Sprint(asJSON(id)), fmt.Sprint(asJSON([]T{id}))} {
			if !strings.HasPrefix(logged, "!ERROR:") && !k.isString() || !strings.Contains(logged, "invalid") {
				t.Errorf("logged %v as %s", id, logged)
			}
		}
	}
}

func (k kind[T]) testFlag(t *testing.T) {
	preset := k.ids()[1]
	read := func(args ...string) ([]T, error) {
		var id T
		flags := flag.NewFlagSet("", flag.ContinueOnError)
		flags.SetOutput(io.Discard)
		flags.TextVar(any(&id).(encoding.TextUnmarshaler), "id", preset, "")
		err := flags.Parse(args)
		return []T{id}, err
	}
	k.readsExactly(t, "-id=X", texts, func(text string) ([]T, error) { return read("-id=" + text) })
	k.readsExactly(t, "-id X", texts, func(text string) ([]T, error) { return read("-id", text) })
	if got, err := read(); err != nil || !slices.Equal(got, []T{preset}) {
		t.Errorf("the default is %v, %v, want %v", got, err, preset)
	}
}

func Example_flag() {
	flags := flag.NewFlagSet("orders", flag.ExitOnError)
	var after types.Suid
	flags.TextVar(&after, "after", types.Suid(0), "list the orders after this `ID`")

	_ = flags.Parse([]string{"-after", "123"})
	fmt.Println(after, int64(after))
	// Output: 123 1091
}
