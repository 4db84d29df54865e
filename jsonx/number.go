package jsonx

import (
	"database/sql"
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
	if _, err := n.ID.Value(); err != nil {
		return nil, err
	}
	return strconv.AppendInt(nil, int64(n.ID), 10), nil
}

// UnmarshalJSON reads the stored integer exactly.
func (n *Number[T]) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		return nil
	}
	return any(&n.ID).(sql.Scanner).Scan(data)
}
