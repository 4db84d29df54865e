package main

import (
	"go/types"
	"reflect"
	"regexp"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/idmint/idmint/cmd/idmintvet/internal/source"
	"github.com/idmint/idmint/internal/gormfield"
)

const tagForms = `idmint:"auto", idmint:"-" or idmint:"default:TEXT"`

var idmintTag = newCheck("idminttag", `report an idmint tag that is misspelt, or that does not fit its field

The tag is `+tagForms+`. The plugin refuses
most other spellings at the first insert, but does not see a misspelt key.`, checkIdmintTags)

// tagPair is looser than package reflect, which ignores a pair with a space or without quotes.
var tagPair = regexp.MustCompile(`([\w-]+)(?:\s*[:=]\s*("(?:[^"\\]|\\.)*"|\S*))?`)

func checkIdmintTags(p pass) {
	for f := range p.fields() {
		if value, ok := f.Tag.Lookup(gormfield.TagKey); ok {
			p.checkTagValue(f, value)
		} else if value, ok := f.Settings[strings.ToUpper(gormfield.TagKey)]; ok {
			p.reportTag(f, f.withoutSetting(gormfield.TagKey), value, "the plugin does not read idmint inside the gorm tag")
		} else {
			p.checkTagKeys(f)
		}
	}
}

func (p pass) checkTagValue(f field, value string) {
	text, isDefault := strings.CutPrefix(value, gormfield.TagDefault)
	switch id := f.id(); {
	case value != gormfield.TagAuto && value != gormfield.TagSkip && !isDefault:
		p.reportTag(f, f.Tag, value, "the plugin refuses this idmint tag")
	case isDefault && !f.takesTextDefault() && !isTypeParameter(source.Indirect(f.Type())):
		p.report(f.syntax.Tag, nil, "a default in the idmint tag needs an ID or a pointer to one, not a %s", p.name(f.Type()))
	case isDefault && f.Settings["DEFAULT"] != "":
		p.report(f.syntax.Tag, f.retag("Remove GORM's default", f.withoutSetting("default")), "the field has a default in both tags, so the plugin refuses the model: keep one")
	case id == nil:
	case value == gormfield.TagAuto && id.Plain.Chosen:
		p.report(f.syntax.Tag, nil, `a %s is chosen, not generated, so the plugin refuses idmint:"auto": remove it, or write idmint:"default:TEXT"`, p.name(id.Type))
	case isDefault:
		if _, err := p.Parse(id, text); err != nil {
			p.report(f.syntax.Tag, nil, "the default %q is no %s, so the plugin refuses the model: %v", text, p.name(id.Type), err)
		}
	}
}

func isTypeParameter(t types.Type) bool {
	_, ok := t.(*types.TypeParam)
	return ok
}

func (p pass) checkTagKeys(f field) {
	tag := string(f.Tag)
	for _, at := range tagPair.FindAllStringSubmatchIndex(tag, -1) {
		key, value := strings.ToLower(tag[at[2]:at[3]]), ""
		if at[4] >= 0 {
			value = strings.Trim(tag[at[4]:at[5]], `"'`)
		}
		// Another library may have a key such as "idint", so a near miss needs more evidence.
		if key == gormfield.TagKey || isOneSlipFrom(key, gormfield.TagKey) && f.id() != nil && respell(value) != "" {
			rest := strings.TrimRight(tag[:at[0]], " ,;") + tag[at[1]:]
			p.reportTag(f, reflect.StructTag(rest), value, "the plugin does not read "+tag[at[0]:at[1]]+" as its tag")
			return
		}
	}
}

// reportTag suggests the tag that value seems to mean, set in the rest of the field's tag.
func (p pass) reportTag(f field, rest reflect.StructTag, value, fault string) {
	var suggestion []analysis.SuggestedFix
	want := tagForms
	if meant := respell(value); meant != "" {
		suggestion, want = f.retag("Correct the tag", setTag(rest, gormfield.TagKey, meant)), string(setTag("", gormfield.TagKey, meant))
	}
	p.report(f.syntax.Tag, suggestion, "%s: write %s", fault, want)
}

// respell returns the tag's value that is most like this one, or "" if none is.
func respell(value string) string {
	word, text, hasText := strings.TrimSpace(value), "", false
	if i := strings.IndexAny(word, ":="); i >= 0 {
		word, text, hasText = word[:i], word[i+1:], true
	}
	switch word = strings.ToLower(strings.TrimSpace(word)); {
	case hasText && (word == "default" || isOneSlipFrom(word, "default")):
		return gormfield.TagDefault + text
	case !hasText && (word == gormfield.TagAuto || isOneSlipFrom(word, gormfield.TagAuto)):
		return gormfield.TagAuto
	case !hasText && word == gormfield.TagSkip:
		return gormfield.TagSkip
	}
	return ""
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
