package sqlx

import (
	"fmt"

	"github.com/idmint/idmint/internal/dialect"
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
	facts, err := dialect.Parse(name)
	if err != nil {
		return "", fmt.Errorf("sqlx: %w", err)
	}
	return Dialect(facts.Name), nil
}

func (d Dialect) facts() (*dialect.Dialect, error) {
	facts, err := dialect.Named(string(d))
	if err != nil {
		return nil, fmt.Errorf("sqlx: %w", err)
	}
	return facts, nil
}

// Querier runs statements: it has the ExecContext, QueryContext and QueryRowContext
// methods of [*database/sql.Tx]. So do a Conn, a DB and GORM's connection pools.
type Querier = dialect.Querier
