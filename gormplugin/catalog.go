package gormplugin

import (
	"database/sql"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

// catalog asks the database what a table is really like, as migrations written in
// SQL add indexes and choose types that no model declares. Nothing is cached: it
// is asked only after an upsert has met a row.
type catalog struct {
	insert *gorm.Statement
	table  string // empty if it has no plain name
}

func catalogOf(insert *gorm.Statement) catalog {
	if name, ok := tableName(insert); ok {
		return catalog{insert, name}
	}
	return catalog{insert: insert}
}

// The queries name their columns as MySQL's SHOW does.
const (
	postgresIndexes = `SELECT i.indexrelid::text AS key_name, a.attname AS column_name, pg_get_expr(i.indpred, i.indrelid) AS predicate
		FROM pg_index i CROSS JOIN generate_series(0, i.indnkeyatts - 1) AS part
		LEFT JOIN pg_attribute a ON a.attrelid = i.indrelid AND a.attnum = i.indkey[part]
		WHERE i.indrelid = to_regclass(?) AND i.indisunique AND NOT i.indisprimary ORDER BY i.indexrelid, part`
	postgresConstraint = `SELECT c.conname AS key_name, a.attname AS column_name
		FROM pg_constraint c JOIN pg_attribute a ON a.attrelid = c.conrelid AND a.attnum = ANY (c.conkey)
		WHERE c.conrelid = to_regclass(?) AND c.contype IN ('p', 'u') AND c.conname = (parse_ident(?))[1]`
	postgresColumns = `SELECT attname AS field, format_type(atttypid, atttypmod) AS type
		FROM pg_attribute WHERE attrelid = to_regclass(?) AND atttypmod >= 0 AND NOT attisdropped`
	sqliteIndexes = `SELECT list.name AS key_name, part.name AS column_name
		FROM pragma_index_list(?, ?) AS list, pragma_index_info(list.name, ?) AS part
		WHERE list."unique" AND NOT list.partial AND list.origin <> 'pk' ORDER BY list.seq, part.seqno`
	mysqlIndexes = "SHOW INDEX FROM ? WHERE Non_unique = 0 AND Key_name <> 'PRIMARY'"
	mysqlColumns = "SHOW COLUMNS FROM ?"
)

// uniqueIndexes returns those on plain columns, besides the key, in the order in
// which the database checks them.
func (c catalog) uniqueIndexes() ([]uniqueIndex, error) {
	switch c.insert.Name() {
	case "postgres":
		return c.indexes(postgresIndexes, c.insert.Quote(c.table))
	case "mysql":
		return c.indexes(mysqlIndexes, clause.Table{Name: c.table})
	case "sqlite":
		if schema, table, qualified := strings.Cut(c.table, "."); qualified {
			return c.indexes(sqliteIndexes, table, schema, schema)
		}
		return c.indexes(sqliteIndexes, c.table, nil, nil)
	}
	return nil, nil
}

// constraint returns the index of a PostgreSQL constraint.
func (c catalog) constraint(name string) ([]uniqueIndex, error) {
	return c.indexes(postgresConstraint, c.insert.Quote(c.table), name)
}

func (c catalog) indexes(query string, args ...any) ([]uniqueIndex, error) {
	parts, err := c.query(query, args...)
	var indexes []uniqueIndex
	for i, part := range parts {
		if i == 0 || part["key_name"] != parts[i-1]["key_name"] {
			indexes = append(indexes, uniqueIndex{})
		}
		index := &indexes[len(indexes)-1]
		index.columns = append(index.columns, part["column_name"])
		if part["predicate"] != "" {
			index.where = []clause.Expression{gorm.Expr("?", clause.Column{Name: part["predicate"], Raw: true})}
		}
	}
	isExpression := func(index uniqueIndex) bool { return slices.Contains(index.columns, "") }
	return slices.DeleteFunc(indexes, isExpression), err
}

var roundingType = regexp.MustCompile(`^(date|time|datetime|timestamp|decimal|numeric)(\([\d,]+\))?( with(out)? time zone)?$`)

// roundingTypes returns, by column, the types that round a time or a number.
func (c catalog) roundingTypes() (types map[string]string, err error) {
	var columns []map[string]string
	switch c.insert.Name() {
	case "postgres":
		columns, err = c.query(postgresColumns, c.insert.Quote(c.table))
	case "mysql":
		columns, err = c.query(mysqlColumns, clause.Table{Name: c.table})
	}
	types = make(map[string]string)
	for _, column := range columns {
		if name := column["type"]; roundingType.MatchString(name) {
			if c.insert.Name() == "mysql" {
				name = strings.Replace(name, "timestamp", "datetime", 1) // its CAST knows no other
			}
			types[strings.ToLower(column["field"])] = name
		}
	}
	return types, err
}

// query returns each row by its columns' names in lower case. NULL is empty.
func (c catalog) query(query string, args ...any) (found []map[string]string, err error) {
	if c.table == "" {
		return nil, nil
	}
	stmt := sideStatement(c.insert)
	gorm.Expr(query, args...).Build(stmt)
	err = eachRow(stmt, func(rows *sql.Rows) error {
		names, err := rows.Columns()
		if err != nil {
			return err
		}
		values, targets := make([]sql.NullString, len(names)), make([]any, len(names))
		for i := range values {
			targets[i] = &values[i]
		}
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		row := make(map[string]string)
		for i, name := range names {
			row[strings.ToLower(name)] = values[i].String
		}
		found = append(found, row)
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("gormplugin: reading the definition of %s: %w", c.table, err)
	}
	return found, nil
}
