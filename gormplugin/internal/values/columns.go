package values

import (
	"cmp"
	"database/sql"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"gorm.io/gorm/schema"

	"github.com/idmint/idmint/internal/gormfield"
	"github.com/idmint/idmint/internal/sqltext"
)

// column is a column in a statement, and the field that describes it.
type column struct {
	sqltext.Column
	field  *schema.Field // nil if it holds no ID
	origin origin
}

// origin says how sure it is that a field describes a column.
type origin int

const (
	// The table is that of the statement's model, or of a related one.
	ownTable origin = iota
	// db.Table names another table than the model's. It may be a copy of the
	// model's, or may only share a column's name.
	namedTable
	// Only a model that the statement does not name has this table, and that
	// model may be for another database.
	otherModel
)

// find returns the first of the candidates that a model knows.
func (s *statement) find(query *sqltext.Query, candidates []sqltext.Column) column {
	for _, c := range candidates {
		if field := fieldOf(s.modelOf(c.Table.Name), c.Name); field != nil {
			return column{c, ifID(field), ownTable}
		}
	}
	for _, c := range candidates {
		declared := gormfield.Declared(c.Table.Name, c.Name)
		if field := fieldOf(s.stmt.Schema, c.Name); field != nil && s.describesNamedTable(field, query, c, declared) {
			return column{c, ifID(field), namedTable}
		}
		if len(declared) > 0 {
			return column{c, declared[0], otherModel}
		}
	}
	return column{}
}

// describesNamedTable reports whether the model's field is meant for a column of the
// table in db.Table. With no db.Model, GORM's model is the destination, whose
// fields may be filled from other columns.
func (s *statement) describesNamedTable(field *schema.Field, query *sqltext.Query, c sqltext.Column, declared []*schema.Field) bool {
	if s.stmt.TableExpr == nil || len(query.Tables) == 0 || c.Table != query.Tables[0] {
		return false
	}
	if reflect.TypeOf(s.stmt.Model) != reflect.TypeOf(s.stmt.Dest) {
		return true
	}
	sources, isSelected := query.Source(c.Name)
	isAlike := func(other *schema.Field) bool { return gormfield.Held(other) == gormfield.Held(field) }
	return (!isSelected || slices.Equal(sources, []sqltext.Column{c})) && (len(declared) == 0 || slices.ContainsFunc(declared, isAlike))
}

// fieldOf ignores case, as SQL does.
func fieldOf(model *schema.Schema, name string) *schema.Field {
	if model == nil {
		return nil
	}
	if field := model.FieldsByDBName[name]; field != nil {
		return field
	}
	if i := slices.IndexFunc(model.DBNames, func(known string) bool { return strings.EqualFold(known, name) }); i >= 0 {
		return model.FieldsByDBName[model.DBNames[i]]
	}
	return nil
}

func ifID(field *schema.Field) *schema.Field {
	if field == nil || !gormfield.IsChecked(field) {
		return nil
	}
	return field
}

// modelOf returns the model of a table: the statement's, that of one of its relations,
// or one that a nested join leads to. It returns nil if there is none.
func (s *statement) modelOf(table string) *schema.Schema {
	model := s.stmt.Schema
	if model == nil || model.Table == table {
		return model
	}
	found, _ := related(model, table, "")
	for i := 0; found == nil && i < len(s.stmt.Joins); i++ {
		path := strings.Split(s.stmt.Joins[i].Name, ".")
		for next := model; found == nil && next != nil && len(path) > 0; path = path[1:] {
			found, next = related(next, table, path[0])
		}
	}
	return found
}

// related returns the models that a model's relations lead to: the one with a table, and that of a named relation.
func related(model *schema.Schema, table, relationName string) (ofTable, named *schema.Schema) {
	model.Relationships.Mux.RLock()
	defer model.Relationships.Mux.RUnlock()
	for name, relation := range model.Relationships.Relations {
		if name == relationName {
			named = relation.FieldSchema
		}
		for _, other := range []*schema.Schema{relation.FieldSchema, relation.JoinTable} {
			if other != nil && other.Table == table {
				ofTable = other
			}
		}
	}
	return ofTable, named
}

// holdsIntegers asks the database for a column's type, once in each statement.
func (s *statement) holdsIntegers(c sqltext.Column) (bool, error) {
	if s.stmt.DryRun {
		return false, nil
	}
	if known, ok := s.integers[c]; ok {
		return known, nil
	}
	result, err := s.ConnPool.QueryContext(s.stmt.Context, "SELECT * FROM "+c.Table.SQL+" WHERE 1 = 0")
	if err != nil {
		return false, fmt.Errorf("gormplugin: reading the columns of %s: %w", c.Table.Name, err)
	}
	defer result.Close()
	types, err := result.ColumnTypes()
	if s.integers == nil {
		s.integers = make(map[sqltext.Column]bool)
	}
	s.integers[c] = hasInteger(types, c.Name)
	return s.integers[c], cmp.Or(err, result.Err())
}

func hasInteger(columns []*sql.ColumnType, name string) bool {
	return slices.ContainsFunc(columns, func(c *sql.ColumnType) bool {
		return strings.EqualFold(c.Name(), name) && strings.Contains(strings.ToUpper(c.DatabaseTypeName()), "INT")
	})
}
