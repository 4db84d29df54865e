package source

import (
	"go/constant"
	"go/types"
	"slices"
	"strings"
)

// Import paths.
const (
	Module        = "github.com/idmint/idmint"
	TypesPackage  = Module + "/types"
	JSONPackage   = Module + "/jsonx"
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
		if token := Method(named, "Token"); token != nil && token.Signature().Results().String() == "("+TypesPackage+".Token)" {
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

// MayHaveMember reports whether an enum can be stored as this number. It assumes so
// if the enum's package is not imported directly, which hides its constants.
func (id *ID) MayHaveMember(stored int64) bool {
	var members []int64
	scope := id.Type.Obj().Pkg().Scope()
	for _, name := range scope.Names() {
		if c, ok := scope.Lookup(name).(*types.Const); ok && types.Identical(c.Type(), id.Type) {
			value, _ := constant.Int64Val(c.Val())
			members = append(members, value)
		}
	}
	return stored == 0 || len(members) == 0 || slices.Contains(members, stored)
}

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
