// Package dialect holds the facts that differ between databases, in one file for
// each. Other packages read these facts, and never compare a database's name.
package dialect

import (
	"context"
	"database/sql"
	"fmt"
	"strings"
)

// Dialect describes one family of databases.
type Dialect struct {
	Name    string   // as GORM's dialector and sqlx.Dialect have it
	Aliases []string // the names of its drivers and products

	Columns      map[Storage]string // the column type for each way to store an ID
	NullableKeys bool               // a primary key accepts NULL unless it is declared NOT NULL
	LooseTypes   bool               // a column of any declared type holds any value
	OneWriter    bool               // a transaction that writes blocks all other connections' writes
	Upserts      Upserts

	quoteMark string
}

// Upserts describes an INSERT with a conflict clause, and the catalog of unique indexes.
type Upserts struct {
	IgnoresTarget  bool   // the clause covers every unique index
	ChecksKeyFirst bool   // it checks the primary key before the other indexes
	SentValue      string // the inserted row's value of the column ?
	LatestRead     string // ends a SELECT that must see rows newer than the transaction's snapshot
	NewIDRead      string // ends the first SELECT for new IDs, which must not lock

	// Abort is set if the clause has no WHERE. It raises an error that IsAbort knows if
	// its first ? is true, and otherwise equals its second.
	Abort   string
	IsAbort func(error) bool

	// A catalog query may use @table, its name as the strings @quoted, @schema and @name,
	// and @constraint. Its columns have the names that MySQL's SHOW gives them.
	IndexesQuery    string   // the parts of each unique index but the key, in the order of checking
	ConstraintQuery string   // the parts of one constraint
	ColumnsQuery    string   // the columns, and their types if a type may round a value
	CastNames       []string // pairs of a type's name in the catalog and its name in CAST
}

// Storage is the form in which a database holds an ID.
type Storage string

// The values are also GORM's data types for these columns.
const (
	// GORM would make a key of type "int" auto-increment, and overwrite the ID
	// with LastInsertId. It leaves one of type "bigint" alone. So does SQLite,
	// where a key declared integer would count up by itself.
	Integer Storage = "bigint"
	UUID    Storage = "uuid"

	// Reference holds a prefix, an underscore and an ID's stored value.
	Reference Storage = "varchar(53)"
)

func columns(uuid string) map[Storage]string {
	return map[Storage]string{Integer: string(Integer), UUID: uuid, Reference: string(Reference)}
}

// All lists the supported dialects.
var All = []*Dialect{Postgres, MySQL, SQLite}

// other describes a GORM dialector that is none of All. Keys that need no
// database work there, in columns of standard SQL.
var other = &Dialect{
	Columns:   columns("char(36)"),
	Upserts:   Upserts{SentValue: "excluded.?"},
	quoteMark: `"`,
}

// OfGORM returns the dialect of a GORM dialector. For one that is not supported,
// the result has no Name.
func OfGORM(name string) *Dialect {
	for _, d := range All {
		if d.Name == name {
			return d
		}
	}
	return other
}

// Quote makes a user's table or column name safe to put in a statement. A dot
// separates a qualifier, as in "billing.invoices".
func (d *Dialect) Quote(name string) (string, error) {
	parts := strings.Split(name, ".")
	for i, part := range parts {
		if part == "" || strings.ContainsRune(part, 0) {
			return "", fmt.Errorf("%q is not a table or column name", name)
		}
		parts[i] = d.quoteMark + strings.ReplaceAll(part, d.quoteMark, d.quoteMark+d.quoteMark) + d.quoteMark
	}
	return strings.Join(parts, "."), nil
}

// Querier is sqlx.Querier.
type Querier interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// ExecAll runs statements in order, and stops at the first that fails.
func ExecAll(ctx context.Context, q Querier, statements ...string) error {
	for _, statement := range statements {
		if _, err := q.ExecContext(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}
