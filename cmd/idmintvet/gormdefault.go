package main

import (
	"strconv"
	"strings"

	"github.com/google/uuid"

	"github.com/idmint/idmint/cmd/idmintvet/internal/source"
	idmint "github.com/idmint/idmint/types"
)

var gormDefault = newCheck("gormdefault", `report a gorm:"default:..." that is not the ID that it seems to be

GORM reads a default as the stored form, so default:404 on an ExtendedToken is Tl.
idmint:"default:..." takes the text.`, checkGORMDefaults)

func checkGORMDefaults(p pass) {
	for f, syntax := range p.Fields() {
		value := strings.TrimSpace(f.Settings["DEFAULT"])
		isSQL := value == "" || strings.EqualFold(value, "null") || strings.Contains(value, "(")
		if f.ID() == nil || !f.IsStoredAsIs() || isSQL {
			continue
		}
		if fault := p.defaultFault(f.ID(), value); fault != "" {
			p.report(syntax.Tag, nil, `GORM stores the default %s as it is, %s: write idmint:"default:TEXT" with the text of a %s`, value, fault, p.name(f.ID().Type))
		}
	}
}

// defaultFault leaves out a word for an integer column, for which GORM refuses the model.
func (p pass) defaultFault(id *source.ID, value string) string {
	switch stored, err := strconv.ParseInt(value, 0, 64); {
	case id.Format == "RONUUID" && uuid.Validate(strings.Trim(value, `'"`)) != nil:
		return "and the column takes dashed hex"
	case err != nil || stored == 0:
	case id.IsEnum() && !id.MayHaveMember(stored):
		return "and that number is no member"
	case id.Format == "Suid" && p.Prefix(id) == "" && idmint.Suid(stored).String() != value:
		return "and that number is the Suid " + idmint.Suid(stored).String()
	case id.Format == "ExtendedToken":
		return "and that number is the token " + idmint.ExtendedToken(stored).String()
	}
	return ""
}
