package main

import (
	"go/ast"
	"go/types"
	"strconv"

	"golang.org/x/tools/go/analysis"

	"github.com/idmint/idmint/cmd/idmintvet/internal/source"
)

var idSlice = newCheck("idslice", `report a slice of IDs that GORM does not read as a list

Where("id", ids) makes "id = (a, b)", since GORM expands only slices of built-in
types there. A slice of structs that wrap IDs is taken for models, and the
condition can be dropped.`, checkIDSlices)

func checkIDSlices(p pass) {
	for call := range p.Calls() {
		condition := call.Condition()
		if len(condition) == 0 {
			continue
		}
		list := condition[len(condition)-1]
		element := source.Element(p.typeOf(list))
		if element == nil || source.Method(p.typeOf(list), "Value") != nil {
			continue
		}
		switch {
		case len(condition) == 1 && source.Wrapped(source.Indirect(element)) != nil:
			p.report(list, nil, "GORM takes a slice of %s for models and not keys, so the condition is wrong or is dropped: pass a slice of the IDs themselves", p.name(element))
		case len(condition) == 2 && p.isColumn(condition[0]) && source.IsID(source.NotNull(element)):
			column, _ := p.Constant(condition[0])
			in := strconv.Quote(column + " IN ?")
			var suggestion []analysis.SuggestedFix
			if literal, ok := condition[0].(*ast.BasicLit); ok {
				suggestion = fix("Write IN ?", edit(literal.Pos(), literal.End(), in))
			}
			p.report(condition[0], suggestion, "GORM compares %s with the whole of %s, which fails for two IDs or more: write %s", column, types.ExprString(list), in)
		}
	}
}
