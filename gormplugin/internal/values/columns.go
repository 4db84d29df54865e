package values

import (
	"cmp"
	"database/sql"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"gorm.io/gorm/schema"

	"github.com/idmint/idmint/internal/dialect"
	"github.com/idmint/idmint/internal/gormfield"
	"github.com/idmint/idmint/internal/sqltext"
)

// column is a column in a statement, and the field that describes it.
type column struct {
	sqltext.Column
	field  *schema.Field // nil if no model has it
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
	// Only a model that the statement does not name has this table.
	otherModel
)

// find returns the first of the candidates that a model knows.
func (s *statement) find(query *sqltext.Query, candidates []sqltext.Column) column {
	for _, c := range candidates {
		if field := fieldOf(s.tables[c.Table.Name], c.Name); field != nil {
			return column{c, field, ownTable}
		}
	}
	for _, c := range candidates {
		declared := s.models.Field(c.Table.Name, c.Name)
		if field := fieldOf(s.stmt.Schema, c.Name); field != nil && s.describesNamedTable(field, query, c, declared) {
			return column{c, field, namedTable}
		}
		if declared != nil {
			return column{c, declared, otherModel}
		}
	}
	return column{}
}

// findOrNamesake is find for a variable, which also tries the table of that name in the model's
// schema. That may be the same table, and a variable for another model's column is only ever refused.
func (s *statement) findOrNamesake(query *sqltext.Query, candidates []sqltext.Column) column {
	found := s.find(query, candidates)
	for i := 0; found.field == nil && i < len(candidates); i++ {
		c := candidates[i]
		found = column{c, s.models.Field(sqltext.Unqualified(c.Table.Name), c.Name), otherModel}
	}
	return found
}

// describesNamedTable reports whether the model's field is meant for a column of the
// table in db.Table. With no db.Model, GORM's model is the destination, whose
// fields may be filled from other columns.
func (s *statement) describesNamedTable(field *schema.Field, query *sqltext.Query, c sqltext.Column, declared *schema.Field) bool {
	if s.stmt.TableExpr == nil || len(query.Tables) == 0 || c.Table != query.Tables[0] {
		return false
	}
	if reflect.TypeOf(s.stmt.Model) != reflect.TypeOf(s.stmt.Dest) && (declared == nil || gormfield.Held(field) != nil) {
		return true
	}
	sources, isSelected := query.Source(c.Name)
	return (!isSelected || slices.Equal(sources, []sqltext.Column{c})) && (declared == nil || gormfield.Held(declared) == gormfield.Held(field))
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

// checkQuoted refuses text in the SQL itself for a column of integers: status <> 'paid' matches every row.
func (s *statement) checkQuoted(c column, binding sqltext.Binding) error {
	id := gormfield.Held(c.field)
	for _, text := range binding.Quoted {
		if strings.Trim(text, "-0123456789") == "" || id.Storage != dialect.Integer || isPattern(id, text) || binding.Role == sqltext.InArray {
			continue
		}
		if isInteger, err := s.holdsIntegers(c.Column); !isInteger {
			return err
		}
		return gormfield.Error(c.field, fmt.Errorf("the SQL has quoted text for its column of integers: write ? there, and pass a %v", id.Type))
	}
	return nil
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
