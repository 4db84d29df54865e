package main

import (
	"cmp"
	"go/ast"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/idmint/idmint/cmd/idmintvet/internal/source"
	"github.com/idmint/idmint/internal/sqltext"
)

var scanText = newCheck("scantext", `report an ID column that GORM scans into a string or a map, unseen by the plugin

They get the stored form, which shows a masked ID's integer, and is not the text that a
parser reads. Scan runs no callback, and Table or Raw alone gives the plugin no model.`, eachCall(checkScan))

func checkScan(p pass, call source.Call) {
	if !call.IsGORM("Scan", "Find", "First", "Take", "Last", "Pluck") || !strings.HasPrefix(call.Name(), "DB.") {
		return
	}
	_, hasTable := p.Link(call, "Table", "Raw")
	if _, hasModel := p.Link(call, "Model"); !call.IsGORM("Scan") && (hasModel || !hasTable) {
		return // the plugin checks it
	}
	destination := call.Args[0]
	if call.IsGORM("Pluck") {
		destination = call.Args[1]
	}
	if name, id := p.scannedAsStored(call, destination); id != nil {
		p.report(destination, nil, "%s gives the stored form of the column %s, not its text: scan it into a %s", call.Func.Name(), name, p.name(id.Type))
	}
}

// scannedAsStored returns the first ID column that a statement puts in a string or a map, or
// masked one that it puts in an integer field which JSON writes. The type is nil if there is none.
func (p pass) scannedAsStored(scan source.Call, destination ast.Expr) (name string, _ *source.ID) {
	row := source.Indirect(p.typeOf(destination))
	row = source.Indirect(cmp.Or(source.Element(row), row))
	_, isMap := row.Underlying().(*types.Map)
	// A result's name is a word of the statement or, under a *, a model's column.
	sql := p.selection(scan)
	names := sqlWord.FindAllString(sql, -1)
	for _, model := range p.Models() {
		for _, f := range model.Fields {
			names = append(names, f.Column)
		}
	}
	for _, name := range names {
		columns, _ := sqltext.Parse(sql).Source(name)
		f, isField := p.ModelOf(row).Field(name)
		getsText := isMap || isString(row) || isField && isString(f.Type())
		showsInteger := isField && source.IsInteger(source.NotNull(f.Type())) && f.Tag.Get("json") != "-"
		if id := p.declaredID(scan, columns); id != nil && (getsText && !p.storesText(id) || showsInteger && id.IsMasked()) {
			return columns[0].Name, id
		}
	}
	return "", nil
}

var sqlWord = regexp.MustCompile(`\w+`)

// selection returns the SELECT of a statement, without its conditions unless it is raw.
func (p pass) selection(scan source.Call) string {
	list := []string{"*"}
	for _, link := range slices.Backward(p.Chain(scan)) {
		if link.IsGORM("Raw") {
			return p.sqlOf(link.Args[0])
		} else if link.IsGORM("Select", "Distinct", "Pluck") && len(link.Args) > 0 {
			list = nil
			for _, e := range link.Args {
				list = append(list, p.sqlOf(e))
			}
		}
	}
	return "SELECT " + strings.Join(list, ",") + p.from(scan)
}

// storesText reports whether the type's parser reads its stored form as the same ID.
func (p pass) storesText(id *source.ID) bool {
	return p.TextIsInteger(id) || id.Format == "RONUUID" && p.Prefix(id) == ""
}

func isString(t types.Type) bool {
	return source.IsText(source.NotNull(t)) && source.Method(t, "Scan") == nil || source.IsNamed(t, "database/sql", "NullString")
}
