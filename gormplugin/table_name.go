package gormplugin

import (
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

// insertedTable returns the table that an INSERT writes to.
func insertedTable(stmt *gorm.Statement) clause.Table {
	insert, _ := stmt.Clauses[insertClause].Expression.(clause.Insert)
	if insert.Table.Name != "" {
		return insert.Table
	}
	return clause.Table{Name: clause.CurrentTable}
}

var withoutQuotes = strings.NewReplacer("`", "", `"`, "")

// tableName returns "table" or "schema.table", where Statement.Table drops the
// schema. It is not ok if the statement has an alias or other SQL in that place.
func tableName(stmt *gorm.Statement) (name string, ok bool) {
	if table := insertedTable(stmt); table.Name != clause.CurrentTable {
		return table.Name, !table.Raw
	}
	if stmt.TableExpr == nil {
		return stmt.Table, true
	}
	name = withoutQuotes.Replace(stmt.TableExpr.SQL)
	return name, len(stmt.TableExpr.Vars) == 0 && !strings.ContainsAny(name, " \t\n(")
}
