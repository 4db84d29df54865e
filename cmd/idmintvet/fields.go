package main

import (
	"go/ast"
	"go/types"
	"iter"
	"reflect"
	"strconv"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/idmint/idmint/cmd/idmintvet/internal/source"
)

// field is a struct field that the package declares.
type field struct {
	source.Field
	syntax *ast.Field
}

// fields yields every such field. Of "A, B T" it yields the first, as both have one type and tag.
func (p pass) fields() iter.Seq[field] {
	return func(yield func(field) bool) {
		for declaration := range source.Nodes[*ast.StructType](p.Root) {
			owner, i := p.typeOf(declaration).(*types.Struct), 0
			for _, syntax := range declaration.Fields.List {
				if !yield(field{source.NewField(owner.Field(i), reflect.StructTag(owner.Tag(i))), syntax}) {
					return
				}
				i += max(1, len(syntax.Names))
			}
		}
	}
}

// id returns the ID type that the field holds directly, by pointer or in a sql.Null, or nil.
func (f field) id() *source.ID { return source.IDOf(source.NotNull(f.Type())) }

// retag replaces the field's whole tag.
func (f field) retag(message string, tag reflect.StructTag) []analysis.SuggestedFix {
	switch text := strings.TrimSpace(string(tag)); {
	case text == "":
		return fix(message, edit(f.syntax.Type.End(), f.syntax.Tag.End(), ""))
	case strconv.CanBackquote(text):
		return fix(message, edit(f.syntax.Tag.Pos(), f.syntax.Tag.End(), "`"+text+"`"))
	default:
		return fix(message, edit(f.syntax.Tag.Pos(), f.syntax.Tag.End(), strconv.Quote(text)))
	}
}

// setTag returns tag with the key set to the value, or without the key if the value is empty.
func setTag(tag reflect.StructTag, key, value string) reflect.StructTag {
	var pair string
	if value != "" {
		pair = " " + key + ":" + strconv.Quote(value)
	}
	before, after, found := strings.Cut(" "+string(tag), " "+key+":")
	old, _ := strconv.QuotedPrefix(after)
	if !found {
		before = strings.TrimRight(before, " ")
	}
	return reflect.StructTag(strings.TrimSpace(before + pair + after[len(old):]))
}

// withoutSetting returns the field's tag without one setting of its gorm key.
func (f field) withoutSetting(name string) reflect.StructTag {
	var kept []string
	for setting := range strings.SplitSeq(f.Tag.Get("gorm"), ";") {
		if key, _, _ := strings.Cut(setting, ":"); setting != "" && !strings.EqualFold(strings.TrimSpace(key), name) {
			kept = append(kept, setting)
		}
	}
	return setTag(f.Tag, "gorm", strings.Join(kept, ";"))
}
