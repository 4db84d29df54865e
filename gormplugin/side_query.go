package gormplugin

import (
	"database/sql"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

// sideStatement returns an empty statement on the table of an insert.
func sideStatement(insert *gorm.Statement) *gorm.Statement {
	return &gorm.Statement{
		DB: insert.DB, ConnPool: insert.ConnPool, Context: insert.Context, Clauses: map[string]clause.Clause{},
		Schema: insert.Schema, Table: insert.Table, TableExpr: insert.TableExpr,
	}
}

// eachRow runs a query on the insert's own connection and with no callbacks, which
// could add conditions or send it to a replica.
func eachRow(query *gorm.Statement, scan func(*sql.Rows) error) (err error) {
	started, count := time.Now(), int64(0)
	defer func() { logStatement(query, started, count, err) }()
	rows, err := query.ConnPool.QueryContext(query.Context, query.SQL.String(), query.Vars...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for ; rows.Next(); count++ {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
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
