package main

import (
	"go/ast"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/idmint/idmint/cmd/idmintvet/internal/source"
)

var idString = newCheck("idstring", `report an ID's text given to GORM as a condition

GORM runs a string condition as SQL, so Delete(&link, id.String()) deletes every
row for the Suid 1e5. Digits are read as the stored integer.`, eachCall(checkIDString))

func checkIDString(p pass, call source.Call) {
	if len(call.Condition()) != 1 {
		return
	}
	condition := call.Condition()[0]
	if id := p.idShownBy(condition); id != nil {
		p.reportIDText(call, condition, id)
	} else if key, ok := p.SubjectOf(call).Key(); ok && key.ID() != nil && p.isRequestText(condition) {
		p.report(condition, nil, "GORM runs the request's text %s as SQL, or reads its digits as the stored integer: read it with types.Parse, and pass the ID", p.text(condition))
	}
}

func (p pass) reportIDText(call source.Call, condition, id ast.Expr) {
	if key, ok := p.SubjectOf(call).Key(); !ok || !source.IsText(source.NotNull(key.Type())) {
		var fix []analysis.SuggestedFix
		if p.Local(condition) == nil {
			fix = replace("Pass the ID itself", condition, p.text(id))
		}
		p.report(condition, fix, "GORM runs the string %s as SQL, or reads its digits as the stored integer, so it can match another row or every row: pass %s itself",
			p.text(p.Value(condition)), p.text(id))
	} else if known := source.IDOf(source.Indirect(p.typeOf(id))); known == nil || !p.TextIsInteger(known) {
		p.report(condition, nil, `GORM runs the string %s as SQL, which can match every row: write "%s = ?" before it`, p.text(condition), key.Column)
	}
}

// parameterReaders are the functions of net/http and the common routers that return a request's text.
var parameterReaders = []string{
	"Request.PathValue", "Request.FormValue", "Request.PostFormValue", "Values.Get",
	"Context.Param", "Context.Query", "Context.QueryParam", "Ctx.Params", "Ctx.Query", "URLParam",
}

func (p pass) isRequestText(e ast.Expr) bool {
	read, ok := p.CallOf(p.Value(e))
	return ok && slices.Contains(parameterReaders, read.Name()) && source.IsText(p.typeOf(e))
}

// idShownBy returns id if the value of e is id.String(), fmt.Sprint(id) or string(id), and otherwise nil.
func (p pass) idShownBy(e ast.Expr) (id ast.Expr) {
	expr, _ := p.Value(e).(*ast.CallExpr)
	switch call, ok := p.CallOf(p.Value(e)); {
	case ok && call.Func.Name() == "String":
		id = call.Receiver()
	case ok && call.Is("fmt", "Sprint") && len(call.Args) == 1, expr != nil && p.TypesInfo.Types[expr.Fun].IsType():
		id = expr.Args[0]
	}
	if id == nil || !source.IsText(p.typeOf(e)) || !source.IsID(source.Indirect(p.typeOf(id))) {
		return nil
	}
	return id
}

var wrappedID = newCheck("wrappedid", `report a struct that wraps an ID as a condition of GORM

GORM takes such a struct, or a slice of them, for models. It can then drop the
condition, and match every row.`, eachCall(checkWrapper))

func checkWrapper(p pass, call source.Call) {
	condition := call.Condition()
	if len(condition) != 1 || source.Method(p.typeOf(condition[0]), "Value") != nil {
		return // GORM takes a driver.Valuer for a key
	}
	t := source.Indirect(p.typeOf(condition[0]))
	if element := source.Element(t); element != nil && source.Wrapped(source.Indirect(element)) != nil {
		p.report(condition[0], nil, "GORM takes a slice of %s for models and not keys, so the condition is wrong or is dropped: pass a slice of the IDs themselves", p.name(element))
	} else if source.Wrapped(t) != nil {
		p.report(condition[0], nil, "GORM takes a %s for a model and not a key, so a zero ID matches every row: pass the ID itself", p.name(t))
	}
}
