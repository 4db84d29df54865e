// Package reserve keeps counters and the rows of leased nodes in a database.
package reserve

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"iter"

	"github.com/idmint/idmint/internal/dialect"
)

// backend is all that differs between databases.
type backend interface {
	traits() traits

	// locate returns the quoted schema that holds, or is to hold, the library's tables.
	locate(ctx context.Context, pool *sql.DB) (sql.NullString, error)

	hasTable(ctx context.Context, db *Database, table string) (bool, error)

	// create runs a script of DDL, which other processes may be running too.
	create(ctx context.Context, db *Database, script []string) error

	// durably runs work so that each of its statements is on disk afterwards.
	durably(ctx context.Context, conn *sql.Conn, work func(Querier) error) error

	// isContention reports whether a statement lost to another session, and may be repeated.
	isContention(err error) bool

	counter(db *Database, f Feature) counter
}

// traits are a backend's fixed facts and pieces of SQL.
type traits struct {
	now           string // the Unix millisecond, which moves during a transaction
	tableOptions  string // follows the columns in CREATE TABLE
	insertMissing string // makes an INSERT that skips existing keys, from "INTO ..."
	durableWhere  string // follows the WHERE clause of a statement that must wait for the disk
	oneWriter     bool   // a transaction that writes blocks all other connections' writes
}

var backends = map[*dialect.Dialect]backend{dialect.Postgres: postgres{}, dialect.MySQL: mysql{}, dialect.SQLite: sqlite{}}

// Querier has the methods of sqlx.Querier.
type Querier interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// Database is a pool, and the schema in it that holds the library's tables.
type Database struct {
	Pool    *sql.DB
	Dialect *dialect.Dialect
	backend backend

	// schema qualifies every name, since a user's transaction may have changed its
	// search path or its default database.
	schema string
}

// Open finds the schema of the library's tables.
func Open(ctx context.Context, pool *sql.DB, d *dialect.Dialect) (*Database, error) {
	if pool == nil {
		return nil, errors.New("the *sql.DB is nil")
	}
	schema, err := backends[d].locate(ctx, pool)
	if err == nil && !schema.Valid {
		err = errors.New("the connection has no current schema or database")
	}
	return &Database{pool, d, backends[d], schema.String}, err
}

func (db *Database) name(object string) string { return db.schema + "." + object }

// statement fills in a statement that has %s for object and question marks for arguments.
func (db *Database) statement(format, object string) string {
	return fmt.Sprintf(db.Dialect.Bind(format), db.name(object))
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

// counter hands out positions, in rising order and never twice. On a server, drawing in a
// user's transaction holds no lock that others need, and ignores the transaction's snapshot.
type counter interface {
	creationScript() []string

	// Take draws in the caller's transaction.
	Take(ctx context.Context, tx Querier, d Draw) ([]Run, error)

	// commit draws on a connection of its own, and waits for the disk.
	commit(ctx context.Context, d Draw) ([]Run, error)

	// Check reads the counter without moving it.
	Check(ctx context.Context) error
}

// Counter is a feature's counter. The feature turns its positions into IDs.
type Counter struct {
	counter
	db *Database
}

// Counter returns the counter of f.
func (db *Database) Counter(f Feature) *Counter { return &Counter{db.backend.counter(db, f), db} }

// Commit draws on a connection from the pool, and waits for the disk.
func (c *Counter) Commit(ctx context.Context, d Draw) (runs []Run, err error) {
	err = Bounded(ctx, func(ctx context.Context) error {
		return c.db.Retry(ctx, func() error {
			runs, err = c.commit(ctx, d)
			return err
		})
	})
	return runs, err
}

// Draw asks for N positions or more, none below AtLeast, that start at a
// multiple of Align. If N is zero it only moves the counter up to AtLeast.
type Draw struct{ AtLeast, N, Align int64 }

// Run is the positions from First up to, and not including, End.
type Run struct{ First, End int64 }

// Positions yields the first n positions of runs, each with its index.
func Positions(runs []Run, n int) iter.Seq2[int, int64] {
	return func(yield func(int, int64) bool) {
		i := 0
		for _, r := range runs {
			for position := r.First; position < r.End; position++ {
				if i == n || !yield(i, position) {
					return
				}
				i++
			}
		}
	}
}
