package ecosystem

import (
	"context"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/idmint/idmint/adapt"
	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

// humaParams is a request that has its IDs in fields of type V.
type humaParams[V any] struct {
	Field V   `query:"field"`
	Slice []V `query:"slice,explode"`
}

type humaPath[V any] struct {
	ID V `path:"id"`
}

type humaBody[V any] struct{ Body V }

// humaService has the same routes for the plain ID, and under /text for Text.
func (k kind[T]) humaService(config huma.Config, options ...func(*huma.Operation)) (*service[T], huma.API) {
	mux := http.NewServeMux()
	s, api := &service[T]{Handler: mux}, humago.New(mux, config)
	addHumaParams(api, s, "", func(id T) T { return id }, options)
	addHumaParams(api, s, "/text", func(text adapt.Text[T]) T { return text.ID }, options)
	huma.Post(api, "/body", func(_ context.Context, in *humaBody[holder[T]]) (*struct{}, error) {
		s.got = in.Body.ids()
		return nil, nil
	})
	return s, api
}

func addHumaParams[V any, T types.AnyID](api huma.API, s *service[T], prefix string, unwrap func(V) T, options []func(*huma.Operation)) {
	huma.Get(api, prefix+"/path/{id}", func(_ context.Context, in *humaPath[V]) (*struct{}, error) {
		s.got = []T{unwrap(in.ID)}
		return nil, nil
	}, options...)
	huma.Get(api, prefix+"/params", func(_ context.Context, in *humaParams[V]) (*struct{}, error) {
		if in.Slice == nil {
			in.Slice = []V{in.Field}
		}
		for _, value := range in.Slice {
			s.got = append(s.got, unwrap(value))
		}
		return nil, nil
	}, options...)
}

func humaConfig() huma.Config { return huma.DefaultConfig("Things", "1.0.0") }

func TestHuma(t *testing.T) { eachKind(t, anyKind.testHuma) }

func (k kind[T]) testHuma(t *testing.T) {
	s, _ := k.humaService(humaConfig())
	k.bindsJSON(t, s)
	for _, place := range []string{"/path/", "/params?field=", "/params?slice="} {
		k.readsExactly(t, "Text in "+place, pathTexts, s.get("/text"+place, escapeComponent))
		if !k.isInteger() || !strings.Contains(place, "slice") {
			k.readsExactly(t, place, pathTexts, s.get(place, escapeComponent))
			continue
		}
		for _, text := range []string{k.ids()[1].String(), storedForm(k.ids()[1])} {
			refuses(t, place, s.get(place, escapeComponent), text)
		}
	}

	k.refusesZero(t, "path", s.get("/path/", escapeComponent))
	k.refusesZero(t, "Text", s.get("/text/params?slice=", escapeComponent))

	unchecked, _ := k.humaService(humaConfig(), func(op *huma.Operation) { op.SkipValidateParams = true })
	k.readsExactly(t, "a path with no validation", pathTexts, unchecked.get("/path/", url.PathEscape))
}

// Only its check that the items are strings keeps huma from using the integers.
func TestHumaWithoutValidationMisreadsSlices(t *testing.T) {
	var k kind[types.Suid]
	s, _ := k.humaService(humaConfig(), func(op *huma.Operation) { op.SkipValidateParams = true })
	misreads(t, s.get("/params?slice=", url.QueryEscape), "123", types.MustParseSuid("3v"))
	k.readsExactly(t, "Text", texts, s.get("/text/params?slice=", url.QueryEscape))
}

func TestHumaResponseHeadersNeedText(t *testing.T) {
	type output struct {
		Plain  types.Suid             `header:"Plain"`
		Text   adapt.Text[types.Suid] `header:"Text"`
		Masked testids.OrderID        `header:"Masked"`
	}
	mux, id := http.NewServeMux(), types.MustParseSuid("123")
	huma.Get(humago.New(mux, humaConfig()), "/id", func(context.Context, *struct{}) (*output, error) {
		return &output{id, adapt.Text[types.Suid]{ID: id}, maskedID}, nil
	})
	reply := httptest.NewRecorder()
	mux.ServeHTTP(reply, httptest.NewRequest(http.MethodGet, "/id", nil))
	if plain, text := reply.Header().Get("Plain"), reply.Header().Get("Text"); plain != "1091" || text != "123" {
		t.Errorf("the headers are %q and %q, want 1091 and 123", plain, text)
	}
	if got := reply.Header().Get("Masked"); got != maskedID.String() {
		t.Errorf("a masked ID was written as %q", got)
	}
}
