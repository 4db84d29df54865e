package main

import (
	"regexp"
	"strings"

	"github.com/idmint/idmint/internal/gormfield"
)

var idmintTag = newCheck("idminttag", `report an idmint tag that the plugin cannot see

The plugin refuses a misspelt value. It does not see a misspelt key, or one that no space comes before.`, checkIdmintTags)

// tagPair matches any key that has one of the idmint tag's values.
var tagPair = regexp.MustCompile(`(\w+):"(?:auto|-|default:[^"]*)"`)

func checkIdmintTags(p pass) {
	for f, syntax := range p.Fields() {
		if _, isRead := f.Tag.Lookup(gormfield.TagKey); isRead {
			continue
		}
		for _, pair := range tagPair.FindAllStringSubmatch(string(f.Tag), -1) {
			if key := strings.ToLower(pair[1]); key == gormfield.TagKey || f.ID() != nil && isOneSlipFrom(key, gormfield.TagKey) {
				p.report(syntax.Tag, nil, "the plugin does not read %s as its tag: write the key as idmint, after a space", pair[0])
			}
		}
	}
}

// isOneSlipFrom reports whether a is b with one letter added, dropped or changed,
// or with two neighbours swapped.
func isOneSlipFrom(a, b string) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return max(len(a), len(b)) == 1 || len(a) == 2 && a[1:]+a[:1] == b
}
