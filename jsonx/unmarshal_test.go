package jsonx_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"net/http/httptest"
	"reflect"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"time"

	"github.com/idmint/idmint/jsonx"
	"github.com/idmint/idmint/types"
)

// plainDocument is first read with exact names, and generalDocument is not.
type plainDocument struct {
	Base
	F types.Snowflake44   `json:"f"`
	T types.Token         `json:"t,omitempty"`
	X types.ExtendedToken `json:"x"`
	R types.RONUUID       `json:"r,omitzero"`
	P **types.Suid        `json:"p"`
	L []types.Suid        `json:"l"`
	A [2]*types.Token     `json:"a"`
	S []Base              `json:"s"`
	B []byte              `json:"b"`
	I int8                `json:"i"`
}

type generalDocument struct {
	plainDocument
	M map[types.ExtendedToken]types.Suid `json:"m"`
	N jsonx.Number[types.Suid]           `json:"n"`
	G *jsonx.GUID[types.RONUUID]         `json:"g"`
	V any                                `json:"v"`
	C []generalDocument                  `json:"c"`
}

func FuzzUnmarshal(f *testing.F) {
	for _, seed := range []string{
		`{"id":"1z4","f":"2100917226765523696","t":"Größe","x":"A\u0026'\\","r":"A\/LED+x","p":"1b","l":["1",null],"a":[null,"A"]}`,
		`{"f":2100917226765523696,"t":16134184,"n":9007199254740991,"v":[9223372036854775807,{"a":1e400}]}`,
		`{"f":"\u00365","ID":"\u0031","NAME":"\ud83d","\u0072":"lww","ſ":[{"id":"2"}]}`,
		`{"id":"1","id":null,"p":"1","p":null,"l":["1","2"],"l":[null],"s":[{"id":"1"}],"s":[{"name":"x"}]}`,
		`{"m":{"A\\":"1","":null,"A\u0026":"2"},"g":"0c3bec00-0000-0000-0000-000000000000","c":[{"c":[{"id":"3"}]}]}`,
		`{"b":"eA==","i":-128,"a":["A","B","C"],"other":{"id":"!"}}`,
		`{"id":123}`, `{"f":1e3}`, `{"f":01}`, `{"f":1.}`, `{"f":-}`, `{"i":128}`, `{"c":[{"m":{"_":"1"}}]}`, `{"l":["1","!"]}`,
		`{"id":"1"} x`, "{\"id\":\"1\"}\x00", `{"id":"1",}`, `{"id":"\x"}`, "{\"name\":\"\xff\"}", `{"other":[1 2]}`, `null`, ``,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		wantSameValue[plainDocument](t, data)
		wantSameValue[generalDocument](t, data)
	})
}

func wantSameValue[T any](t *testing.T, data []byte) {
	var got, streamed, want T
	err := jsonx.Unmarshal(data, &got)
	if !json.Valid(data) {
		if err == nil {
			t.Fatalf("malformed JSON was read as %+v", got)
		}
		return
	}
	reference := json.NewDecoder(bytes.NewReader(data))
	reference.UseNumber()
	wantErr := reference.Decode(&want)
	streamErr := jsonx.NewDecoder(iotest.OneByteReader(bytes.NewReader(data))).Decode(&streamed)
	if (err == nil) != (wantErr == nil) || (streamErr == nil) != (wantErr == nil) {
		t.Fatalf("got %v, and %v from a stream; encoding/json gives %v", err, streamErr, wantErr)
	}
	if errors.As(err, new(*types.Error)) && (!errors.As(err, new(*jsonx.PathError)) || err.Error() != streamErr.Error()) {
		t.Fatalf("got %v, and %v from a stream; want the same path", err, streamErr)
	}
	if err != nil {
		return
	}
	if !reflect.DeepEqual(got, want) || !reflect.DeepEqual(streamed, want) {
		t.Fatalf("got %+v, and %+v from a stream; encoding/json gives %+v", got, streamed, want)
	}
	wantSameBytes(t, got)
}

func TestNamesMatchInEitherCaseOnEveryCall(t *testing.T) {
	type fresh struct{ OwnerID types.Suid }
	for i, document := range []string{`{"OwnerID":"1z4"}`, `{"ownerid":"1z4"}`, `{"other":1,"OWNERID":"1z4"}`, `{"OwnerID":"1z4"}`} {
		var v fresh
		if err := jsonx.Unmarshal([]byte(document), &v); err != nil || v.OwnerID.String() != "1z4" {
			t.Errorf("call %d: got %v, %v", i, v, err)
		}
	}
}

func TestAFieldComesBeforeTheMapForOtherNames(t *testing.T) {
	var v struct {
		Name   string
		Others map[string]string `json:",embed"` //nolint:staticcheck // an option of Go 1.27
	}
	if err := jsonx.Unmarshal([]byte(`{"name":"a","note":"b"}`), &v); err != nil || v.Name != "a" || len(v.Others) != 1 {
		t.Errorf("got %+v, %v", v, err)
	}
}

func TestUnmarshalKeepsNumbersExact(t *testing.T) {
	const digits = "2100917226765523697"
	var loose any
	check(t, jsonx.Unmarshal([]byte(`{"a":[`+digits+`]}`), &loose))
	if want := map[string]any{"a": []any{json.Number(digits)}}; !reflect.DeepEqual(loose, want) {
		t.Errorf("got %#v, want %#v", loose, want)
	}
}

func TestStringTagNeverMisreads(t *testing.T) {
	type tagged struct {
		ID types.Suid `json:"id,string"`
	}
	want := tagged{types.MustParseSuid("123")}
	data, err := jsonx.Marshal(want)
	check(t, err)
	var got tagged
	if err := jsonx.Unmarshal(data, &got); err != nil || got != want {
		t.Errorf("read %s as %v, %v", data, got, err)
	}
	// encoding/json strips the quotes, so the ID sees an ambiguous number.
	got = tagged{}
	if err := json.Unmarshal(data, &got); got != want && !errors.Is(err, types.ErrSyntax) {
		t.Errorf("encoding/json read %s as %v, %v", data, got, err)
	}
}

func TestStringTagOnAnIDBesideOtherQuotedFields(t *testing.T) {
	var v struct {
		ID    types.Suid `json:",string"`
		Count int        `json:",string"`
		Data  []byte
		Other any
	}
	check(t, jsonx.Unmarshal([]byte(`{"id":"123","count":"7","data":null}`), &v))
	if v.ID.String() != "123" || v.Count != 7 {
		t.Errorf("got %+v", v)
	}
}

func TestPointerKeysAreNeverMisread(t *testing.T) {
	var keys map[*types.Suid]int
	if err := jsonx.Unmarshal([]byte(`{"123":1}`), &keys); err != nil {
		return // as in encoding/json
	}
	for key := range keys {
		if key.String() != "123" {
			t.Errorf("the key 123 was read as %v", key)
		}
	}
}

func TestUnmarshalDoesNotLeakEarlierIDs(t *testing.T) {
	for range 10 {
		var earlier, later generalDocument
		check(t, jsonx.Unmarshal([]byte(`{"l":["1","2"],"s":[{"id":"3"}],"m":{"A":"4","B":"!"}}`), &earlier.plainDocument))
		wantPath(t, jsonx.Unmarshal([]byte(`{"l":["1","2"],"s":[{"id":"3"}],"m":{"A":"4","B":"!"}}`), &earlier), "m.B", types.ErrSyntax)
		check(t, jsonx.Unmarshal([]byte(`{"l":[null,null],"s":[{}],"m":{"A":null}}`), &later))
		if later.L[0] != 0 || later.L[1] != 0 || later.S[0].ID != 0 || later.M[1] != 0 {
			t.Fatalf("got %+v, want only zero IDs", later)
		}
	}
}

func TestNestingLimit(t *testing.T) {
	for depth, ok := range map[int]bool{10_000: true, 10_001: false, 1_000_000: false} {
		deep := strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1)
		data := `{"v":` + deep + `}`
		for _, v := range []any{new(plainDocument), new(generalDocument), new(json.RawMessage)} {
			err, streamErr := jsonx.Unmarshal([]byte(data), v), jsonx.NewDecoder(strings.NewReader(data)).Decode(v)
			if (err == nil) != ok || (streamErr == nil) != ok {
				t.Errorf("%T at depth %d: %.100v, and %.100v from a stream", v, depth, err, streamErr)
			}
		}
	}
}

// targetsOf returns targets that read {"v":…} into *value: a plain struct, one that
// is not plain, and one that holds the value behind an interface.
func targetsOf[T any](value *T) []any {
	return []any{
		&struct{ V *T }{value},
		&struct {
			V     *T
			Other map[string]any
		}{V: value},
		&struct{ V any }{value},
	}
}

func TestNullClearsAByteSlice(t *testing.T) {
	var value struct {
		Plain []byte
		Named blob
		Many  [1][]byte
	}
	for _, target := range targetsOf(&value) {
		value.Plain, value.Named, value.Many[0] = []byte("x"), []byte("x"), []byte("x")
		check(t, jsonx.Unmarshal([]byte(`{"v":{"plain":null,"named":null,"many":[null]}}`), target))
		if value.Plain != nil || value.Named != nil || value.Many[0] != nil {
			t.Errorf("%T: got %+v", target, value)
		}
	}
}

func TestStringTagTakesOnlyNumbers(t *testing.T) {
	var value struct {
		Float   float64  `json:",string"`
		Pointer *float32 `json:",string"`
		Named   level    `json:",string"`
	}
	for _, target := range targetsOf(&value) {
		for _, name := range []string{"float", "pointer", "named"} {
			for text, ok := range map[string]bool{"7": true, "NaN": false, "Inf": false, "+7": false, ".5": false, `\u002b7`: false} {
				err := jsonx.Unmarshal([]byte(`{"v":{"`+name+`":"`+text+`"}}`), target)
				if ok != (err == nil) || !ok && !strings.HasPrefix(err.Error(), "v."+name+": ") {
					t.Errorf("%T: %s of %q gave %v", target, name, text, err)
				}
			}
		}
	}
}

func TestStringTagOnTextAndBooleans(t *testing.T) {
	var v struct {
		On   bool    `json:",string"`
		Name string  `json:",string"`
		N    int     `json:",string"`
		Rate float64 `json:",string"`
		Meta map[string]any
	}
	check(t, jsonx.Unmarshal([]byte(`{"on":"true","name":"\"a\"","n":"7","rate":"0.5","meta":{"a":1}}`), &v))
	if !v.On || v.Name != "a" || v.N != 7 || v.Rate != 0.5 || len(v.Meta) != 1 {
		t.Errorf("got %+v", v)
	}
	for _, body := range []string{`{"on":"yes"}`, `{"on":true}`, `{"name":"a"}`, `{"n":"x"}`, `{"n":7}`, `{"rate":"NaN"}`, `{"rate":"-Inf"}`} {
		if status := statusOf(post(strings.NewReader(body)), &v); status != 400 {
			t.Errorf("%s gave the status %d", body, status)
		}
	}
}

func TestFaultyStructsAreRefusedAndNoFieldIsDropped(t *testing.T) {
	const body = `{"A":"1","B":"true"}`
	tagged := func(a reflect.Type, tags ...reflect.StructTag) any {
		return reflect.New(reflect.StructOf([]reflect.StructField{
			{Name: "A", Type: a, Tag: tags[0]}, {Name: "B", Type: reflect.TypeFor[bool](), Tag: tags[1]},
		})).Interface()
	}
	text := reflect.TypeFor[string]()
	for cause, target := range map[string]any{
		"malformed `json` tag": tagged(text, `json:"A, omitempty"`, ``),
		"specify `omitempty`":  tagged(text, `json:",omitEmpty"`, ``),
		"conflict":             tagged(text, `json:"B"`, ``),
		"must be a Go struct":  tagged(text, `json:",embed"`, ``),
		"`string` tag":         tagged(reflect.TypeFor[[]int](), `json:",string"`, ``),
		"no exported fields": new(struct {
			sync.Mutex
			A string
		}),
	} {
		err := jsonx.Unmarshal([]byte(body), target)
		if status := statusOf(post(strings.NewReader(body)), target); status != 500 || !strings.Contains(err.Error(), cause) {
			t.Errorf("%T gave the status %d and %v, want %s", target, status, err, cause)
		}
	}

	var v struct {
		Inner Base `json:",embed"` //nolint:staticcheck // an option of Go 1.27
	}
	check(t, jsonx.Unmarshal([]byte(`{"id":"1z4"}`), &v))
	if data, err := jsonx.Marshal(v); err != nil || string(data) != `{"id":"1z4","Name":""}` {
		t.Errorf("got %s, %v", data, err)
	}
}

func TestOddDocumentsAreTheClientsFault(t *testing.T) {
	var v struct {
		ID, Id int //nolint:revive // the names differ only in case
		Data   []byte
		Sums   map[uint8]int
		Pair   [2]byte
		At     time.Time
		Wait   time.Duration
		Any    any
	}
	for _, body := range []string{
		`{"id":1}`, `{"Data":"!"}`, `{"Data":"eA"}`, `{"Data":7}`, `{"Data":[256]}`, `{"Sums":{"x":1}}`, `{"Sums":{"300":1}}`, `{"Sums":[]}`,
		`{"Pair":"eA=="}`, `{"At":"2020-13-01T00:00:00Z"}`, `{"At":[]}`, `{"Wait":"1s"}`, `{"Wait":1.5}`, `{"Any":1x}`, `{"Any":[-]}`, `[]`, `7`,
	} {
		if status := statusOf(post(strings.NewReader(body)), &v); status != 400 {
			t.Errorf("%s gave the status %d: %v", body, status, jsonx.Unmarshal([]byte(body), &v))
		}
	}
}

// holds reports whether any string or byte slice that v leads to has the text.
func holds(v reflect.Value, text string) bool {
	switch v.Kind() {
	case reflect.String:
		return strings.Contains(v.String(), text)
	case reflect.Pointer, reflect.Interface:
		return v.Type() != reflect.TypeFor[reflect.Type]() && holds(v.Elem(), text)
	case reflect.Struct:
		for i := range v.NumField() {
			if holds(v.Field(i), text) {
				return true
			}
		}
	case reflect.Slice:
		if v.Type().Elem().Kind() == reflect.Uint8 {
			return bytes.Contains(v.Slice(0, v.Cap()).Bytes(), []byte(text))
		}
		for i := range v.Len() {
			if holds(v.Index(i), text) {
				return true
			}
		}
	}
	return false
}

func TestErrorKeepsNoOtherPartOfTheBody(t *testing.T) {
	const password = "hunter2"
	type login struct {
		Password string
		ID       types.Suid
		Nested   viaJSONX
		At       time.Time
		Count    int
		Other    any
	}
	for _, fault := range []string{`"id":"?"`, `"nested":{"name":"hunter2","id":"?"}`, `"at":"noon"`, `"count":"1"`, `"count":}`} {
		body := `{"password":"` + password + `",` + fault + `,"other":"` + password + `"}`
		for _, err := range []error{
			jsonx.Unmarshal([]byte(body), new(login)),
			jsonx.NewDecoder(strings.NewReader(body)).Decode(new(login)),
			jsonx.ReadRequest(httptest.NewRecorder(), post(strings.NewReader(body)), new(login)),
		} {
			if err == nil || holds(reflect.ValueOf(err), password) {
				t.Errorf("%s gave %#v", fault, err)
			}
		}
	}
}
