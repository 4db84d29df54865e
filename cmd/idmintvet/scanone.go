package main

import (
	"go/ast"
	"go/types"

	"golang.org/x/tools/go/analysis"

	"github.com/idmint/idmint/cmd/idmintvet/internal/source"
)

var scanOne = newCheck("scanone", `report a single ID as the destination of GORM's Scan, Pluck or Find

GORM takes a RONUUID, which is an array, for a list of rows. It reads a single
integer ID only in DB.Scan. Row().Scan reads any ID.`, checkSingleDestinations)

func checkSingleDestinations(p pass) {
	for call := range p.Calls() {
		var destination ast.Expr
		switch {
		case call.IsGORM("Scan", "ScanRows", "Pluck"):
			destination = call.Args[len(call.Args)-1]
		case call.IsGORM("First", "Take", "Last", "Find") && len(call.Args) > 0:
			destination = call.Args[0]
		default:
			continue
		}
		switch id := source.IDOf(source.Indirect(p.typeOf(destination))); {
		case id == nil:
		case !id.IsInteger():
			p.report(destination, throughRow(call), "%s takes a single %s for a list of 16 rows, and fails: use Row().Scan, or a slice", call.Func.Name(), p.name(id.Type))
		case !call.IsGORM("Scan", "ScanRows") || types.IsInterface(call.Func.Signature().Recv().Type()): // gorm.G's Scan is a Find
			p.report(destination, throughRow(call), "%s cannot read a single %s, and fails: use Row().Scan, or a slice", call.Func.Name(), p.name(id.Type))
		}
	}
}

// throughRow rewrites Scan(&id).Error and Pluck(column, &id).Error. Other uses
// need the *gorm.DB that these return.
func throughRow(call source.Call) []analysis.SuggestedFix {
	method, isMethod := call.Fun.(*ast.SelectorExpr)
	errorField, ok := call.At.Parent().Node().(*ast.SelectorExpr)
	if !isMethod || !ok || errorField.Sel.Name != "Error" {
		return nil
	}
	const message = "Scan through Row"
	dropError := edit(call.End(), errorField.End(), "")
	switch {
	case call.IsGORM("Scan") && len(call.Args) == 1:
		return fix(message, edit(method.Sel.Pos(), method.Sel.Pos(), "Row()."), dropError)
	case call.IsGORM("Pluck"):
		return fix(message, edit(method.Sel.Pos(), method.Sel.End(), "Select"), edit(call.Args[0].End(), call.Args[1].Pos(), ").Row().Scan("), dropError)
	}
	return nil
}
