package main

import (
	"go/ast"
	"go/types"
	"strconv"

	"golang.org/x/tools/go/analysis"

	"github.com/idmint/idmint/cmd/idmintvet/internal/source"
)

var idSlice = newCheck("idslice", `report Where("id", ids) with a slice of IDs

GORM makes "id = (a, b)" of it, since it expands only slices of built-in types
there. The plugin corrects that only for a column of the statement's model.`, checkIDSlices)

func checkIDSlices(p pass) {
	for call := range p.Calls() {
		condition := call.Condition()
		if len(condition) != 2 || !p.isColumn(condition[0]) {
			continue
		}
		list := p.typeOf(condition[1])
		if element := source.Element(list); element == nil || !source.IsID(source.NotNull(element)) || source.Method(list, "Value") != nil {
			continue
		}
		column, _ := p.Constant(condition[0])
		in := strconv.Quote(column + " IN ?")
		var suggestion []analysis.SuggestedFix
		if literal, ok := condition[0].(*ast.BasicLit); ok {
			suggestion = fix("Write IN ?", edit(literal.Pos(), literal.End(), in))
		}
		p.report(condition[0], suggestion, "GORM compares %s with the whole of %s, which fails for two IDs or more without the plugin or a model: write %s",
			column, types.ExprString(condition[1]), in)
	}
}
