package main

import (
	"go/ast"
	"go/types"
	"strconv"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/idmint/idmint/cmd/idmintvet/internal/source"
)

var idPrefix = newCheck("idprefix", `report a typed or masked ID whose entity has an invalid IDPrefix

A prefix is 1 to 16 of the letters a to z. It may be empty, unless the ID is masked.
With any other, no ID of the type can be parsed, marshaled or inserted.`, checkPrefixes)

func checkPrefixes(p pass) {
	reported := map[*types.Func]bool{}
	for name := range source.Nodes[*ast.Ident](p.Root) {
		id := source.IDOf(p.TypesInfo.Instances[name].Type)
		if id == nil || id.Entity == nil {
			continue
		}
		prefix, known := p.Prefix(id)
		method, err := source.Method(id.Entity, "IDPrefix"), id.CheckPrefix(prefix)
		if !known || err == nil || reported[method] {
			continue
		}
		reported[method] = true
		var at ast.Node = name
		for function := range source.Nodes[*ast.FuncDecl](p.Root) {
			if p.TypesInfo.Defs[function.Name] == method.Origin() {
				at = source.SoleResult(function)
			}
		}
		p.report(at, tidyPrefix(at, id, prefix), "no %s can be parsed or marshaled with the prefix %q: %v", p.name(id.Type), prefix, err)
	}
}

// tidyPrefix mends a literal that has only capitals or a final underscore wrong.
func tidyPrefix(at ast.Node, id *source.ID, prefix string) []analysis.SuggestedFix {
	tidy := strings.ToLower(strings.TrimSuffix(prefix, "_"))
	if _, isLiteral := at.(*ast.BasicLit); !isLiteral || tidy == "" || id.CheckPrefix(tidy) != nil {
		return nil
	}
	return fix("Correct the prefix", edit(at.Pos(), at.End(), strconv.Quote(tidy)))
}
