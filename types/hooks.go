package types

import (
	"context"
	"fmt"
)

// BurntSushi/toml and goccy/go-yaml respell a bare value before UnmarshalText sees
// it, so that 0x1f would be read as the ID "31". These methods take only strings.
// Their signatures are ones that yaml/v3, which keeps the spelling, does not call.

func unmarshalString[T AnyID](id *T, value any) error {
	text, ok := value.(string)
	if !ok {
		return refusal[T](fmt.Append(nil, value), fmt.Sprintf("it was read as a %T, which loses its spelling: put it in quotes", value))
	}
	return decodeInto(id, Parse[T], text)
}

func unmarshalYAML(decode, unmarshal func(any) error) error {
	var value any
	if err := decode(&value); err != nil {
		return err
	}
	return unmarshal(value)
}

// UnmarshalTOML reads a string for BurntSushi/toml, and refuses a bare value.
func (id *Snowflake44) UnmarshalTOML(value any) error {
	return unmarshalString(id, value)
}

// UnmarshalTOML reads a string for BurntSushi/toml, and refuses a bare value.
func (id *Token) UnmarshalTOML(value any) error {
	return unmarshalString(id, value)
}

// UnmarshalTOML reads a string for BurntSushi/toml, and refuses a bare value.
func (id *ExtendedToken) UnmarshalTOML(value any) error {
	return unmarshalString(id, value)
}

// UnmarshalTOML reads a string for BurntSushi/toml, and refuses a bare value.
func (id *Suid) UnmarshalTOML(value any) error {
	return unmarshalString(id, value)
}

// UnmarshalTOML reads a string for BurntSushi/toml, and refuses a bare value.
func (id *RONUUID) UnmarshalTOML(value any) error {
	return unmarshalString(id, value)
}

// UnmarshalYAML reads a string for goccy/go-yaml, and refuses a bare number.
func (id *Snowflake44) UnmarshalYAML(_ context.Context, decode func(any) error) error {
	return unmarshalYAML(decode, id.UnmarshalTOML)
}

// UnmarshalYAML reads a string for goccy/go-yaml, and refuses a bare number.
func (id *Token) UnmarshalYAML(_ context.Context, decode func(any) error) error {
	return unmarshalYAML(decode, id.UnmarshalTOML)
}

// UnmarshalYAML reads a string for goccy/go-yaml, and refuses a bare number.
func (id *ExtendedToken) UnmarshalYAML(_ context.Context, decode func(any) error) error {
	return unmarshalYAML(decode, id.UnmarshalTOML)
}

// UnmarshalYAML reads a string for goccy/go-yaml, and refuses a bare number.
func (id *Suid) UnmarshalYAML(_ context.Context, decode func(any) error) error {
	return unmarshalYAML(decode, id.UnmarshalTOML)
}

// UnmarshalYAML reads a string for goccy/go-yaml, and refuses a bare number.
func (id *RONUUID) UnmarshalYAML(_ context.Context, decode func(any) error) error {
	return unmarshalYAML(decode, id.UnmarshalTOML)
}

// MarshalYAML returns the text in quotes, for goccy/go-yaml.
func (id Snowflake44) MarshalYAML() ([]byte, error) { return id.MarshalJSON() }

// MarshalYAML returns the text in quotes, for goccy/go-yaml.
func (id Token) MarshalYAML() ([]byte, error) { return id.MarshalJSON() }

// MarshalYAML returns the text in quotes, for goccy/go-yaml.
func (id ExtendedToken) MarshalYAML() ([]byte, error) { return id.MarshalJSON() }

// MarshalYAML returns the text in quotes, for goccy/go-yaml.
func (id Suid) MarshalYAML() ([]byte, error) { return id.MarshalJSON() }

// MarshalYAML returns the text in quotes, for goccy/go-yaml.
func (id RONUUID) MarshalYAML() ([]byte, error) { return id.MarshalJSON() }

// UnmarshalTOML reads a string for BurntSushi/toml, and refuses a bare value.
func (id *Snowflake44Of[E]) UnmarshalTOML(value any) error { return unmarshalString(id, value) }

// UnmarshalYAML reads a string for goccy/go-yaml, and refuses a bare number.
func (id *Snowflake44Of[E]) UnmarshalYAML(_ context.Context, decode func(any) error) error {
	return unmarshalYAML(decode, id.UnmarshalTOML)
}

// MarshalYAML returns the text in quotes, for goccy/go-yaml.
func (id Snowflake44Of[E]) MarshalYAML() ([]byte, error) { return id.MarshalJSON() }

// UnmarshalTOML reads a string for BurntSushi/toml, and refuses a bare value.
func (id *SuidOf[E]) UnmarshalTOML(value any) error { return unmarshalString(id, value) }

// UnmarshalYAML reads a string for goccy/go-yaml, and refuses a bare number.
func (id *SuidOf[E]) UnmarshalYAML(_ context.Context, decode func(any) error) error {
	return unmarshalYAML(decode, id.UnmarshalTOML)
}

// MarshalYAML returns the text in quotes, for goccy/go-yaml.
func (id SuidOf[E]) MarshalYAML() ([]byte, error) { return id.MarshalJSON() }

// UnmarshalTOML reads a string for BurntSushi/toml, and refuses a bare value.
func (id *RONUUIDOf[E]) UnmarshalTOML(value any) error { return unmarshalString(id, value) }

// UnmarshalYAML reads a string for goccy/go-yaml, and refuses a bare number.
func (id *RONUUIDOf[E]) UnmarshalYAML(_ context.Context, decode func(any) error) error {
	return unmarshalYAML(decode, id.UnmarshalTOML)
}

// MarshalYAML returns the text in quotes, for goccy/go-yaml.
func (id RONUUIDOf[E]) MarshalYAML() ([]byte, error) { return id.MarshalJSON() }

// UnmarshalTOML reads a string for BurntSushi/toml, and refuses a bare value.
func (id *Masked[E]) UnmarshalTOML(value any) error { return unmarshalString(id, value) }

// UnmarshalYAML reads a string for goccy/go-yaml, and refuses a bare number.
func (id *Masked[E]) UnmarshalYAML(_ context.Context, decode func(any) error) error {
	return unmarshalYAML(decode, id.UnmarshalTOML)
}

// MarshalYAML returns the text in quotes, for goccy/go-yaml.
func (id Masked[E]) MarshalYAML() ([]byte, error) { return id.MarshalJSON() }
