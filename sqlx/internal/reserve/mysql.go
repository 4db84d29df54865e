package reserve

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

type mysql struct{}

func (mysql) traits() traits {
	return traits{
		now:           "TIMESTAMPDIFF(MICROSECOND, '1970-01-01 00:00:00', UTC_TIMESTAMP(6)) DIV 1000",
		tableOptions:  " ENGINE=InnoDB",
		insertMissing: "INSERT IGNORE %s",
	}
}

func (mysql) locate(ctx context.Context, pool *sql.DB) (schema sql.NullString, err error) {
	var version string
	err = pool.QueryRowContext(ctx, "SELECT CONCAT('`', REPLACE(DATABASE(), '`', '``'), '`'), VERSION()").Scan(&schema, &version)
	if err == nil {
		err = checkMySQLVersion(version)
	}
	return schema, err
}

func (mysql) hasTable(ctx context.Context, db *Database, table string) (bool, error) {
	n, err := queryInt64(ctx, db.Pool, "SELECT COUNT(*) FROM information_schema.tables WHERE table_schema = DATABASE() AND table_name = ?", table)
	return n > 0, err
}

func (mysql) create(ctx context.Context, db *Database, script []string) error {
	return db.Durably(ctx, execAll(ctx, script))
}

func (mysql) durably(ctx context.Context, conn *sql.Conn, work func(Querier) error) error {
	err := work(conn)
	_, commitErr := conn.ExecContext(ctx, "COMMIT") // the session may have autocommit off
	return cmp.Or(err, commitErr)
}

func (mysql) isContention(err error) bool { return mentions(err, "Error 1213", "Error 1020") }

func (mysql) counter(db *Database, f Feature) counter { return mysqlCounter{db, f.counter, f.grain} }

// mysqlCounter is the AUTO_INCREMENT value of a table, which ignores snapshots
// and rollbacks. One value, a ticket, stands for grain positions, so every run
// is aligned to that.
//
// A draw inserts rows and deletes them again, and the table stays empty. The key
// includes a random claim, so that no two sessions ever want the same row.
type mysqlCounter struct {
	db    *Database
	table string
	grain int64
}

const maxTicketsPerInsert = 256

func (c mysqlCounter) creationScript() []string {
	return []string{c.db.createTable(c.table, "ticket bigint NOT NULL AUTO_INCREMENT, claim bigint NOT NULL, PRIMARY KEY (ticket, claim)")}
}

func (c mysqlCounter) Take(ctx context.Context, tx Querier, d Draw) ([]Run, error) {
	claim := rand.Int64()
	lowest := c.tickets(d.AtLeast)
	if err := c.skipPast(ctx, tx, lowest-1, claim); err != nil {
		return nil, err
	}
	var runs []Run
	for wanted := c.tickets(d.N); wanted > 0; wanted -= maxTicketsPerInsert {
		tickets, err := c.insert(ctx, tx, min(wanted, maxTicketsPerInsert), claim)
		if err != nil {
			return nil, err
		}
		for _, ticket := range tickets {
			if ticket < lowest {
				return nil, fmt.Errorf("the AUTO_INCREMENT value of %s went back to %d", c.table, ticket)
			}
			if err := c.remove(ctx, tx, ticket, claim); err != nil {
				return nil, err
			}
			runs = append(runs, Run{ticket * c.grain, (ticket + 1) * c.grain})
		}
	}
	return runs, nil
}

// tickets rounds up.
func (c mysqlCounter) tickets(positions int64) int64 { return (positions + c.grain - 1) / c.grain }

// skipPast relies on an explicit value raising AUTO_INCREMENT, and never lowering it.
func (c mysqlCounter) skipPast(ctx context.Context, tx Querier, ticket, claim int64) error {
	if ticket < 1 {
		return nil
	}
	if _, err := tx.ExecContext(ctx, c.db.statement("INSERT INTO %s (ticket, claim) VALUES (?, ?)", c.table), ticket, claim); err != nil {
		return err
	}
	return c.remove(ctx, tx, ticket, claim)
}

// insert works the tickets out. Reading them back would lock the gaps between
// rows under SERIALIZABLE.
func (c mysqlCounter) insert(ctx context.Context, tx Querier, n, claim int64) ([]int64, error) {
	step := int64(1)
	if n > 1 {
		var err error
		if step, err = queryInt64(ctx, tx, "SELECT @@auto_increment_increment"); err != nil {
			return nil, err
		}
	}
	query := c.db.statement("INSERT INTO %s (claim) VALUES (?)", c.table) + strings.Repeat(", (?)", int(n-1))
	result, err := tx.ExecContext(ctx, query, slices.Repeat([]any{claim}, int(n))...)
	if err != nil {
		return nil, err
	}
	first, err := result.LastInsertId()
	tickets := make([]int64, n)
	for i := range tickets {
		tickets[i] = first + int64(i)*step
	}
	return tickets, err
}

// remove names one whole key, since for a list or a range the optimizer may scan,
// and wait for, other sessions' rows. Finding the row proves the ticket ours.
func (c mysqlCounter) remove(ctx context.Context, tx Querier, ticket, claim int64) error {
	removed, err := changedRow(tx.ExecContext(ctx, c.db.statement("DELETE FROM %s WHERE ticket = ? AND claim = ?", c.table), ticket, claim))
	if err == nil && !removed {
		return fmt.Errorf("the server did not number the rows of one INSERT into %s evenly", c.table)
	}
	return err
}

func (c mysqlCounter) commit(ctx context.Context, d Draw) (runs []Run, err error) {
	err = c.db.inTransaction(ctx, sql.LevelDefault, func(tx Querier) error {
		runs, err = c.Take(ctx, tx, d)
		return err
	})
	return runs, err
}

func (c mysqlCounter) Check(ctx context.Context) error {
	_, err := queryInt64(ctx, c.db.Pool, c.db.statement("SELECT COUNT(*) FROM %s WHERE ticket = 0 AND claim = 0", c.table))
	return err
}

// checkMySQLVersion refuses servers that restart an empty table's AUTO_INCREMENT from 1.
func checkMySQLVersion(version string) error {
	var major, minor int
	if _, err := fmt.Sscanf(strings.TrimPrefix(version, "5.5.5-"), "%d.%d", &major, &minor); err != nil {
		return fmt.Errorf("reading the server's version %q: %w", version, err)
	}
	if major < 8 || major == 10 && minor < 3 {
		return fmt.Errorf("server version %s may forget AUTO_INCREMENT values when it restarts: use MySQL 8.0, MariaDB 10.3 or later", version)
	}
	return nil
}
