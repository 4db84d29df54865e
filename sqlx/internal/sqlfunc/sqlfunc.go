// Package sqlfunc installs the SQL functions. Each database has a Go file and a directory of SQL.
package sqlfunc

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"strings"

	"github.com/idmint/idmint/internal/dialect"
)

// Backend is what differs between databases.
type Backend struct {
	Statements []string // create the functions through a driver
	Script     string   // creates them through the database's own client
	NoScript   error    // why there is neither
	Install    func(ctx context.Context, db *sql.DB) error
}

var backends = map[*dialect.Dialect]func() Backend{dialect.Postgres: postgres, dialect.MySQL: mysql, dialect.SQLite: sqlite}

// For returns the backend of the dialect with this name.
func For(name string) (Backend, error) {
	d, err := dialect.Named(name)
	if err != nil {
		return Backend{}, fmt.Errorf("sqlx: %w", err)
	}
	return backends[d](), nil
}

const scriptHeader = "-- The SQL functions of idmint. It is safe to run this again.\n"

// Each file is one statement. The servers' files are ASCII, so that no client's character set can
// change them. Their literals ignore session settings: backslashes only in PostgreSQL's E strings,
// and a hex literal for MySQL's empty string, which MariaDB can be told to read as NULL.
//
//go:embed */*.sql
var files embed.FS

// source returns the file of this name in a dialect's directory.
func source(d *dialect.Dialect, name string) string {
	text, _ := files.ReadFile(d.Name + "/" + name + ".sql") // the tests run every embedded file
	return strings.TrimSpace(string(text))
}
