package jsonx_test

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"testing/iotest"
	"time"
	"unicode/utf8"

	"github.com/idmint/idmint/jsonx"
	"github.com/idmint/idmint/types"
)

func TestReadRequestOverHTTP(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var v Base
		var fault *jsonx.RequestError
		if err := jsonx.ReadRequest(w, r, &v); errors.As(err, &fault) {
			http.Error(w, err.Error(), fault.Status)
		} else if err := errors.Join(err, jsonx.WriteResponse(w, http.StatusCreated, v.ID)); err != nil {
			t.Error(err)
		}
	}))
	defer server.Close()

	const good = `{"id":"1z4"}`
	for name, c := range map[string]struct {
		body   string
		status int
		reply  string
	}{
		"plain":           {good, 201, `"1z4"`},
		"byte order mark": {"\uFEFF" + good + "\r\n", 201, `"1z4"`},
		"at the limit":    {good + strings.Repeat(" ", jsonx.DefaultMaxBytes-len(good)), 201, `"1z4"`},
		"unknown field":   {`{"id":"1z4","other":1}`, 201, `"1z4"`},
		"bad ID":          {`{"id":"1z!"}`, 400, `id: invalid Suid "1z!": unexpected '!'`},
		"wrong type":      {`{"name":1}`, 400, "name: expected a string, found number"},
		"second value":    {good + good, 400, "after top-level value"},
		"trailing brace":  {good + "}", 400, "malformed JSON at byte 13"},
		"cut short":       {good[:9], 400, "unexpected EOF"},
		"empty":           {"", 400, "is empty"},
		"blank":           {"\uFEFF \n", 400, "is empty"},
		"Latin-1":         {"{\"name\":\"Gr\xf6\xdfe\"}", 400, "not UTF-8"},
		"UTF-16":          {"{\x00}\x00", 400, "not UTF-8"},
		"too deep":        {`{"other":` + strings.Repeat("[", 500_000), 400, "max depth"},
	} {
		t.Run(name, func(t *testing.T) {
			response, err := server.Client().Post(server.URL, "application/json", strings.NewReader(c.body))
			check(t, err)
			defer response.Body.Close()
			reply, err := io.ReadAll(response.Body)
			if err != nil || response.StatusCode != c.status || !strings.Contains(string(reply), c.reply) {
				t.Errorf("got %d %.200s, %v; want %d %s", response.StatusCode, reply, err, c.status, c.reply)
			}
		})
	}
}

// statusOf reads r, and returns 0 for success and 500 for the server's fault.
func statusOf(r *http.Request, v any, opts ...jsonx.RequestOption) int {
	err := jsonx.ReadRequest(httptest.NewRecorder(), r, v, opts...)
	var fault *jsonx.RequestError
	switch {
	case err == nil:
		return 0
	case errors.As(err, &fault):
		return fault.Status
	}
	return http.StatusInternalServerError
}

func post(body io.Reader) *http.Request { return httptest.NewRequest(http.MethodPost, "/", body) }

func TestReadRequestTellsWhoseFaultItIs(t *testing.T) {
	text := func(body string) *http.Request { return post(strings.NewReader(body)) }
	compressed := text("{}")
	compressed.Header.Set("Content-Encoding", "gzip")
	for name, c := range map[string]struct{ got, want int }{
		"no pointer":        {statusOf(text("{}"), Base{}), 500},
		"nil":               {statusOf(text("{}"), nil), 500},
		"nil pointer":       {statusOf(text("{}"), (*Base)(nil)), 500},
		"channel field":     {statusOf(text(`{"c":1}`), new(struct{ C chan int })), 500},
		"interface field":   {statusOf(text(`{"r":{}}`), new(struct{ R io.Reader })), 500},
		"struct as map key": {statusOf(text(`{"1":1}`), new(map[jsonx.Number[types.Suid]]int)), 500},
		"hidden pointer":    {statusOf(text(`{"id":"1"}`), new(struct{ *plainDocument })), 500},
		"bad limit":         {statusOf(text("{}"), new(Base), jsonx.WithMaxBytes(0)), 500},
		"nil option":        {statusOf(text("{}"), new(Base), nil), 0},
		"closed body":       {statusOf(post(iotest.ErrReader(http.ErrBodyReadAfterClose)), new(Base)), 500},
		"no body":           {statusOf(&http.Request{}, new(Base)), 400},
		"lost connection":   {statusOf(post(io.MultiReader(strings.NewReader("12"), iotest.ErrReader(errBroken))), new(int)), 400},
		"unknown field":     {statusOf(text(`{"other":1}`), new(Base), jsonx.DisallowUnknownFields()), 400},
		"unknown, general":  {statusOf(text(`{"other":1}`), new(generalDocument), jsonx.DisallowUnknownFields()), 400},
		"slow":              {statusOf(post(iotest.ErrReader(os.ErrDeadlineExceeded)), new(Base)), 408},
		"lower limit":       {statusOf(text("{} "), new(Base), jsonx.WithMaxBytes(2)), 413},
		"higher limit":      {statusOf(text("{}"+strings.Repeat(" ", 2<<20)), new(Base), jsonx.WithMaxBytes(3<<20)), 0},
		"compressed":        {statusOf(compressed, new(Base)), 415},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %d, want %d", name, c.got, c.want)
		}
	}
	wantPath(t, jsonx.ReadRequest(httptest.NewRecorder(), text(`{"id":"!"}`), new(Base)), "id", types.ErrSyntax)
}

func TestReadRequestStopsAtTheLimit(t *testing.T) {
	const size = 3 * jsonx.DefaultMaxBytes
	for declared, mayRead := range map[int64]int{size: 0, -1: jsonx.DefaultMaxBytes + 1} {
		body := strings.NewReader(strings.Repeat(" ", size))
		r := post(body)
		r.ContentLength = declared
		if status := statusOf(r, new(Base)); status != http.StatusRequestEntityTooLarge || size-body.Len() > mayRead {
			t.Errorf("Content-Length %d: status %d after %d bytes", declared, status, size-body.Len())
		}
	}
}

func TestWriteResponse(t *testing.T) {
	const failure = `{"error":"internal server error"}`
	for _, c := range []struct {
		status, wantStatus int
		id                 types.Suid
		want               string
	}{{201, 201, 1, `["1"]`}, {200, 500, -1, failure}, {0, 500, 1, failure}} {
		w := httptest.NewRecorder()
		err := jsonx.WriteResponse(w, c.status, []types.Suid{c.id})
		if w.Code != c.wantStatus || w.Body.String() != c.want+"\n" || (err != nil) != (c.want == failure) ||
			w.Header().Get("Content-Type") != "application/json" {
			t.Errorf("%+v: got %d %v %s, %v", c, w.Code, w.Header(), w.Body, err)
		}
	}
}

func TestRequestErrorDoesNotEchoTheBody(t *testing.T) {
	body := `{"at":"` + strings.Repeat("ä", 100_000) + `"}`
	err := jsonx.ReadRequest(httptest.NewRecorder(), post(strings.NewReader(body)), new(struct{ At time.Time }))
	if message := err.Error(); len(message) > 1003 || !utf8.ValidString(message) || !strings.HasPrefix(message, "at: ") {
		t.Errorf("got %d bytes: %.200s", len(message), message)
	}
}

func TestWriteResponseWithoutABody(t *testing.T) {
	w := httptest.NewRecorder()
	if err := jsonx.WriteResponse(w, http.StatusNoContent, nil); err != nil || w.Code != http.StatusNoContent || w.Body.Len() > 0 {
		t.Errorf("got %d %q, %v", w.Code, w.Body, err)
	}
}

func TestWriteResponseKeepsAContentType(t *testing.T) {
	const problem = "application/problem+json"
	w := httptest.NewRecorder()
	w.Header().Set("Content-Type", problem)
	if err := jsonx.WriteResponse(w, http.StatusGone, 1); err != nil || w.Header().Get("Content-Type") != problem {
		t.Errorf("got %v, %v", w.Header(), err)
	}
}
