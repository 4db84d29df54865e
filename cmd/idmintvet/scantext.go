package main

import (
	"cmp"
	"go/types"
	"slices"
	"strings"

	"github.com/idmint/idmint/cmd/idmintvet/internal/source"
	"github.com/idmint/idmint/cmd/idmintvet/internal/sqltext"
)

var scanText = newCheck("scantext", `report GORM's Scan of an ID column into a string or a map

They get the stored form, which shows a masked ID's integer, and is not the text that a
parser reads. The plugin sees to Find and Pluck, but Scan runs none of its callbacks.`, checkScans)

func checkScans(p pass) {
	for call := range p.Calls() {
		if call.Package() == source.GORMPackage && call.Name() == "DB.Scan" {
			if name, id := p.scannedAsText(call); id != nil {
				p.report(call.Args[0], nil, "Scan gives the stored form of the column %s, not its text: scan it into a %s", name, p.name(id.Type))
			}
		}
	}
}

// scannedAsText returns the first ID column that a call of Scan puts in a string or a map, or a nil type.
func (p pass) scannedAsText(scan source.Call) (name string, _ *source.ID) {
	row := source.Indirect(p.typeOf(scan.Args[0]))
	row = source.Indirect(cmp.Or(source.Element(row), row))
	_, isMap := row.Underlying().(*types.Map)
	statement, results := p.selection(scan)
	for _, result := range results {
		f, isField := p.ModelOf(row).Field(result.Alias)
		if id := p.declaredID(p.columnIn(statement, result.Column)); id != nil && !p.storesText(id) && (isMap || isString(row) || isField && isString(f.Type())) {
			return result.Column.Name, id
		}
	}
	return "", nil
}

// selection returns the call that says what a statement selects, and its results. A * stands for every column of every model.
func (p pass) selection(scan source.Call) (source.Call, []sqltext.Result) {
	statement, list := scan, "*"
	for _, link := range slices.Backward(p.Chain(scan)) {
		if link.IsGORM("Select", "Distinct", "Raw") && len(link.Args) > 0 {
			statement, list = link, ""
			for _, e := range link.Args {
				text, _ := p.Constant(p.Value(e))
				list += "," + text
			}
		}
	}
	results := sqltext.Results(strings.TrimPrefix(list, ","))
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
