// Package reserve keeps the Suid counter and the rows of leased nodes in a database.
//
// [Open] finds or creates a feature's tables. A [Counter] draws Suid positions from them,
// and keeps from going back when the database does. All that differs between databases
// is behind the backend interface, in one file for each.
package reserve

import (
	"cmp"
	"context"
	"database/sql"
	"log/slog"
	"strings"

	"github.com/idmint/idmint/internal/dialect"
)

// backend is all that differs between databases.
type backend interface {
	traits() Traits

	// describe returns the columns that fill in s. They read none of the library's tables,
	// and work on the engines that checkEngine refuses too.
	describe(db *Database, s *server) []Column

	// checkEngine refuses a server on which IDs would repeat.
	checkEngine(ctx context.Context, db *Database, version string) error

	hazards(f Feature) []hazard

	isReadOnly(ctx context.Context, db *Database) (bool, error)

	classify(err error) failure

	storeSQL(db *Database) storeSQL
}

// failure is why a statement failed.
type failure int

const (
	otherFailure failure = iota
	conflict             // it lost to another session, and may be repeated
	lockTimeout          // it waited for a lock for as long as the session allows
	denied               // the role lacks a privilege
	missing              // it names a missing table or column, or one of another type
)

// Traits are a backend's fixed facts and pieces of SQL.
type Traits struct {
	Now          string // the Unix millisecond, which moves during a transaction
	DurableWhere string // follows the WHERE clause of a statement that must wait for the disk
	ErrorsAbort  bool   // a failed statement fails its whole transaction

	version       string // the server's version
	cluster       string // for the fields of server that have these names, if the database has such things
	unusualReads  string
	tableOptions  string // follows the columns in CREATE TABLE
	insertMissing string // makes an INSERT that skips existing keys, from "INTO ..."
	schemaGrant   string // lets a role use a schema, from the two names
	quoteRole     func(name string) string
	alterLevel    sql.IsolationLevel
	afterUse      []string // end a transaction that a statement may have started by itself

	// alter runs a script of DDL, which other processes may be running too.
	alter func(ctx context.Context, tx dialect.Querier, script ...string) error

	// makeDurable, if it is set, makes a connection's commits wait for the disk until restore is called.
	makeDurable func(ctx context.Context, conn *sql.Conn) (restore func(), err error)
}

var backends = map[*dialect.Dialect]backend{dialect.Postgres: postgres{}, dialect.MySQL: mysql{}, dialect.SQLite: sqlite{}}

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

func newDatabase(pool *sql.DB, d *dialect.Dialect, f Feature, options Options) *Database {
	return &Database{Pool: pool, Dialect: d, backend: backends[d], feature: f, options: options}
}

// server is what a connection says of itself.
type server struct {
	version string

	// schema holds, or is to hold, the library's tables. It is quoted, and qualifies every
	// name, since a user's transaction may have changed its search path or default database.
	schema      sql.NullString
	database    sql.NullString // its name, or the path of a SQLite file
	hasSettings bool
	role        string // as GRANT names it

	cluster        sql.NullString // identifies the cluster, if several servers accept writes
	unusualReads   bool           // by default, a plain SELECT locks rows, or sees uncommitted ones
	hazards        []sql.NullBool // whether each of the backend's hazards is present
	schemaVersion  sql.NullInt64
	setting, probe sql.NullInt64
}

// Name returns the qualified name of one of the library's objects.
func (db *Database) Name(object string) string {
	if !db.server.schema.Valid {
		return object
	}
	return db.server.schema.String + "." + object
}

// Traits returns the facts of the database's backend.
func (db *Database) Traits() Traits { return db.backend.traits() }

// Version returns the feature's schema version, as Open found it.
func (db *Database) Version() int64 { return db.server.schemaVersion.Int64 }

// IsMissing reports whether a statement failed because it names a missing table or column.
func (db *Database) IsMissing(err error) bool { return db.failedAs(err, missing) }

func (db *Database) failedAs(err error, kind failure) bool {
	return err != nil && db.backend.classify(err) == kind
}

// IsReadOnly also reports a MySQL replica that would let an administrator write.
func (db *Database) IsReadOnly(ctx context.Context) (bool, error) {
	return db.backend.isReadOnly(ctx, db)
}

func (db *Database) logger() *slog.Logger { return cmp.Or(db.options.Logger, slog.Default()) }

// onConnection runs work on a connection from the pool, outside any transaction.
func (db *Database) onConnection(ctx context.Context, work func(dialect.Querier) error) error {
	conn, err := db.Pool.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	return cmp.Or(work(conn), dialect.ExecAll(ctx, conn, db.Traits().afterUse...))
}

// InTransaction runs work in a transaction, and commits it.
func (db *Database) InTransaction(ctx context.Context, level sql.IsolationLevel, work func(dialect.Querier) error) error {
	conn, err := db.Pool.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	if makeDurable := db.Traits().makeDurable; makeDurable != nil {
		restore, err := makeDurable(ctx, conn)
		if err != nil {
			return err
		}
		defer restore()
	}
	tx, err := conn.BeginTx(ctx, &sql.TxOptions{Isolation: level})
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // it fails after a commit
	if err := work(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// Column is an SQL expression, and where its value goes.
type Column struct {
	Expression string
	Into       any
}

// Read selects one row in tx or, if that is nil, on a connection from the pool.
func (db *Database) Read(ctx context.Context, tx dialect.Querier, columns ...Column) error {
	if tx == nil {
		return db.onConnection(ctx, func(conn dialect.Querier) error { return db.Read(ctx, conn, columns...) })
	}
	return queryRow(ctx, tx, "SELECT ", columns, "")
}

// queryRow runs a statement that has the columns between head and tail. Unlike database/sql's,
// it runs the statement to its end, which is where SQLite commits it or fails to.
func queryRow(ctx context.Context, q dialect.Querier, head string, columns []Column, tail string, args ...any) error {
	expressions, into := make([]string, len(columns)), make([]any, len(columns))
	for i, c := range columns {
		expressions[i], into[i] = c.Expression, c.Into
	}
	found := sql.ErrNoRows
	err := eachRow(ctx, q, head+strings.Join(expressions, ", ")+tail, args, func(rows *sql.Rows) error {
		found = nil
		return rows.Scan(into...)
	})
	return cmp.Or(err, found)
}

func eachRow(ctx context.Context, q dialect.Querier, query string, args []any, scan func(*sql.Rows) error) error {
	rows, err := q.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// ChangedRow reports whether a statement changed exactly one row.
func ChangedRow(result sql.Result, err error) (bool, error) {
	if err != nil {
		return false, err
	}
	n, err := result.RowsAffected()
	return n == 1, err
}
