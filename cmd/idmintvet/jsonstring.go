package main

import (
	"slices"
	"strings"

	"github.com/idmint/idmint/cmd/idmintvet/internal/source"
)

var jsonString = newCheck("jsonstring", `report an ID with the JSON option ",string"

An ID is a JSON string without it. With it, encoding/json strips the quotes from
an integer ID before the type reads it, so most reads fail and some give another ID.`, checkStringOptions)

func checkStringOptions(p pass) {
	for f := range p.fields() {
		id := source.IDOf(source.Indirect(f.Type()))
		parts := strings.Split(f.Tag.Get("json"), ",")
		i := slices.Index(parts[1:], "string") + 1
		if id == nil || i == 0 {
			continue
		}
		fault := "makes encoding/json strip its quotes, and then fail or read another ID"
		if !id.IsInteger() {
			fault = "does nothing"
		}
		value := strings.Join(slices.Delete(parts, i, i+1), ",")
		if value == "-" {
			value = "-," // a field that is named "-", and not left out
		}
		p.report(f.syntax.Tag, f.retag("Remove ,string", setTag(f.Tag, "json", value)),
			"a %s is a JSON string already, and the option ,string %s: remove it", p.name(id.Type), fault)
	}
}
