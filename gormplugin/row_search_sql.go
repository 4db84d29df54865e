package gormplugin

import (
	"database/sql"
	"reflect"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

func (s *rowSearch) query(index uniqueIndex, chunk []int, read readKind) (stored []*storedRow, err error) {
	err = eachRow(s.statement(index, chunk, read), func(rows *sql.Rows) error {
		row, values := new(storedRow), make([]any, len(index.columns))
		var targets []any
		for _, field := range s.fields {
			target := reflect.New(reflect.PointerTo(field.IndirectFieldType))
			row.fields, targets = append(row.fields, target.Elem()), append(targets, target.Interface())
		}
		for i := range values {
			targets = append(targets, &values[i])
		}
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		row.fingerprint = fingerprint(values)
		stored = append(stored, row)
		return nil
	})
	return stored, err
}

func (s *rowSearch) statement(index uniqueIndex, chunk []int, read readKind) *gorm.Statement {
	var selected []clause.Column
	for _, field := range s.fields {
		selected = append(selected, clause.Column{Name: field.DBName})
	}
	for _, name := range index.columns {
		selected = append(selected, clause.Column{Name: name})
	}
	stmt := sideStatement(s.stmt)
	stmt.AddClause(clause.Select{Columns: selected})
	stmt.AddClause(clause.From{Tables: []clause.Table{insertedTable(s.stmt)}})
	stmt.AddClause(clause.Where{Exprs: []clause.Expression{gorm.Expr("(?)", s.condition(index, chunk))}})
	if len(index.where) > 0 {
		stmt.AddClause(clause.Where{Exprs: []clause.Expression{gorm.Expr("(?)", clause.AndConditions{Exprs: index.where})}})
	}
	if read == lockingRead {
		stmt.AddClause(clause.Locking{Strength: clause.LockingStrengthUpdate})
	}
	stmt.Build("SELECT", "FROM", "WHERE", "FOR")
	return stmt
}

func (s *rowSearch) condition(index uniqueIndex, chunk []int) clause.Expression {
	var singles []any
	var tuples []clause.Expression
	for _, i := range chunk {
		var equal []clause.Expression
		for j, value := range s.sentValues(i, index.columns) {
			if cast, ok := s.casts[strings.ToLower(index.columns[j])]; ok {
				value = gorm.Expr("CAST(? AS "+cast+")", value)
			}
			singles = append(singles, value)
			equal = append(equal, gorm.Expr("? = ?", clause.Column{Name: index.columns[j]}, value)) // clause.Eq would match NULL
		}
		for _, expression := range index.expressions {
			equal = append(equal, s.sameResult(expression, i))
		}
		tuples = append(tuples, clause.And(equal...))
	}
	if len(index.columns) == 1 && len(index.expressions) == 0 {
		return clause.IN{Column: clause.Column{Name: index.columns[0]}, Values: singles}
	}
	return clause.OrConditions{Exprs: tuples}
}

// sameResult compares an expression on a stored row and on what row i sent.
func (s *rowSearch) sameResult(expression string, i int) clause.Expression {
	raw := clause.Column{Name: expression, Raw: true}
	return gorm.Expr("(?) = (SELECT ? FROM ?)", raw, raw, s.sentRow(i, columnsIn(expression, s.stmt.Schema)))
}

// satisfies asks the database whether what row i sent meets a condition.
func (s *rowSearch) satisfies(where []clause.Expression, i int, columns []string) (holds bool, err error) {
	stmt := sideStatement(s.stmt)
	gorm.Expr("SELECT 1 FROM ? WHERE ?", s.sentRow(i, columns), clause.AndConditions{Exprs: where}).Build(stmt)
	err = eachRow(stmt, func(*sql.Rows) error {
		holds = true
		return nil
	})
	return holds, err
}

// sentRow is a table of what row i sent, under the real table's name. The empty
// half of the union gives the values their columns' names and types.
func (s *rowSearch) sentRow(i int, names []string) clause.Expression {
	var columns, values clause.CommaExpression
	for j, value := range s.sentValues(i, names) {
		columns.Exprs = append(columns.Exprs, gorm.Expr("?", clause.Column{Name: names[j]}))
		values.Exprs = append(values.Exprs, gorm.Expr("?", value))
	}
	return gorm.Expr("(SELECT ? FROM ? WHERE 1 = 0 UNION ALL SELECT ?) AS ?", columns, insertedTable(s.stmt), values, clause.Column{Name: s.stmt.Table})
}
