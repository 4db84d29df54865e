package jsonx

import (
	"database/sql"
	"encoding"
	"encoding/json"
	"strconv"

	"github.com/google/uuid"

	"github.com/idmint/idmint/internal/excerpt"
	"github.com/idmint/idmint/internal/idtype"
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

// GUID is a Snowflake44 or RONUUID that is written in dashed hex, for peers that
// hold it in a Guid or UUID. It can be a map key.
//
// It is for payloads only: GORM takes a struct for a model, not for a key.
type GUID[T interface {
	types.ID
	UUID() uuid.UUID
}] struct {
	ID T
}

// MarshalText returns dashed hex in lower case.
func (g GUID[T]) MarshalText() ([]byte, error) {
	if !g.ID.IsValid() {
		_, err := g.ID.Value()
		return nil, err
	}
	return g.ID.UUID().MarshalText()
}

// UnmarshalText reads dashed hex, in either case, and no other form.
func (g *GUID[T]) UnmarshalText(text []byte) error {
	const dashedLen = 36
	if len(text) != dashedLen || uuid.Validate(string(text)) != nil {
		return syntaxError[T](text, "it must be a GUID: hex digits in dashed groups of 8, 4, 4, 4 and 12")
	}
	return any(&g.ID).(encoding.TextUnmarshaler).UnmarshalText(text)
}

// UnmarshalJSON reads dashed hex from a JSON string, and leaves g alone for null.
func (g *GUID[T]) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		return nil
	}
	var text string
	if json.Unmarshal(data, &text) != nil {
		return syntaxError[T](data, "it must be a JSON string")
	}
	return g.UnmarshalText([]byte(text))
}

// syntaxError refuses an input that is not in a wrapper's form.
func syntaxError[T types.ID](input []byte, reason string) error {
	return &types.Error{Type: idtype.For[T]().Name, Input: excerpt.Of(input), Reason: reason, Err: types.ErrSyntax}
}
