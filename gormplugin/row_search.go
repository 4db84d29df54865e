package gormplugin

import (
	"database/sql/driver"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/schema"
)

// rowSearch finds the stored rows that belong to the rows an INSERT sent.
type rowSearch struct {
	stmt   *gorm.Statement
	sent   clause.Values
	fields []*schema.Field // to read from each stored row
	stored []*storedRow    // parallel to sent.Values; nil until found
}

type storedRow struct {
	fields      []reflect.Value // pointers, nil for NULL
	fingerprint string          // of the columns that it was searched by
}

// searchChunk keeps a query within every database's limits on parameters and depth.
const searchChunk = 500

func newRowSearch(stmt *gorm.Statement, sent clause.Values, fields []*schema.Field) *rowSearch {
	return &rowSearch{stmt, sent, fields, make([]*storedRow, len(sent.Values))}
}

// sentValues returns what row i sent in the columns, or nil if it lacked one.
func (s *rowSearch) sentValues(i int, columns []string) []any {
	values := make([]any, len(columns))
	for j, name := range columns {
		at := slices.IndexFunc(s.sent.Columns, func(c clause.Column) bool { return c.Name == name })
		if at < 0 {
			return nil
		}
		values[j] = s.sent.Values[i][at]
		if _, isSQL := values[j].(clause.Expression); isSQL {
			return nil // such as DEFAULT
		}
	}
	return values
}

// by searches for the rows that are still missing, and returns how many it found.
func (s *rowSearch) by(index uniqueIndex, lock bool) (found int, err error) {
	var missing []int
	for i, stored := range s.stored {
		if stored == nil && s.sentValues(i, index.columns) != nil {
			missing = append(missing, i)
		}
	}
	for chunk := range slices.Chunk(missing, searchChunk) {
		if err := s.match(index, chunk, lock); err != nil {
			return 0, fmt.Errorf("gormplugin: reading back the keys of an upsert: %w", err)
		}
	}
	return len(slices.DeleteFunc(missing, func(i int) bool { return s.stored[i] == nil })), nil
}

func (s *rowSearch) match(index uniqueIndex, chunk []int, lock bool) error {
	stored, err := s.query(index, chunk, lock)
	if err != nil || len(stored) == 0 {
		return err
	}
	if len(chunk) == 1 {
		if len(stored) == 1 {
			s.stored[chunk[0]] = stored[0]
		}
		return nil
	}
	matches := make(map[string][]*storedRow, len(stored))
	for _, row := range stored {
		matches[row.fingerprint] = append(matches[row.fingerprint], row)
	}
	for _, i := range chunk {
		if rows := matches[fingerprint(s.sentValues(i, index.columns))]; len(rows) == 1 {
			s.stored[i] = rows[0]
		} else if !index.exact {
			// Only the database knows its collation and precision, so ask it.
			if err := s.match(index, []int{i}, lock); err != nil {
				return err
			}
		}
	}
	return nil
}

// fingerprint is equal for values that are plainly the same in Go and in SQL.
func fingerprint(values []any) string {
	var text strings.Builder
	for _, value := range values {
		if converted, err := driver.DefaultParameterConverter.ConvertValue(value); err == nil {
			value = converted
		}
		switch value := value.(type) {
		case nil:
			text.WriteString("NULL")
		case []byte:
			fmt.Fprintf(&text, "%q", value)
		default:
			fmt.Fprintf(&text, "%q", fmt.Sprint(value))
		}
	}
	return text.String()
}

// query uses the insert's own connection and no callbacks, which could add
// conditions or send it to a replica.
func (s *rowSearch) query(index uniqueIndex, chunk []int, lock bool) (stored []*storedRow, err error) {
	stmt, started := s.statement(index, chunk, lock), time.Now()
	defer func() { logStatement(stmt, started, int64(len(stored)), err) }()
	rows, err := s.stmt.ConnPool.QueryContext(stmt.Context, stmt.SQL.String(), stmt.Vars...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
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
			return nil, err
		}
		row.fingerprint = fingerprint(values)
		stored = append(stored, row)
	}
	return stored, rows.Err()
}

func (s *rowSearch) statement(index uniqueIndex, chunk []int, lock bool) *gorm.Statement {
	var selected []clause.Column
	for _, field := range s.fields {
		selected = append(selected, clause.Column{Name: field.DBName})
	}
	for _, name := range index.columns {
		selected = append(selected, clause.Column{Name: name})
	}
	insert, _ := s.stmt.Clauses[insertClause].Expression.(clause.Insert)
	var from clause.From
	if insert.Table.Name != "" {
		from.Tables = []clause.Table{insert.Table}
	}

	stmt := &gorm.Statement{
		DB: s.stmt.DB, Context: s.stmt.Context, Clauses: map[string]clause.Clause{},
		Schema: s.stmt.Schema, Table: s.stmt.Table, TableExpr: s.stmt.TableExpr,
	}
	stmt.AddClause(clause.Select{Columns: selected})
	stmt.AddClause(from)
	stmt.AddClause(clause.Where{Exprs: []clause.Expression{gorm.Expr("(?)", s.condition(index, chunk))}})
	if len(index.where) > 0 {
		stmt.AddClause(clause.Where{Exprs: []clause.Expression{gorm.Expr("(?)", clause.AndConditions{Exprs: index.where})}})
	}
	if lock {
		stmt.AddClause(clause.Locking{Strength: clause.LockingStrengthUpdate})
	}
	stmt.Build("SELECT", "FROM", "WHERE", "FOR")
	return stmt
}

func (s *rowSearch) condition(index uniqueIndex, chunk []int) clause.Expression {
	var singles []any
	var tuples []clause.Expression
	for _, i := range chunk {
		values := s.sentValues(i, index.columns)
		singles = append(singles, values[0])
		equal := make([]clause.Expression, len(values))
		for j, value := range values {
			equal[j] = gorm.Expr("? = ?", clause.Column{Name: index.columns[j]}, value) // clause.Eq would match NULL
		}
		tuples = append(tuples, clause.And(equal...))
	}
	if len(index.columns) == 1 {
		return clause.IN{Column: clause.Column{Name: index.columns[0]}, Values: singles}
	}
	return clause.OrConditions{Exprs: tuples}
}

// logStatement logs a statement that GORM did not run itself.
func logStatement(stmt *gorm.Statement, started time.Time, rows int64, err error) {
	stmt.Logger.Trace(stmt.Context, started, func() (string, int64) {
		query, args := stmt.SQL.String(), stmt.Vars
		if filter, ok := stmt.Logger.(gorm.ParamsFilter); ok {
			query, args = filter.ParamsFilter(stmt.Context, query, args...)
		}
		return stmt.Explain(query, args...), rows
	}, err)
}
