package reserve

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

// reserveTimeout turns a wait that cannot end, such as for the one connection
// that the caller itself holds, into an error.
const reserveTimeout = 15 * time.Second

var errReserveTimeout = fmt.Errorf("no connection or lock came free in %v (inside a transaction, use FillTx)", reserveTimeout)

// Bounded runs work under reserveTimeout.
func Bounded(ctx context.Context, work func(context.Context) error) error {
	ctx, cancel := context.WithTimeoutCause(ctx, reserveTimeout, errReserveTimeout)
	defer cancel()
	err := work(ctx)
	if err != nil && errors.Is(context.Cause(ctx), errReserveTimeout) && !errors.Is(err, errReserveTimeout) {
		return fmt.Errorf("%w: %w", errReserveTimeout, err)
	}
	return err
}

// mentions recognises a driver's error by its text, since the library imports no driver.
func mentions(err error, texts ...string) bool {
	return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(err.Error(), text) })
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

// Retry repeats work while it loses to other sessions, for reserveTimeout at most.
func (db *Database) Retry(ctx context.Context, work func() error) error {
	deadline := time.Now().Add(reserveTimeout)
	for {
		err := work()
		if err == nil || !db.backend.isContention(err) || time.Now().After(deadline) {
			return err
		}
		if stopped := Sleep(ctx, rand.N(10*time.Millisecond)); stopped != nil {
			return fmt.Errorf("%w: %w", stopped, err)
		}
	}
}

// Sleep waits for d, or returns the context's error.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// queryInt64 reads a statement's one value. Unlike QueryRow it runs the statement
// to its end, which is where SQLite commits it or fails to.
func queryInt64(ctx context.Context, q Querier, query string, args ...any) (n int64, err error) {
	rows, err := q.QueryContext(ctx, query, args...)
	if err != nil {
		return 0, err
	}
	defer rows.Close()
	err = sql.ErrNoRows
	for rows.Next() {
		err = rows.Scan(&n)
	}
	if failed := rows.Err(); failed != nil {
		return 0, failed
	}
	return n, err
}

func changedRow(result sql.Result, err error) (bool, error) {
	if err != nil {
		return false, err
	}
	n, err := result.RowsAffected()
	return n == 1, err
}

// execAll returns work that runs each statement of script.
func execAll(ctx context.Context, script []string) func(Querier) error {
	return func(q Querier) error {
		for _, statement := range script {
			if _, err := q.ExecContext(ctx, statement); err != nil {
				return err
			}
		}
		return nil
	}
}
