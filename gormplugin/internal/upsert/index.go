package upsert

import (
	"database/sql"
	"regexp"
	"slices"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/schema"

	"github.com/idmint/idmint/gormplugin/internal/rows"
)

// index is a unique index, as the clause, the model or the catalog gives it.
type index struct {
	columns     []string
	expressions []string            // its other parts, such as lower(email)
	where       []clause.Expression // of a partial index
}

// operatorClass may follow an expression in PostgreSQL's target, but not in a query.
var operatorClass = regexp.MustCompile(`\s+\w+_ops\s*$`)

func (c conflict) targetIndex() index {
	target := index{where: c.TargetWhere.Exprs}
	for i, name := range c.target {
		if len(c.Columns) > 0 && c.Columns[i].Raw {
			target.expressions = append(target.expressions, operatorClass.ReplaceAllString(name, ""))
		} else {
			target.columns = append(target.columns, name)
		}
	}
	return target
}

// declaredIndexes reads the model's unique and uniqueIndex tags.
func declaredIndexes(model *schema.Schema) (indexes []index) {
	for _, field := range model.Fields {
		if field.Unique && field.DBName != "" {
			indexes = append(indexes, index{columns: []string{field.DBName}})
		}
	}
	for _, declared := range model.ParseIndexes() {
		var unique index
		for _, field := range declared.Fields {
			if field.Expression != "" {
				unique.expressions = append(unique.expressions, field.Expression)
			} else {
				unique.columns = append(unique.columns, field.DBName)
			}
		}
		if declared.Where != "" {
			unique.where = []clause.Expression{gorm.Expr(declared.Where)}
		}
		if declared.Class == "UNIQUE" {
			indexes = append(indexes, unique)
		}
	}
	return indexes
}

func (i index) isOn(field *schema.Field) bool {
	return len(i.expressions) == 0 && len(i.columns) == 1 && i.columns[0] == field.DBName
}

// isUnique reports whether a field is in the key, or has a unique index of its own.
func (m *Model) isUnique(field *schema.Field) bool {
	return field.PrimaryKey || slices.ContainsFunc(m.declared(), func(unique index) bool { return unique.isOn(field) })
}

// IsUniqueAlone reports whether the model declares that no two rows have one value in the field.
func (m *Model) IsUniqueAlone(field *schema.Field) bool {
	return field.PrimaryKey && len(field.Schema.PrimaryFields) == 1 ||
		slices.ContainsFunc(m.declared(), func(unique index) bool { return unique.isOn(field) && unique.where == nil })
}

// isSearchable reports whether a row has values for all of the target, or of a declared index.
func (u *upsert) isSearchable(r rows.Row) bool {
	isNull := func(name string) bool {
		field := u.schema.FieldsByDBName[name]
		return field == nil || fingerprint(r.Interface(u.db.Statement.Context, field)) == fingerprint(nil)
	}
	return slices.ContainsFunc(append([]index{u.targetIndex()}, u.declared()...), func(unique index) bool {
		return len(unique.columns) > 0 && !slices.ContainsFunc(unique.columns, isNull)
	})
}

// catalogRow is a row from any of the dialect's catalog queries.
type catalogRow struct {
	Index      string `gorm:"column:Key_name"`
	Column     string `gorm:"column:Column_name"`
	Expression string // of a part that is no column
	Predicate  string // of a partial index
	Definition string // a CREATE INDEX statement, in place of the three above

	Field, Type string // of a column
}

// catalog asks the database about the table, since migrations written in SQL add
// indexes and choose types that no model declares. It is asked only while a row is missing.
func (s *search) catalog(query string) (found []catalogRow) {
	table, named := rows.TableName(s.stmt)
	if query == "" || !named || len(s.missing()) == 0 {
		return nil
	}
	names := map[string]any{"table": clause.Table{Name: table}, "quoted": s.stmt.Quote(table), "schema": nil, "name": table, "constraint": s.OnConstraint}
	if schema, name, qualified := strings.Cut(table, "."); qualified {
		names["schema"], names["name"] = schema, name
	}
	s.query(clause.NamedExpr{SQL: query, Vars: []any{names}}, func(result *sql.Rows) error {
		return s.stmt.Session(&gorm.Session{NewDB: true}).ScanRows(result, &found)
	})
	return found
}

var (
	indexDefinition = regexp.MustCompile(`(?is)^[^(]*\((.*?)\)\s*(?:WHERE\b(.*))?$`)
	sortOrder       = regexp.MustCompile(`(?i)\s+(?:ASC|DESC)\s*(,|$)`)
)

// catalogIndexes returns the indexes that a catalog query lists, if they can be searched.
func (s *search) catalogIndexes(query string) (indexes []index) {
	parts := s.catalog(query)
	for i, part := range parts {
		if i == 0 || part.Index != parts[i-1].Index {
			indexes = append(indexes, index{})
		}
		unique := &indexes[len(indexes)-1]
		if match := indexDefinition.FindStringSubmatch(part.Definition); match != nil {
			part = catalogRow{Expression: sortOrder.ReplaceAllString(match[1], "$1"), Predicate: match[2]} // one row value
		}
		// MySQL adds backslashes to the quotes in an expression, which is then not SQL.
		if part.Column != "" || part.Expression == "" || strings.Contains(part.Expression, `\'`) {
			unique.columns = append(unique.columns, part.Column)
		} else if !slices.Contains(unique.expressions, part.Expression) {
			unique.expressions = append(unique.expressions, part.Expression)
		}
		if part.Predicate != "" {
			unique.where = []clause.Expression{gorm.Expr("?", clause.Column{Name: part.Predicate, Raw: true})}
		}
		if part.Column == "" || part.Predicate != "" {
			s.tableColumns() // it may mention a column that the model lacks
		}
	}
	return slices.DeleteFunc(indexes, func(unique index) bool { return slices.Contains(unique.columns, "") })
}

// hasOnlyKeyIndex reports whether the key is the table's only unique index. It asks
// the catalog once for each table.
func (s *search) hasOnlyKeyIndex() bool {
	if len(s.declared()) > 0 {
		return false
	}
	table, _ := rows.TableName(s.stmt)
	keyOnly, known := s.keyOnly.Load(table)
	if !known {
		s.takeWriteLock()
		if keyOnly = len(s.catalog(s.IndexesQuery)) == 0; s.err == nil {
			s.keyOnly.Store(table, keyOnly)
		}
	}
	return keyOnly.(bool)
}

func (s *search) tableColumns() []catalogRow {
	if s.columns == nil {
		s.columns = s.catalog(s.ColumnsQuery)
	}
	return s.columns
}

var sqlWord = regexp.MustCompile(`[\pL_][\pL\d_$]*`)

// columnsIn returns the columns that an expression mentions.
func (s *search) columnsIn(expression string) []string {
	names, words := slices.Clone(s.schema.DBNames), sqlWord.FindAllString(expression, -1)
	for _, column := range s.columns {
		if !containsFold(names, column.Field) {
			names = append(names, column.Field)
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return !containsFold(words, name) })
}

func containsFold(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}
