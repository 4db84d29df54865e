package main

import (
	"go/types"
	"slices"
	"strings"

	"github.com/idmint/idmint/cmd/idmintvet/internal/source"
)

var newID = newCheck("newid", `report types.NewSnowflake44 in a program that has the plugin

Its IDs are outside the plugin's lease, so one can equal a key that the plugin makes.`, checkGenerators)

func checkGenerators(p pass) {
	hasPlugin := slices.ContainsFunc(p.Pkg.Imports(), func(imported *types.Package) bool { return imported.Path() == source.PluginPackage })
	if !hasPlugin || p.mentions("WithoutLease", "WithSnowflake44Generator") {
		return
	}
	for call := range p.Calls() {
		switch {
		case strings.HasSuffix(p.Fset.File(call.Pos()).Name(), "_test.go"):
		case call.Is(source.TypesPackage, "NewSnowflake44"):
			p.report(call, nil, "types.NewSnowflake44 is outside the plugin's lease, and can repeat one of its IDs: call gormplugin.NewID")
		case call.Is(source.PluginPackage, "New") && p.UnleasedImport != "":
			p.report(call, nil, "%s calls types.NewSnowflake44, which is outside this plugin's lease, and can repeat one of its IDs: call gormplugin.NewID there", p.UnleasedImport)
		}
	}
}
