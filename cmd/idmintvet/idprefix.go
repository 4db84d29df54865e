package main

import (
	"go/ast"
	"go/types"

	"github.com/idmint/idmint/cmd/idmintvet/internal/source"
)

var idPrefix = newCheck("idprefix", `report two entities of a package that have one IDPrefix

Each reads the other's IDs as its own. The plugin refuses that only if both are the keys of its models.`, checkPrefixes)

func checkPrefixes(p pass) {
	seen, owners := map[*types.Func]bool{}, map[string]types.Type{}
	for name := range source.Nodes[*ast.Ident](p.Root) {
		id := source.IDOf(p.TypesInfo.Instances[name].Type)
		if id == nil || p.Prefix(id) == "" || p.inTest(name) {
			continue
		}
		// An entity of another package may be another view of the same rows.
		prefix, method := p.Prefix(id), source.Method(id.Entity, "IDPrefix").Origin()
		if method.Pkg() != p.Pkg || seen[method] {
			continue
		}
		if owner := owners[prefix]; owner != nil {
			p.report(name, nil, "%s and %s have the prefix %q, so each reads the other's IDs as its own: choose another", p.name(owner), p.name(id.Entity), prefix)
		}
		seen[method], owners[prefix] = true, id.Entity
	}
}
