// Package reserve keeps counters and the rows of leased nodes in a database.
//
// [Open] finds or creates a feature's tables. A [Counter] draws positions from them,
// and a guard keeps the Suid counter from going back when the database does. All that
// differs between databases is behind the backend interface, in one file for each.
package reserve

import (
	"context"
	"database/sql"
	"fmt"
	"log/slog"
	"strings"

	"github.com/idmint/idmint/internal/dialect"
)

// backend is all that differs between databases.
type backend interface {
	traits() traits

	// describe returns the columns that fill in s. They read none of the library's tables.
	describe(db *Database, s *server) []column

	// checkVersion refuses a server on which IDs would repeat.
	checkVersion(version string) error

	hazards(f Feature) []hazard

	// read selects one row outside any transaction.
	read(ctx context.Context, pool *sql.DB, columns []column) error

	isReadOnly(ctx context.Context, db *Database) (bool, error)

	// create runs a script of DDL, which other processes may be running too.
	create(ctx context.Context, db *Database, script []string) error

	// durably runs work so that each of its statements is on disk afterwards.
	durably(ctx context.Context, conn *sql.Conn, work func(Querier) error) error

	// isContention reports whether a statement failed for a passing reason, and may be repeated.
	isContention(err error) bool

	// isDenied reports whether a statement failed for lack of a privilege.
	isDenied(err error) bool

	// isMismatch reports whether a statement names a missing table or column, or one of another type.
	isMismatch(err error) bool

	counter(db *Database) counter
	guardSQL(db *Database) guardSQL

	// storeBeside is an expression for the schema of a table, if that schema has another store.
	storeBeside(db *Database, quotedTable string) string
}

// traits are a backend's fixed facts and pieces of SQL.
type traits struct {
	version       string // the server's version
	now           string // the Unix millisecond, which moves during a transaction
	random        string // a random number
	tableOptions  string // follows the columns in CREATE TABLE
	insertMissing string // makes an INSERT that skips existing keys, from "INTO ..."
	durableWhere  string // follows the WHERE clause of a statement that must wait for the disk
	oneWriter     bool   // a transaction that writes blocks all other connections' writes
	errorsAbort   bool   // a failed statement fails its whole transaction
}

var backends = map[*dialect.Dialect]backend{dialect.Postgres: postgres{}, dialect.MySQL: mysql{}, dialect.SQLite: sqlite{}}

// Querier has the methods of sqlx.Querier that this package uses.
type Querier interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// Database is a pool, and one feature's tables in it.
type Database struct {
	Pool    *sql.DB
	Dialect *dialect.Dialect
	backend backend
	feature Feature
	options Options
	server  server // as Open found it
	created bool   // Open made the tables
}

// server is what a connection says of itself.
type server struct {
	version string

	// schema holds, or is to hold, the library's tables. It is quoted, and qualifies every
	// name, since a user's transaction may have changed its search path or default database.
	schema      sql.NullString
	schemaHex   sql.NullString // its name in UTF-8, for MySQL's catalog
	hasSettings bool
	rivals      sql.NullString // a JSON array of other schemas with this feature, whose writers may share tables with ours
	role        string         // as GRANT names it

	cluster       sql.NullString // identifies the cluster, if several servers accept writes
	readsLock     bool           // by default, a plain SELECT in a transaction locks rows
	hazards       []sql.NullBool // whether each of the backend's hazards is present
	schemaVersion sql.NullInt64
	setting       sql.NullInt64
	counterRead   sql.NullInt64 // the result of the counter's probe
}

// Name returns the qualified name of one of the library's objects.
func (db *Database) Name(object string) string {
	if !db.server.schema.Valid {
		return object
	}
	return db.server.schema.String + "." + object
}

// statement fills in a statement that has %s for object and question marks for arguments.
func (db *Database) statement(format, object string) string {
	return fmt.Sprintf(db.Dialect.Bind(format), db.Name(object))
}

func (db *Database) logger() *slog.Logger {
	if db.options.Logger == nil {
		return slog.Default()
	}
	return db.options.Logger
}

// Durably runs work on one connection, and returns once its statements are on disk.
// No transaction spans them, so a process that is paused between two holds no lock.
func (db *Database) Durably(ctx context.Context, work func(Querier) error) error {
	conn, err := db.Pool.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	return db.backend.durably(ctx, conn, work)
}

func (db *Database) inTransaction(ctx context.Context, level sql.IsolationLevel, work func(Querier) error) error {
	tx, err := db.Pool.BeginTx(ctx, &sql.TxOptions{Isolation: level})
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // it fails after a commit
	if err := work(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// column is an SQL expression, and where its value goes.
type column struct {
	expression string
	into       any
}

// read selects one row in tx or, if that is nil, on a connection from the pool.
func (db *Database) read(ctx context.Context, tx Querier, columns ...column) error {
	if tx == nil {
		return db.backend.read(ctx, db.Pool, columns)
	}
	return queryRow(ctx, tx, "SELECT ", columns, "")
}

// queryRow runs a statement that has the columns between head and tail. Unlike
// QueryRow it runs the statement to its end, which is where SQLite commits it or fails to.
func queryRow(ctx context.Context, q Querier, head string, columns []column, tail string, args ...any) error {
	expressions, into := make([]string, len(columns)), make([]any, len(columns))
	for i, c := range columns {
		expressions[i], into[i] = c.expression, c.into
	}
	rows, err := q.QueryContext(ctx, head+strings.Join(expressions, ", ")+tail, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	err = sql.ErrNoRows
	for rows.Next() {
		err = rows.Scan(into...)
	}
	if failed := rows.Err(); failed != nil {
		return failed
	}
	return err
}

// execAll returns work that runs each statement of script.
func execAll(ctx context.Context, script ...string) func(Querier) error {
	return func(q Querier) error {
		for _, statement := range script {
			if _, err := q.ExecContext(ctx, statement); err != nil {
				return err
			}
		}
		return nil
	}
}

func changedRow(result sql.Result, err error) (bool, error) {
	if err != nil {
		return false, err
	}
	n, err := result.RowsAffected()
	return n == 1, err
}
