package sqlx

import (
	"context"
	"database/sql"
	"fmt"
	"strings"
)

// Dialect is a family of databases. Its values are the names of GORM's dialectors.
type Dialect string

// The supported dialects. MySQL includes MariaDB.
const (
	Postgres Dialect = "postgres"
	MySQL    Dialect = "mysql"
	SQLite   Dialect = "sqlite"
)

// ParseDialect returns the dialect with the given name. It also knows the usual
// names of drivers and products, such as "pgx", "sqlite3" and "mariadb".
func ParseDialect(name string) (Dialect, error) {
	switch strings.ToLower(name) {
	case "postgres", "postgresql", "pgx":
		return Postgres, nil
	case "mysql", "mariadb":
		return MySQL, nil
	case "sqlite", "sqlite3":
		return SQLite, nil
	}
	return "", unsupportedDialect(Dialect(name))
}

func (d Dialect) check() error {
	if d != Postgres && d != MySQL && d != SQLite {
		return unsupportedDialect(d)
	}
	return nil
}

func unsupportedDialect(d Dialect) error {
	return fmt.Errorf("sqlx: unsupported dialect %q: use postgres, mysql or sqlite", string(d))
}

// quote makes a user's table or column name safe to put in a statement. A dot
// separates a qualifier, as in "billing.invoices".
func (d Dialect) quote(name string) (string, error) {
	// SQLite reads an unknown name in double quotes as a string, which hides typos.
	mark := "`"
	if d == Postgres {
		mark = `"`
	}
	parts := strings.Split(name, ".")
	for i, part := range parts {
		if part == "" || strings.ContainsRune(part, 0) {
			return "", fmt.Errorf("sqlx: %q is not a table or column name", name)
		}
		parts[i] = mark + strings.ReplaceAll(part, mark, mark+mark) + mark
	}
	return strings.Join(parts, "."), nil
}

// Querier runs statements. [*sql.DB], [*sql.Conn], [*sql.Tx] and GORM's
// connection pools implement it.
type Querier interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}
