package sqlx

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"
)

// reserveTimeout turns a wait that cannot end, such as for the one connection
// that the caller itself holds, into an error.
const reserveTimeout = 15 * time.Second

var errReserveTimeout = fmt.Errorf("no connection or lock came free in %v (inside a transaction, use FillTx)", reserveTimeout)

// bounded runs work under reserveTimeout.
func bounded(ctx context.Context, work func(context.Context) error) error {
	ctx, cancel := context.WithTimeoutCause(ctx, reserveTimeout, errReserveTimeout)
	defer cancel()
	err := work(ctx)
	if err != nil && errors.Is(context.Cause(ctx), errReserveTimeout) && !errors.Is(err, errReserveTimeout) {
		return fmt.Errorf("%w: %w", errReserveTimeout, err)
	}
	return err
}

// synchronousCommit is a PostgreSQL expression that makes the current
// transaction wait for the disk. It leaves any stronger setting alone.
const synchronousCommit = `CASE current_setting('synchronous_commit')
	WHEN 'off' THEN set_config('synchronous_commit', 'on', true) ELSE '' END`

// durably runs work on one connection, where each statement is on disk by the
// time durably returns. On PostgreSQL a statement that writes must also evaluate
// synchronousCommit. No transaction spans the statements, so a process that is
// paused between them holds no lock.
func (db database) durably(ctx context.Context, work func(Querier) error) error {
	conn, err := db.pool.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()

	switch db.dialect {
	case SQLite:
		// Drivers default to NORMAL, under which a power cut can undo a commit.
		var level int
		if err := conn.QueryRowContext(ctx, "PRAGMA synchronous").Scan(&level); err != nil {
			return err
		}
		defer conn.ExecContext(context.WithoutCancel(ctx), fmt.Sprint("PRAGMA synchronous = ", level)) //nolint:errcheck // failing leaves the safer level
		if _, err := conn.ExecContext(ctx, "PRAGMA synchronous = EXTRA"); err != nil {
			return err
		}
	case MySQL:
		err := work(conn)
		_, commitErr := conn.ExecContext(ctx, "COMMIT") // the session may have autocommit off
		if err != nil {
			return err
		}
		return commitErr
	}
	return work(conn)
}

func (db database) inTransaction(ctx context.Context, level sql.IsolationLevel, work func(Querier) error) error {
	tx, err := db.pool.BeginTx(ctx, &sql.TxOptions{Isolation: level})
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // it fails after a commit
	if err := work(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// retry repeats work while it loses to other sessions, for reserveTimeout at most.
func retry(ctx context.Context, work func() error) error {
	deadline := time.Now().Add(reserveTimeout)
	for {
		err := work()
		if err == nil || !isContention(err) || time.Now().After(deadline) {
			return err
		}
		if stopped := sleep(ctx, rand.N(10*time.Millisecond)); stopped != nil {
			return fmt.Errorf("%w: %w", stopped, err)
		}
	}
}

// isContention knows drivers' errors by their method or text, since the library
// imports no driver.
func isContention(err error) bool {
	var postgres interface{ SQLState() string }
	if errors.As(err, &postgres) {
		const serializationFailure, deadlock = "40001", "40P01"
		return postgres.SQLState() == serializationFailure || postgres.SQLState() == deadlock
	}
	for _, text := range []string{"database is locked", "database table is locked", "Error 1213", "Error 1020"} {
		if strings.Contains(err.Error(), text) {
			return true
		}
	}
	return false
}

func sleep(ctx context.Context, d time.Duration) error {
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
