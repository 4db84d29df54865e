package twin

import (
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/idmint/idmint/internal/idtype"
)

// builder builds the twin of one type, and collects its traits.
type builder struct {
	built  map[reflect.Type]reflect.Type
	traits Traits
}

// build returns t itself where it cannot replace an ID: in a map, in a type that
// has its own methods, and where a type recurs. goccy calls MarshalJSON on those IDs.
func (b *builder) build(t reflect.Type) reflect.Type {
	switch id := idtype.Of(t); {
	case id != nil:
		return id.Twin
	case t == reflect.TypeFor[time.Time]():
		return reflect.TypeFor[timestamp]()
	case t == reflect.TypeFor[json.RawMessage]():
		b.traits |= Marshaler
		return t
	case t.PkgPath() == "gorm.io/gorm" && t.Name() == "DeletedAt" && t.ConvertibleTo(reflect.TypeFor[deletedAt]()):
		return reflect.TypeFor[deletedAt]()
	case b.built[t] == nil:
		b.built[t] = t
		b.traits |= methodTraits(t)
		if twin := b.buildKind(t); !marshalsItself(t) {
			b.built[t] = twin
		}
	}
	return b.built[t]
}

func (b *builder) buildKind(t reflect.Type) reflect.Type {
	switch t.Kind() {
	case reflect.Struct:
		return b.buildStruct(t)
	case reflect.Pointer:
		b.note(Irregular, t.Name() != "") // a named pointer type hides its target's methods
		return b.buildContainer(t, reflect.PointerTo)
	case reflect.Slice:
		b.note(Bytes, t.Elem().Kind() == reflect.Uint8)
		return b.buildContainer(t, reflect.SliceOf)
	case reflect.Array:
		return b.buildContainer(t, func(elem reflect.Type) reflect.Type { return reflect.ArrayOf(t.Len(), elem) })
	case reflect.Map:
		key := t.Key()
		isBasic := (key.Kind() == reflect.String || isInteger(key)) && reflect.PointerTo(key).NumMethod() == 0
		b.note(Irregular, !isBasic && idtype.Of(key) == nil)
		b.build(t.Elem())
	case reflect.Interface:
		b.traits |= Dynamic
	default:
		b.note(Irregular, !isScalar(t))
	}
	return t
}

func (b *builder) note(trait Traits, present bool) {
	if present {
		b.traits |= trait
	}
}

func (b *builder) buildContainer(t reflect.Type, containerOf func(reflect.Type) reflect.Type) reflect.Type {
	if elem := b.build(t.Elem()); elem != t.Elem() {
		return containerOf(elem)
	}
	return t
}

var regularTag = regexp.MustCompile(`^[\pL\d_$@.:-]*(,omitempty|,omitzero|,string|,inline)*$`)

func (b *builder) buildStruct(t reflect.Type) reflect.Type {
	fields, changed := make([]reflect.StructField, t.NumField()), false
	for i := range fields {
		fields[i] = t.Field(i)
		if isVisible(fields[i]) {
			fields[i] = b.buildField(fields[i])
			changed = changed || fields[i].Type != t.Field(i).Type
		}
		fields[i].Anonymous = false // reflect.StructOf panics on most embedded fields
	}
	if !changed {
		return t
	}
	return reflect.StructOf(fields)
}

func (b *builder) buildField(field reflect.StructField) reflect.StructField {
	tag, target := field.Tag.Get("json"), indirect(field.Type)
	options := strings.Split(tag, ",")
	b.note(Irregular, !regularTag.MatchString(tag))
	if slices.Contains(options[1:], "string") && isScalar(target) {
		readsItself := reflect.PointerTo(target).Implements(reflect.TypeFor[json.Unmarshaler]())
		b.note(QuotedID, readsItself)
		b.note(Quoted, !readsItself)
	}
	if field.Anonymous && target.Kind() == reflect.Struct && options[0] == "" {
		// With this option, v2 promotes the fields of a struct that is not embedded.
		field.Name, field.PkgPath, field.Tag = fmt.Sprint("Embedded_", field.Index[0]), "", `json:",embed"`
	}
	b.note(Irregular, !field.IsExported())
	field.Type = b.build(field.Type)
	return field
}

// isVisible reports whether JSON holds the field, or the fields that it promotes.
func isVisible(field reflect.StructField) bool {
	return field.Tag.Get("json") != "-" && (field.IsExported() || field.Anonymous && indirect(field.Type).Kind() == reflect.Struct)
}

func indirect(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

func isInteger(t reflect.Type) bool { return reflect.Int <= t.Kind() && t.Kind() <= reflect.Uintptr }

func isScalar(t reflect.Type) bool {
	return reflect.Bool <= t.Kind() && t.Kind() <= reflect.Float64 || t.Kind() == reflect.String
}

// Methods are found by name, as their signatures vary between JSON packages. The
// names are constants so that the linker can still drop unused methods.
func found(_ reflect.Method, ok bool) bool { return ok }

func marshalsItself(t reflect.Type) bool {
	p := reflect.PointerTo(t)
	return found(p.MethodByName("MarshalText")) || found(p.MethodByName("IsZero"))
}

func methodTraits(t reflect.Type) (traits Traits) {
	p := reflect.PointerTo(t)
	if found(p.MethodByName("UnmarshalJSON")) || found(p.MethodByName("UnmarshalJSONFrom")) ||
		found(p.MethodByName("UnmarshalText")) || t == reflect.TypeFor[json.Number]() {
		traits |= Unmarshaler
	}
	if found(p.MethodByName("MarshalJSON")) || found(p.MethodByName("MarshalJSONTo")) {
		traits |= Marshaler
	}
	// v2 calls AppendText in place of MarshalText. They can differ if one is promoted.
	embeds := t.Kind() == reflect.Struct && slices.ContainsFunc(reflect.VisibleFields(t), func(f reflect.StructField) bool { return f.Anonymous })
	if found(p.MethodByName("AppendText")) && (embeds || !found(p.MethodByName("MarshalText"))) {
		traits |= Irregular
	}
	return traits
}
