package main

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/idmint/idmint/cmd/idmintvet/internal/source"
	"github.com/idmint/idmint/internal/gormfield"
)

var modelField = newCheck("modelfield", `report a model's field whose type is defined over an ID, or wraps one

A defined type has none of the ID's methods, and the plugin fills neither it nor
a struct. A key is then auto-increment, or 0. An alias keeps the ID type, and a
typed ID such as types.SuidOf[User] gives each entity its own.`, checkModelFields)

func checkModelFields(p pass) {
	seen := map[*types.Var]bool{}
	for _, model := range p.Models() {
		for _, f := range model.Fields {
			at, t := positioned(model.Use), source.NotNull(f.Type())
			if p.declares(f) {
				at = f
			}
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

// declares is false of a field in an instance of a generic struct, whose declaration shows another type.
func (p pass) declares(f source.Field) bool { return f.Pkg() == p.Pkg && f.Origin() == f.Var }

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
		if len(own) > 0 && p.declares(own[0]) && !slices.ContainsFunc(own, func(f source.Field) bool { return p.mayBeFilled(model, f) }) {
			p.report(own[0], nil, `nothing fills %s.%s, so it is unset in every row: tag it idmint:"auto", or idmint:"-" if other code sets it`, p.name(model.Type), own[0].Name())
		}
	}
}

func bareName(t types.Type) string {
	return types.TypeString(source.Indirect(t), func(*types.Package) string { return "" })
}

// mayBeFilled is also true of a nullable field, which shows that it is empty.
func (p pass) mayBeFilled(model source.Model, f source.Field) bool {
	return model.IsKey(f) || source.IDOf(f.Type()) == nil || f.Tag.Get(gormfield.TagKey) != "" ||
		f.Settings["DEFAULT"] != "" || f.Settings["->"] != "" || slices.ContainsFunc(p.Uses(f.Var), sets)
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

var newID = newCheck("newid", `report types.NewSnowflake44 in a program that has the plugin

Its IDs are outside the plugin's lease, so one can equal a key that the plugin makes.`, checkGenerators)

func checkGenerators(p pass) {
	hasPlugin := slices.ContainsFunc(p.Pkg.Imports(), func(imported *types.Package) bool { return imported.Path() == source.PluginPackage })
	if !hasPlugin || p.mentions("WithoutLease", "WithSnowflake44Generator") {
		return
	}
	for _, call := range p.Calls {
		switch {
		case strings.HasSuffix(p.Fset.File(call.Pos()).Name(), "_test.go"):
		case call.Is(source.TypesPackage, "NewSnowflake44"):
			p.report(call, nil, "types.NewSnowflake44 is outside the plugin's lease, and can repeat one of its IDs: call gormplugin.NewID")
		case call.Is(source.PluginPackage, "New") && p.UnleasedImport != "":
			p.report(call, nil, "%s calls types.NewSnowflake44, which is outside this plugin's lease, and can repeat one of its IDs: call gormplugin.NewID there", p.UnleasedImport)
		}
	}
}
