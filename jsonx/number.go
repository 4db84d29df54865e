package jsonx

import (
	"bytes"
	"database/sql"
	"reflect"
	"strconv"

	"github.com/idmint/idmint/types"
)

// Number is an ID that is written as its stored integer, with no quotes, for
// .NET and Java peers. JavaScript rounds such numbers above 2^53.
//
// It is for payloads only: GORM takes a struct for a model, not for a key.
type Number[T types.IntegerID] struct {
	ID T
}

// MarshalJSON returns the stored integer.
func (n Number[T]) MarshalJSON() ([]byte, error) {
	if !n.ID.IsValid() {
		_, err := n.ID.Value()
		return nil, err
	}
	return strconv.AppendInt(nil, int64(n.ID), 10), nil
}

// UnmarshalJSON reads the stored integer exactly, and leaves n alone for null.
// It refuses a string, in which digits could also be the ID's text.
func (n *Number[T]) UnmarshalJSON(data []byte) error {
	switch {
	case string(data) == "null":
		return nil
	case len(data) > 0 && data[0] == '"':
		return syntaxError[T](data, "it must be a bare JSON integer, with no quotes")
	}
	return any(&n.ID).(sql.Scanner).Scan(data)
}

// syntaxError refuses an input that is not in a wrapper's form.
func syntaxError[T types.ID](input []byte, reason string) error {
	const maxInputLen = 64
	if len(input) > maxInputLen {
		input = append(bytes.ToValidUTF8(input[:maxInputLen], nil), "..."...)
	}
	return &types.Error{Type: reflect.TypeFor[T]().Name(), Input: string(input), Reason: reason, Err: types.ErrSyntax}
}
