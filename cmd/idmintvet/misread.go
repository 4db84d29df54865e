package main

import (
	"go/types"
	"reflect"
	"slices"
	"strings"

	"github.com/idmint/idmint/cmd/idmintvet/internal/source"
)

var misread = newCheck("misread", `report IDs handed to a library that is known to misread them

Some libraries see a named integer and call none of its methods, so the Suid 123
arrives as 3v, and a masked ID's integer leaves or comes in. Nothing is reported
if the package may have given the library an adapter.`, checkLibraries)

// library is one way in which some functions of another package get IDs wrong.
type library struct {
	name      string
	packages  []string
	functions []string // as "Function" or "Type.Method"
	operand   func(pass, source.Call) types.Type
	tag       string // the key under which "-" leaves a field out

	misreads func(pass, place) bool
	exempt   func(pass, source.Call) bool // reports whether a call may be right all the same; may be nil
	fault    string                       // follows the name; %s is the place
}

func checkLibraries(p pass) {
	for call := range p.Calls() {
		for _, l := range libraries {
			if !slices.Contains(l.packages, call.Package()) || !slices.Contains(l.functions, call.Name()) {
				continue
			}
			found := places(l.operand(p, call), l.tag)
			i := slices.IndexFunc(found, func(at place) bool { return l.misreads(p, at) })
			if i >= 0 && (l.exempt == nil || !l.exempt(p, call)) {
				p.report(call, nil, "%s "+l.fault, l.name, p.describe(found[i]))
			}
		}
	}
}

// place is where a type holds an ID.
type place struct {
	id   *source.ID
	path string            // the names of the fields that lead to it
	tag  reflect.StructTag // of the last of them
	shape
}

type shape struct{ inList, inMap, isKey bool }

func (at place) hasTag(keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return at.tag.Get(key) != "" })
}

func (p pass) describe(at place) string {
	kind := p.name(at.id.Type)
	if at.path == "" {
		return "a " + kind
	}
	return "the " + kind + " in " + strings.TrimPrefix(at.path, ".")
}

// places returns the IDs in t. It leaves out those in a type that reads or writes
// its own text, such as adapt.Text. With a tag key it leaves out unexported fields too.
func places(t types.Type, tagKey string) (found []place) {
	type visit struct {
		types.Type
		shape
	}
	seen := map[visit]bool{}
	var walk func(types.Type, place)
	walk = func(t types.Type, at place) {
		t = source.Indirect(t)
		if at.id = source.IDOf(t); at.id != nil {
			found = append(found, at)
			return
		}
		if seen[visit{t, at.shape}] || source.Method(t, "MarshalText") != nil || source.Method(t, "UnmarshalText") != nil {
			return
		}
		seen[visit{t, at.shape}] = true
		switch t := t.Underlying().(type) {
		case *types.Struct:
			for i := range t.NumFields() {
				f, inner := t.Field(i), at
				inner.path, inner.tag = at.path+"."+f.Name(), reflect.StructTag(t.Tag(i))
				if name, _, _ := strings.Cut(inner.tag.Get(tagKey), ","); tagKey == "" || name != "-" && (f.Exported() || f.Embedded()) {
					walk(f.Type(), inner)
				}
			}
		case *types.Map:
			key := at
			key.inMap, key.isKey, at.inMap = true, true, true
			walk(t.Key(), key)
			walk(t.Elem(), at)
		case *types.Slice, *types.Array:
			at.inList = true
			walk(source.Element(t), at)
		}
	}
	walk(t, place{})
	return found
}
