package main

import "github.com/idmint/idmint/cmd/idmintvet/internal/source"

var wrappedID = newCheck("wrappedid", `report a struct that wraps an ID as a condition of GORM

GORM takes such a struct, or a slice of them, for models. It can then drop the
condition, and match every row.`, checkWrappers)

func checkWrappers(p pass) {
	for call := range p.Calls() {
		condition := call.Condition()
		if len(condition) != 1 || source.Method(p.typeOf(condition[0]), "Value") != nil {
			continue // GORM takes a driver.Valuer for a key
		}
		t := source.Indirect(p.typeOf(condition[0]))
		if element := source.Element(t); element != nil && source.Wrapped(source.Indirect(element)) != nil {
			p.report(condition[0], nil, "GORM takes a slice of %s for models and not keys, so the condition is wrong or is dropped: pass a slice of the IDs themselves", p.name(element))
		} else if source.Wrapped(t) != nil {
			p.report(condition[0], nil, "GORM takes a %s for a model and not a key, so a zero ID matches every row: pass the ID itself", p.name(t))
		}
	}
}
