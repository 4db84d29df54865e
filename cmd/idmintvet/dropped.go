package main

import (
	"go/ast"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/idmint/idmint/cmd/idmintvet/internal/source"
)

var droppedCondition = newCheck("droppedcondition", `report a condition that GORM drops if an ID is unset, or a list of them is empty

GORM leaves out a struct's zero fields and an empty list before any callback runs, so the
statement reads or changes every row that its other conditions allow. A model that was
loaded or created is not reported, nor an ID or a list that the function has checked.`, checkDroppedConditions)

func checkDroppedConditions(p pass) {
	for call := range p.Calls() {
		isRead := call.IsGORM("First", "Take", "Last", "Find", "FirstOrInit", "FirstOrCreate")
		isWrite := call.IsGORM("Delete", "Update", "Updates", "UpdateColumn", "UpdateColumns")
		condition := call.Condition()
		if len(condition) == 1 && !call.IsGORM("Not") {
			p.checkListCondition(call, condition[0], isWrite)
			p.checkStructCondition(call, condition[0])
		}
		// GORM itself refuses a write that is left with no condition.
		if strings.HasPrefix(call.Name(), "DB.") && len(call.Args) > 0 && (isRead || isWrite && (len(condition) > 0 || p.mayBeScoped(call))) {
			model := call.Args[0]
			if link, ok := p.Link(call, "Model"); ok && isWrite {
				model = link.Args[0]
			}
			p.checkModelKey(call, model)
		}
	}
}

// mayBeScoped reports whether a statement has a condition before this call, or comes from a function that may add one.
func (p pass) mayBeScoped(call source.Call) bool {
	return slices.ContainsFunc(p.Chain(call), func(link source.Call) bool {
		givesDB := source.IsNamed(source.Indirect(p.typeOf(link.CallExpr)), source.GORMPackage, "DB")
		return link.IsGORM("Where", "Or", "Not", "Scopes") || givesDB && link.Package() != source.GORMPackage
	})
}

func (p pass) checkListCondition(call source.Call, list ast.Expr, isWrite bool) {
	element := source.Element(p.typeOf(list))
	if element == nil || !source.IsID(source.Indirect(element)) || isWrite && !p.mayBeScoped(call) || p.hasElements(call, list) {
		return
	}
	var fix []analysis.SuggestedFix
	in := `"id IN ?"`
	if key, ok := p.SubjectOf(call).Model.Key(); ok {
		in = strconv.Quote(key.Column + " IN ?")
		fix = p.nameColumn(call, list, in, list)
	}
	p.report(list, fix, "GORM drops this condition if the list is empty: write Where(%s, %s)", in, p.text(list))
}

const droppedID = "GORM drops the condition on %s if %s is unset: write Where(%q, %[2]s)"

func (p pass) checkStructCondition(call source.Call, condition ast.Expr) {
	for _, f := range p.ModelOf(p.typeOf(condition)).AllFields() {
		if value := p.uncheckedID(call, condition, f); value != nil {
			var fix []analysis.SuggestedFix
			if literal, ok := withoutAddress(condition).(*ast.CompositeLit); ok && len(literal.Elts) == 1 {
				fix = p.nameColumn(call, condition, strconv.Quote(f.Column), value)
			}
			p.report(condition, fix, droppedID, f.Name(), p.text(value), f.Column)
			return
		}
	}
}

// checkModelKey looks at a statement's own model, of which only the key is a condition.
func (p pass) checkModelKey(call source.Call, row ast.Expr) {
	model := p.ModelOf(p.typeOf(row))
	key, _ := model.Key()
	for _, f := range model.AllFields() {
		if value := p.uncheckedID(call, row, f); value != nil && (f.Var == key.Var || f.IsTaggedAsKey()) {
			p.report(row, nil, droppedID, f.Name(), p.text(value), f.Column)
			return
		}
	}
}

// nameColumn gives no fix beside or inside a join, where the column's name could be ambiguous.
func (p pass) nameColumn(call source.Call, condition ast.Expr, query string, value ast.Expr) []analysis.SuggestedFix {
	for at := range call.At.Enclosing((*ast.CallExpr)(nil)) {
		if _, joins := p.Link(source.Call{At: at}, "Joins", "InnerJoins"); joins {
			return nil
		}
	}
	return replace("Name the column", condition, query+", "+p.text(value))
}
