package jsonx

import (
	"database/sql"
	"encoding"
	"fmt"
	"reflect"
	"strconv"

	"github.com/google/uuid"

	"github.com/idmint/idmint/internal/excerpt"
	"github.com/idmint/idmint/internal/idtype"
	"github.com/idmint/idmint/types"
)

// Number is an ID that is written as its stored integer, with no quotes, for
// .NET and Java peers. JavaScript rounds such numbers above 2^53. A typed ID has no
// prefix in this form. A masked ID is no integer, so its Number does not compile.
//
// It is for payloads only: GORM takes a struct for a model, not for a key.
type Number[T types.AnyIntegerID] struct {
	ID T
}

// MarshalJSON returns the stored integer.
func (n Number[T]) MarshalJSON() ([]byte, error) {
	if _, err := n.ID.Value(); err != nil {
		return nil, err
	}
	return strconv.AppendInt(nil, int64(n.ID), 10), nil
}

// UnmarshalJSON reads the stored integer exactly, and leaves n alone for null.
// It refuses a string, in which digits could also be the ID's text.
func (n *Number[T]) UnmarshalJSON(data []byte) error {
	switch err := checkType[T](); {
	case err != nil:
		return err
	case string(data) == "null":
		return nil
	case len(data) > 0 && data[0] == '"':
		return syntaxError[T](data, "it must be a bare JSON integer, with no quotes")
	}
	var id T
	if err := any(&id).(sql.Scanner).Scan(data); err != nil {
		return err
	}
	if len(idtype.For[T]().Members) > 0 { // Scan takes any Token, and JSON only a member
		if _, err := types.Parse[T](id.String()); err != nil {
			return err
		}
	}
	n.ID = id
	return nil
}

// checkType refuses a type that has an ID's methods but not its description.
func checkType[T types.AnyID]() error {
	if idtype.For[T]() == nil {
		return fmt.Errorf("%w: %v is not one of idmint's ID types", errBadTarget, reflect.TypeFor[T]())
	}
	return nil
}

// GUID is a Snowflake44 or RONUUID that is written in dashed hex, for peers that
// hold it in a Guid or UUID. It can be a map key. A typed ID has no prefix in this
// form. A masked ID has no UUID method, so its GUID does not compile.
//
// It is for payloads only: GORM takes a struct for a model, not for a key.
type GUID[T interface {
	types.AnyID
	UUID() uuid.UUID
}] struct {
	ID T
}

// MarshalText returns dashed hex in lower case.
func (g GUID[T]) MarshalText() ([]byte, error) {
	if _, err := g.ID.Value(); err != nil {
		return nil, err
	}
	return g.ID.UUID().MarshalText()
}

// UnmarshalText reads dashed hex, in either case, and no other form.
func (g *GUID[T]) UnmarshalText(text []byte) error {
	if err := checkType[T](); err != nil {
		return err
	}
	const dashedLen = 36
	if len(text) != dashedLen || uuid.Validate(string(text)) != nil {
		return syntaxError[T](text, "it must be a GUID: hex digits in dashed groups of 8, 4, 4, 4 and 12")
	}
	plain := reflect.ValueOf(&g.ID).Convert(reflect.PointerTo(idtype.For[T]().Plain.Type))
	return plain.Interface().(encoding.TextUnmarshaler).UnmarshalText(text)
}

// syntaxError refuses an input that is not in a wrapper's form.
func syntaxError[T types.AnyID](input []byte, reason string) error {
	return &types.Error{Type: idtype.For[T]().Name, Input: excerpt.Of(input), Reason: reason, Err: types.ErrSyntax}
}

// Schema is a JSON Schema (draft 2020-12), which OpenAPI 3.1 takes as it is. Its fields are
// Title, Description, Type, Pattern, MinLength, MaxLength, Examples and Enum. The pattern
// suits both ECMAScript and package regexp.
type Schema = idtype.JSONSchema

// SchemaOf returns the schema of the text that T writes. Every valid ID matches
// it. It does not replace the parser, which also reads other spellings, and
// refuses text of the right shape that is out of range.
//
// An enum's schema lists its members' texts, and a OneOf's pattern is the union of its
// members'. The empty text of an unset ID or enum matches no schema.
func SchemaOf[T types.AnyID]() Schema { return idtype.JSONSchemaOf[T]() }
