package source

import (
	"go/types"
	"strings"
)

// Import paths.
const (
	Module        = "github.com/idmint/idmint"
	TypesPackage  = Module + "/types"
	JSONPackage   = Module + "/jsonx"
	AdaptPackage  = Module + "/adapt"
	PluginPackage = Module + "/gormplugin"
	GORMPackage   = "gorm.io/gorm"
)

// ID is an ID type: plain, typed, masked, OneOf or enum.
type ID struct {
	Type   *types.Named
	Format string     // the name of the type in package types, without a final Of; Token for an enum
	Entity types.Type // of a typed or masked ID, and otherwise nil
}

// IDOf returns t as an ID type, or nil if it is none. A pointer to an ID is none,
// and nor is a struct that embeds one.
func IDOf(t types.Type) *ID {
	named, ok := types.Unalias(t).(*types.Named)
	if !ok || StructOf(named) != nil || types.IsInterface(named) || Method(named, "IDFormat") == nil {
		return nil
	}
	switch name := named.Obj().Name(); {
	case named.Obj().Pkg().Path() != TypesPackage:
		if method := Method(named, "Token"); method != nil && method.Signature().Results().String() == "("+TypesPackage+".Token)" {
			return &ID{Type: named, Format: "Token"}
		}
		return nil
	case named.TypeArgs().Len() == 0 || name == "OneOf":
		return &ID{Type: named, Format: name}
	default:
		return &ID{Type: named, Format: strings.TrimSuffix(name, "Of"), Entity: named.TypeArgs().At(0)}
	}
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

// IsEnum reports whether the type is a generated enum.
func (id *ID) IsEnum() bool { return id.Type.Obj().Pkg().Path() != TypesPackage }

// IsMasked reports whether the type is a types.Masked.
func (id *ID) IsMasked() bool { return id.Format == "Masked" }

// IsText reports whether Go holds the ID as its text.
func (id *ID) IsText() bool { return id.IsMasked() || id.Format == "OneOf" }

// IsStoredAsInteger reports whether the type's column is a bigint.
func (id *ID) IsStoredAsInteger() bool { return id.Format != "RONUUID" && id.Format != "OneOf" }

// Prefix returns the constant prefix of a typed or masked ID, and otherwise "".
func (s *Source) Prefix(id *ID) string {
	if id.Entity == nil {
		return ""
	}
	return s.constantResult(id.Entity, "IDPrefix")
}

// TextIsInteger reports whether the text of each ID of the type is its stored
// integer, as a Snowflake44's is. It assumes so if that depends on a prefix that is not known.
func (s *Source) TextIsInteger(id *ID) bool { return id.Format == "Snowflake44" && s.Prefix(id) == "" }

// IsNamed reports whether t is the named type, or an instance of it. t may be nil.
func IsNamed(t types.Type, pkg, name string) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return ok && named.Obj().Name() == name && named.Obj().Pkg() != nil && named.Obj().Pkg().Path() == pkg
}

// Method returns the exported method of t or *t, or nil.
func Method(t types.Type, name string) *types.Func {
	member, _, _ := types.LookupFieldOrMethod(t, true, nil, name)
	method, _ := member.(*types.Func)
	return method
}

// StructOf returns t's underlying struct, or nil.
func StructOf(t types.Type) *types.Struct {
	underlying, _ := t.Underlying().(*types.Struct)
	return underlying
}

// Indirect returns the type that t points to, through any number of pointers.
func Indirect(t types.Type) types.Type {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		return Indirect(pointer.Elem())
	}
	return t
}

// NotNull returns T for *T and sql.Null[T], and otherwise t.
func NotNull(t types.Type) types.Type {
	if t = Indirect(t); IsNamed(t, "database/sql", "Null") {
		return Indirect(StructOf(t).Field(0).Type())
	}
	return t
}

// Element returns the element of a slice or an array, or nil. An ID has none.
func Element(t types.Type) types.Type {
	switch list := t.Underlying().(type) {
	case *types.Slice:
		return list.Elem()
	case *types.Array:
		if IDOf(t) == nil {
			return list.Elem()
		}
	}
	return nil
}

// IsText reports whether t is a string of any name that is not an ID.
func IsText(t types.Type) bool { return isBasic(t, types.IsString) && IDOf(t) == nil }

// IsInteger reports whether t's underlying type is an integer.
func IsInteger(t types.Type) bool { return isBasic(t, types.IsInteger) }

func isBasic(t types.Type, kind types.BasicInfo) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&kind != 0
}

// Wrapped returns the ID that a struct stands for, or nil. Such a struct holds
// nothing else, and converts itself as an ID does. A model with one column does not.
func Wrapped(t types.Type) *ID {
	wrapper := StructOf(t)
	if wrapper == nil || wrapper.NumFields() != 1 || Method(t, "Value") == nil && Method(t, "MarshalText") == nil && !IsNamed(t, JSONPackage, "Number") {
		return nil
	}
	return IDOf(wrapper.Field(0).Type())
}
