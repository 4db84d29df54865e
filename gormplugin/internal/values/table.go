package values

import (
	"cmp"
	"database/sql"
	"reflect"
	"slices"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/schema"

	"github.com/idmint/idmint/gormplugin/internal/rows"
	"github.com/idmint/idmint/internal/dialect"
	"github.com/idmint/idmint/internal/gormfield"
)

// staysText reports whether value is text for a column that may hold text. That is
// so when db.Table names another table than the model's: it may be a copy of the
// model's, or may only share a column's name, so the database has to say which.
func staysText(stmt *gorm.Statement, field *schema.Field, value any) bool {
	if reflect.Indirect(reflect.ValueOf(value)).Kind() != reflect.String || field.Schema != stmt.Schema || stmt.TableExpr == nil {
		return false
	}
	table, isName := rows.TableName(stmt)
	if table == stmt.Schema.Table || gormfield.Held(field).Storage != dialect.Integer {
		return false
	}
	return !isName || stmt.DryRun || !slices.ContainsFunc(columnsOf(stmt), func(column *sql.ColumnType) bool {
		return strings.EqualFold(column.Name(), field.DBName) && strings.Contains(strings.ToUpper(column.DatabaseTypeName()), "INT")
	})
}

// columnsOf asks once for each statement. If that fails, it fails the statement.
func columnsOf(stmt *gorm.Statement) []*sql.ColumnType {
	query := "SELECT * FROM " + stmt.TableExpr.SQL + " WHERE 1 = 0"
	if known, ok := stmt.Settings.Load(query); ok {
		return known.([]*sql.ColumnType)
	}
	result, err := stmt.ConnPool.QueryContext(stmt.Context, query)
	if stmt.AddError(err) != nil {
		return nil
	}
	defer result.Close()
	columns, err := result.ColumnTypes()
	_ = stmt.AddError(cmp.Or(err, result.Err()))
	stmt.Settings.Store(query, columns)
	return columns
}
