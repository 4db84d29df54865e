package rows

import (
	"database/sql"
	"reflect"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/schema"

	"github.com/idmint/idmint/internal/gormfield"
	"github.com/idmint/idmint/sqlx"
)

// InsertedTable returns the table that an INSERT writes to.
func InsertedTable(stmt *gorm.Statement) clause.Table {
	if insert, _ := stmt.Clauses["INSERT"].Expression.(clause.Insert); insert.Table.Name != "" {
		return insert.Table
	}
	return clause.Table{Name: clause.CurrentTable}
}

var withoutQuotes = strings.NewReplacer("`", "", `"`, "")

// TableName returns "table" or "schema.table", where Statement.Table drops the
// schema. It is not ok if the statement has an alias or other SQL in that place.
func TableName(stmt *gorm.Statement) (name string, ok bool) {
	if table := InsertedTable(stmt); table.Name != clause.CurrentTable {
		return table.Name, !table.Raw
	}
	if stmt.TableExpr == nil {
		return stmt.Table, true
	}
	name = withoutQuotes.Replace(stmt.TableExpr.SQL)
	return name, len(stmt.TableExpr.Vars) == 0 && !strings.ContainsAny(name, " \t\n(")
}

// Sends reports whether an insert's Select and Omit leave a column or relation in it.
func Sends(stmt *gorm.Statement, name string) bool {
	if len(stmt.Selects) == 0 && len(stmt.Omits) == 0 {
		return true
	}
	columns, restricted := stmt.SelectAndOmitColumns(true, false)
	selected, named := columns[name]
	return selected || !named && !restricted
}

// HeldConnection returns the transaction or single connection that a statement is
// tied to. Asking the pool for a second one from there can wait for ever.
func HeldConnection(stmt *gorm.Statement) (conn sqlx.Querier, held bool) {
	pool, _ := Unwrap(stmt.ConnPool)
	switch conn := pool.(type) {
	case *gorm.PreparedStmtTX:
		return conn.Tx, true
	case *sql.Conn, gorm.TxCommitter:
		return conn, true
	}
	return nil, false
}

// Pool returns the pool behind a statement's connection or transaction, or nil if that does not show it.
func Pool(stmt *gorm.Statement) *sql.DB {
	conn, _ := Unwrap(stmt.ConnPool)
	if prepared, ok := conn.(*gorm.PreparedStmtTX); ok {
		conn = prepared.Tx // its own answer is the pool of the cache of statements
	}
	pool, _ := (&gorm.DB{Config: &gorm.Config{ConnPool: conn}}).DB()
	return pool
}

// Unwrap looks inside a pool that can both begin and commit. gorm.io/sharding puts
// one round each statement's ConnPool, and its BeginTx and Commit do nothing.
// rewrap returns a copy of that pool round another ConnPool.
func Unwrap(pool gorm.ConnPool) (inner gorm.ConnPool, rewrap func(gorm.ConnPool) gorm.ConnPool) {
	_, isBoth := pool.(interface {
		gorm.ConnPoolBeginner
		gorm.TxCommitter
	})
	if wrapper := reflect.ValueOf(pool); isBoth && wrapper.Kind() == reflect.Pointer && wrapper.Elem().Kind() == reflect.Struct {
		field, ok := wrapper.Elem().Type().FieldByName("ConnPool")
		if ok && len(field.Index) == 1 && field.Type == reflect.TypeFor[gorm.ConnPool]() {
			wrapped, _ := wrapper.Elem().Field(field.Index[0]).Interface().(gorm.ConnPool)
			inner, rewrapInner := Unwrap(wrapped)
			return inner, func(tx gorm.ConnPool) gorm.ConnPool {
				clone := reflect.New(wrapper.Elem().Type())
				clone.Elem().Set(wrapper.Elem())
				clone.Elem().Field(field.Index[0]).Set(reflect.ValueOf(rewrapInner(tx)))
				return clone.Interface().(gorm.ConnPool)
			}
		}
	}
	return pool, func(tx gorm.ConnPool) gorm.ConnPool { return tx }
}

// IsForeignKey reports whether a field refers to another key, as far as GORM knows by now.
func IsForeignKey(model *schema.Schema, field *schema.Field) bool {
	for ref := range gormfield.References(model) {
		if ref.ForeignKey == field && ref.PrimaryKey.PrimaryKey && ref.PrimaryKey != field {
			return true
		}
	}
	return false
}
