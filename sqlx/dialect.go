package sqlx

import (
	"fmt"
	"slices"
	"strings"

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
	lower := strings.ToLower(name)
	for _, d := range dialect.All {
		if d.Name == lower || slices.Contains(d.Aliases, lower) {
			return Dialect(d.Name), nil
		}
	}
	return "", Dialect(name).unsupported()
}

func (d Dialect) facts() (*dialect.Dialect, error) {
	if facts := dialect.OfGORM(string(d)); facts.Name != "" {
		return facts, nil
	}
	return nil, d.unsupported()
}

func (d Dialect) unsupported() error {
	return fmt.Errorf("sqlx: unsupported dialect %q: use %s, %s or %s", d, Postgres, MySQL, SQLite)
}

// Querier runs statements: it has the ExecContext, QueryContext and QueryRowContext
// methods of [*database/sql.Tx]. So do a Conn, a DB and GORM's connection pools.
type Querier = dialect.Querier
