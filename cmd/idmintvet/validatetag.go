package main

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/idmint/idmint/cmd/idmintvet/internal/source"
	"github.com/idmint/idmint/internal/excerpt"
)

var validateTag = newCheck("validatetag", `report a rule of go-playground/validator that does not do on an ID what it says

The rules are read from the tags validate and binding. validator compares a Suid
as its stored integer, and the types that have ValidatorValue as their text, which
is empty for zero.`, checkValidateTags)

func checkValidateTags(p pass) {
	for f := range p.fields() {
		for _, key := range []string{"validate", "binding"} {
			t, rules := f.Type(), strings.Split(f.Tag.Get(key), ",")
			for i, rule := range rules {
				if element := source.Element(source.Indirect(t)); rule == "dive" && element != nil {
					t = element
				}
				id := source.IDOf(source.Indirect(t))
				if id == nil || strings.Contains(rule, "|") {
					continue
				}
				if fault := p.ruleFault(id, rule); fault != "" && !p.mentions("RegisterCustomTypeFunc") {
					p.report(f.syntax.Tag, f.replaceZeroRule(key, rules, i), "on a %s, the rule %s %s", p.name(id.Type), rule, fault)
				}
			}
		}
	}
}

// zeroRules has the rule that tests for zero, for each that only seems to.
var zeroRules = map[string]string{"ne=0": "required", "eq=0": "isdefault"}

func (f field) replaceZeroRule(key string, rules []string, i int) []analysis.SuggestedFix {
	rule, ok := zeroRules[rules[i]]
	if !ok {
		return nil
	}
	return f.retag("Write "+rule, setTag(f.Tag, key, strings.Join(slices.Replace(slices.Clone(rules), i, i+1, rule), ",")))
}

// ruleFault says what is wrong with a rule, or returns "".
func (p pass) ruleFault(id *source.ID, rule string) string {
	name, parameter, _ := strings.Cut(rule, "=")
	asText := source.Method(id.Type, "ValidatorValue") != nil
	switch {
	case slices.Contains([]string{"eq", "ne", "oneof", "noneof"}, name):
		for _, word := range strings.Fields(parameter) {
			if fault := p.comparisonFault(id, asText, strings.Trim(word, "'")); fault != "" && zeroRules[rule] != "" {
				return fault + ": write " + zeroRules[rule]
			} else if fault != "" {
				return fault
			}
		}
	case !asText:
	case slices.Contains([]string{"gtfield", "gtefield", "ltfield", "ltefield"}, name):
		return "compares the lengths of the texts: call Compare in code"
	case slices.Contains([]string{"gt", "gte", "min"}, name):
		// A small bound may be meant as a length.
		if bound, _ := strconv.Atoi(parameter); bound > excerpt.MaxLen {
			return "counts the text's characters, and refuses every ID: compare in code"
		}
	case name == "number" || name == "numeric":
		if prefix, _ := p.Prefix(id); prefix != "" || id.Enum {
			return "looks at the text, and refuses every ID: remove it"
		}
	}
	return ""
}

func (p pass) comparisonFault(id *source.ID, asText bool, word string) string {
	if word == "" || strings.Contains(word, "0x") { // validator's escapes for a comma and a bar
		return ""
	}
	stored, err := p.Parse(id, word)
	switch number, notNumber := strconv.ParseInt(word, 10, 64); {
	case !asText && (notNumber != nil || stored != nil && stored != number):
		return "compares the stored integer, not the text " + word + ": compare in code"
	case asText && word == "0" && (err != nil || stored == int64(0)):
		return "compares the text, which is empty for zero"
	case asText && err != nil:
		return "compares the text, which is never " + word + ": " + err.Error()
	}
	return ""
}
