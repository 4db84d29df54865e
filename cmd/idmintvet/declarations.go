package main

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/inspector"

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

var unfilledID = newCheck("unfilledid", `report a model's own typed or masked ID that nothing fills

The plugin fills a field that is no key only if it is tagged idmint:"auto".
Otherwise every row is stored without an ID.`, checkUnfilledIDs)

func checkUnfilledIDs(p pass) {
	for _, model := range p.Models() {
		own := slices.DeleteFunc(slices.Clone(model.Fields), func(f source.Field) bool {
			// The entity is the model, or has its name in a package of entities.
			return f.ID() == nil || f.ID().Entity == nil || bareName(f.ID().Entity) != bareName(model.Type)
		})
		// If one of them has a source, the others may refer to it, as a ParentID does.
		if len(own) == 0 || slices.ContainsFunc(own, func(f source.Field) bool { return p.mayBeFilled(model, f) }) {
			continue
		}
		for f, syntax := range p.Fields() {
			if f.Var == own[0].Var {
				p.report(syntax, nil, `nothing fills %s.%s, so it is unset in every row: tag it idmint:"auto", or idmint:"-" if other code sets it`, p.name(model.Type), f.Name())
			}
		}
	}
}

func bareName(t types.Type) string {
	return types.TypeString(source.Indirect(t), func(*types.Package) string { return "" })
}

// mayBeFilled is also true of a nullable field, which shows that it is empty.
func (p pass) mayBeFilled(model *source.Model, f source.Field) bool {
	key, _ := model.Key()
	return f.Var == key.Var || source.IDOf(f.Type()) == nil || f.Tag.Get(gormfield.TagKey) != "" ||
		f.IsTaggedAsKey() || f.Settings["DEFAULT"] != "" || f.Settings["->"] != "" || slices.ContainsFunc(p.Uses(f.Var), sets)
}

// sets reports whether a use of a field assigns to it, or names it in a literal.
func sets(use inspector.Cursor) bool {
	if pair, ok := use.Parent().Node().(*ast.KeyValueExpr); ok {
		return pair.Key == use.Node()
	}
	_, isSelected := use.Node().(*ast.SelectorExpr)
	_, isAssigned := source.Assigned(use)
	return isSelected && isAssigned
}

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
