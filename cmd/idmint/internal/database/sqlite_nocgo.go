//go:build !cgo

package database

import (
	"database/sql"
	"errors"
)

func openSQLite(string, bool) (*sql.DB, error) {
	return nil, errors.New("SQLite needs cgo, and this idmint was built without it: build it with CGO_ENABLED=1 and a C compiler, or give a postgres:// or mysql:// URL")
}
