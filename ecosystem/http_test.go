package ecosystem

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gofiber/fiber/v3"
	"github.com/labstack/echo/v5"

	"github.com/idmint/idmint/adapt"
	"github.com/idmint/idmint/types"
)

// service is a handler under test, which notes the IDs that it was given. A
// reply could not carry the invalid ones.
type service[T types.AnyID] struct {
	http.Handler
	got []T
}

func (s *service[T]) reader(request func(text string) *http.Request) reader[T] {
	return func(text string) ([]T, error) {
		s.got = nil
		reply := httptest.NewRecorder()
		s.ServeHTTP(reply, request(text))
		if reply.Code >= http.StatusMultipleChoices {
			return nil, fmt.Errorf("%d %s", reply.Code, reply.Body)
		}
		return s.got, nil
	}
}

func (s *service[T]) get(prefix string, escape func(string) string) reader[T] {
	return s.reader(func(text string) *http.Request {
		return httptest.NewRequest(http.MethodGet, prefix+escape(text), nil)
	})
}

func (s *service[T]) post(path, contentType, body string, escape func(string) string) reader[T] {
	return s.reader(func(text string) *http.Request {
		request := httptest.NewRequest(http.MethodPost, path, strings.NewReader(fmt.Sprintf(body, escape(text))))
		request.Header.Set("Content-Type", contentType)
		return request
	})
}

// escapeComponent escapes all punctuation, much as JavaScript's
// encodeURIComponent does. url.PathEscape leaves + and $ alone.
func escapeComponent(text string) string {
	return strings.ReplaceAll(url.QueryEscape(text), "+", "%20")
}

var pathEscapes = map[string]func(string) string{"PathEscape": url.PathEscape, "encodeURIComponent": escapeComponent}

// pathTexts leaves out what a router takes for a directory.
var pathTexts = textsWithout(func(text string) bool { return text == "." || text == ".." || text == "/" })

// pathID notes the ID in a router's path value.
func (s *service[T]) pathID(value, requestURI string) error {
	id, err := adapt.PathID[T](value, requestURI)
	s.got = []T{id}
	return err
}

// params is what gin, echo and fiber bind. A request fills one of its fields.
type params[T types.AnyID] struct {
	Field   T   `uri:"field" param:"field" query:"field" form:"field"`
	Pointer *T  `query:"pointer" form:"pointer"`
	Slice   []T `query:"slice" form:"slice"`
}

func (p params[T]) ids() []T {
	if ids := append(pointee(p.Pointer), p.Slice...); len(ids) > 0 {
		return ids
	}
	return []T{p.Field}
}

// bindsParams checks the query and the form of /params.
func (k kind[T]) bindsParams(t *testing.T, s *service[T]) {
	t.Helper()
	for _, name := range []string{"field", "pointer", "slice"} {
		for way, read := range map[string]reader[T]{
			"query " + name: s.get("/params?"+name+"=", url.QueryEscape),
			"form " + name:  s.post("/params", "application/x-www-form-urlencoded", name+"=%s", url.QueryEscape),
		} {
			k.readsExactly(t, way, k.paramTexts(), read)
			k.neverMisreads(t, way, texts, read)
			k.refusesZero(t, way, read)
			if got, err := read(""); err != nil || !slices.Equal(got, make([]T, 1)) {
				t.Errorf("an empty %s gave %v, %v, want zero", way, got, err)
			}
		}
	}
}

// bindsEscapedPaths checks a router that leaves path values escaped: /id/ reads them
// with PathID, and /path/ binds them as they are.
func (k kind[T]) bindsEscapedPaths(t *testing.T, s *service[T], routable []string, hasHook bool) {
	t.Helper()
	unescaped := slices.DeleteFunc(slices.Clone(routable), func(text string) bool { return escapeComponent(text) != text })
	valid := slices.DeleteFunc(slices.Clone(routable), func(text string) bool {
		_, err := types.Parse[T](text)
		return err != nil
	})
	canHoldEscapes := slices.ContainsFunc(k.ids(), func(id T) bool { return strings.Contains(id.String(), "%") })
	for name, escape := range pathEscapes {
		k.readsExactly(t, "PathID by "+name, routable, s.get("/id/", escape))
		k.refusesZero(t, "PathID", s.get("/id/", escape))
		if !canHoldEscapes {
			k.neverMisreads(t, "path by "+name, routable, s.get("/path/", escape))
		} else if hasHook {
			k.neverMisreads(t, "path by "+name, valid, s.get("/path/", escape))
		}
	}
	k.readsExactly(t, "a path with no escapes", unescaped, s.get("/path/", bare))
}

var jsonDocuments = map[string]string{
	"field":   `{"field":{"id":%s}}`,
	"pointer": `{"pointer":%s}`,
	"slice":   `{"slice":[%s]}`,
	"key":     `{"keys":{%s:1}}`,
}

// bindsJSON checks the body of /body.
func (k kind[T]) bindsJSON(t *testing.T, s *service[T]) {
	t.Helper()
	for shape, document := range jsonDocuments {
		k.readsExactly(t, "body "+shape, texts, s.post("/body", "application/json", document, strconv.Quote))
		for _, number := range []string{"-1", "1.5", "1e5", "true"} {
			refuses(t, "body "+shape, s.post("/body", "application/json", document, bare), number)
		}
	}
}

func TestNetHTTP(t *testing.T) { eachKind(t, anyKind.testNetHTTP) }

func (k kind[T]) testNetHTTP(t *testing.T) {
	s := k.netHTTPService()
	for name, escape := range pathEscapes {
		k.readsExactly(t, "path by "+name, pathTexts, s.get("/path/", escape))
	}
	k.readsExactly(t, "query", texts, s.get("/query?id=", url.QueryEscape))
	k.bindsJSON(t, s)
}

func (k kind[T]) netHTTPService() *service[T] {
	mux := http.NewServeMux()
	s := &service[T]{Handler: mux}
	parse := func(w http.ResponseWriter, text string) {
		id, err := types.Parse[T](text)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
		}
		s.got = []T{id}
	}
	mux.HandleFunc("GET /path/{id}", func(w http.ResponseWriter, r *http.Request) { parse(w, r.PathValue("id")) })
	mux.HandleFunc("GET /query", func(w http.ResponseWriter, r *http.Request) { parse(w, r.FormValue("id")) })
	mux.HandleFunc("POST /body", func(w http.ResponseWriter, r *http.Request) {
		var body holder[T]
		if err := json.NewDecoder(r.Body).Decode(&body); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
		}
		s.got = body.ids()
	})
	return s
}

func TestRONTextMustBeEscapedInURLs(t *testing.T) {
	s := kind[types.RONUUID]{}.netHTTPService()
	query, path := s.get("/query?id=", bare), s.get("/path/", bare)
	refuses(t, "query", query, "1CQAneD+replica")
	refuses(t, "path", path, "C/USD")
	misreads(t, query, "4%35", types.MustParseRONUUID("45"))
	misreads(t, path, "4%35", types.MustParseRONUUID("45"))
}

func TestDashedHexIsSafeInAnyURL(t *testing.T) {
	k := kind[types.RONUUID]{}
	var dashed []string
	for _, id := range k.ids() {
		segment := id.UUID().String()
		dashed = append(dashed, segment)
	}
	k.readsExactly(t, "query", dashed, k.netHTTPService().get("/query?id=", bare))
	for name, s := range map[string]*service[types.RONUUID]{
		"net/http": k.netHTTPService(),
		"gin":      k.ginService(newGin()),
		"echo v4":  k.echo4Service(),
		"echo v5":  k.echo5Service(echo.RouterConfig{}),
		"fiber":    k.fiberService(fiber.Config{}),
	} {
		k.readsExactly(t, name, dashed, s.get("/path/", bare))
	}
}
