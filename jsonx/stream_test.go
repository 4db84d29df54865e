package jsonx_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"iter"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/idmint/idmint/jsonx"
	"github.com/idmint/idmint/types"
)

var errBroken = errors.New("broken")

func TestDecoderReadsIDsAcrossAnyBoundary(t *testing.T) {
	const document = `{"f":2100917226765523697,"x":"A\u0026\\","t":"Größe","r":"1CQAneD+replica"} 2100917226765523697`
	want := plainDocument{
		F: 2100917226765523697, X: types.MustParseExtendedToken(`A&\`),
		T: types.MustParseToken("Größe"), R: types.MustParseRONUUID("1CQAneD+replica"),
	}
	var readers []io.Reader
	for padding := range 4200 {
		readers = append(readers, strings.NewReader(strings.Repeat(" ", padding)+document))
	}
	for cut := range len(document) {
		readers = append(readers, iotest.DataErrReader(io.MultiReader(strings.NewReader(document[:cut]), strings.NewReader(document[cut:]))))
	}
	for i, r := range readers {
		var got plainDocument
		var id types.Snowflake44
		d := jsonx.NewDecoder(r)
		check(t, errors.Join(d.Decode(&got), d.Decode(&id)))
		if !reflect.DeepEqual(got, want) || id != want.F || d.More() || !errors.Is(d.Decode(&id), io.EOF) {
			t.Fatalf("reader %d: got %+v and %v, or no end", i, got, id)
		}
	}
}

func TestDecoderNeverTakesAPartForTheWhole(t *testing.T) {
	const document = `[2100917226765523697, "2100917226765523697"]`
	for cut := 1; cut < len(document); cut++ {
		for end, want := range map[error]error{errBroken: errBroken, io.EOF: io.ErrUnexpectedEOF} {
			d := jsonx.NewDecoder(io.MultiReader(strings.NewReader(document[:cut]), iotest.ErrReader(end)))
			var last error
			for id, err := range jsonx.DecodeArray[types.Snowflake44](d) {
				if last = err; err == nil && id != 2100917226765523697 {
					t.Errorf("%s, then %v, gave the ID %v", document[:cut], end, id)
				}
			}
			if !errors.Is(last, want) || !errors.Is(d.Decode(new(any)), want) || d.More() {
				t.Errorf("%s, then %v, ended with %v", document[:cut], end, last)
			}
		}
	}
}

func TestDecoderDoesNotSplitANumber(t *testing.T) {
	for _, stream := range []string{"0123", "12-3", "12x", "[0123]", "0000"} {
		for _, r := range []io.Reader{strings.NewReader(stream), iotest.OneByteReader(strings.NewReader(stream))} {
			var got any
			if err := jsonx.NewDecoder(r).Decode(&got); err == nil {
				t.Errorf("%s was read as %v", stream, got)
			}
		}
	}
}

func TestMoreDoesNotHideAFailedRead(t *testing.T) {
	d := jsonx.NewDecoder(io.MultiReader(strings.NewReader("1\n"), iotest.ErrReader(errBroken)))
	var last error
	for d.More() {
		last = d.Decode(new(types.Snowflake44))
	}
	if !errors.Is(last, errBroken) {
		t.Errorf("the loop ended with %v", last)
	}
}

func TestDecoderGoesOnAfterABadValue(t *testing.T) {
	d := jsonx.NewDecoder(strings.NewReader(`{"id":"!"} {"id":"1","other":1} {"id":"2"}`))
	d.DisallowUnknownFields()
	var v Base
	wantPath(t, d.Decode(&v), "id", types.ErrSyntax)
	if err := d.Decode(&v); err == nil || !strings.Contains(err.Error(), "other: unknown field") {
		t.Errorf("an unknown field gave %v", err)
	}
	if err := d.Decode(&v); err != nil || v.ID != 2 {
		t.Errorf("got %v, %v", v, err)
	}
}

func TestTokenMatchesEncodingJSON(t *testing.T) {
	const stream = `{"a":[2100917226765523697,"\u0041",true,false,null,{}],"a":1.5} 7`
	d, reference := jsonx.NewDecoder(strings.NewReader(stream)), json.NewDecoder(strings.NewReader(stream))
	reference.UseNumber()
	for {
		more, wantMore := d.More(), reference.More()
		got, err := d.Token()
		want, wantErr := reference.Token()
		if got != want || more != wantMore || !errors.Is(err, wantErr) {
			t.Fatalf("got %v, %#v, %v; want %v, %#v, %v", more, got, err, wantMore, want, wantErr)
		}
		if err != nil {
			return
		}
	}
}

func TestDecodeArrayShapes(t *testing.T) {
	for stream, want := range map[string][]bool{`[]`: nil, `null`: nil, `{}`: {false}, `"["`: {false}, ``: {false}, `[1,2]`: {true}} {
		var got []bool
		for _, err := range jsonx.DecodeArray[types.Snowflake44](jsonx.NewDecoder(strings.NewReader(stream))) {
			got = append(got, err == nil)
			break
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s: successes %v, want %v", stream, got, want)
		}
	}
}

// countTo yields the IDs below n, and then last if it is an error.
func countTo(n types.Snowflake44, last error) iter.Seq2[types.Snowflake44, error] {
	return func(yield func(types.Snowflake44, error) bool) {
		for id := range n {
			if !yield(id, nil) {
				return
			}
		}
		if last != nil {
			yield(0, last)
		}
	}
}

func TestEncoder(t *testing.T) {
	var out bytes.Buffer
	e := jsonx.NewEncoder(&out)
	check(t, errors.Join(e.Encode(Base{ID: 1}), jsonx.EncodeArray(e, countTo(0, nil)), jsonx.EncodeArray(e, countTo(2, nil))))
	if err := e.Encode([]types.Suid{1, -1}); !errors.Is(err, types.ErrRange) {
		t.Errorf("an invalid ID gave %v", err)
	}
	if err := jsonx.EncodeArray(e, countTo(1, errBroken)); !errors.Is(err, errBroken) {
		t.Errorf("a failed source gave %v", err)
	}
	if want := `{"id":"1","Name":""}` + "\n[]\n" + `["0","1"]` + "\n" + `["0"`; out.String() != want {
		t.Errorf("got %q, want %q", &out, want)
	}

	r, w := io.Pipe()
	r.CloseWithError(errBroken)
	e = jsonx.NewEncoder(w)
	for _, err := range []error{e.Encode(1), jsonx.EncodeArray(e, countTo(1, nil)), jsonx.EncodeArray(e, countTo(1<<62, nil))} {
		if !errors.Is(err, errBroken) {
			t.Errorf("a failed write gave %v", err)
		}
	}
}

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestStreamsRunInConstantMemory(t *testing.T) {
	const n, maxGrowth = 300_000, 512 << 10 // the stream has 2.6 MB
	r, w := io.Pipe()
	defer r.Close()
	go func() { w.CloseWithError(jsonx.EncodeArray(jsonx.NewEncoder(w), countTo(n, nil))) }()
	before := liveHeap()
	var next types.Snowflake44
	for id, err := range jsonx.DecodeArray[types.Snowflake44](jsonx.NewDecoder(r)) {
		if err != nil || id != next {
			t.Fatalf("got %v, %v; want %v", id, err, next)
		}
		if next++; next == n-10_000 {
			if growth := liveHeap() - before; growth > maxGrowth {
				t.Errorf("the heap grew by %d bytes", growth)
			}
		}
	}
	if next != n {
		t.Errorf("read %d IDs, want %d", next, n)
	}
}

func TestZeroStreamsGiveErrors(t *testing.T) {
	for _, err := range []error{new(jsonx.Decoder).Decode(new(int)), new(jsonx.Encoder).Encode(1)} {
		if err == nil || !strings.Contains(err.Error(), "must come from") {
			t.Errorf("got %v", err)
		}
	}
}
