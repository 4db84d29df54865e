package idtype

import (
	"encoding"
	"reflect"

	"github.com/idmint/idmint/internal/dialect"
)

type integerID interface {
	~int64
	encoding.TextAppender
}

type uuidID interface {
	~[16]byte
	encoding.TextAppender
}

// Integer completes the description of a type that is stored as a bigint.
func Integer[T integerID](d Description) Handle {
	d.Type, d.Twin, d.Storage = reflect.TypeFor[T](), reflect.TypeFor[integerTwin[T]](), dialect.Integer
	return d.complete()
}

// UUID completes the description of a type that is stored as a UUID.
func UUID[T uuidID](d Description) Handle {
	d.Type, d.Twin, d.Storage = reflect.TypeFor[T](), reflect.TypeFor[uuidTwin[T]](), dialect.UUID
	return d.complete()
}

func (d *Description) complete() Handle {
	if d.Plain == nil {
		d.Plain = d
	}
	if d.Check == nil {
		d.Check = func() error { return nil }
	}
	return Handle{d}
}

// goccy/go-json prefers MarshalJSON, which allocates and whose output it must
// check, to AppendText, which needs neither. A twin hides MarshalJSON from it.
// The omitzero option calls IsZero.
type (
	integerTwin[T integerID] int64
	uuidTwin[T uuidID]       [16]byte
)

func (t integerTwin[T]) AppendText(b []byte) ([]byte, error) { return T(t).AppendText(b) }
func (t integerTwin[T]) IsZero() bool                        { return t == 0 }

func (t uuidTwin[T]) AppendText(b []byte) ([]byte, error) { return T(t).AppendText(b) }
func (t uuidTwin[T]) IsZero() bool                        { return t == uuidTwin[T]{} }
