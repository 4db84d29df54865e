package sqlx

import (
	"database/sql/driver"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/idmint/idmint/internal/dialect"
	"github.com/idmint/idmint/internal/idtype"
	"github.com/idmint/idmint/types"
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

// ColumnType returns the type of a column that holds T, for use in CREATE TABLE.
// For a RONUUID, typed or not, it is uuid on PostgreSQL, char(36) on MySQL and MariaDB,
// and text on SQLite. It is varchar(53) for a [types.OneOf], and bigint for the rest.
//
// Declare a key NOT NULL as well: SQLite accepts NULL in such a primary key. In a MySQL table
// whose collation is Danish, add CHARACTER SET ascii to char(36), which then sorts as IDs do.
func ColumnType[T types.AnyID](d Dialect) (string, error) {
	facts, err := d.facts()
	if err := errors.Join(err, checkIDType[T]()); err != nil {
		return "", err
	}
	return facts.Columns[idtype.For[T]().Storage], nil
}

// checkIDType refuses a type that only has the methods of an ID, since its stored form is unknown.
func checkIDType[T types.AnyID]() error {
	if idtype.For[T]() == nil {
		return fmt.Errorf("sqlx: %T is not one of idmint's ID types: declare a typed ID, such as types.SuidOf[Order]", *new(T))
	}
	return nil
}

// Array makes ids one PostgreSQL array argument, as in "WHERE id = ANY($1)". Unlike
// a plain slice, it works under both the extended and the simple protocol, and so behind PgBouncer.
//
// A nil slice is an empty array, never NULL. An invalid ID fails the query with
// a [*types.Error].
func Array[T types.AnyID](ids []T) driver.Valuer {
	return idArray[T]{ids}
}

// idArray is a struct because drivers and ORMs take a slice apart.
type idArray[T types.AnyID] struct{ ids []T }

// IDs lets gormplugin check the elements, and keep masked ones' integers out of the log.
func (a idArray[T]) IDs() reflect.Value { return reflect.ValueOf(a.ids) }

// Value returns an array literal. No stored form needs escapes, but an empty one needs quotes.
// An error comes with an empty array, since GORM would make nil a test for NULL.
func (a idArray[T]) Value() (driver.Value, error) {
	if err := checkIDType[T](); err != nil {
		return "{}", err
	}
	elements := make([]string, len(a.ids))
	for i, id := range a.ids {
		stored, err := id.Value()
		if err != nil {
			return "{}", fmt.Errorf("sqlx: array element %d: %w", i, err)
		}
		elements[i] = fmt.Sprintf(`"%v"`, stored)
	}
	return "{" + strings.Join(elements, ",") + "}", nil
}
