package jsonx_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/iotest"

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

type everyPlace struct {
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
		`{"m":{"7":"!"}}`:                                `m["7"]`,
		`{"m":{"":"!"}}`:                                 `m[""]`,
		`{"byName":{"a/b~\"\n":["A","a"]}}`:              `byName["a/b~\"\n"][1]`,
		`{"byName":{"` + long + `k":["a"]}}`:             `byName["` + long + `..."][0]`,
		`{"byGUID":{"lww":1}}`:                           "byGUID.lww",
		`{"n":1.5}`:                                      "n",
		`{"g":"lww"}`:                                    "g",
		`{"text":"!"}`:                                   "text",
		`{"count":"5","tagged":"!"}`:                     "tagged",
		`{"standard":{"name":"a","id":"!"}}`:             "standard.id",
		`{"standard":{"name":"!","id":"!"}}`:             "standard",
		`{"jsonx":{"name":"!","id":"!"}}`:                "jsonx.id",
		`{"wrapping":{"name":"!","id":"!"}}`:             "wrapping.id",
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

func TestPathCostsOneMorePassAndOnlyOnFailure(t *testing.T) {
	const n = 1000
	for id, want := range map[string]int{`"1"`: n, `"!"`: 2 * n} {
		var v struct {
			Before []counted
			ID     types.Suid
		}
		countedCalls = 0
		err := jsonx.Unmarshal([]byte(`{"before":[`+strings.Repeat("0,", n-1)+`0],"id":`+id+`}`), &v)
		if countedCalls != want {
			t.Errorf("%d values took %d calls, want %d (error: %v)", n, countedCalls, want, err)
		}
	}
}

func TestPathInADeepDocument(t *testing.T) {
	const depth = 4000
	document := strings.Repeat(`{"id":"1","children":[`, depth) + `{"id":"!"}` + strings.Repeat(`]}`, depth)
	wantPath(t, jsonx.Unmarshal([]byte(document), new(tree)), strings.Repeat("children[0].", depth)+"id", types.ErrSyntax)
}
