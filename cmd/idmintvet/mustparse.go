package main

import (
	"go/ast"
	"strings"

	"github.com/idmint/idmint/cmd/idmintvet/internal/source"
)

var mustParse = newCheck("mustparse", `report a constant that makes a MustParse function panic

The constant is given to the real parser. Of a masked ID, only the prefix, length
and alphabet can be checked. A test that discards the result is taken to expect the panic.`, checkMustParse)

func checkMustParse(p pass) {
	for call := range p.Calls() {
		if call.Package() != source.TypesPackage || !strings.HasPrefix(call.Func.Name(), "MustParse") || p.inTest(call) && isDiscarded(call) {
			continue
		}
		id := source.IDOf(p.typeOf(call.CallExpr))
		if text, ok := p.Constant(p.Value(call.Args[0])); ok && id != nil {
			if _, err := p.Parse(id, text); err != nil {
				p.report(call.Args[0], nil, "%s panics, because this is no %s: %v", call.Func.Name(), p.name(p.typeOf(call.CallExpr)), err)
			}
		}
	}
}

func isDiscarded(call source.Call) bool {
	switch parent := call.At.Parent().Node().(type) {
	case *ast.ExprStmt:
		return true
	case *ast.AssignStmt:
		target, ok := parent.Lhs[0].(*ast.Ident)
		return ok && len(parent.Lhs) == 1 && target.Name == "_"
	}
	return false
}
