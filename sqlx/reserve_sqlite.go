package sqlx

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync/atomic"
)

// sqliteCounter is a row that holds the next free position. A rollback puts the
// row back, so the counter also remembers how far it has got.
type sqliteCounter struct {
	db         database
	table      string
	given      atomic.Int64 // the end of the highest run handed out
	committing turn         // queues goroutines fairly, which SQLite's busy handler does not
}

func (c *sqliteCounter) creationScript() []string {
	return []string{
		c.db.createTable(c.table, "id integer PRIMARY KEY CHECK (id = 1), next_position bigint NOT NULL"),
		c.db.insertMissing(c.table, "id, next_position", "(1, 0)"),
	}
}

// take starts with a write. After a read, a transaction that meets another
// writer would fail at once, whatever its busy timeout.
func (c *sqliteCounter) take(ctx context.Context, tx Querier, d draw) ([]run, error) {
	query := c.db.statement(`UPDATE %s SET next_position = (max(next_position, ?) + ?) / ? * ? + ?
		RETURNING next_position`, c.table)
	for {
		end, err := queryInt64(ctx, tx, query, max(d.atLeast, c.given.Load()), d.align-1, d.align, d.align, d.n)
		if err != nil {
			return nil, c.explain(err)
		}
		// While this waited for the lock, its holder may have drawn and rolled back.
		if given := c.given.Load(); given <= end-d.n && c.given.CompareAndSwap(given, end) {
			return []run{{end - d.n, end}}, nil
		}
	}
}

func (c *sqliteCounter) commit(ctx context.Context, d draw) (runs []run, err error) {
	err = c.committing.run(ctx, func() error {
		return c.db.durably(ctx, func(conn Querier) error {
			runs, err = c.take(ctx, conn, d)
			return err
		})
	})
	return runs, err
}

func (c *sqliteCounter) check(ctx context.Context) error {
	_, err := queryInt64(ctx, c.db.pool, c.db.statement("SELECT next_position FROM %s", c.table))
	return c.explain(err)
}

func (c *sqliteCounter) explain(err error) error {
	if errors.Is(err, sql.ErrNoRows) {
		return fmt.Errorf("the table %s has lost its row", c.table)
	}
	return err
}
