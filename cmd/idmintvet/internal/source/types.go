package source

import "go/types"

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
