package main

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/idmint/idmint/cmd/idmintvet/internal/source"
	"github.com/idmint/idmint/internal/gormfield"
)

var unfilledID = newCheck("unfilledid", `report a model's own typed or masked ID that nothing fills

The plugin fills a field that is no key only if it is tagged idmint:"auto".
Otherwise every row is stored without an ID.`, checkUnfilledIDs)

func checkUnfilledIDs(p pass) {
	for _, model := range p.Models() {
		own := slices.DeleteFunc(slices.Clone(model.Fields), func(f source.Field) bool {
			id := f.ID()
			return id == nil || id.Entity == nil || !types.Identical(source.Indirect(id.Entity), model.Type)
		})
		// If one of them has a source, the others may refer to it, as a ParentID does.
		if len(own) == 0 || slices.ContainsFunc(own, func(f source.Field) bool { return p.mayBeFilled(model, f) }) {
			continue
		}
		for f, syntax := range p.Fields() {
			if f.Var == own[0].Var {
				p.report(syntax, nil, `nothing fills %s.%s, so it is unset in every row: tag it idmint:"auto", or idmint:"-" if other code sets it`, p.name(model.Type), f.Name())
			}
		}
	}
}

// mayBeFilled is also true of a nullable field, which shows that it is empty.
func (p pass) mayBeFilled(model *source.Model, f source.Field) bool {
	key, _ := model.Key()
	return f.Var == key.Var || source.IDOf(f.Type()) == nil || f.Tag.Get(gormfield.TagKey) != "" ||
		f.IsTaggedAsKey() || f.Settings["DEFAULT"] != "" || f.Settings["->"] != "" || p.sets(f.Var)
}

// sets reports whether the package assigns to a field, or names it in a literal.
func (p pass) sets(field *types.Var) bool {
	for name, at := range source.Nodes[*ast.Ident](p.Root) {
		if p.TypesInfo.Uses[name] != field {
			continue
		}
		selector, isSelected := at.Parent().Node().(*ast.SelectorExpr)
		assignment, isAssignment := at.Parent().Parent().Node().(*ast.AssignStmt)
		if !isSelected || isAssignment && slices.Contains(assignment.Lhs, ast.Expr(selector)) {
			return true
		}
	}
	return false
}
