package main

import (
	"strconv"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/idmint/idmint/cmd/idmintvet/internal/source"
	"github.com/idmint/idmint/internal/gormfield"
)

var gormDefault = newCheck("gormdefault", `report a gorm:"default:..." that is not the ID that it seems to be

GORM reads a default as the stored form, so default:404 on an ExtendedToken is
Tl, and default:Draft on a Token is an error. idmint:"default:..." takes the text.`, checkGORMDefaults)

func checkGORMDefaults(p pass) {
	for f := range p.fields() {
		value := strings.TrimSpace(f.Settings["DEFAULT"])
		isSQL := value == "" || strings.EqualFold(value, "null") || strings.Contains(value, "(")
		if id := f.id(); id != nil && f.IsStoredAsIs() && !isSQL {
			p.checkGORMDefault(f, id, value)
		}
	}
}

func (p pass) checkGORMDefault(f field, id *source.ID, value string) {
	text := strings.Trim(value, `'"`)
	meant, _ := p.Parse(id, text) // the stored form of the default, if it is read as text
	write := `write idmint:"default:` + text + `"`
	if !f.takesTextDefault() {
		write = "make the field a pointer, and " + write
	}

	if !id.IsInteger() {
		if meant != nil && !strings.EqualFold(meant.(string), text) {
			p.report(f.syntax.Tag, f.moveDefault(text), `the column takes dashed hex, not the text %s: %s`, text, write)
		}
		return
	}

	stored, err := strconv.ParseInt(value, 0, 64)
	switch {
	case err != nil && meant != nil:
		p.report(f.syntax.Tag, f.moveDefault(text), `GORM reads this default as a number, and refuses the model: %s`, write)
	case err != nil:
		p.report(f.syntax.Tag, nil, `GORM reads this default as a number, and refuses the model: write idmint:"default:TEXT" with the text of a %s`, p.name(id.Type))
	case stored == 0 || meant == stored:
	default:
		switch actual, err := p.Text(id, stored); {
		case err != nil && meant != nil:
			p.report(f.syntax.Tag, f.moveDefault(text), `GORM stores the integer %d, which is no %s: %s`, stored, p.name(id.Type), write)
		case err != nil:
			p.report(f.syntax.Tag, nil, `GORM stores the integer %d, which is no %s: %v`, stored, p.name(id.Type), err)
		case meant != nil:
			// There is no fix: the number may be meant as the text, or as the stored form.
			p.report(f.syntax.Tag, nil, `GORM stores the integer %d, which is the %s %s: %s, or idmint:"default:%[3]s" if that is meant`,
				stored, p.name(id.Type), actual, write)
		}
	}
}

// takesTextDefault reports whether the field is an ID or a pointer to one.
func (f field) takesTextDefault() bool { return source.IsID(source.Indirect(f.Type())) }

// moveDefault moves the default to the idmint tag, unless that is in use.
func (f field) moveDefault(text string) []analysis.SuggestedFix {
	if _, tagged := f.Tag.Lookup(gormfield.TagKey); tagged || !f.takesTextDefault() {
		return nil
	}
	return f.retag("Give the default as text", setTag(f.withoutSetting("default"), gormfield.TagKey, gormfield.TagDefault+text))
}
