package idtype

import (
	"database/sql/driver"
	"encoding"
	"reflect"

	"github.com/idmint/idmint/internal/dialect"
)

// The constraints for each kind of ID type.
type (
	anyID interface {
		driver.Valuer
		encoding.TextAppender
	}
	integerID interface {
		~int64
		anyID
	}
	uuidID interface {
		~[16]byte
		anyID
	}
	stringID interface {
		~string
		anyID
	}
)

// Integer completes the description of a named int64.
func Integer[T integerID](d Description, parse func(string) (T, error)) Handle {
	d.Twin, d.Storage = reflect.TypeFor[integerTwin[T]](), dialect.Integer
	return complete(&d, parse)
}

// UUID completes the description of a named array of 16 bytes.
func UUID[T uuidID](d Description, parse func(string) (T, error)) Handle {
	d.Twin, d.Storage = reflect.TypeFor[uuidTwin[T]](), dialect.UUID
	return complete(&d, parse)
}

// String completes the description of a named string, which must give its Storage.
func String[T stringID](d Description, parse func(string) (T, error)) Handle {
	d.Twin = reflect.TypeFor[stringTwin[T]]()
	return complete(&d, parse)
}

func complete[T anyID](d *Description, parse func(string) (T, error)) Handle {
	d.Type, d.address = reflect.TypeFor[T](), typeAddress((*T)(nil))
	d.Parse = func(text string) (driver.Valuer, error) { return parse(text) }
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
	stringTwin[T stringID]   string
)

func (t integerTwin[T]) AppendText(b []byte) ([]byte, error) { return T(t).AppendText(b) }
func (t integerTwin[T]) IsZero() bool                        { return t == 0 }

func (t uuidTwin[T]) AppendText(b []byte) ([]byte, error) { return T(t).AppendText(b) }
func (t uuidTwin[T]) IsZero() bool                        { return t == uuidTwin[T]{} }

func (t stringTwin[T]) AppendText(b []byte) ([]byte, error) { return T(t).AppendText(b) }
func (t stringTwin[T]) IsZero() bool                        { return t == "" }
