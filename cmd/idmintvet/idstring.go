package main

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/idmint/idmint/cmd/idmintvet/internal/source"
)

var idString = newCheck("idstring", `report an ID's text given to GORM as a condition, or to a query for an ID column

GORM runs a string condition as SQL, so Delete(&link, id.String()) deletes every
row for the Suid 1e5. A column holds an ID's stored form, so the text 123 finds
the row of the Suid 3v. A column is known to hold IDs from a model's field, or
from another query in the package that passes it an ID.`, checkIDStrings)

func checkIDStrings(p pass) {
	for call := range p.Calls() {
		if condition := call.Condition(); len(condition) == 1 {
			p.checkTextCondition(call, condition[0])
			p.checkParameterCondition(call, condition[0])
		}
	}
	arguments := p.arguments()
	for _, a := range arguments {
		if text, ok := p.textIn(a.value); ok && !a.isCheckedByPlugin() && p.holdsIDs(a, text.id, arguments) {
			text.inPlace = text.inPlace && !a.onlyText
			p.report(a.value, p.passID(text), "%s is text, but the column %s holds an ID's stored form, so it can mean another ID or none: pass %s itself",
				p.text(text.call), a.column.Name, p.text(text.id))
		}
	}
}

func (p pass) checkTextCondition(call source.Call, condition ast.Expr) {
	text, ok := p.textIn(condition)
	if !ok || !source.IsText(p.typeOf(condition)) {
		return // the plugin reads a list of texts
	}
	if key, ok := p.SubjectOf(call).Model.Key(); !ok || !source.IsText(source.NotNull(key.Type())) {
		p.report(condition, p.passID(text), "GORM runs the string %s as SQL, or reads its digits as the stored integer, so it can match another row or every row: pass %s itself",
			p.text(text.call), p.text(text.id))
	} else if id := source.IDOf(source.Indirect(p.typeOf(text.id))); id == nil || !p.TextIsInteger(id) {
		p.report(condition, nil, `GORM runs the string %s as SQL, which can match every row: write "%s = ?" before it`, p.text(text.call), key.Column)
	}
}

// parameterReaders are the functions of net/http and the common routers that return a request's text.
var parameterReaders = []string{
	"Request.PathValue", "Request.FormValue", "Request.PostFormValue", "Values.Get",
	"Context.Param", "Context.Query", "Context.QueryParam", "Ctx.Params", "Ctx.Query", "URLParam",
}

// checkParameterCondition reports a request's text where the model's key belongs.
func (p pass) checkParameterCondition(call source.Call, condition ast.Expr) {
	read, ok := p.CallOf(p.Value(condition))
	if !ok || !slices.Contains(parameterReaders, read.Name()) || !source.IsText(p.typeOf(condition)) {
		return
	}
	if key, _ := p.SubjectOf(call).Model.Key(); key.ID() != nil {
		p.report(condition, nil, "GORM runs the request's text %s as SQL, or reads its digits as the stored integer: read it with types.Parse, and pass the ID", p.text(condition))
	}
}

// idText is an expression that gives an ID's text.
type idText struct {
	call    *ast.CallExpr
	id      ast.Expr
	inPlace bool // the call is itself the argument, so replacing it changes nothing else
}

// textIn finds id.String() or fmt.Sprint(id) as the value of e, or as an element of it.
func (p pass) textIn(e ast.Expr) (_ idText, ok bool) {
	for _, candidate := range append([]ast.Expr{e}, p.Elements(e)...) {
		call, ok := p.CallOf(p.Value(candidate))
		var id ast.Expr
		switch {
		case ok && call.Func.Name() == "String":
			id = call.Receiver()
		case ok && call.Func.FullName() == "fmt.Sprint" && len(call.Args) == 1:
			id = call.Args[0]
		}
		if id != nil && source.IsID(source.Indirect(p.typeOf(id))) {
			return idText{call.CallExpr, id, call.CallExpr == e}, true
		}
	}
	return idText{}, false
}

func (p pass) passID(t idText) []analysis.SuggestedFix {
	if !t.inPlace {
		return nil
	}
	return replace("Pass the ID itself", t.call.Pos(), t.call.End(), p.text(t.id))
}

// holdsIDs reports whether a's column is known to hold IDs. It is not if the name
// could also mean a column of text, which may well hold an ID's text.
func (p pass) holdsIDs(a argument, id ast.Expr, others []argument) bool {
	columns := p.declaredTypes(a)
	for _, other := range others {
		if t := source.NotNull(p.typeOf(other.value)); other.column.Name == a.column.Name && source.IsID(t) &&
			len(other.column.Tables) == 1 && other.column.Tables[0] != "" && slices.Equal(other.column.Tables, a.column.Tables) {
			columns = append(columns, t)
		}
	}
	return !slices.ContainsFunc(columns, source.IsText) && slices.ContainsFunc(columns, func(t types.Type) bool {
		return source.IsID(t) && (a.hasTable() || types.Identical(t, source.Indirect(p.typeOf(id))))
	})
}
