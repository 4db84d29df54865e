package main

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/idmint/idmint/cmd/idmintvet/internal/source"
)

var embeddedID = newCheck("embeddedid", `report an ID that is embedded in a struct

The struct gets the ID's methods, so it is marshaled, printed and stored as that
ID, and its other fields are lost. A struct that is only the ID, or that has a
MarshalJSON method of its own, is not reported.`, checkEmbeddedIDs)

func checkEmbeddedIDs(p pass) {
	for declaration, at := range source.Nodes[*ast.StructType](p.Root) {
		t := p.typeOf(declaration)
		if spec, ok := at.Parent().Node().(*ast.TypeSpec); ok {
			t = p.TypesInfo.Defs[spec.Name].Type()
		}
		method, path, _ := types.LookupFieldOrMethod(t, true, nil, "MarshalJSON")
		if method == nil || len(path) != 2 {
			continue
		}
		owner := source.StructOf(t)
		embedded := owner.Field(path[0])
		hasOthers := slices.ContainsFunc(slices.Collect(owner.Fields()), func(f *types.Var) bool { return f != embedded && f.Name() != "_" })
		if source.IsID(source.Indirect(embedded.Type())) && (hasOthers || owner.Tag(path[0]) != "") {
			i := slices.IndexFunc(declaration.Fields.List, func(f *ast.Field) bool { return embedded.Pos() < f.End() })
			p.report(declaration.Fields.List[i], nil, "embedding %s makes the whole struct marshal, print and scan as that ID, without its fields: give the field a name", p.name(embedded.Type()))
		}
	}
}
