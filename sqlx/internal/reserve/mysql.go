package reserve

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"time"
)

// mysql serves MySQL and MariaDB. Its statements hold their integers as text,
// because a statement with arguments takes three messages to the server.
type mysql struct{}

func (mysql) traits() traits {
	return traits{
		version:       "VERSION()",
		now:           "TIMESTAMPDIFF(MICROSECOND, '1970-01-01 00:00:00', UTC_TIMESTAMP(6)) DIV 1000",
		random:        "RAND()",
		tableOptions:  " ENGINE=InnoDB",
		insertMissing: "INSERT IGNORE %s",
	}
}

// either is SQL that MariaDB reads as its first part, and MySQL as its second.
func either(mariadb, mysql string) string { return "/*M! " + mariadb + " */ /*!80000 " + mysql + " */" }

// mysqlVariable reads a variable that the server may not have. It is NULL if missing or empty.
func mysqlVariable(table, name string) string {
	return "(SELECT variable_value FROM " + either("information_schema."+table, "performance_schema."+table) +
		" WHERE variable_name = '" + name + "' AND LENGTH(variable_value) > 0)"
}

// mysqlCluster identifies a cluster under Galera or Group Replication. It is NULL on any other server.
var mysqlCluster = "COALESCE(" + mysqlVariable("global_status", "wsrep_cluster_state_uuid") + ", " +
	mysqlVariable("global_variables", "group_replication_group_name") + ")"

func (mysql) describe(_ *Database, s *server) []column {
	const host = "SUBSTRING_INDEX(CURRENT_USER(), '@', -1)"
	return []column{
		{"CONCAT('`', REPLACE(DATABASE(), '`', '``'), '`')", &s.schema},
		{"HEX(DATABASE())", &s.schemaHex},
		{"EXISTS (SELECT 1 FROM information_schema.tables WHERE table_schema = DATABASE() AND table_name = '" + settingsTable + "')", &s.hasSettings},
		{"CONCAT(QUOTE(LEFT(CURRENT_USER(), CHAR_LENGTH(CURRENT_USER()) - CHAR_LENGTH(" + host + ") - 1)), '@', QUOTE(" + host + "))", &s.role},
		{mysqlCluster, &s.cluster},
		{either("@@tx_isolation", "@@transaction_isolation") + " = 'SERIALIZABLE'", &s.readsLock},
	}
}

func (mysql) storeBeside(*Database, string) string { return "NULL" }

func (mysql) checkVersion(version string) error {
	var major, minor int
	if _, err := fmt.Sscanf(strings.TrimPrefix(version, "5.5.5-"), "%d.%d", &major, &minor); err != nil {
		return fmt.Errorf("reading the server's version %q: %w", version, err)
	}
	switch {
	case strings.Contains(version, "TiDB"):
		return errors.New("TiDB is not supported: each of its servers caches AUTO_INCREMENT values, so IDs would repeat")
	case major < 8 || major == 10 && minor < 3:
		return fmt.Errorf("server version %s may forget AUTO_INCREMENT values when it restarts: use MySQL 8.0, MariaDB 10.3 or later", version)
	}
	return nil
}

func (mysql) hazards(f Feature) []hazard {
	tables := []string{f.counter}
	if f.nodes > 0 {
		tables = append(tables, nodesTable)
	}
	otherEngine := "EXISTS (SELECT 1 FROM information_schema.tables WHERE table_schema = DATABASE() AND table_name IN ('" +
		strings.Join(tables, "', '") + "') AND engine <> 'InnoDB')"
	useInnoDB := "use ENGINE=InnoDB for " + strings.Join(tables, " and ")
	inCluster := mysqlCluster + " IS NOT NULL AND "
	return []hazard{
		{inCluster + mysqlVariable("session_variables", "wsrep_on") + " = 'OFF'", "the other nodes do not see this session's writes: set wsrep_on = ON", true},
		{otherEngine + " AND " + mysqlCluster + " IS NOT NULL", "a cluster checks only InnoDB tables for conflicts: " + useInnoDB, true},
		{otherEngine, useInnoDB, false},
		{"@@innodb_flush_log_at_trx_commit IN (0, 2)", "set innodb_flush_log_at_trx_commit = 1", false},
	}
}

// read ends the transaction that a SELECT starts when autocommit is off. Its snapshot
// and its locks would otherwise stay with the connection, in the pool.
func (mysql) read(ctx context.Context, pool *sql.DB, columns []column) error {
	conn, err := pool.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	var autocommit bool
	err = queryRow(ctx, conn, "SELECT ", append([]column{{"@@autocommit", &autocommit}}, columns...), "")
	if !autocommit {
		return cmp.Or(err, execAll(ctx, "COMMIT")(conn))
	}
	return err
}

// isReadOnly compares with text because MariaDB 12 gives read_only a name, where other servers give a number.
func (mysql) isReadOnly(ctx context.Context, db *Database) (readOnly bool, err error) {
	err = db.read(ctx, nil, column{
		"CONCAT(@@read_only) NOT IN ('0', 'OFF') OR @@innodb_read_only OR " + either("@@tx_read_only", "@@transaction_read_only"), &readOnly,
	})
	return readOnly, err
}

func (mysql) create(ctx context.Context, db *Database, script []string) error {
	return db.Durably(ctx, execAll(ctx, script...))
}

func (mysql) durably(ctx context.Context, conn *sql.Conn, work func(Querier) error) error {
	return cmp.Or(work(conn), execAll(ctx, "COMMIT")(conn)) // the session may have autocommit off
}

func (mysql) isContention(err error) bool {
	const (
		changedSinceSnapshot = "Error 1020"
		nodeNotReady         = "Error 1047" // Galera, while its members change
		deadlock             = "Error 1213" // also a commit that Galera did not certify
		groupRolledBack      = "Error 3101"
	)
	return mentions(err, changedSinceSnapshot, nodeNotReady, deadlock, groupRolledBack)
}

func (mysql) isDenied(err error) bool {
	const tableDenied, columnDenied = "Error 1142", "Error 1143"
	return mentions(err, tableDenied, columnDenied)
}

func (mysql) isMismatch(err error) bool {
	const noDatabase, noColumn, noTable = "Error 1049", "Error 1054", "Error 1146"
	return mentions(err, noDatabase, noColumn, noTable)
}

// mysqlIsolation is the level of the library's own transactions, whose plain reads must not lock.
func mysqlIsolation(db *Database) sql.IsolationLevel {
	if db.server.readsLock {
		return sql.LevelRepeatableRead
	}
	return sql.LevelDefault // any other level costs a statement
}

// guardSQL names a single server, and the time at which the table's files were made. Each node
// of a cluster has its own of both, so there it names the cluster, and the seal shows a restore.
//
// The seal is a FLOAT that needs eight digits. Replication and state transfers copy its
// bits, and a dump has the six digits that the server prints.
func (mysql) guardSQL(db *Database) guardSQL {
	const seal = "16777215"
	identity, schema := db.Name(identityTable), "_utf8mb4 x'"+db.server.schemaHex.String+"'"
	server, tables := "CONCAT('cluster ', "+mysqlCluster+")", "CONCAT('schema ', CRC32("+schema+"))"
	if !db.server.cluster.Valid {
		server = "CONCAT('server ', " + either("@@server_id", "@@server_uuid") + ")"
		tables = "CONCAT_WS(' created ', " + tables + ", (SELECT FLOOR(UNIX_TIMESTAMP(create_time)) FROM information_schema.tables" +
			" WHERE table_schema = " + schema + " AND table_name = '" + identityTable + "'))"
	}
	// A locking read starts no snapshot. Only a change of identity waits for its lock.
	recorded := "(SELECT IF(seal = " + seal + ", identity, '" + brokenSeal + "') FROM " + identity + " WHERE id = 1 LOCK IN SHARE MODE)"
	return guardSQL{
		script: []string{
			db.createTable(progressTable, progressColumns),
			db.createTable(identityTable, "id integer NOT NULL PRIMARY KEY, identity varchar(255) NOT NULL, seal float NOT NULL"),
		},
		mayWrite:  "1", // a denied statement leaves its transaction whole, so the guard can find out by trying
		isolation: mysqlIsolation(db),
		lock:      []string{"SELECT id FROM " + identity + " WHERE id = 1 FOR UPDATE"},
		look: func(s *sighting, inUsersTx bool) []column {
			columns := []column{{server, &s.server}, {recorded, &s.recorded}}
			if inUsersTx {
				return columns
			}
			return append(columns, column{tables, &s.tables}, column{"(SELECT MAX(next_position) FROM " + db.Name(progressTable) + ")", &s.progress})
		},
		insertIdentity: func(live string) string {
			return db.insertMissing(identityTable, "id, identity, seal", fmt.Sprintf("(1, _ascii x'%x', %s)", live, seal))
		},
		updateIdentity: func(live string) string {
			return fmt.Sprintf("UPDATE %s SET identity = _ascii x'%x', seal = %s WHERE id = 1", identity, live, seal)
		},
	}
}

func (mysql) counter(db *Database) counter {
	return &mysqlCounter{db: db, table: db.Name(db.feature.counter), grain: db.feature.grain}
}

// mysqlCounter is the AUTO_INCREMENT value of a table, which ignores snapshots
// and rollbacks. One value, a ticket, stands for grain positions, so every run
// is aligned to that.
//
// On a single server, a draw inserts rows and deletes them again. The key includes
// a random claim, so that no two sessions ever want the same row.
//
// Each node of a cluster counts by itself, and two can draw the same ticket. There the
// claim is always zero, so that the two rows conflict and only one transaction commits.
type mysqlCounter struct {
	db       *Database
	table    string
	grain    int64
	nextTidy atomic.Int64 // Unix seconds
}

const (
	maxTicketsPerInsert = 256

	// A cluster's tickets stay in the table until this many newer ones are committed. Otherwise a node could
	// apply another's insert and delete between numbering its own row and inserting it, and see no conflict.
	keptTickets = 16384

	maxProgressRows = 64
	sweepBatch      = 1024
	tidyInterval    = 5 // seconds
)

func (c *mysqlCounter) creationScript() []string {
	return []string{c.db.createTable(c.db.feature.counter, "ticket bigint NOT NULL AUTO_INCREMENT, claim bigint NOT NULL, PRIMARY KEY (ticket, claim)")}
}

func (c *mysqlCounter) probe() string {
	return "(SELECT COUNT(*) FROM " + c.table + " WHERE ticket = 0 AND claim = 0)"
}

// take looks first. That locks the guard's table against a restore until the transaction ends.
func (c *mysqlCounter) take(ctx context.Context, tx Querier, d Draw) ([]Run, error) {
	lowest, wanted, step := c.tickets(d.AtLeast), c.tickets(d.N), int64(1)
	if len(d.look) > 0 || wanted > 1 {
		if err := c.db.read(ctx, tx, append(d.look, column{"@@auto_increment_increment", &step})...); err != nil {
			return nil, err
		}
	}
	if err := c.skipPast(ctx, tx, lowest-1); err != nil || wanted == 0 {
		return []Run{{d.AtLeast, d.AtLeast}}, err
	}
	var runs []Run
	for int64(len(runs)) < wanted {
		tickets, err := c.insert(ctx, tx, min(wanted-int64(len(runs)), maxTicketsPerInsert), step)
		if err != nil {
			return nil, err
		}
		for _, ticket := range tickets {
			if ticket < lowest {
				return nil, fmt.Errorf("the AUTO_INCREMENT value of %s went back to %d", c.table, ticket)
			}
			runs = append(runs, Run{ticket * c.grain, (ticket + 1) * c.grain})
		}
	}
	return runs, nil
}

// tickets rounds up.
func (c *mysqlCounter) tickets(positions int64) int64 { return (positions + c.grain - 1) / c.grain }

func newClaim() int64 { return 1 + rand.Int64N(1<<62) }

// skipPast relies on an explicit value raising AUTO_INCREMENT, and never lowering it.
func (c *mysqlCounter) skipPast(ctx context.Context, tx Querier, ticket int64) error {
	if ticket < 1 {
		return nil
	}
	claim := newClaim()
	if _, err := tx.ExecContext(ctx, fmt.Sprintf("INSERT INTO %s (ticket, claim) VALUES (%d, %d)", c.table, ticket, claim)); err != nil {
		return err
	}
	return c.remove(ctx, tx, ticket, claim)
}

// insert draws up to n tickets. It works them out from the first, because reading
// them back would lock the gaps between rows under SERIALIZABLE.
func (c *mysqlCounter) insert(ctx context.Context, tx Querier, n, step int64) ([]int64, error) {
	claim, inCluster := newClaim(), c.db.server.cluster.Valid
	if inCluster {
		claim, n = 0, 1 // the step changes whenever a node joins or leaves
	}
	row := fmt.Sprintf("(%d)", claim)
	result, err := tx.ExecContext(ctx, "INSERT INTO "+c.table+" (claim) VALUES "+row+strings.Repeat(", "+row, int(n-1)))
	if err != nil {
		if duplicateKey := "Error 1062"; inCluster && mentions(err, duplicateKey) {
			return nil, nil // another node's ticket arrived first
		}
		return nil, err
	}
	first, err := result.LastInsertId()
	tickets := make([]int64, n)
	for i := range tickets {
		tickets[i] = first + int64(i)*step
		if err == nil && !inCluster {
			err = c.remove(ctx, tx, tickets[i], claim)
		}
	}
	return tickets, err
}

// remove names one whole key, since for a list or a range the optimizer may scan,
// and wait for, other sessions' rows. Finding the row proves the ticket ours.
func (c *mysqlCounter) remove(ctx context.Context, tx Querier, ticket, claim int64) error {
	removed, err := changedRow(tx.ExecContext(ctx, fmt.Sprintf("DELETE FROM %s WHERE ticket = %d AND claim = %d", c.table, ticket, claim)))
	if err == nil && !removed {
		return fmt.Errorf("the server did not number the rows of one INSERT into %s evenly", c.table)
	}
	return err
}

func (c *mysqlCounter) commit(ctx context.Context, d Draw) (runs []Run, err error) {
	var progressRows int
	if d.record {
		d.look = append(d.look, column{"(SELECT COUNT(*) FROM " + c.db.Name(progressTable) + ")", &progressRows})
	}
	err = c.db.inTransaction(ctx, mysqlIsolation(c.db), func(tx Querier) error {
		if runs, err = c.take(ctx, tx, d); err != nil || !d.record {
			return err
		}
		return c.db.recordProgress(ctx, tx, runs[len(runs)-1].End)
	})
	if err != nil {
		return nil, err
	}
	if progressRows >= maxProgressRows {
		c.sweep(ctx, c.db.Name(progressTable), "next_position", 1)
	}
	c.tidy(ctx)
	return runs, nil
}

func (c *mysqlCounter) tidy(ctx context.Context) {
	if now, due := time.Now().Unix(), c.nextTidy.Load(); c.db.server.cluster.Valid && now >= due && c.nextTidy.CompareAndSwap(due, now+tidyInterval) {
		c.sweep(ctx, c.table, "ticket", keptTickets)
	}
}

// sweep deletes all but the highest rows of a table whose key is (number, claim). It lists the
// committed rows first, because deleting a range would wait for those of open transactions.
func (c *mysqlCounter) sweep(ctx context.Context, table, number string, keep int) {
	ctx, cancel := context.WithTimeout(ctx, spareTimeout)
	defer cancel()
	list := fmt.Sprintf("SELECT CONCAT('%s = ', %[1]s, ' AND claim = ', claim) FROM %s ORDER BY %[1]s DESC LIMIT %[3]d OFFSET %d", number, table, sweepBatch, keep)
	for more := true; more; {
		err := c.db.Durably(ctx, func(conn Querier) error {
			keys, err := queryStrings(ctx, conn, list)
			if more = len(keys) == sweepBatch; err != nil || len(keys) == 0 {
				return err
			}
			return execAll(ctx, "DELETE "+table+" FROM "+table+" FORCE INDEX (PRIMARY) WHERE "+strings.Join(keys, " OR "))(conn)
		})
		if err != nil {
			return
		}
	}
}

func queryStrings(ctx context.Context, q Querier, query string) (texts []string, err error) {
	rows, err := q.QueryContext(ctx, query)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var text string
		if err := rows.Scan(&text); err != nil {
			return nil, err
		}
		texts = append(texts, text)
	}
	return texts, rows.Err()
}
