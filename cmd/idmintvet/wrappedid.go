package main

import (
	"go/ast"

	"golang.org/x/tools/go/analysis"

	"github.com/idmint/idmint/cmd/idmintvet/internal/source"
)

var wrappedID = newCheck("wrappedid", `report a struct that wraps an ID where it cannot work

As a condition, GORM takes such a struct, or a slice of them, for models. It can
then drop the condition, and match every row. jsonx.Number refuses a masked ID.`, checkWrappers)

func checkWrappers(p pass) {
	for call := range p.Calls() {
		if condition := call.Condition(); len(condition) == 1 {
			p.checkWrappedCondition(condition[0])
		}
	}
	for name := range source.Nodes[*ast.Ident](p.Root) {
		if t := p.TypesInfo.Instances[name].Type; source.IsNamed(t, source.JSONPackage, "Number") && !p.inTest(name) {
			if id := source.Wrapped(t); id != nil && id.Masked {
				p.report(name, nil, "jsonx.Number neither writes nor reads a masked ID, so this always fails: use the %s itself", p.name(id.Type))
			}
		}
	}
}

func (p pass) checkWrappedCondition(condition ast.Expr) {
	t := p.typeOf(condition)
	if source.Method(t, "Value") != nil {
		return // GORM takes a driver.Valuer for a key
	}
	if element := source.Element(t); element != nil && source.Wrapped(source.Indirect(element)) != nil {
		p.report(condition, nil, "GORM takes a slice of %s for models and not keys, so the condition is wrong or is dropped: pass a slice of the IDs themselves", p.name(element))
	}
	if t = source.Indirect(t); source.Wrapped(t) != nil {
		var suggestion []analysis.SuggestedFix
		if inner := source.StructOf(t).Field(0); inner.Exported() && !hasOperator(condition) {
			suggestion = fix("Pass the ID itself", edit(condition.End(), condition.End(), "."+inner.Name()))
		}
		p.report(condition, suggestion, "GORM takes a %s for a model and not a key, so a zero ID matches every row: pass the ID itself", p.name(t))
	}
}

func hasOperator(e ast.Expr) bool {
	switch e.(type) {
	case *ast.UnaryExpr, *ast.StarExpr:
		return true
	}
	return false
}
