// Package sqlfunc holds the SQL that runs inside a user's database, and installs
// it: the functions, the default that makes keys, and the check of an enum. Each
// database has a Go file and a directory of SQL.
package sqlfunc

import (
	"cmp"
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"hash/fnv"
	"strings"
	"time"

	"github.com/idmint/idmint/internal/ctxlock"
	"github.com/idmint/idmint/internal/dialect"
)

// Backend is what differs between databases.
type Backend interface {
	// Functions returns what creates the functions: statements for a driver, and a
	// script for the database's own client.
	Functions() (statements []string, script string, err error)

	// Default returns statements that need no connection, and find the lease's tables by their plain names.
	Default(c Column) (install, remove []string, err error)

	// apply carries out a plan while no other installer runs. On a server it gives up quickly on a table's lock.
	apply(ctx context.Context, db *sql.DB, plan Plan) error

	// These read the database, and return the statements that make their change there.
	InstallFunctions(ctx context.Context, q dialect.Querier) ([]string, error)
	InstallDefault(ctx context.Context, q dialect.Querier, c Column, leasePrefix string, nodeBits int) ([]string, error)
	RemoveDefault(ctx context.Context, q dialect.Querier, c Column) ([]string, error)
	alterCheck(ctx context.Context, q dialect.Querier, c Column, change checkChange) ([]string, error)

	// constraints returns text that has the table's CHECK constraints as CREATE TABLE writes them.
	constraints(ctx context.Context, q dialect.Querier, c Column) (string, error)
}

// Plan reads a database, and returns the statements that make a change there.
type Plan func(ctx context.Context, q dialect.Querier) ([]string, error)

// Apply plans once with no lock, so that having nothing to do blocks no one and needs no privilege.
func Apply(ctx context.Context, b Backend, db *sql.DB, plan Plan) error {
	if db == nil {
		return errors.New("the *sql.DB is nil")
	}
	if statements, err := plan(ctx, db); err != nil || statements == nil {
		return err
	}
	// A change that simply waited for a table's lock would make every new query of the table wait too.
	for {
		err := b.apply(ctx, db, plan)
		if err == nil || !isLockTimeout(err) {
			return err
		}
		if ended := ctxlock.Sleep(ctx, time.Second); ended != nil {
			return fmt.Errorf("%w: %w", ended, err)
		}
	}
}

// run runs the plan's statements between those of before and after.
func (p Plan) run(ctx context.Context, q dialect.Querier, before, after []string) error {
	if err := dialect.ExecAll(ctx, q, before...); err != nil {
		return err
	}
	statements, err := p(ctx, q)
	if err != nil {
		return err
	}
	return dialect.ExecAll(ctx, q, append(statements, after...)...)
}

var backends = map[*dialect.Dialect]Backend{dialect.Postgres: postgres{}, dialect.MySQL: mysql{}, dialect.SQLite: sqlite{}}

// For returns the backend of a supported dialect.
func For(d *dialect.Dialect) Backend { return backends[d] }

const scriptHeader = "-- The SQL functions of idmint. It is safe to run this again.\n"

// Each file is one statement. The servers' files are ASCII, so that no client's character set can
// change them. Their literals ignore session settings: backslashes only in PostgreSQL's E strings,
// and a hex literal for MySQL's empty string, which MariaDB can be told to read as NULL.
//
//go:embed */*.sql
var files embed.FS

// source returns a file of a dialect's directory, with its placeholders replaced.
func source(d *dialect.Dialect, name string, placeholdersAndValues ...string) string {
	text, _ := files.ReadFile(d.Name + "/" + name + ".sql") // the tests run every embedded file
	return strings.NewReplacer(placeholdersAndValues...).Replace(strings.TrimSpace(string(text)))
}

// Column is a column of a user's table.
type Column struct {
	schema, table, name     string // as given; schema may be empty
	quotedTable, quotedName string
	prefix                  string // the quoted schema and a dot, or empty
}

// NewColumn takes a table, which may be "schema.table", and a column.
func NewColumn(d *dialect.Dialect, table, column string) (Column, error) {
	quotedTable, badTable := d.Quote(table)
	quotedName, badName := d.Quote(column)
	c := Column{table: table, name: column, quotedTable: quotedTable, quotedName: quotedName}
	if schema, rest, qualified := strings.Cut(table, "."); qualified {
		quotedSchema, _ := d.Quote(schema) // a bad one makes the table's name bad too
		c.schema, c.table, c.prefix = schema, rest, quotedSchema+"."
	}
	if strings.Contains(c.table+column, ".") {
		return c, fmt.Errorf(`%q and %q have too many dots: write "table" or "schema.table", and "column"`, table, column)
	}
	return c, cmp.Or(badTable, badName)
}

// objectName returns a name that needs no quotes and fits every database's limit.
func objectName(prefix string, parts ...string) string {
	hash := fnv.New64a()
	hash.Write([]byte(strings.Join(parts, "\x00")))
	return fmt.Sprintf("%s%016x", prefix, hash.Sum64())
}

const defaultPrefix = "idmint_default_"

// isLockTimeout knows the codes of PostgreSQL and MySQL. Not every driver has the former in its text.
func isLockTimeout(err error) bool {
	var failure interface{ SQLState() string }
	return strings.Contains(err.Error(), "55P03") || strings.Contains(err.Error(), "Error 1205") ||
		errors.As(err, &failure) && failure.SQLState() == "55P03"
}
