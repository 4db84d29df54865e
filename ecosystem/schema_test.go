package ecosystem

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strconv"
	"testing"

	"github.com/danielgtaylor/huma/v2"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/idmint/idmint/adapt"
	"github.com/idmint/idmint/jsonx"
)

func asJSONValue(v any) any {
	return must(jsonschema.UnmarshalJSON(bytes.NewReader(must(json.Marshal(v)))))
}

// compile also checks the schema against the metaschema of draft 2020-12.
func compile(t *testing.T, document any, pointer string) *jsonschema.Schema {
	t.Helper()
	const location = "urn:idmint:document"
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(jsonschema.Draft2020)
	check(t, compiler.AddResource(location, asJSONValue(document)))
	schema, err := compiler.Compile(location + "#" + pointer)
	check(t, err)
	return schema
}

func TestSchema(t *testing.T) { eachKind(t, anyKind.testSchema) }

func (k kind[T]) testSchema(t *testing.T) {
	own := jsonx.SchemaOf[T]()
	config := humaConfig()
	adapt.HumaSchema[T](config.Components.Schemas)
	s, api := k.humaService(config)

	if got := config.Components.Schemas.Schema(reflect.TypeFor[T](), false, ""); !reflect.DeepEqual(asJSONValue(got), asJSONValue(own)) {
		t.Errorf("huma has the schema %v, and jsonx %v", asJSONValue(got), asJSONValue(own))
	}
	for place, schema := range map[string]*jsonschema.Schema{
		"jsonx":          compile(t, own, ""),
		"huma parameter": compile(t, api.OpenAPI(), "/paths/~1params/get/parameters/0/schema"),
		"huma Text":      compile(t, api.OpenAPI(), "/paths/~1text~1params/get/parameters/0/schema"),
		"huma body":      compile(t, api.OpenAPI(), "/components/schemas/"+huma.DefaultSchemaNamer(reflect.TypeFor[holder[T]](), "")+"/properties/slice/items"),
	} {
		if schema.Title != k.name() || schema.Pattern.String() != own.Pattern || len(schema.Examples) == 0 {
			t.Fatalf("%s is not the schema of %s: %+v", place, k.name(), schema)
		}
		for _, example := range schema.Examples {
			check(t, schema.Validate(example))
		}
		for _, id := range k.ids() {
			if len(must(id.MarshalText())) == 0 && own.MinLength > 0 { // unset
				continue
			}
			check(t, schema.Validate(asJSONValue(id)))
		}
		for _, wrong := range []any{123, nil, true, "a b", own.Examples[0] + "\n", k.invalid[0].String() + "$$"} {
			if schema.Validate(asJSONValue(wrong)) == nil {
				t.Errorf("%s allows %#v", place, wrong)
			}
		}
	}

	var canonical []string
	for _, id := range k.ids()[1:] {
		canonical = append(canonical, id.String())
	}
	for way, read := range map[string]reader[T]{
		"query": s.get("/params?field=", escapeComponent),
		"body":  s.post("/body", "application/json", jsonDocuments["slice"], strconv.Quote),
	} {
		k.readsExactly(t, way, canonical, read)
		k.neverMisreads(t, way, texts, read)
		refuses(t, way, read, "00000000-0000-0000-0000-000000000001") // dashed hex, which the parsers take
	}
}
