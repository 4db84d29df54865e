package gormplugin

import (
	"database/sql"
	"errors"

	"gorm.io/gorm"

	"github.com/idmint/idmint/sqlx"
)

var errHeldConnection = errors.New("this cannot be done inside a transaction or db.Connection")

// heldConnection returns the transaction or single connection that db is tied
// to. Asking the pool for a second one from there can wait for ever.
func heldConnection(db *gorm.DB) (conn sqlx.Querier, held bool) {
	switch conn := db.Statement.ConnPool.(type) {
	case *gorm.PreparedStmtTX:
		return conn.Tx, true
	case *sql.Conn, gorm.TxCommitter:
		return conn, true
	}
	return nil, false
}

func poolOf(db *gorm.DB) (*sql.DB, sqlx.Dialect, error) {
	dialect, err := sqlx.ParseDialect(db.Name())
	if err != nil {
		return nil, "", err
	}
	if _, held := heldConnection(db); held {
		return nil, "", errHeldConnection
	}
	pool, err := db.DB()
	return pool, dialect, err
}
