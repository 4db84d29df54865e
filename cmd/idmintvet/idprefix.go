package main

import (
	"go/ast"
	"go/types"
	"strconv"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/idmint/idmint/cmd/idmintvet/internal/source"
)

var idPrefix = newCheck("idprefix", `report a typed or masked ID whose entity has an invalid IDPrefix, or that of another entity

A prefix is 1 to 16 of the letters a to z. It may be empty, unless the ID is masked.
With any other, no ID of the type can be parsed, marshaled or inserted. Two entities
with one prefix read each other's IDs.`, checkPrefixes)

func checkPrefixes(p pass) {
	reported, owners := map[*types.Func]bool{}, map[string]*types.Func{}
	for name := range source.Nodes[*ast.Ident](p.Root) {
		id := source.IDOf(p.TypesInfo.Instances[name].Type)
		if id == nil || id.Entity == nil {
			continue
		}
		prefix, known := p.Prefix(id)
		method, err := source.Method(id.Entity, "IDPrefix"), id.CheckPrefix(prefix)
		if !known || reported[method] {
			continue
		}
		if err != nil {
			reported[method] = true
			at := p.prefixExpression(method, name)
			p.report(at, tidyPrefix(at, id, prefix), "no %s can be parsed or marshaled with the prefix %q: %v", p.name(id.Type), prefix, err)
			continue
		}
		// An entity of another package may be another view of the same rows.
		if prefix == "" || method.Pkg() != p.Pkg || p.inTest(name) {
			continue
		}
		if owner := owners[prefix]; owner == nil {
			owners[prefix] = method
		} else if owner.Origin() != method.Origin() {
			reported[method] = true
			p.report(p.prefixExpression(method, name), nil, "%s also has the prefix %q, so each entity reads the other's IDs as its own: choose another",
				p.name(source.Indirect(owner.Signature().Recv().Type())), prefix)
		}
	}
}

// prefixExpression returns what an IDPrefix method returns or, if another package declares it, the use.
func (p pass) prefixExpression(method *types.Func, use ast.Node) ast.Node {
	for function := range source.Nodes[*ast.FuncDecl](p.Root) {
		if p.TypesInfo.Defs[function.Name] == method.Origin() {
			return source.SoleResult(function)
		}
	}
	return use
}

// tidyPrefix mends a literal that has only capitals or a final underscore wrong.
func tidyPrefix(at ast.Node, id *source.ID, prefix string) []analysis.SuggestedFix {
	tidy := strings.ToLower(strings.TrimSuffix(prefix, "_"))
	if _, isLiteral := at.(*ast.BasicLit); !isLiteral || tidy == "" || id.CheckPrefix(tidy) != nil {
		return nil
	}
	return fix("Correct the prefix", edit(at.Pos(), at.End(), strconv.Quote(tidy)))
}
