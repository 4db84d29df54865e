package main

import (
	"go/ast"

	"golang.org/x/tools/go/analysis"

	"github.com/idmint/idmint/cmd/idmintvet/internal/source"
)

var scanOne = newCheck("scanone", `report GORM's Scan or Pluck into a single RONUUID

GORM takes a RONUUID, which is an array, for a list of rows. The plugin corrects
that for Pluck, and cannot for DB.Scan. Row().Scan always works.`, checkSingleDestinations)

func checkSingleDestinations(p pass) {
	for call := range p.Calls() {
		var fails string
		switch call.Name() {
		case "DB.Scan", "DB.ScanRows":
			fails = "fails"
		case "DB.Pluck", "ExecInterface.Scan":
			fails = "fails without the plugin"
		}
		if fails == "" || call.Package() != source.GORMPackage {
			continue
		}
		destination := call.Args[len(call.Args)-1]
		if id := source.IDOf(source.Indirect(p.typeOf(destination))); id != nil && !id.IsInteger() {
			p.report(destination, throughRow(call), "%s takes a single %s for a list of 16 rows, and %s: use Row().Scan, or a slice", call.Func.Name(), p.name(id.Type), fails)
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
	switch call.Name() {
	case "DB.Scan":
		return fix(message, edit(method.Sel.Pos(), method.Sel.Pos(), "Row()."), dropError)
	case "DB.Pluck":
		return fix(message, edit(method.Sel.Pos(), method.Sel.End(), "Select"), edit(call.Args[0].End(), call.Args[1].Pos(), ").Row().Scan("), dropError)
	}
	return nil
}
