package main

import (
	"go/types"
	"reflect"
	"strings"

	"github.com/idmint/idmint/cmd/idmintvet/internal/source"
)

var copiedID = newCheck("copiedid", `report an ID that jinzhu/copier converts to or from another type

copier makes a Go conversion where there is one, and otherwise calls Scan. So the
Suid 123 becomes the one letter U+0443, the string "123" becomes the Suid 3v, and
a masked ID becomes its integer.`, checkCopies)

const copierPackage = "github.com/jinzhu/copier"

func checkCopies(p pass) {
	for call := range p.Calls() {
		if call.Package() == copierPackage && strings.HasPrefix(call.Func.Name(), "Copy") {
			c := copying{pass: p, call: call, hasConverters: optionsMayHave("Converters")(p, call), seen: map[[2]types.Type]bool{}}
			c.check(p.typeOf(call.Args[0]), p.typeOf(call.Args[1]), "")
		}
	}
}

// copying follows one call of copier through the two types.
type copying struct {
	pass
	call          source.Call
	hasConverters bool
	seen          map[[2]types.Type]bool
}

func (c *copying) check(to, from types.Type, path string) {
	to, from = source.Indirect(to), source.Indirect(from)
	toMap, _ := to.Underlying().(*types.Map)
	fromMap, _ := from.Underlying().(*types.Map)
	switch {
	case types.Identical(to, from):
	case source.IDOf(to) != nil || source.IDOf(from) != nil:
		if fault := c.fault(to, from); fault != "" {
			where := strings.Replace(path, ".", " in ", 1)
			c.report(c.call, nil, "copier turns the %s%s into %s %s", c.name(from), where, c.name(to), fault)
		}
	case !c.isNew(to, from):
	case toMap != nil && fromMap != nil:
		c.check(toMap.Elem(), fromMap.Elem(), path)
	case source.Element(to) != nil && source.Element(from) != nil:
		c.check(source.Element(to), source.Element(from), path)
	case source.StructOf(to) != nil && source.StructOf(from) != nil:
		c.checkFields(source.StructOf(to), from, path)
	}
}

// isNew ends the search in recursive types.
func (c *copying) isNew(to, from types.Type) bool {
	pair := [2]types.Type{to, from}
	isNew := !c.seen[pair]
	c.seen[pair] = true
	return isNew
}

// checkFields matches fields by name. A copier tag can rename or skip one, so those are left alone.
func (c *copying) checkFields(to *types.Struct, from types.Type, path string) {
	for i := range to.NumFields() {
		target := to.Field(i)
		if target.Embedded() && source.StructOf(source.Indirect(target.Type())) != nil && !hasCopierTag(to, []int{i}) {
			c.check(target.Type(), from, path)
			continue
		}
		match, index, _ := types.LookupFieldOrMethod(from, true, nil, target.Name())
		if _, isField := match.(*types.Var); isField && target.Exported() && !hasCopierTag(to, []int{i}) && !hasCopierTag(from, index) {
			c.check(target.Type(), match.Type(), path+"."+target.Name())
		}
	}
}

func hasCopierTag(t types.Type, index []int) bool {
	owner := source.StructOf(source.Indirect(t))
	if len(index) > 1 {
		return hasCopierTag(owner.Field(index[0]).Type(), index[1:])
	}
	return reflect.StructTag(owner.Tag(index[0])).Get("copier") != ""
}

// fault says what goes wrong between two types of which one at least is an ID, or returns "".
func (c *copying) fault(to, from types.Type) string {
	toID, fromID := source.IDOf(to), source.IDOf(from)
	switch {
	case c.hasConverters:
		return ""
	case fromID != nil && source.IsString(to) && (fromID.IsInteger() || fromID.Entity != nil),
		toID != nil && source.IsString(from) && !c.TextIsInteger(toID):
		return "by its stored form, not as text: set Option.Converters to adapt.CopierConverters"
	case fromID != nil && toID != nil && fromID.Plain != toID.Plain:
		return "by its stored form, which gives an unrelated ID or none: give both one type"
	case fromID != nil && fromID.Masked && toID == nil && isInteger(to),
		toID != nil && toID.Masked && fromID == nil && isInteger(from):
		return "with no masking: give both the masked type, or convert that field yourself"
	}
	return ""
}

func isInteger(t types.Type) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&types.IsInteger != 0
}
