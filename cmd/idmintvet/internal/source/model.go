package source

import (
	"cmp"
	"go/ast"
	"go/types"
	"iter"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"
	"gorm.io/gorm/schema"
)

// Model is a struct that stands for a table's rows.
type Model struct {
	Type   types.Type
	Table  string // under GORM's default names, or "" if it is not known
	Fields []Field

	// Use is where this package first shows it to be a model. It is nil for another
	// package's tagged model, which that package knows as one too.
	Use    ast.Node
	tagged bool
}

// Field is a field of a model, or of a struct that is embedded in one.
type Field struct {
	*types.Var
	Tag      reflect.StructTag
	Settings map[string]string // of the gorm tag, with names in upper case
	Column   string
}

// fieldOf reads the tag of a struct's field as GORM does.
func fieldOf(owner *types.Struct, i int) Field {
	field, tag := owner.Field(i), reflect.StructTag(owner.Tag(i))
	settings := schema.ParseTagSetting(tag.Get("gorm"), ";")
	return Field{field, tag, settings, cmp.Or(settings["COLUMN"], schema.NamingStrategy{}.ColumnName("", field.Name()))}
}

// Fields yields each struct field that the package declares. Of "A, B T" it yields
// the first, as both have one type and tag.
func (s *Source) Fields() iter.Seq2[Field, *ast.Field] {
	return func(yield func(Field, *ast.Field) bool) {
		for declaration := range Nodes[*ast.StructType](s.Root) {
			i := 0
			for _, syntax := range declaration.Fields.List {
				if !yield(fieldOf(StructOf(s.info.TypeOf(declaration)), i), syntax) {
					return
				}
				i += max(1, len(syntax.Names))
			}
		}
	}
}

// ID returns the ID type that the field holds directly, by pointer or in a sql.Null, or nil.
func (f Field) ID() *ID { return IDOf(NotNull(f.Type())) }

// IsStoredAsIs reports whether GORM stores the field, and with no serializer.
func (f Field) IsStoredAsIs() bool {
	ignored := strings.ToLower(strings.TrimSpace(f.Settings["-"]))
	return f.Exported() && ignored != "-" && ignored != "all" && f.Settings["SERIALIZER"] == "" && f.Settings["JSON"] == ""
}

// IsTaggedAsKey reports whether the gorm tag makes the field a part of the primary key.
func (f Field) IsTaggedAsKey() bool {
	return f.Settings["PRIMARYKEY"] != "" || f.Settings["PRIMARY_KEY"] != ""
}

// Field returns the field that has this name or column, in any case. m may be nil.
func (m *Model) Field(name string) (_ Field, ok bool) {
	return m.find(func(f Field) bool { return strings.EqualFold(f.Column, name) || strings.EqualFold(f.Name(), name) })
}

// Key returns the first field of the primary key. m may be nil.
func (m *Model) Key() (_ Field, ok bool) {
	if key, ok := m.find(Field.IsTaggedAsKey); ok {
		return key, true
	}
	return m.Field("id")
}

// AllFields returns m.Fields. m may be nil.
func (m *Model) AllFields() []Field { return cmp.Or(m, new(Model)).Fields }

func (m *Model) find(matches func(Field) bool) (_ Field, ok bool) {
	if i := slices.IndexFunc(m.AllFields(), matches); i >= 0 {
		return m.Fields[i], true
	}
	return Field{}, false
}

// ModelOf returns the model of a struct, or of pointers to or lists of one, or nil.
func (s *Source) ModelOf(t types.Type) *Model {
	if t = Indirect(t); Element(t) != nil {
		t = Indirect(Element(t))
	}
	if !isRow(t) {
		return nil
	}
	m := &Model{Type: t}
	if named, ok := types.Unalias(t).(*types.Named); ok && Method(t, "TableName") == nil {
		m.Table = schema.NamingStrategy{}.TableName(named.Obj().Name())
	} else {
		m.Table = s.constantResult(t, "TableName")
	}
	m.addFields(StructOf(t), "", nil)
	return m
}

// isRow reports whether t is a struct whose fields are columns, and not itself one column.
func isRow(t types.Type) bool {
	return StructOf(t) != nil && Method(t, "Value") == nil && Wrapped(t) == nil && !IsNamed(t, "time", "Time")
}

// addFields adds a struct's own fields before the embedded ones, which they shadow.
func (m *Model) addFields(row *types.Struct, columnPrefix string, outer []*types.Struct) {
	if slices.Contains(outer, row) {
		return
	}
	var embedded []Field
	for i := range row.NumFields() {
		field := fieldOf(row, i)
		field.Column = columnPrefix + field.Column
		m.tagged = m.tagged || field.Tag.Get("gorm") != "" || field.Tag.Get("idmint") != ""
		t := Indirect(field.Type())
		switch {
		case !field.IsStoredAsIs():
		case field.Embedded() && isRow(t), field.Settings["EMBEDDED"] != "" && StructOf(t) != nil:
			embedded = append(embedded, field)
		case !slices.ContainsFunc(m.Fields, func(other Field) bool { return other.Column == field.Column }):
			m.Fields = append(m.Fields, field)
		}
	}
	for _, field := range embedded {
		m.addFields(StructOf(Indirect(field.Type())), columnPrefix+field.Settings["EMBEDDEDPREFIX"], append(outer, row))
	}
}

func (s *Source) findModels() (models []*Model) {
	var seen typeutil.Map
	var add func(m *Model, use ast.Node)
	add = func(m *Model, use ast.Node) {
		if m == nil || seen.Set(m.Type, true) != nil {
			return
		}
		models = append(models, m)
		named, _ := types.Unalias(m.Type).(*types.Named)
		if named == nil || named.Obj().Pkg() == s.pkg || !m.tagged {
			m.Use = use
		}
		for _, relation := range m.Fields {
			add(s.ModelOf(relation.Type()), m.Use)
		}
	}
	addIfTagged := func(declared types.Object, use ast.Node) {
		if _, ok := declared.(*types.TypeName); ok {
			if m := s.ModelOf(declared.Type()); m != nil && m.tagged {
				add(m, use)
			}
		}
	}

	for call := range s.Calls() {
		for _, t := range s.modelTypes(call) {
			add(s.ModelOf(t), call.CallExpr)
		}
	}
	for spec := range Nodes[*ast.TypeSpec](s.Root) {
		addIfTagged(s.info.Defs[spec.Name], spec.Name)
	}
	for _, imported := range s.pkg.Imports() {
		for _, name := range imported.Scope().Names() {
			addIfTagged(imported.Scope().Lookup(name), nil)
		}
	}
	return models
}
