package jsonx

import (
	"reflect"

	"github.com/idmint/idmint/types"
)

// goccy prefers MarshalJSON, which allocates and whose output it must check, to
// AppendText, which needs neither. So each ID type has a twin with the same
// memory and no MarshalJSON. Encoding through them takes about 40% less time.
type (
	snowflake44Text   types.Snowflake44
	suidText          types.Suid
	tokenText         types.Token
	extendedTokenText types.ExtendedToken
	ronUUIDText       types.RONUUID
)

var textTwins = map[reflect.Type]reflect.Type{
	reflect.TypeFor[types.Snowflake44]():   reflect.TypeFor[snowflake44Text](),
	reflect.TypeFor[types.Suid]():          reflect.TypeFor[suidText](),
	reflect.TypeFor[types.Token]():         reflect.TypeFor[tokenText](),
	reflect.TypeFor[types.ExtendedToken](): reflect.TypeFor[extendedTokenText](),
	reflect.TypeFor[types.RONUUID]():       reflect.TypeFor[ronUUIDText](),
}

func (t snowflake44Text) AppendText(b []byte) ([]byte, error) {
	return types.Snowflake44(t).AppendText(b)
}

func (t extendedTokenText) AppendText(b []byte) ([]byte, error) {
	return types.ExtendedToken(t).AppendText(b)
}

func (t suidText) AppendText(b []byte) ([]byte, error)    { return types.Suid(t).AppendText(b) }
func (t tokenText) AppendText(b []byte) ([]byte, error)   { return types.Token(t).AppendText(b) }
func (t ronUUIDText) AppendText(b []byte) ([]byte, error) { return types.RONUUID(t).AppendText(b) }

// The omitzero option calls IsZero, even through a pointer.
func (t snowflake44Text) IsZero() bool   { return t == 0 }
func (t suidText) IsZero() bool          { return t == 0 }
func (t tokenText) IsZero() bool         { return t == 0 }
func (t extendedTokenText) IsZero() bool { return t == 0 }
func (t ronUUIDText) IsZero() bool       { return t == ronUUIDText{} }

// asTextTwin returns a pointer to v's data in which every ID has its twin's
// type, if v is plain.
func asTextTwin(v any) (any, bool) {
	original := reflect.TypeOf(v)
	twin := plainTwin(original)
	if twin == nil || twin == original {
		return nil, false
	}
	value := reflect.ValueOf(v)
	if original.Kind() == reflect.Pointer {
		return reflect.NewAt(twin.Elem(), value.UnsafePointer()).Interface(), true
	}
	addressable := reflect.New(original)
	addressable.Elem().Set(value)
	return reflect.NewAt(twin, addressable.UnsafePointer()).Interface(), true
}
