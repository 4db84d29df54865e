package source

import (
	"database/sql/driver"
	"encoding"
	"errors"
	"fmt"
	"go/types"
	"reflect"
	"slices"
	"strings"

	"github.com/idmint/idmint/internal/idtype"
	"github.com/idmint/idmint/internal/masking"
	idmint "github.com/idmint/idmint/types"
)

// Import paths.
const (
	Module       = "github.com/idmint/idmint"
	TypesPackage = Module + "/types"
	JSONPackage  = Module + "/jsonx"
	GORMPackage  = "gorm.io/gorm"
)

// ID is an ID type: plain, typed, masked or enum.
type ID struct {
	Type   *types.Named
	Plain  *idtype.Description // of the type whose stored form it has
	Entity types.Type          // of a typed or masked ID, and otherwise nil
	Masked bool
	Enum   bool
}

// plainTypes links the real parsers into the command.
var plainTypes = []*idtype.Description{
	idtype.For[idmint.Snowflake44](),
	idtype.For[idmint.Token](),
	idtype.For[idmint.ExtendedToken](),
	idtype.For[idmint.Suid](),
	idtype.For[idmint.RONUUID](),
}

// IDOf returns t as an ID type, or nil if it is none. A pointer to an ID is none,
// and nor is a struct that embeds one.
func IDOf(t types.Type) *ID {
	named, ok := types.Unalias(t).(*types.Named)
	if !ok || StructOf(named) != nil || types.IsInterface(named) || !IsNamed(result(named, "IDFormat"), Module+"/internal/idtype", "Handle") {
		return nil
	}
	id, plain := &ID{Type: named}, types.Type(named)
	switch {
	case named.Obj().Pkg().Path() != TypesPackage:
		id.Enum, plain = true, result(named, "Token")
	case named.TypeArgs().Len() > 0:
		id.Entity, id.Masked, plain = named.TypeArgs().At(0), named.Obj().Name() == "Masked", result(named, "Untyped")
	}
	for _, description := range plainTypes {
		if IsNamed(plain, TypesPackage, description.Name) {
			id.Plain = description
			return id
		}
	}
	return nil
}

// IsID reports whether t is an ID type, or a type parameter that one of the
// constraints of package types limits to those.
func IsID(t types.Type) bool {
	if parameter, ok := types.Unalias(t).(*types.TypeParam); ok {
		constraint, ok := types.Unalias(parameter.Constraint()).(*types.Named)
		return ok && constraint.Obj().Pkg() != nil && constraint.Obj().Pkg().Path() == TypesPackage && Method(t, "IsValid") != nil
	}
	return IDOf(t) != nil
}

// IsInteger reports whether the type is an int64 and not an array.
func (id *ID) IsInteger() bool { return id.Plain.Type.Kind() == reflect.Int64 }

// MayNeedEscapes reports whether a text can hold "%", so that its escaped form
// in a URL can be another ID.
func (id *ID) MayNeedEscapes() bool {
	_, err := id.parsePlain("a%b")
	return err == nil
}

// Prefix returns the prefix of a typed or masked ID, and "" for any other. It is
// not known unless the entity's IDPrefix returns a constant.
func (s *Source) Prefix(id *ID) (prefix string, known bool) {
	if id.Entity == nil {
		return "", true
	}
	return s.constantResult(id.Entity, "IDPrefix")
}

// TextIsInteger reports whether the text of each ID of the type is its stored
// integer, as a Snowflake44's is. It assumes so if that depends on a prefix that is not known.
func (s *Source) TextIsInteger(id *ID) bool {
	prefix, _ := s.Prefix(id)
	return id.Plain == idtype.For[idmint.Snowflake44]() && prefix == "" && !id.Masked
}

// CheckPrefix says why the type cannot have this prefix, or returns nil.
func (id *ID) CheckPrefix(prefix string) error {
	switch {
	case prefix == "" && id.Masked:
		return errors.New("a masked ID needs a prefix")
	case prefix != "" && !idtype.IsPrefix(prefix):
		return fmt.Errorf("a prefix is 1 to %d of the letters a to z, with no underscore", idtype.MaxPrefixLen)
	}
	return nil
}

// Parse returns the stored form of an ID's text, or the reason that the type
// refuses it. It returns neither if the answer depends on a prefix that is not
// known, or on a mask's secret.
func (s *Source) Parse(id *ID, text string) (stored driver.Value, err error) {
	prefix, known := s.Prefix(id)
	if !known {
		return nil, nil
	}
	if err := id.CheckPrefix(prefix); err != nil {
		return nil, err
	}
	if prefix != "" {
		var found bool
		if text, found = strings.CutPrefix(text, prefix+"_"); !found {
			return nil, fmt.Errorf("it must start with %q", prefix+"_")
		}
	}
	if id.Masked {
		if !masking.IsText(text) {
			return nil, fmt.Errorf("after the prefix, it must have the %d masked digits that String returns", masking.TextLen)
		}
		return nil, nil
	}

	var refusal *idmint.Error
	switch stored, err = id.parsePlain(text); {
	case id.Enum && (err != nil || !s.admits(id, stored.(int64))):
		return nil, s.notAMember(id)
	case errors.As(err, &refusal) && prefix != "":
		return nil, errors.New("after the prefix, " + refusal.Reason)
	case errors.As(err, &refusal):
		return nil, errors.New(refusal.Reason)
	}
	return stored, err
}

// Text returns the text, without any prefix, of an integer ID's stored form,
// or the reason that no ID of the type is stored so.
func (s *Source) Text(id *ID, stored int64) (string, error) {
	if id.Enum && !s.admits(id, stored) {
		return "", s.notAMember(id)
	}
	text, err := id.plainValue(stored).MarshalText()
	if refusal := (*idmint.Error)(nil); errors.As(err, &refusal) {
		return "", errors.New(refusal.Reason)
	}
	return string(text), err
}

func (id *ID) parsePlain(text string) (stored driver.Value, err error) {
	plain := reflect.New(id.Plain.Type).Interface()
	if err := plain.(encoding.TextUnmarshaler).UnmarshalText([]byte(text)); err != nil {
		return nil, err
	}
	return plain.(driver.Valuer).Value()
}

func (id *ID) plainValue(stored int64) encoding.TextMarshaler {
	return reflect.ValueOf(stored).Convert(id.Plain.Type).Interface().(encoding.TextMarshaler)
}

func (s *Source) members(enum *ID) []int64 { return s.declarations[enum.Type.Obj()].Members }

func (s *Source) admits(enum *ID, stored int64) bool {
	return stored == 0 || len(s.members(enum)) == 0 || slices.Contains(s.members(enum), stored)
}

func (s *Source) notAMember(enum *ID) error {
	var names []string
	for _, member := range s.members(enum) {
		names = append(names, fmt.Sprint(enum.plainValue(member)))
	}
	slices.Sort(names)
	return errors.New("it must be one of " + strings.Join(slices.Compact(names), ", "))
}
