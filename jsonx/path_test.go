package jsonx_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/netip"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/idmint/idmint/jsonx"
	"github.com/idmint/idmint/types"
)

func wantPath(t *testing.T, err error, path string, kind error) {
	t.Helper()
	var located *jsonx.PathError
	if !errors.As(err, &located) || located.Path != path || !errors.Is(err, kind) || !errors.As(err, new(*types.Error)) {
		t.Errorf("got %.200v; want %v at %.200s", err, kind, path)
	}
}

type (
	viaStandard struct{ Base }
	viaJSONX    struct{ Base }
	viaWrapping struct{ Base }
	textOnly    struct{ id types.Suid }
)

func (v *viaStandard) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, &v.Base) }
func (v *viaJSONX) UnmarshalJSON(data []byte) error    { return jsonx.Unmarshal(data, &v.Base) }
func (v *textOnly) UnmarshalText(text []byte) error    { return v.id.UnmarshalText(text) }

func (v *viaWrapping) UnmarshalJSON(data []byte) error {
	if err := jsonx.Unmarshal(data, &v.Base); err != nil {
		return fmt.Errorf("wrapped: %w", err)
	}
	return nil
}

// reference holds an ID as a part of a string.
type reference struct{ id types.Suid }

func (r *reference) UnmarshalJSON(data []byte) error {
	var fields struct{ To string }
	if err := json.Unmarshal(data, &fields); err != nil {
		return err
	}
	return r.id.UnmarshalText([]byte(strings.TrimPrefix(fields.To, "user/")))
}

// envelope gives this package only a part of its value.
type envelope struct{ Base }

func (e *envelope) UnmarshalJSON(data []byte) error {
	var fields struct{ Data json.RawMessage }
	if err := json.Unmarshal(data, &fields); err != nil {
		return err
	}
	return jsonx.Unmarshal(fields.Data, &e.Base)
}

type everyPlace struct {
	Ref      reference
	Envelope envelope
	Raw      json.RawMessage
	generalDocument
	*Extra
	Standard viaStandard
	JSONX    viaJSONX
	Wrapping viaWrapping
	Text     textOnly
	Tagged   types.Suid `json:",string"`
	Count    int        `json:",string"`
	ByName   map[string][]types.Token
	ByGUID   map[jsonx.GUID[types.RONUUID]]int
}

type Extra struct{ OwnerID types.Snowflake44 }

func TestPathOfBadID(t *testing.T) {
	long := strings.Repeat("k", 64)
	for document, path := range map[string]string{
		`{"id":"!"}`: "id",
		`{"name":"!","other":{"id":"!"},"id":"!"}`:       "id",
		`{"OWNERid":"x"}`:                                "OWNERid",
		`{"\u0069d":"\u0021"}`:                           "id",
		`{"id":"1","ID":"!","Id":"!"}`:                   "ID",
		`{"l":["1"],"l":["1","2","!"],"l":[]}`:           "l[2]",
		`{"id":"!","id":"1"}`:                            "id",
		`{"f":"admin","x":"admin","t":"admin"}`:          "f",
		`{"x":"admin","t":"admin"}`:                      "t",
		`{"c":[{},{"c":[{"s":[{},{},{},{"id":7}]}]}]}`:   "c[1].c[0].s[3].id",
		` { "a" : [ null , "a" ] } `:                     "a[1]",
		`{"p":{"deep":[1]}}`:                             "p",
		`{"r":true}`:                                     "r",
		`{"m":{"A":"1","a b" :"2"}}`:                     `m["a b"]`,
		`{"m":{"7":"!"}}`:                                `m[7]`,
		`{"m":{"":"!"}}`:                                 `m[""]`,
		`{"byName":{"a/b~\"\n":["A","a"]}}`:              `byName["a/b~\"\n"][1]`,
		`{"byName":{"` + long + `k":["a"]}}`:             `byName["` + long + `..."][0]`,
		`{"byGUID":{"lww":1}}`:                           "byGUID.lww",
		`{"n":1.5}`:                                      "n",
		`{"g":"lww"}`:                                    "g",
		`{"text":"!"}`:                                   "text",
		`{"count":"5","tagged":"!"}`:                     "tagged",
		`{"standard":{"name":"a","id":"!"}}`:             "standard",
		`{"standard":{"name":"!","id":"!"}}`:             "standard",
		`{"standard":{"name":"{}","id":{}}}`:             "standard",
		`{"standard":{"id":"` + long + `!"}}`:            "standard",
		`{"ref":{"to":"user/","note":""}}`:               "ref",
		`{"raw":{"id":"!"},"jsonx":{"id":"!"}}`:          "jsonx",
		`{"envelope":{"data":{"id":"!"}}}`:               "envelope",
		`{"jsonx":{"name":"!","id":"!"}}`:                "jsonx",
		`{"wrapping":{"name":"!","id":"!"}}`:             "wrapping",
		`{"v":1e999,"i":1,"b":"eA==","id":"!","i":"no"}`: "id",
	} {
		t.Run(path, func(t *testing.T) {
			wantPath(t, jsonx.Unmarshal([]byte(document), new(everyPlace)), path, types.ErrSyntax)

			stream := jsonx.NewDecoder(iotest.OneByteReader(strings.NewReader(`{"items":[{},` + document + `]}`)))
			for range 2 {
				_, err := stream.Token()
				check(t, err)
			}
			var last error
			for _, last = range jsonx.DecodeArray[everyPlace](stream) {
				continue
			}
			wantPath(t, last, "items[1]."+path, types.ErrSyntax)
		})
	}
}

func TestPathAtTheRoot(t *testing.T) {
	wantPath(t, jsonx.Unmarshal([]byte(`"-1"`), new(types.Snowflake44)), "", types.ErrRange)
	wantPath(t, jsonx.Unmarshal([]byte(`[[1],[2,-1]]`), new([][]types.Snowflake44)), "[1][1]", types.ErrRange)
}

func TestPathThroughAnInterface(t *testing.T) {
	envelope := struct{ Data any }{new([]types.Suid)}
	wantPath(t, jsonx.Unmarshal([]byte(`{"data":["1","!"]}`), &envelope), "data[1]", types.ErrSyntax)
}

func TestBadIDLeavesItsFieldAlone(t *testing.T) {
	v := Base{ID: 7}
	wantPath(t, jsonx.Unmarshal([]byte(`{"id":"!"}`), &v), "id", types.ErrSyntax)
	if v.ID != 7 {
		t.Errorf("the ID became %v", v.ID)
	}
}

type counted struct{}

var countedCalls int

func (*counted) UnmarshalJSON([]byte) error { countedCalls++; return nil }

func TestUnmarshalersRunOnce(t *testing.T) {
	const n = 1000
	for _, id := range []string{`"1"`, `"!"`} {
		var v struct {
			Before []counted
			ID     types.Suid
		}
		countedCalls = 0
		err := jsonx.Unmarshal([]byte(`{"Before":[`+strings.Repeat("0,", n-1)+`0],"id":`+id+`}`), &v)
		if countedCalls != n {
			t.Errorf("%d values took %d calls (error: %v)", n, countedCalls, err)
		}
	}
}

func TestPathInADeepDocument(t *testing.T) {
	const depth = 4000
	document := strings.Repeat(`{"id":"1","children":[`, depth) + `{"id":"!"}` + strings.Repeat(`]}`, depth)
	wantPath(t, jsonx.Unmarshal([]byte(document), new(tree)), strings.Repeat("children[0].", depth)+"id", types.ErrSyntax)

	var located *jsonx.PathError
	err := jsonx.Unmarshal([]byte(strings.Replace(document, `{"id":"!"}`, "7", 1)), new(tree))
	if !errors.As(err, &located) || strings.Count(located.Path, "children[0]") != depth {
		t.Errorf("a wrong type gave %.200v", err)
	}
}

type comment struct {
	ID    types.Suid
	Reply *comment
}

var commentCalls int

func (c *comment) UnmarshalJSON(data []byte) error {
	type fields comment
	commentCalls++
	return jsonx.Unmarshal(data, (*fields)(c))
}

func TestNestedMethodsThatUseThisPackageRunOnce(t *testing.T) {
	const depth = 200
	for innermost, name := range map[string]string{`{"id":"!"}`: "id", `{"reply":7}`: "reply"} {
		commentCalls = 0
		err := jsonx.Unmarshal([]byte(strings.Repeat(`{"reply":`, depth)+innermost+strings.Repeat("}", depth)), new(comment))
		var located *jsonx.PathError
		if !errors.As(err, &located) || !strings.HasPrefix(err.Error(), strings.Repeat("reply: ", depth)+name+": ") || commentCalls > depth+3 {
			t.Errorf("%s: %d calls gave %.200v", innermost, commentCalls, err)
		}
	}
}

type thread struct {
	ID      types.Suid
	Replies []thread
}

func (th *thread) UnmarshalJSON(data []byte) error {
	type fields thread
	commentCalls++
	return jsonx.Unmarshal(data, (*fields)(th))
}

func TestNestedMethodsAmongSiblingsTakeLinearCalls(t *testing.T) {
	const depth = 200
	commentCalls = 0
	document := strings.Repeat(`{"replies":[{},`, depth) + `{"id":"!"}` + strings.Repeat(`,{}]}`, depth)
	var v struct{ Threads []thread }
	wantPath(t, jsonx.Unmarshal([]byte(`{"threads":[{},`+document+`,{}]}`), &v), "threads[1]", types.ErrSyntax)
	if commentCalls > 6*depth {
		t.Errorf("%d levels took %d calls", depth, commentCalls)
	}
}

func TestPathOfOtherFaults(t *testing.T) {
	type item struct {
		Qty  uint8
		At   time.Time
		Tags []string
		Sums map[int]bool
		Addr netip.Addr
	}
	for value, want := range map[string]string{
		`{"qty":"1"}`:          "[1].qty: expected an unsigned integer of 8 bits, found string",
		`{"qty": 256}`:         "[1].qty: expected an unsigned integer of 8 bits, found number 256",
		`{"tags":{"a":1}}`:     "[1].tags: expected an array, found object",
		`{"tags":["a",[]]}`:    "[1].tags[1]: expected a string, found array",
		`{"sums":{"7":0}}`:     `[1].sums[7]: expected true or false, found number`,
		`true`:                 "[1]: expected an object, found bool",
		`{"at":{}}`:            "[1].at: expected a string, found object",
		`{"addr":1}`:           "[1].addr: expected a string, found number",
		`{"at":5}`:             "[1].at: expected a string, found number",
		`{"at":"noon"}`:        `[1].at: parsing time "noon"`,
		`{"qty":1, "other":1}`: "[1].other: unknown field",
	} {
		dec := jsonx.NewDecoder(strings.NewReader(`[{},` + value + `]`))
		dec.DisallowUnknownFields()
		if err := dec.Decode(new([]item)); !errors.As(err, new(*jsonx.PathError)) || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", value, err, want)
		}
	}
}

func TestErrorsHaveTheTypesOfEncodingJSON(t *testing.T) {
	if err := jsonx.Unmarshal([]byte(`{"name":1}`), new(Base)); !errors.As(err, new(*json.UnmarshalTypeError)) {
		t.Errorf("a wrong type gave a %T", err)
	}
	if err := jsonx.Unmarshal([]byte(`{"name"`), new(Base)); !errors.As(err, new(*json.SyntaxError)) {
		t.Errorf("malformed JSON gave a %T", err)
	}
	if err := jsonx.Unmarshal([]byte(`{}`), Base{}); !errors.As(err, new(*json.InvalidUnmarshalError)) {
		t.Errorf("a target that is no pointer gave a %T", err)
	}
}

type optional[T any] struct{ value T }

func (o *optional[T]) UnmarshalJSON(data []byte) error { return jsonx.Unmarshal(data, &o.value) }

func TestPathIsNotFooledBySimilarText(t *testing.T) {
	var v struct {
		Count optional[int]
		Title optional[string]
		IDs   []optional[types.Suid]
	}
	wantPath(t, jsonx.Unmarshal([]byte(`{"count":4,"title":"4","ids":["1z4",4]}`), &v), "ids[1]", types.ErrSyntax)
}

func TestNumberTypeIsChecked(t *testing.T) {
	for input, want := range map[string]json.Number{`1e3`: "1e3", `"-7"`: "-7", `null`: "5", `"x"`: "", `""`: "", `"1 "`: "", `"01"`: "", `true`: "", `[1]`: ""} {
		v := struct{ N json.Number }{"5"}
		if status := statusOf(post(strings.NewReader(`{"n":`+input+`}`)), &v); want == "" && status != 400 || want != "" && (status != 0 || v.N != want) {
			t.Errorf("%s gave %q and the status %d", input, v.N, status)
		}
	}
}
