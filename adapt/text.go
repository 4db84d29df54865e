package adapt

import "github.com/idmint/idmint/types"

// Text makes a library read and write an ID as text, where it would see an integer.
// Use it for parameters and configuration. Keep it out of GORM models, where a
// struct is taken for a model.
type Text[T types.AnyID] struct{ ID T }

// String returns the ID's text.
func (t Text[T]) String() string { return t.ID.String() }

// MarshalText returns the ID's text, which is empty if the ID is unset.
func (t Text[T]) MarshalText() ([]byte, error) { return textOf(t.ID) }

// UnmarshalText reads what [types.Parse] reads, and the empty text as unset.
func (t *Text[T]) UnmarshalText(text []byte) (err error) {
	var id T
	if len(text) > 0 {
		id, err = types.Parse[T](string(text))
	}
	if err == nil {
		t.ID = id
	}
	return err
}
