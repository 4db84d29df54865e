package ecosystem

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/idmint/idmint/adapt"
)

// holder has a place of each shape for an ID. A document fills one of them.
type holder[T comparable] struct {
	Field   *field[T] `json:"field,omitempty" yaml:"field,omitempty" toml:"field,omitempty"`
	Pointer *T        `json:"pointer,omitempty" yaml:"pointer" toml:"pointer"`
	Slice   []T       `json:"slice,omitempty" yaml:"slice,omitempty" toml:"slice,omitempty"`
	Keys    map[T]int `json:"keys,omitempty" yaml:"keys,omitempty" toml:"keys,omitempty"`
}

type field[T comparable] struct {
	ID T `json:"id" yaml:"id" toml:"id"`
}

func holders[T comparable](id T) map[string]holder[T] {
	return map[string]holder[T]{
		"field":   {Field: &field[T]{id}},
		"pointer": {Pointer: &id},
		"slice":   {Slice: []T{id}},
		"key":     {Keys: map[T]int{id: 1}},
	}
}

func (h holder[T]) ids() []T {
	ids := slices.AppendSeq(slices.Clone(h.Slice), maps.Keys(h.Keys))
	if h.Field != nil {
		ids = append(ids, h.Field.ID)
	}
	if h.Pointer != nil {
		ids = append(ids, *h.Pointer)
	}
	return ids
}

// codec is a library that writes and reads documents.
type codec struct {
	name      string
	marshal   func(any) ([]byte, error)
	unmarshal func([]byte, any) error
}

// decoder puts each text into a document that has a %s for it.
func (kind[T]) decoder(c codec, document string, quote func(string) string) reader[T] {
	return func(text string) ([]T, error) {
		var h holder[T]
		err := c.unmarshal(fmt.Appendf(nil, document, quote(text)), &h)
		return h.ids(), err
	}
}

func bare(text string) string { return text }

func (k kind[T]) roundTrips(t *testing.T, c codec, shape string, ids []T) {
	t.Helper()
	var changed []string
	for _, id := range ids {
		var back holder[T]
		data, err := c.marshal(holders(id)[shape])
		if err == nil {
			err = c.unmarshal(data, &back)
		}
		if err != nil || !slices.Equal(back.ids(), []T{id}) {
			changed = append(changed, fmt.Sprintf("%q as %v, %v, by way of %q", id, back.ids(), err, data))
		}
	}
	report(t, c.name+" "+shape+" brought back", changed)
}

func (k kind[T]) refusesToWriteInvalid(t *testing.T, c codec, shape string) {
	t.Helper()
	for _, id := range k.invalid {
		if data, err := c.marshal(holders(id)[shape]); err == nil {
			t.Errorf("%s %s wrote %v as %q", c.name, shape, id, data)
		}
	}
}

// throughText returns c for a program that holds every ID in a Text.
func (kind[T]) throughText(c codec) codec {
	return codec{
		name: c.name + " with Text",
		marshal: func(v any) ([]byte, error) {
			return c.marshal(convert(v.(holder[T]), func(id T) adapt.Text[T] { return adapt.Text[T]{ID: id} }))
		},
		unmarshal: func(data []byte, v any) error {
			var wrapped holder[adapt.Text[T]]
			err := c.unmarshal(data, &wrapped)
			*v.(*holder[T]) = convert(wrapped, func(text adapt.Text[T]) T { return text.ID })
			return err
		},
	}
}

func convert[From, To comparable](h holder[From], change func(From) To) holder[To] {
	out := holder[To]{Keys: map[To]int{}}
	if h.Field != nil {
		out.Field = &field[To]{change(h.Field.ID)}
	}
	if h.Pointer != nil {
		out.Pointer = new(change(*h.Pointer))
	}
	for _, id := range h.Slice {
		out.Slice = append(out.Slice, change(id))
	}
	for id, value := range h.Keys {
		out.Keys[change(id)] = value
	}
	return out
}
