// Package twin tells jsonx which values can take its fast path, goccy/go-json's
// v2, and prepares them for it.
//
// The twin of a type has the same memory layout, and in place of each ID a type
// that has AppendText and no MarshalJSON, which goccy encodes without allocating.
package twin

import (
	"reflect"
	"sync"
	"sync/atomic"
)

// Twin is what jsonx needs to know of one Go type.
type Twin struct {
	original, twin reflect.Type
	traits         Traits

	// Inexact is set once a document for the type has had a name that is not
	// exactly a field's, so that later ones skip the attempt to match names exactly.
	Inexact atomic.Bool
}

// Traits are the parts of a type, at any depth, that JSON libraries treat differently.
type Traits uint8

// The traits.
const (
	Irregular   Traits = 1 << iota // a tag, map key or method that v2 treats unlike encoding/json
	Dynamic                        // an interface, whose content the type does not show
	Marshaler                      // a MarshalJSON method, whose output v2 is slow to copy exactly
	Unmarshaler                    // an unmarshaler of the user's, which may not be safe to run twice
	Bytes                          // a byte slice
	Quoted                         // a number, string or boolean that is tagged ",string"
	QuotedID                       // an ID, or another such value with UnmarshalJSON, that is tagged ",string"
	Chained                        // of a target only: an interface in a filled slice, or one that holds a **T or *any
)

var twins sync.Map // from reflect.Type to *Twin

// Of returns the twin of t.
func Of(t reflect.Type) *Twin {
	if t == nil {
		return new(Twin)
	}
	cached, ok := twins.Load(t)
	if !ok {
		b := builder{built: map[reflect.Type]reflect.Type{}}
		twin := b.build(t)
		cached, _ = twins.LoadOrStore(t, &Twin{original: t, twin: twin, traits: b.traits})
	}
	return cached.(*Twin)
}

// Traits returns the traits of the target v, which has the original type. They
// include those of the pointers in its interfaces, which a decoder fills.
func (t *Twin) Traits(v any) Traits {
	if t.traits&Dynamic == 0 {
		return t.traits
	}
	return heldTraits(reflect.ValueOf(v), map[reflect.Value]bool{})
}

func heldTraits(v reflect.Value, seen map[reflect.Value]bool) Traits {
	if !v.IsValid() {
		return 0
	}
	traits := Of(v.Type()).traits
	if traits&Dynamic == 0 || seen[v] {
		return traits
	}
	seen[v] = true
	switch v.Kind() {
	case reflect.Pointer:
		traits |= heldTraits(v.Elem(), seen)
	case reflect.Interface:
		held := v.Elem()
		traits |= heldTraits(held, seen)
		if held.Kind() == reflect.Pointer && (held.Elem().Kind() == reflect.Pointer || held.Elem().Kind() == reflect.Interface) {
			traits |= Chained
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if isVisible(v.Type().Field(i)) {
				traits |= heldTraits(v.Field(i), seen)
			}
		}
	case reflect.Slice, reflect.Array:
		for i := range v.Len() {
			traits |= heldTraits(v.Index(i), seen) | Chained
		}
	}
	return traits
}

// An envelope is a map[string]any, or a struct with fields of type any, around
// the data of a response. View copies it, so these limits bound that cost.
const (
	maxEnvelopeDepth = 3
	maxEnvelopeLen   = 16
)

var envelopeMap = reflect.TypeFor[map[string]any]()

// View returns v, which has the original type, with twins in place of its IDs.
// It reports false if v2 might not write that as encoding/json writes v.
func (t *Twin) View(v any) (view any, ok bool) { return t.view(v, maxEnvelopeDepth) }

func (t *Twin) view(v any, depth int) (view any, ok bool) {
	value := reflect.ValueOf(v)
	switch {
	case t.traits&(Irregular|Marshaler) != 0:
		return nil, false
	case t.traits&Dynamic == 0 && t.twin == t.original:
		return v, true
	case t.traits&Dynamic == 0 && value.Kind() == reflect.Pointer:
		return reflect.NewAt(t.twin.Elem(), value.UnsafePointer()).Interface(), true
	case t.traits&Dynamic != 0 && (depth == 0 || marshalsItself(t.original)):
		return nil, false
	case t.original.ConvertibleTo(envelopeMap):
		return viewMap(value.Convert(envelopeMap).Interface().(map[string]any), depth-1)
	}
	copied := reflect.New(t.original)
	copied.Elem().Set(value)
	if t.traits&Dynamic != 0 && !viewFields(copied.Elem(), depth-1) {
		return nil, false
	}
	return reflect.NewAt(t.twin, copied.UnsafePointer()).Elem().Interface(), true
}

func viewMap(m map[string]any, depth int) (view any, ok bool) {
	if len(m) == 0 || len(m) > maxEnvelopeLen {
		return nil, false
	}
	views := make(map[string]any, len(m))
	for key, v := range m {
		if views[key], ok = Of(reflect.TypeOf(v)).view(v, depth); !ok {
			return nil, false
		}
	}
	return views, true
}

// viewFields replaces what a struct's fields of type any hold. It reports false
// if the value is no struct, or has an interface anywhere else.
func viewFields(v reflect.Value, depth int) bool {
	if v.Kind() != reflect.Struct {
		return false
	}
	for i := range v.NumField() {
		field := v.Field(i)
		if !isVisible(v.Type().Field(i)) || Of(field.Type()).traits&Dynamic == 0 {
			continue
		}
		if !field.CanSet() {
			return false
		}
		held, isAny := field.Addr().Interface().(*any)
		if !isAny {
			return false
		}
		var ok bool
		if *held, ok = Of(reflect.TypeOf(*held)).view(*held, depth); !ok {
			return false
		}
	}
	return true
}
