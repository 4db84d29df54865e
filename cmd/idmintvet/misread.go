package main

import (
	"go/ast"
	"go/types"
	"reflect"
	"slices"
	"strings"

	"github.com/idmint/idmint/cmd/idmintvet/internal/source"
)

var misread = newCheck("misread", `report IDs handed to a library that is known to misread them

Some libraries see a named integer and call none of its methods, so the Suid 123
arrives as 3v. Nothing is reported if the package may have given the library an adapter.`, eachCall(checkLibraries))

func checkLibraries(p pass, call source.Call) {
	for _, l := range libraries {
		if !strings.Contains(call.Package(), l.module) || !slices.Contains(l.functions, call.Name()) {
			continue
		}
		found := places(l.operand(p, call), l.tag)
		i := slices.IndexFunc(found, func(at place) bool { return at.id != nil && !at.id.IsText() && l.misreads(p, at) })
		if i >= 0 && (l.adapters == nil || !p.mayBeAdapted(call, l.adapters...)) && (l.exempt == nil || !l.exempt(p, call)) {
			p.report(call, nil, l.fault, p.describe(found[i]))
		}
	}
}

// mayBeAdapted reports whether the package names one of a library's ways to register
// types, or the call's codec or options come from somewhere that the source does not show.
func (p pass) mayBeAdapted(call source.Call, adapters ...string) bool {
	if p.mentions(adapters...) {
		return true
	}
	if call.Receiver() != nil {
		maker, ok := p.CallOf(p.Value(call.Receiver()))
		return !ok || maker.Func.Pkg() != call.Func.Pkg()
	}
	if !strings.Contains(call.Func.Name(), "WithOption") {
		return false
	}
	_, isLiteral := p.Value(call.Args[len(call.Args)-1]).(*ast.CompositeLit)
	return !isLiteral
}

// place is where a type holds an ID, a string or a number.
type place struct {
	types.Type
	id   *source.ID        // nil if it is no ID
	path string            // the names of the fields that lead to it, each after a dot
	tag  reflect.StructTag // of the last of them

	inList, inMap, isKey bool
}

func (at place) hasTag(key string) bool { return at.tag.Get(key) != "" }

func (p pass) describe(at place) string {
	if at.path == "" {
		return "a " + p.name(at.Type)
	}
	return "the " + p.name(at.Type) + " in " + at.path[1:]
}

// places leaves out unexported fields, those that tagKey marks with "-", and the inside
// of a type that reads or writes its own text, such as adapt.Text.
func places(t types.Type, tagKey string) (found []place) {
	var walk func(t types.Type, at place, outer []types.Type)
	walk = func(t types.Type, at place, outer []types.Type) {
		t = source.Indirect(t)
		if _, isBasic := t.Underlying().(*types.Basic); isBasic || source.IDOf(t) != nil {
			at.Type, at.id = t, source.IDOf(t)
			found = append(found, at)
			return
		}
		if len(outer) > maxDepth || slices.Contains(outer, t) || source.Method(t, "MarshalText") != nil || source.Method(t, "UnmarshalText") != nil {
			return
		}
		outer = append(outer, t)
		switch t := t.Underlying().(type) {
		case *types.Struct:
			for i := range t.NumFields() {
				f, inner := t.Field(i), at
				inner.tag = reflect.StructTag(t.Tag(i))
				if !f.Embedded() {
					inner.path += "." + f.Name()
				}
				if name, _, _ := strings.Cut(inner.tag.Get(tagKey), ","); name != "-" && (f.Exported() || f.Embedded()) {
					walk(f.Type(), inner, outer)
				}
			}
		case *types.Map:
			at.inMap = true
			walk(t.Elem(), at, outer)
			at.isKey = true
			walk(t.Key(), at, outer)
		case *types.Slice, *types.Array:
			at.inList = true
			walk(source.Element(t), at, outer)
		}
	}
	walk(t, place{}, nil)
	return found
}

// maxDepth bounds the paths through models that all refer to each other.
const maxDepth = 6

var copiedID = newCheck("copiedid", `report an ID that jinzhu/copier converts to or from another type

copier makes a Go conversion where there is one, and otherwise calls Scan. So the
Suid 123 becomes the one letter U+0443, and the string "123" becomes the Suid 3v.`, eachCall(checkCopy))

func checkCopy(p pass, call source.Call) {
	if call.Package() != "github.com/jinzhu/copier" || !strings.HasPrefix(call.Func.Name(), "Copy") || p.mayBeAdapted(call, "Converters") {
		return
	}
	sources := places(p.typeOf(call.Args[1]), "copier")
	for _, to := range places(p.typeOf(call.Args[0]), "copier") {
		for _, from := range sources {
			// copier matches fields by name, unless its tag renames one.
			if fault := p.copyFault(to.Type, from.Type); fault != "" && to.path == from.path && !to.hasTag("copier") && !from.hasTag("copier") {
				p.report(call, nil, "copier turns %s into %s %s", p.describe(from), p.name(to.Type), fault)
			}
		}
	}
}

// copyFault says what goes wrong in a copy between two types, or returns "".
func (p pass) copyFault(to, from types.Type) string {
	switch toID, fromID := source.IDOf(to), source.IDOf(from); {
	case fromID != nil && source.IsText(to) && !fromID.IsText() && (fromID.IsStoredAsInteger() || fromID.Entity != nil),
		toID != nil && source.IsText(from) && !toID.IsText() && !p.TextIsInteger(toID):
		return "by its stored form, not as text: set Option.Converters to adapt.CopierConverters"
	case fromID != nil && toID != nil && fromID.Format != toID.Format && !fromID.IsText() && !toID.IsText():
		return "by its stored form, which gives an unrelated ID or none: give both one type"
	case fromID != nil && fromID.IsMasked() && toID == nil && source.IsInteger(to):
		return "through its Value method, which unmasks it: give both the masked type"
	}
	return ""
}
