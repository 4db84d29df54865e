package ecosystem

import (
	"encoding"

	"github.com/idmint/idmint/types"
)

// Text makes a library read an ID as text, where it would see an integer.
type Text[T types.ID] struct{ ID T }

func (t Text[T]) String() string               { return t.ID.String() }
func (t Text[T]) MarshalText() ([]byte, error) { return t.ID.MarshalText() }

func (t *Text[T]) UnmarshalText(text []byte) error {
	return any(&t.ID).(encoding.TextUnmarshaler).UnmarshalText(text)
}
