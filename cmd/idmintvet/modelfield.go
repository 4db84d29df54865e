package main

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"

	"golang.org/x/tools/go/analysis"

	"github.com/idmint/idmint/cmd/idmintvet/internal/source"
	"github.com/idmint/idmint/internal/gormfield"
)

var modelField = newCheck("modelfield", `report a model's field whose type is defined over an ID, or wraps one

A defined type has none of the ID's methods, and the plugin fills neither it nor
a struct. A key is then auto-increment, or 0. An alias keeps the ID type, and a
typed ID such as types.SuidOf[User] gives each entity its own.`, checkModelFields)

func checkModelFields(p pass) {
	declared := map[*types.Var]ast.Node{}
	for f := range p.fields() {
		declared[f.Var] = f.syntax
	}
	reported := map[*types.Var]bool{}
	for _, model := range p.Models() {
		for _, f := range model.Fields {
			at := cmp.Or(declared[f.Var], model.Use)
			if at == nil || reported[f.Var] || f.Tag.Get(gormfield.TagKey) == gormfield.TagSkip {
				continue
			}
			if fault, suggestion := p.disguise(source.NotNull(f.Type())); fault != "" {
				reported[f.Var] = true
				p.report(at, suggestion, "the type of %s.%s, %s", p.name(model.Type), f.Name(), fault)
			}
		}
	}
}

// disguise says how t hides an ID from GORM and the plugin, or returns "".
func (p pass) disguise(t types.Type) (fault string, _ []analysis.SuggestedFix) {
	if over := p.DefinedOver(t); over != "" {
		return fmt.Sprintf("%s, is defined over %s and so is no ID: the plugin does not fill it, and as a key it is auto-increment or 0; "+
			"declare it with =, or use a typed ID such as types.Snowflake44Of[E]", p.name(t), over), p.makeAlias(t)
	}
	if id := source.Wrapped(t); id != nil {
		return fmt.Sprintf("%s, is a struct that wraps an ID: the plugin does not fill it, and GORM takes a slice of them for models and can drop the condition; "+
			"use %s, or a typed ID such as types.Snowflake44Of[E]", p.name(t), p.name(id.Type)), nil
	}
	return "", nil
}

func (p pass) makeAlias(t types.Type) []analysis.SuggestedFix {
	defined := types.Unalias(t).(*types.Named).Obj()
	for spec := range source.Nodes[*ast.TypeSpec](p.Root) {
		if p.TypesInfo.Defs[spec.Name] != defined {
			continue
		}
		// Go's type checker can panic on an alias that is a type argument inside its own entity.
		if _, isImported := spec.Type.(*ast.SelectorExpr); !isImported && p.isArgumentInDeclaration(defined) {
			return nil
		}
		return p.fixIfItCompiles("Make "+defined.Name()+" an alias", edit(spec.Type.Pos(), spec.Type.Pos(), "= "))
	}
	return nil
}

// isArgumentInDeclaration reports whether a type's declaration uses this one as a type argument.
func (p pass) isArgumentInDeclaration(t *types.TypeName) bool {
	for _, spec := range source.Nodes[*ast.TypeSpec](p.Root) {
		for instance := range spec.Preorder((*ast.IndexExpr)(nil), (*ast.IndexListExpr)(nil)) {
			for name := range source.Nodes[*ast.Ident](instance) {
				if p.TypesInfo.Uses[name] == t {
					return true
				}
			}
		}
	}
	return false
}
