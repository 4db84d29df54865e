package ecosystem

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/go-playground/form/v4"
	"github.com/google/go-querystring/query"
	"github.com/gorilla/schema"

	"github.com/idmint/idmint/adapt"
	"github.com/idmint/idmint/types"
)

// formFields is what the form and query libraries write and read.
type formFields[T types.AnyID] struct {
	Field   T
	Pointer *T
	Slice   []T
}

func (kind[T]) formReader(decode func(any, url.Values) error, name string) reader[T] {
	return func(text string) ([]T, error) {
		var fields formFields[T]
		err := decode(&fields, url.Values{name: {text}})
		return params[T](fields).ids(), err
	}
}

// writesForms checks that an encoder writes the text for each field of formFields.
func (k kind[T]) writesForms(t *testing.T, encode func(any) (url.Values, error)) {
	t.Helper()
	for _, id := range k.ids()[1:] {
		values, err := encode(formFields[T]{id, &id, []T{id}})
		var written []string
		for _, texts := range values {
			written = append(written, texts...)
		}
		if err != nil || !slices.Equal(written, slices.Repeat([]string{id.String()}, 3)) {
			t.Errorf("wrote %v as %v, %v", id, values, err)
		}
	}
	if values := must(encode(formFields[T]{})); values.Get("Pointer") != "" {
		t.Errorf("wrote a nil pointer as %v", values)
	}
	for _, id := range k.invalid {
		if values, err := encode(formFields[T]{Field: id}); err == nil {
			refuses(t, "the parser", func(text string) ([]T, error) {
				id, err := types.Parse[T](text)
				return []T{id}, err
			}, values.Get("Field"))
		}
	}
}

func TestForm(t *testing.T) { eachKind(t, anyKind.testForm) }

func (k kind[T]) testForm(t *testing.T) {
	if k.isString() {
		for _, name := range []string{"Field", "Pointer", "Slice"} {
			k.readsExactly(t, name+" with no adapter", texts, k.formReader(form.NewDecoder().Decode, name))
		}
		k.writesForms(t, form.NewEncoder().Encode)
	}
	decoder, encoder := form.NewDecoder(), form.NewEncoder()
	adapt.FormDecoder[formFields[T]](decoder)
	adapt.FormEncoder[formFields[T]](encoder)
	for _, name := range []string{"Field", "Pointer", "Slice"} {
		k.readsExactly(t, name, texts, k.formReader(decoder.Decode, name))
		k.refusesZero(t, name, k.formReader(decoder.Decode, name))
	}
	k.writesForms(t, encoder.Encode)

	type shapes struct {
		Slice []T
		Map   map[T]T
	}
	ids := k.ids()[1:3]
	var back shapes
	check(t, decoder.Decode(&back, must(encoder.Encode(shapes{ids, map[T]T{ids[0]: ids[1]}}))))
	if !slices.Equal(back.Slice, ids) || back.Map[ids[0]] != ids[1] {
		t.Errorf("%v came back as %v", ids, back)
	}
	var empty formFields[T]
	if err := decoder.Decode(&empty, url.Values{"Field": {""}}); err != nil || !empty.Field.IsZero() {
		t.Errorf("an empty value gave %v, %v", empty.Field, err)
	}
}

func gorillaEncode(encoder *schema.Encoder) func(any) (url.Values, error) {
	return func(v any) (url.Values, error) {
		values := url.Values{}
		return values, encoder.Encode(v, values)
	}
}

func TestGorillaSchema(t *testing.T) { eachKind(t, anyKind.testGorillaSchema) }

func (k kind[T]) testGorillaSchema(t *testing.T) {
	if k.isString() {
		id := k.ids()[1]
		if got := must(gorillaEncode(schema.NewEncoder())(formFields[T]{id, &id, []T{id}})); got.Encode() != strings.ReplaceAll("Field=#&Pointer=#&Slice=#", "#", url.QueryEscape(id.String())) {
			t.Errorf("with no adapter, wrote %v as %v", id, got)
		}
	}
	encoder := schema.NewEncoder()
	adapt.SchemaEncoder[formFields[T]](encoder)
	k.writesForms(t, gorillaEncode(encoder))

	decoder := schema.NewDecoder()
	decode := func(v any, values url.Values) error { return decoder.Decode(v, values) }
	for _, name := range []string{"Field", "Pointer", "Slice"} {
		if read := k.formReader(decode, name); !k.isArray() || name != "Slice" {
			k.readsExactly(t, name, texts, read)
		} else {
			refuses(t, name, read, k.ids()[1].String())
		}
	}
}

func TestQuerystring(t *testing.T) { eachKind(t, anyKind.testQuerystring) }

func (k kind[T]) testQuerystring(t *testing.T) { k.writesForms(t, query.Values) }

func TestFormLibrariesNeedTheirAdapters(t *testing.T) {
	misreads(t, kind[types.Suid]{}.formReader(form.NewDecoder().Decode, "Field"), "123", types.MustParseSuid("3v"))
	for name, encode := range map[string]func(any) (url.Values, error){"form": form.NewEncoder().Encode, "gorilla/schema": gorillaEncode(schema.NewEncoder())} {
		if got := must(encode(formFields[types.Suid]{Field: types.MustParseSuid("123")})).Get("Field"); got != "1091" {
			t.Errorf("%s wrote the Suid 123 as %q; docs/ecosystem.md says 1091", name, got)
		}
	}
}

func Example_form() {
	type Filter struct{ After types.Suid }
	decoder, encoder := form.NewDecoder(), form.NewEncoder()
	adapt.FormDecoder[Filter](decoder)
	adapt.FormEncoder[Filter](encoder)

	var filter Filter
	err := decoder.Decode(&filter, url.Values{"After": {"123"}})
	fmt.Println(int64(filter.After), err)
	fmt.Println(encoder.Encode(filter))
	// Output:
	// 1091 <nil>
	// map[After:[123]] <nil>
}
