// Package reserve keeps the Suid counter and the rows of leased nodes in a database.
//
// [OpenStore] and [OpenNodes] find or create their tables. A [Counter] draws Suid positions,
// and keeps from going back when the database does. All that differs between databases
// is in a backend, with one file for each.
package reserve

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/idmint/idmint/internal/ctxlock"
	"github.com/idmint/idmint/internal/dialect"
)

// backend is all that differs between databases.
type backend struct {
	now          string // the Unix millisecond, which moves during a transaction
	version      string // the server's version
	cluster      string // for the fields of server that have these names, if the database has such things
	unusualReads string

	// describe returns the columns that fill in s. They read none of the library's tables,
	// and work on the engines that checkEngine refuses too.
	describe    func(db *Database, s *server) []column
	checkEngine func(ctx context.Context, db *Database, version string) error // refuses a server on which IDs would repeat
	hazards     func(table string) []hazard
	isReadOnly  func(ctx context.Context, db *Database) (bool, error)
	classify    func(err error) failure

	isolation   sql.IsolationLevel // of the library's own transactions
	errorsAbort bool               // a failed statement fails its whole transaction
	afterUse    []string           // end a transaction that a statement may have started by itself
	// makeDurable, if it is set, makes a connection's commits wait for the disk until restore is called.
	makeDurable func(ctx context.Context, conn *sql.Conn) (restore func(), err error)

	// alter runs a script of DDL, which other processes may be running too.
	alter         func(ctx context.Context, tx dialect.Querier, script ...string) error
	tableOptions  string // follows the columns in CREATE TABLE
	insertMissing string // makes an INSERT that skips existing keys, from "INTO ..."
	schemaGrant   string // lets a role use a schema, from the two names
	quoteRole     func(name string) string

	nodesOptions string // follows tableOptions for the table of nodes
	lockNode     string // locks and returns the first row in a range of the table %[1]s that is a given row, or is free at the time %[2]s
	extendNode   string // durably sets reserved_until in a given row of the table %s

	storeSQL func(db *Database) storeSQL

	// take gives positions in rising order and never twice, in at least one run, which is empty if d asks for
	// none. On a server it holds no lock that others need, and does not depend on the transaction's snapshot.
	take func(ctx context.Context, db *Database, tx dialect.Querier, d Draw) ([]Run, error)
}

var backends = map[*dialect.Dialect]*backend{dialect.Postgres: postgres, dialect.MySQL: mysql, dialect.SQLite: sqlite}

// Database is a pool, and one feature's tables in it.
type Database struct {
	Pool    *sql.DB
	Dialect *dialect.Dialect
	backend *backend
	feature Feature
	options Options
	server  server // as open found it
	created bool   // open made the tables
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
	hazards        []hazard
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

func (db *Database) logger() *slog.Logger { return cmp.Or(db.options.Logger, slog.Default()) }

// SpareTimeout limits work on a second connection that the caller can do without. A pool's statistics can
// count a free connection that another goroutine then takes, or that a proxy such as PgBouncer does not have.
const SpareTimeout = time.Second

// HasSpare reports whether a caller that is in a transaction may ask the pool for a second connection.
func (db *Database) HasSpare() bool {
	stats := db.Pool.Stats()
	return !db.Dialect.OneWriter && (stats.MaxOpenConnections == 0 || stats.InUse < stats.MaxOpenConnections)
}

// onConnection runs work on a connection from the pool, outside any transaction.
func (db *Database) onConnection(ctx context.Context, work func(dialect.Querier) error) error {
	conn, err := db.Pool.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	return cmp.Or(work(conn), dialect.ExecAll(ctx, conn, db.backend.afterUse...))
}

func (db *Database) inTransaction(ctx context.Context, work func(dialect.Querier) error) error {
	conn, err := db.Pool.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	if makeDurable := db.backend.makeDurable; makeDurable != nil {
		restore, err := makeDurable(ctx, conn)
		if err != nil {
			return err
		}
		defer restore()
	}
	level := db.backend.isolation
	if db.server.unusualReads { // any level but the default costs a statement
		level = sql.LevelRepeatableRead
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

// column is an SQL expression, and where its value goes.
type column struct {
	expression string
	into       any
}

// read selects one row in tx or, if that is nil, on a connection from the pool.
func (db *Database) read(ctx context.Context, tx dialect.Querier, columns ...column) error {
	if tx == nil {
		return db.onConnection(ctx, func(conn dialect.Querier) error { return db.read(ctx, conn, columns...) })
	}
	return queryColumns(ctx, tx, "SELECT ", columns)
}

func queryColumns(ctx context.Context, q dialect.Querier, head string, columns []column) error {
	expressions, into := make([]string, len(columns)), make([]any, len(columns))
	for i, c := range columns {
		expressions[i], into[i] = c.expression, c.into
	}
	return queryRow(ctx, q, head+strings.Join(expressions, ", "), nil, into...)
}

// queryRow, unlike database/sql's, runs the statement to its end, which is where SQLite commits it or fails to.
func queryRow(ctx context.Context, q dialect.Querier, query string, args []any, into ...any) error {
	found := sql.ErrNoRows
	err := eachRow(ctx, q, query, args, func(rows *sql.Rows) error {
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

// failure is why a statement failed.
type failure int

const (
	otherFailure failure = iota
	conflict             // it lost to another session, and may be repeated
	lockTimeout          // it waited for a lock for as long as the session allows
	denied               // the role lacks a privilege
	duplicate            // it inserts a key that exists
	refusedWrite         // the database is read-only
	missing              // it names a missing table or column, or one of another type
)

func (db *Database) failedAs(err error, kinds ...failure) bool {
	return err != nil && slices.Contains(kinds, db.backend.classify(err))
}

// byText recognises a driver's errors by their text, since the library imports no driver.
func byText(failures map[string]failure) func(error) failure {
	return func(err error) failure {
		for text, kind := range failures {
			if strings.Contains(err.Error(), text) {
				return kind
			}
		}
		return otherFailure
	}
}

// lockPatience is how long retry goes on after the session's own lock timeout has ended a
// statement. The lock may be the caller's, as when it has a SQLite transaction open.
const lockPatience = 15 * time.Second

// retry repeats work while it loses to other sessions.
func (db *Database) retry(ctx context.Context, work func() error) error {
	err := work()
	for start := time.Now(); db.failedAs(err, conflict) || db.failedAs(err, lockTimeout) && time.Since(start) < lockPatience; {
		lost := err
		if err = ctxlock.Sleep(ctx, rand.N(10*time.Millisecond)); err == nil {
			err = work()
		}
		if err != nil && ctx.Err() != nil {
			return fmt.Errorf("%w: %w", ctx.Err(), lost)
		}
	}
	return err
}
