package ecosystem

import (
	"net/url"
	"slices"
	"testing"

	"github.com/oapi-codegen/runtime"

	"github.com/idmint/idmint/adapt"
	"github.com/idmint/idmint/types"
)

// These tests make the calls that oapi-codegen's generated code makes.

func bindQuery[V any](query url.Values, required bool) (V, error) {
	return bindStyled[V]("form", query, required)
}

func bindStyled[V any](style string, query url.Values, required bool) (bound V, err error) {
	err = runtime.BindQueryParameterWithOptions(style, true, required, "id", query, &bound, runtime.BindQueryParameterOptions{})
	return bound, err
}

func styleQuery(value any) url.Values {
	return must(url.ParseQuery(must(runtime.StyleParamWithOptions("form", true, "id", value,
		runtime.StyleParamOptions{ParamLocation: runtime.ParamLocationQuery}))))
}

func TestOapiRuntime(t *testing.T) { eachKind(t, anyKind.testOapiRuntime) }

func (k kind[T]) testOapiRuntime(t *testing.T) {
	for way, read := range map[string]reader[T]{
		"path": func(text string) ([]T, error) {
			var id T
			err := runtime.BindStyledParameterWithOptions("simple", "id", url.PathEscape(text), &id,
				runtime.BindStyledParameterOptions{ParamLocation: runtime.ParamLocationPath, Required: true})
			return []T{id}, err
		},
		"required query": func(text string) ([]T, error) {
			id, err := bindQuery[T](url.Values{"id": {text}}, true)
			return []T{id}, err
		},
		"optional query": func(text string) ([]T, error) {
			id, err := bindQuery[*T](url.Values{"id": {text}}, false)
			return pointee(id), err
		},
		"array": func(text string) ([]T, error) { return bindQuery[[]T](url.Values{"id": {text}}, true) },
		"form body": func(text string) ([]T, error) {
			var body field[T]
			err := runtime.BindForm(&body, url.Values{"id": {text}}, nil, nil)
			return []T{body.ID}, err
		},
	} {
		k.readsExactly(t, way, k.paramTexts(), read)
		k.neverMisreads(t, way, texts, read)
	}

	for _, id := range k.ids()[1:] {
		shapes := []any{id, &id, []adapt.Text[T]{{ID: id}}}
		if k.isString() {
			shapes = append(shapes, []T{id})
		}
		for _, sent := range shapes {
			if got := styleQuery(sent); !slices.Equal(got["id"], []string{id.String()}) {
				t.Errorf("a client sent the %T %v as %v", sent, id, got)
			}
		}
		if got := must(bindQuery[[]adapt.Text[T]](url.Values{"id": {id.String()}}, true)); got[0].ID != id {
			t.Errorf("an array of Text read %v as %v", id, got)
		}
	}
}

func TestOapiClientWritesArraysAsIntegers(t *testing.T) {
	if got := styleQuery([]types.Suid{types.MustParseSuid("123")}).Get("id"); got != "1091" {
		t.Errorf("the Suid 123 was sent as %q; docs/ecosystem.md says 1091", got)
	}
	if got, err := bindQuery[[]types.Token](styleQuery([]types.Token{types.MustParseToken("Admin")}), true); err == nil {
		t.Errorf("a Token's stored integer arrived as %v", got)
	}
}

func TestOapiDeepObjectSetsIntegersDirectly(t *testing.T) {
	read := func(text string) ([]types.Suid, error) {
		filter, err := bindStyled[field[types.Suid]]("deepObject", url.Values{"id[id]": {text}}, true)
		return []types.Suid{filter.ID}, err
	}
	misreads(t, read, "123", types.MustParseSuid("3v"))

	filter := must(bindStyled[field[adapt.Text[types.Suid]]]("deepObject", url.Values{"id[id]": {"123"}}, true))
	if filter.ID.String() != "123" {
		t.Errorf("Text read 123 as %v", filter.ID)
	}
}
