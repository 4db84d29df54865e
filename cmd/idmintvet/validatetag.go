package main

import (
	"strings"

	"github.com/idmint/idmint/cmd/idmintvet/internal/source"
)

var validateTag = newCheck("validatetag", `report a rule of go-playground/validator that lets through what it seems to stop

The rules are read from the tags validate and binding. validator compares an ID
that is no Snowflake44 as its text, which is empty for zero.`, checkValidateTags)

func checkValidateTags(p pass) {
	for f, syntax := range p.Fields() {
		t := source.Indirect(f.Type())
		for rule := range strings.SplitSeq(f.Tag.Get("validate")+","+f.Tag.Get("binding"), ",") {
			if element := source.Element(t); rule == "dive" && element != nil {
				t = source.Indirect(element)
			}
			if fault := ruleFault(source.IDOf(t), rule); fault != "" && !p.mentions("RegisterCustomTypeFunc") {
				p.report(syntax.Tag, nil, "on a %s, the rule %s %s", p.name(t), rule, fault)
			}
		}
	}
}

// ruleFault says what is wrong with a rule, or returns "". id may be nil.
func ruleFault(id *source.ID, rule string) string {
	if id == nil || id.Format == "ExtendedToken" && rule == "ne=0" || !id.IsText() && source.Method(id.Type, "ValidatorValue") == nil {
		return ""
	}
	switch name, _, _ := strings.Cut(rule, "="); {
	case rule == "ne=0":
		return "compares the text, which is empty for zero: write required"
	case name == "gtfield", name == "gtefield", name == "ltfield", name == "ltefield":
		return "compares the lengths of the texts: call Compare in code"
	}
	return ""
}
