package main

import (
	"cmp"
	"go/ast"
	"go/types"

	"github.com/idmint/idmint/cmd/idmintvet/internal/source"
	"github.com/idmint/idmint/internal/gormfield"
)

var modelField = newCheck("modelfield", `report a model's field whose type is defined over an ID, or wraps one

A defined type has none of the ID's methods, and the plugin fills neither it nor
a struct. A key is then auto-increment, or 0. An alias keeps the ID type, and a
typed ID such as types.SuidOf[User] gives each entity its own.`, checkModelFields)

func checkModelFields(p pass) {
	declared, seen := map[*types.Var]ast.Node{}, map[*types.Var]bool{}
	for f, syntax := range p.Fields() {
		declared[f.Var] = syntax
	}
	for _, model := range p.Models() {
		for _, f := range model.Fields {
			at, t := cmp.Or(declared[f.Var], model.Use), source.NotNull(f.Type())
			if at == nil || seen[f.Var] || f.Tag.Get(gormfield.TagKey) == gormfield.TagSkip {
				continue
			}
			seen[f.Var] = true
			if over := p.DefinedOver(t); over != "" {
				p.report(at, nil, "the type of %s.%s, %s, is defined over %s and so is no ID: the plugin does not fill it; declare it with =, or use a typed ID",
					p.name(model.Type), f.Name(), p.name(t), over)
			} else if id := source.Wrapped(t); id != nil {
				p.report(at, nil, "the type of %s.%s, %s, is a struct that wraps an ID: the plugin does not fill it; use %s, or a typed ID",
					p.name(model.Type), f.Name(), p.name(t), p.name(id.Type))
			}
		}
	}
}
