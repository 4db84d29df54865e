package source

import (
	"cmp"
	"go/ast"
	"go/types"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"
	"gorm.io/gorm/schema"
)

// Model is a struct that stands for a table's rows. The zero Model is an unknown one, with no fields.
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

// Fields returns the struct fields that the package declares.
func (s *Source) Fields() (fields []Field) {
	for declaration := range Nodes[*ast.StructType](s.Root) {
		owner := StructOf(s.info.TypeOf(declaration))
		for i := range owner.NumFields() {
			fields = append(fields, fieldOf(owner, i))
		}
	}
	return fields
}

// ID returns the ID type that the field holds directly, by pointer or in a sql.Null, or nil.
func (f Field) ID() *ID { return IDOf(NotNull(f.Type())) }

// IsStoredAsIs reports whether GORM stores the field, and with no serializer.
func (f Field) IsStoredAsIs() bool {
	ignored := strings.ToLower(strings.TrimSpace(f.Settings["-"]))
	return f.Exported() && ignored != "-" && ignored != "all" && f.Settings["SERIALIZER"] == "" && f.Settings["JSON"] == ""
}

func (f Field) isTaggedAsKey() bool {
	return f.Settings["PRIMARYKEY"] != "" || f.Settings["PRIMARY_KEY"] != ""
}

// Field returns the field that has this name or column, in any case.
func (m Model) Field(name string) (_ Field, ok bool) {
	for _, f := range m.Fields {
		if strings.EqualFold(f.Column, name) || strings.EqualFold(f.Name(), name) {
			return f, true
		}
	}
	return Field{}, false
}

// Key returns the first field of the primary key.
func (m Model) Key() (_ Field, ok bool) {
	if i := slices.IndexFunc(m.Fields, Field.isTaggedAsKey); i >= 0 {
		return m.Fields[i], true
	}
	return m.Field("id")
}

// IsKey reports whether a field is a part of the primary key.
func (m Model) IsKey(f Field) bool {
	key, _ := m.Key()
	return f.Var == key.Var || f.isTaggedAsKey()
}

// ModelOf returns the model of a struct, or of pointers to or lists of one.
func (s *Source) ModelOf(t types.Type) Model {
	if t = Indirect(t); Element(t) != nil {
		t = Indirect(Element(t))
	}
	if !isRow(t) {
		return Model{}
	}
	m := Model{Type: t, Table: s.constantResult(t, "TableName")}
	if named, ok := types.Unalias(t).(*types.Named); ok && Method(t, "TableName") == nil {
		m.Table = schema.NamingStrategy{}.TableName(named.Obj().Name())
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

func (s *Source) findModels() (models []Model) {
	var seen typeutil.Map
	var add func(m Model, use ast.Node)
	add = func(m Model, use ast.Node) {
		if m.Type == nil || seen.Set(m.Type, true) != nil {
			return
		}
		named, _ := types.Unalias(m.Type).(*types.Named)
		if named == nil || named.Obj().Pkg() == s.pkg || !m.tagged {
			m.Use = use
		}
		models = append(models, m)
		for _, relation := range m.Fields {
			add(s.ModelOf(relation.Type()), m.Use)
		}
	}
	addIfTagged := func(declared types.Object, use ast.Node) {
		if _, ok := declared.(*types.TypeName); ok && s.ModelOf(declared.Type()).tagged {
			add(s.ModelOf(declared.Type()), use)
		}
	}

	for _, call := range s.Calls {
		if call.IsGORM("Model", "AutoMigrate", "CreateTable") {
			for _, argument := range call.Args {
				add(s.ModelOf(s.info.TypeOf(argument)), call)
			}
		} else if _, hasTable := s.Link(call, "Table", "Raw"); !hasTable && (call.takesRows() || s.genericModel(call) != nil) {
			add(s.SubjectOf(call), call)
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
