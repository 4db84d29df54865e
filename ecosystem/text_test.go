package ecosystem

import (
	"encoding"
	"fmt"

	"github.com/idmint/idmint/types"
)

// Text makes a library read an ID as text, where it would see an integer.
type Text[T types.ID] struct{ ID T }

func (t Text[T]) String() string               { return t.ID.String() }
func (t Text[T]) MarshalText() ([]byte, error) { return t.ID.MarshalText() }

func (t *Text[T]) UnmarshalText(text []byte) error {
	return any(&t.ID).(encoding.TextUnmarshaler).UnmarshalText(text)
}

// UnmarshalTOML refuses a bare value, whose spelling is already lost.
func (t *Text[T]) UnmarshalTOML(value any) error {
	text, ok := value.(string)
	if !ok {
		return fmt.Errorf("an ID must be in quotes, and %v is not", value)
	}
	return t.UnmarshalText([]byte(text))
}

func (t *Text[T]) UnmarshalYAML(unmarshal func(any) error) error {
	var value any
	if err := unmarshal(&value); err != nil {
		return err
	}
	return t.UnmarshalTOML(value)
}

// MarshalYAML always quotes.
func (t Text[T]) MarshalYAML() ([]byte, error) { return t.ID.MarshalJSON() }
