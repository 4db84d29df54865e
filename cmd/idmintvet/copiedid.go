package main

import (
	"go/types"
	"strings"

	"github.com/idmint/idmint/cmd/idmintvet/internal/source"
)

var copiedID = newCheck("copiedid", `report an ID that jinzhu/copier converts to or from another type

copier makes a Go conversion where there is one, and otherwise calls Scan. So the
Suid 123 becomes the one letter U+0443, and the string "123" becomes the Suid 3v.`, checkCopies)

func checkCopies(p pass) {
	for call := range p.Calls() {
		if call.Package() != "github.com/jinzhu/copier" || !strings.HasPrefix(call.Func.Name(), "Copy") || p.mayBeAdapted(call, "Converters") {
			continue
		}
		sources := places(p.typeOf(call.Args[1]), "copier")
		for _, to := range places(p.typeOf(call.Args[0]), "copier") {
			for _, from := range sources {
				// copier matches fields by name, unless its tag renames one.
				if fault := p.copyFault(to.Type, from.Type); fault != "" && to.path == from.path && !to.hasTag("copier") && !from.hasTag("copier") {
					p.report(call, nil, "copier turns %s into %s %s", p.describe(from), p.name(to.Type), fault)
				}
			}
		}
	}
}

// copyFault says what goes wrong in a copy between two types, or returns "".
func (p pass) copyFault(to, from types.Type) string {
	switch toID, fromID := source.IDOf(to), source.IDOf(from); {
	case fromID != nil && source.IsText(to) && !fromID.IsText() && (fromID.IsStoredAsInteger() || fromID.Entity != nil),
		toID != nil && source.IsText(from) && !toID.IsText() && !p.TextIsInteger(toID):
		return "by its stored form, not as text: set Option.Converters to adapt.CopierConverters"
	case fromID != nil && toID != nil && fromID.Format != toID.Format && !fromID.IsText() && !toID.IsText():
		return "by its stored form, which gives an unrelated ID or none: give both one type"
	case fromID != nil && fromID.IsMasked() && toID == nil && source.IsInteger(to):
		return "through its Value method, which unmasks it: give both the masked type"
	}
	return ""
}
