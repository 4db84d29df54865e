package main

import (
	"go/ast"
	"go/types"
	"slices"
	"strconv"

	"github.com/google/uuid"

	"github.com/idmint/idmint/cmd/idmintvet/internal/source"
)

var placeholder = newCheck("placeholder", `report a string, or another entity's ID, as the value of an ID column's placeholder

The plugin cannot tell which column a ? stands for, so Where("status = ?", "Closed")
sends text to a bigint. A string from a request is compared with the stored integer,
and so bypasses a mask.`, checkPlaceholders)

func checkPlaceholders(p pass) {
	for _, a := range p.arguments() {
		column := p.declaredID(a)
		if column == nil || a.byName {
			continue
		}
		t := source.NotNull(p.typeOf(a.value))
		if element := source.Element(t); element != nil {
			t = source.NotNull(element)
		}
		if given := source.IDOf(t); given != nil {
			if want, got := p.Prefix(column), p.Prefix(given); want != "" && got != "" && want != got {
				p.report(a.value, nil, "the column %s holds IDs with the prefix %s, and %s has the prefix %s: pass a %s",
					a.column.Name, want, p.text(a.value), got, p.name(column.Type))
			}
		} else if source.IsText(t) && source.Method(t, "Value") == nil && p.isUnparsed(a.value, column) {
			p.report(a.value, nil, "%s is text, but the column %s holds the stored form of a %s, so it can mean another ID or none: parse it, and pass the ID",
				p.text(a.value), a.column.Name, p.name(column.Type))
		}
	}
}

// declaredID returns the ID type that the models give a's column, or nil if they
// differ or the source does not show the table.
func (p pass) declaredID(a argument) *source.ID {
	columns := p.declaredTypes(a)
	if !a.hasTable() || len(columns) == 0 || slices.ContainsFunc(columns, func(t types.Type) bool { return !types.Identical(t, columns[0]) }) {
		return nil
	}
	return source.IDOf(columns[0])
}

// isUnparsed reports whether a string, or a list of them, is not known to be the column's stored form.
func (p pass) isUnparsed(e ast.Expr, column *source.ID) bool {
	if _, reportedAsIDString := p.textIn(e); reportedAsIDString {
		return false
	}
	if elements := p.Elements(e); len(elements) > 0 {
		return slices.ContainsFunc(elements, func(element ast.Expr) bool { return p.isUnparsed(element, column) })
	}
	value := p.Value(e)
	text, isConstant := p.Constant(value)
	call, isCall := p.CallOf(value)
	switch {
	case isConstant && column.IsStoredAsInteger():
		_, err := strconv.ParseInt(text, 10, 64)
		return err != nil
	case isConstant:
		return column.Format == "RONUUID" && uuid.Validate(text) != nil
	case isCall && call.Package() == "strconv":
		return false
	}
	return column.IsStoredAsInteger() && !p.TextIsInteger(column)
}
