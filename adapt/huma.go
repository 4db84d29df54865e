package adapt

import (
	"encoding/json"
	"reflect"

	"github.com/idmint/idmint/internal/idtype"
	"github.com/idmint/idmint/types"
)

// HumaSchema gives T and Text[T] their pattern, lengths and example in huma's OpenAPI
// document, where they would be plain strings. huma then refuses other spellings, such
// as dashed hex. Call it before you register operations:
//
//	adapt.HumaSchema[types.Suid](config.Components.Schemas)
func HumaSchema[T types.AnyID, Registry interface {
	RegisterTypeAlias(t, alias reflect.Type)
	Map() map[string]*Schema
}, Schema any](registry Registry) {
	provider := reflect.TypeFor[schemaProvider[T, Registry, Schema]]()
	registry.RegisterTypeAlias(reflect.TypeFor[T](), provider)
	registry.RegisterTypeAlias(reflect.TypeFor[Text[T]](), provider)
}

// schemaProvider is a huma.SchemaProvider once its type parameters are huma's types.
type schemaProvider[T types.AnyID, Registry, Schema any] struct{}

func (schemaProvider[T, Registry, Schema]) Schema(Registry) *Schema {
	// A type parameter has no fields to set, so they are set by way of JSON. Neither
	// call can fail on strings and integers.
	schema := new(Schema)
	data, _ := json.Marshal(idtype.JSONSchemaOf[T]())
	_ = json.Unmarshal(data, schema)
	return schema
}
