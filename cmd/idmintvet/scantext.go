package main

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/idmint/idmint/cmd/idmintvet/internal/source"
	"github.com/idmint/idmint/cmd/idmintvet/internal/sqltext"
)

var scanText = newCheck("scantext", `report an ID column that GORM scans into a string or a map, unseen by the plugin

They get the stored form, which shows a masked ID's integer, and is not the text that a
parser reads. Scan runs no callback, and Table or Raw alone gives the plugin no model.`, checkScans)

func checkScans(p pass) {
	for call := range p.Calls() {
		if !call.IsGORM("Scan", "Find", "First", "Take", "Last", "Pluck") || !strings.HasPrefix(call.Name(), "DB.") {
			continue
		}
		if _, hasModel := p.Link(call, "Model"); !call.IsGORM("Scan") && (hasModel || !p.SubjectOf(call).HasTable) {
			continue // the plugin checks it
		}
		destination := call.Args[0]
		if call.IsGORM("Pluck") {
			destination = call.Args[1]
		}
		if name, id := p.scannedAsText(call, destination); id != nil {
			p.report(destination, nil, "%s gives the stored form of the column %s, not its text: scan it into a %s", call.Func.Name(), name, p.name(id.Type))
		}
	}
}

// scannedAsText returns the first ID column that a statement puts in a string or a map, or a nil type.
func (p pass) scannedAsText(scan source.Call, destination ast.Expr) (name string, _ *source.ID) {
	row := source.Indirect(p.typeOf(destination))
	row = source.Indirect(cmp.Or(source.Element(row), row))
	_, isMap := row.Underlying().(*types.Map)
	statement, results := p.selection(scan)
	for _, result := range results {
		f, isField := p.ModelOf(row).Field(result.Alias)
		getsText := isMap || isString(row) || isField && isString(f.Type())
		if id := p.declaredID(p.columnIn(statement, result.Column)); getsText && id != nil && !p.storesText(id) {
			return result.Column.Name, id
		}
	}
	return "", nil
}

// selection returns the call that says what a statement selects, and its results. A * stands for every column of every model.
func (p pass) selection(scan source.Call) (source.Call, []sqltext.Result) {
	statement, list := scan, []string{"*"}
	for _, link := range slices.Backward(p.Chain(scan)) {
		if link.IsGORM("Select", "Distinct", "Raw", "Pluck") && len(link.Args) > 0 {
			statement, list = link, make([]string, len(link.Args))
			for i, e := range link.Args {
				list[i], _ = p.Constant(p.Value(e))
			}
		}
	}
	results := sqltext.Results(strings.Join(list, ","))
	if i := slices.IndexFunc(results, func(r sqltext.Result) bool { return r.Alias == "*" }); i >= 0 {
		all := results[i].Column
		for _, model := range p.Models() {
			for _, f := range model.Fields {
				all.Name = f.Column
				results = append(results, sqltext.Result{Column: all, Alias: f.Column})
			}
		}
	}
	return statement, results
}

// storesText reports whether the type's parser reads its stored form as the same ID.
func (p pass) storesText(id *source.ID) bool {
	return p.TextIsInteger(id) || id.Format == "RONUUID" && p.Prefix(id) == ""
}

func isString(t types.Type) bool {
	return source.IsText(source.NotNull(t)) && source.Method(t, "Scan") == nil || source.IsNamed(t, "database/sql", "NullString")
}
