package jsonx

import (
	"encoding"
	"encoding/json"

	"github.com/google/uuid"

	"github.com/idmint/idmint/types"
)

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
