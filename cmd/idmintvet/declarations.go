package main

import (
	"go/ast"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"github.com/idmint/idmint/cmd/idmintvet/internal/source"
	idmint "github.com/idmint/idmint/types"
)

var embeddedID = newCheck("embeddedid", `report an ID that is embedded in a struct

The struct gets the ID's methods, so it is marshaled, printed and stored as that
ID, and its other fields are lost. A struct that is only the ID, or that has a
MarshalJSON method of its own, is not reported.`, checkEmbeddedIDs)

func checkEmbeddedIDs(p pass) {
	for declaration, at := range source.Nodes[*ast.StructType](p.Root) {
		t := p.typeOf(declaration)
		if spec, ok := at.Parent().Node().(*ast.TypeSpec); ok {
			t = p.TypesInfo.Defs[spec.Name].Type()
		}
		method, path, _ := types.LookupFieldOrMethod(t, true, nil, "MarshalJSON")
		if method == nil || len(path) != 2 {
			continue
		}
		owner := source.StructOf(t)
		embedded := owner.Field(path[0])
		hasOthers := slices.ContainsFunc(slices.Collect(owner.Fields()), func(f *types.Var) bool { return f != embedded && f.Name() != "_" })
		if source.IsID(source.Indirect(embedded.Type())) && (hasOthers || owner.Tag(path[0]) != "") {
			p.report(embedded, nil, "embedding %s makes the whole struct marshal, print and scan as that ID, without its fields: give the field a name", p.name(embedded.Type()))
		}
	}
}

var gormDefault = newCheck("gormdefault", `report a gorm:"default:..." that is not the ID that it seems to be

GORM reads a default as the stored form, so default:404 on an ExtendedToken is Tl.
idmint:"default:..." takes the text.`, checkGORMDefaults)

func checkGORMDefaults(p pass) {
	for _, f := range p.Fields() {
		value := strings.TrimSpace(f.Settings["DEFAULT"])
		isSQL := value == "" || strings.EqualFold(value, "null") || strings.Contains(value, "(")
		if f.ID() == nil || !f.IsStoredAsIs() || isSQL {
			continue
		}
		if fault := p.defaultFault(f.ID(), value); fault != "" {
			p.report(f, nil, `GORM stores the default %s as it is, %s: write idmint:"default:TEXT" with the text of a %s`, value, fault, p.name(f.ID().Type))
		}
	}
}

// defaultFault leaves out what a run refuses: a word for an integer column, and a small number for an enum.
func (p pass) defaultFault(id *source.ID, value string) string {
	switch stored, err := strconv.ParseInt(value, 0, 64); {
	case id.Format == "RONUUID" && uuid.Validate(strings.Trim(value, `'"`)) != nil:
		return "and the column takes dashed hex"
	case err != nil || stored == 0:
	case id.Format == "Suid" && p.Prefix(id) == "" && idmint.Suid(stored).String() != value:
		return "and that number is the Suid " + idmint.Suid(stored).String()
	case id.Format == "ExtendedToken":
		return "and that number is the token " + idmint.ExtendedToken(stored).String()
	}
	return ""
}

var validateTag = newCheck("validatetag", `report a rule of go-playground/validator that lets through what it seems to stop

The rules are read from the tags validate and binding. validator compares an ID
that is no Snowflake44 as its text, which is empty for zero.`, checkValidateTags)

func checkValidateTags(p pass) {
	for _, f := range p.Fields() {
		t := source.Indirect(f.Type())
		for rule := range strings.SplitSeq(f.Tag.Get("validate")+","+f.Tag.Get("binding"), ",") {
			if element := source.Element(t); rule == "dive" && element != nil {
				t = source.Indirect(element)
			}
			if fault := ruleFault(source.IDOf(t), rule); fault != "" && !p.mentions("RegisterCustomTypeFunc") {
				p.report(f, nil, "on a %s, the rule %s %s", p.name(t), rule, fault)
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
