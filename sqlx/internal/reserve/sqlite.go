package reserve

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/idmint/idmint/internal/ctxlock"
)

type sqlite struct{}

func (sqlite) traits() traits {
	return traits{
		now:           "CAST(round((julianday('now') - 2440587.5) * 86400000) AS integer)",
		insertMissing: "INSERT %s ON CONFLICT DO NOTHING",
		oneWriter:     true,
	}
}

func (sqlite) locate(context.Context, *sql.DB) (sql.NullString, error) {
	return sql.NullString{String: "main", Valid: true}, nil
}

func (sqlite) hasTable(ctx context.Context, db *Database, table string) (bool, error) {
	n, err := queryInt64(ctx, db.Pool, "SELECT COUNT(*) FROM main.sqlite_master WHERE type = 'table' AND name = ?", table)
	return n > 0, err
}

func (sqlite) create(ctx context.Context, db *Database, script []string) error {
	return db.Durably(ctx, execAll(ctx, script))
}

// durably raises the level of syncing. Drivers default to NORMAL, under which a power cut can undo a commit.
func (sqlite) durably(ctx context.Context, conn *sql.Conn, work func(Querier) error) error {
	level, err := queryInt64(ctx, conn, "PRAGMA synchronous")
	if err != nil {
		return err
	}
	defer conn.ExecContext(context.WithoutCancel(ctx), fmt.Sprint("PRAGMA synchronous = ", level)) //nolint:errcheck // failing leaves the safer level
	if _, err := conn.ExecContext(ctx, "PRAGMA synchronous = EXTRA"); err != nil {
		return err
	}
	return work(conn)
}

func (sqlite) isContention(err error) bool {
	return mentions(err, "database is locked", "database table is locked")
}

func (sqlite) counter(db *Database, f Feature) counter {
	return &sqliteCounter{db: db, table: f.counter, committing: ctxlock.New()}
}

// sqliteCounter is a row that holds the next free position. A rollback puts the
// row back, so the counter also remembers how far it has got.
type sqliteCounter struct {
	db         *Database
	table      string
	given      atomic.Int64 // the end of the highest run handed out
	committing ctxlock.Lock // queues goroutines fairly, which SQLite's busy handler does not
}

func (c *sqliteCounter) creationScript() []string {
	return []string{
		c.db.createTable(c.table, "id integer PRIMARY KEY CHECK (id = 1), next_position bigint NOT NULL"),
		c.db.insertMissing(c.table, "id, next_position", "(1, 0)"),
	}
}

// Take starts with a write. After a read, a transaction that meets another
// writer would fail at once, whatever its busy timeout.
func (c *sqliteCounter) Take(ctx context.Context, tx Querier, d Draw) ([]Run, error) {
	query := c.db.statement(`UPDATE %s SET next_position = (max(next_position, ?) + ?) / ? * ? + ?
		RETURNING next_position`, c.table)
	for {
		end, err := queryInt64(ctx, tx, query, max(d.AtLeast, c.given.Load()), d.Align-1, d.Align, d.Align, d.N)
		if err != nil {
			return nil, c.explain(err)
		}
		// While this waited for the lock, its holder may have drawn and rolled back.
		if given := c.given.Load(); given <= end-d.N && c.given.CompareAndSwap(given, end) {
			return []Run{{end - d.N, end}}, nil
		}
	}
}

func (c *sqliteCounter) commit(ctx context.Context, d Draw) (runs []Run, err error) {
	if err := c.committing.Lock(ctx); err != nil {
		return nil, err
	}
	defer c.committing.Unlock()
	err = c.db.Durably(ctx, func(conn Querier) error {
		runs, err = c.Take(ctx, conn, d)
		return err
	})
	return runs, err
}

func (c *sqliteCounter) Check(ctx context.Context) error {
	_, err := queryInt64(ctx, c.db.Pool, c.db.statement("SELECT next_position FROM %s", c.table))
	return c.explain(err)
}

func (c *sqliteCounter) explain(err error) error {
	if errors.Is(err, sql.ErrNoRows) {
		return fmt.Errorf("the table %s has lost its row", c.table)
	}
	return err
}
