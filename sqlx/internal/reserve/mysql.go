package reserve

import (
	"context"
	"database/sql"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"strings"

	"github.com/idmint/idmint/internal/dialect"
	"github.com/idmint/idmint/types"
)

// mysql serves MySQL and MariaDB. The store's statements hold their integers as text,
// because a statement with arguments takes three messages to the server.
var mysql = &backend{
	now:          "TIMESTAMPDIFF(MICROSECOND, '1970-01-01 00:00:00', UTC_TIMESTAMP(6)) DIV 1000",
	version:      dialect.MySQLVersion,
	cluster:      mysqlCluster,
	unusualReads: either("@@tx_isolation", "@@transaction_isolation") + " IN ('SERIALIZABLE', 'READ-UNCOMMITTED')",
	describe:     describeMySQL,
	checkEngine:  checkMySQLEngine,
	hazards:      mysqlHazards,
	// MariaDB 12 gives read_only a name, where other servers give a number. It is also on for a replica that lets an administrator write.
	isReadOnly:    asks("CONCAT(@@read_only) NOT IN ('0', 'OFF') OR @@innodb_read_only OR " + either("@@tx_read_only", "@@transaction_read_only")),
	classify:      byText(mysqlFailures),
	afterUse:      []string{"COMMIT"}, // the session may have autocommit off
	alter:         dialect.ExecAll,
	tableOptions:  " ENGINE=InnoDB",
	insertMissing: "INSERT IGNORE %s",
	quoteRole:     quoteAccount,
	lockNode: ignoreSnapshot + `SELECT node, reserved_until FROM %s WHERE node BETWEEN ? AND ?
		AND (node = ? AND reserved_until = ? OR reserved_until <= %s) ORDER BY node LIMIT 1 FOR UPDATE SKIP LOCKED`,
	extendNode: ignoreSnapshot + "UPDATE %s SET reserved_until = ? WHERE node = ? AND reserved_until = ?",
	storeSQL:   mysqlStore,
	take:       takeTickets,
}

// A row that has changed since the snapshot of a user's transaction must not fail that transaction.
const ignoreSnapshot = "/*M!101108 SET STATEMENT innodb_snapshot_isolation = OFF FOR */ "

// quoteAccount takes USER or USER@HOST. A user's name may hold an @, and a host's may not.
func quoteAccount(name string) string {
	name = strings.ReplaceAll(name, "`", "``")
	if at := strings.LastIndex(name, "@"); at >= 0 {
		name = name[:at] + "`@`" + name[at+1:]
	}
	return "`" + name + "`"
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

func describeMySQL(_ *Database, s *server) []column {
	const host = "SUBSTRING_INDEX(CURRENT_USER(), '@', -1)"
	return []column{
		{"CONCAT('`', REPLACE(DATABASE(), '`', '``'), '`')", &s.schema},
		{"DATABASE()", &s.database},
		{"EXISTS (SELECT 1 FROM information_schema.tables WHERE table_schema = DATABASE() AND table_name = '" + settingsTable + "')", &s.hasSettings},
		{"CONCAT(QUOTE(LEFT(CURRENT_USER(), CHAR_LENGTH(CURRENT_USER()) - CHAR_LENGTH(" + host + ") - 1)), '@', QUOTE(" + host + "))", &s.role},
	}
}

func checkMySQLEngine(ctx context.Context, db *Database, version string) error {
	var major, minor int
	if _, err := fmt.Sscanf(strings.TrimPrefix(version, "5.5.5-"), "%d.%d", &major, &minor); err != nil {
		return fmt.Errorf("reading the server's version %q: %w", version, err)
	}
	switch {
	case strings.Contains(version, "TiDB"):
		return errNoHome("each server of TiDB caches AUTO_INCREMENT values")
	case major < 8 || major == 10 && minor < 6:
		return errNoHome("server version " + version + " is older than MySQL 8.0 and MariaDB 10.6")
	case dialect.IsVitess(version):
		return checkKeyspace(ctx, db.Pool)
	}
	return nil
}

// checkKeyspace refuses a sharded keyspace of Vitess, each of whose shards would count by itself.
func checkKeyspace(ctx context.Context, pool *sql.DB) error {
	var target sql.NullString // a keyspace, and perhaps a shard or a kind of tablet
	if err := pool.QueryRowContext(ctx, "SELECT DATABASE()").Scan(&target); err != nil {
		return err
	}
	current, _, _ := strings.Cut(strings.Replace(target.String, "@", ":", 1), ":")
	return eachRow(ctx, pool, "SHOW VSCHEMA KEYSPACES", nil, func(rows *sql.Rows) error {
		var keyspace, sharded string
		if err := rows.Scan(&keyspace, &sharded, new(any), new(any)); err != nil || keyspace != current || sharded != "true" {
			return err
		}
		return errNoHome("the Vitess keyspace " + current + " is sharded")
	})
}

func mysqlHazards(table string) []hazard {
	otherEngine := "EXISTS (SELECT 1 FROM information_schema.tables WHERE table_schema = DATABASE() AND table_name = '" + table + "' AND engine <> 'InnoDB')"
	useInnoDB, inCluster := "use ENGINE=InnoDB for "+table, mysqlCluster+" IS NOT NULL"
	return []hazard{
		{condition: inCluster + " AND " + mysqlVariable("session_variables", "wsrep_on") + " = 'OFF'", always: true,
			advice: "the other nodes do not see this session's writes: set wsrep_on = ON"},
		{condition: otherEngine + " AND " + inCluster, always: true, advice: "a cluster checks only InnoDB tables for conflicts: " + useInnoDB},
		{condition: otherEngine, advice: useInnoDB},
		{condition: "@@innodb_flush_log_at_trx_commit IN (0, 2)", advice: "set innodb_flush_log_at_trx_commit = 1"},
	}
}

var mysqlFailures = map[string]failure{
	"Error 1020": conflict, // the row has changed since the snapshot
	"Error 1047": conflict, // a Galera node is not ready, while the members change
	"Error 1213": conflict, // a deadlock, or a commit that Galera did not certify
	"Error 3101": conflict, // Group Replication rolled the transaction back
	"Error 1205": lockTimeout,
	"Error 1062": duplicate,
	"Error 1142": denied,  // on a table
	"Error 1143": denied,  // on a column
	"Error 1049": missing, // a database
	"Error 1054": missing, // a column
	"Error 1146": missing, // a table
}

// mysqlStore names the schema and a single server, or else the cluster. The seal is a FLOAT that needs
// eight digits. Replication and state transfers copy its bits, and a dump has the six that the server prints.
//
// It gives no marksUsable: a plain read would start the snapshot of a user's transaction,
// and a locking one would block other writers' marks.
func mysqlStore(db *Database) storeSQL {
	const seal = "16777215"
	counter, retired := db.Name(counterName), db.Name(retiredCounter)
	table, server := db.Name(identityTable), "'server ', "+either("@@server_id", "@@server_uuid")
	if db.server.cluster.Valid {
		server = "'cluster ', " + mysqlCluster
	}
	return storeSQL{
		counterScript: []string{db.createTable(counterName, "ticket bigint NOT NULL AUTO_INCREMENT, claim bigint NOT NULL, PRIMARY KEY (ticket, claim)")},
		counterGrants: []string{db.grant("SELECT, INSERT, DELETE", counterName)},
		probe:         "(SELECT COUNT(*) FROM " + counter + " WHERE ticket = 0 AND claim = 0)",
		retirement: []string{
			"RENAME TABLE " + counter + " TO " + retired,
			"INSERT INTO " + retired + " (claim) VALUES (1)",
			db.recordRetirement(fmt.Sprint("MAX(ticket) * ", types.SuidsPerBlock)),
		},

		randomID:       "FLOOR(RAND() * 1e15)",
		identityScript: []string{db.createTable(identityTable, "id integer NOT NULL PRIMARY KEY, identity varchar(255) NOT NULL, seal float NOT NULL")},
		identity:       fmt.Sprintf("CONCAT(%s, ' schema %d')", server, crc32.ChecksumIEEE([]byte(db.server.database.String))),
		// A locking read starts no snapshot. Only a change of identity waits for its lock.
		recorded:     "(SELECT IF(seal = " + seal + ", identity, '" + brokenSeal + "') FROM " + table + " WHERE id = 1 LOCK IN SHARE MODE)",
		lockIdentity: []string{"SELECT id FROM " + table + " WHERE id = 1 FOR UPDATE"},
		recordIdentity: func(live identity) string {
			return fmt.Sprintf("INSERT INTO %s VALUES (1, _ascii x'%x', %s) ON DUPLICATE KEY UPDATE identity = _ascii x'%[2]x', seal = %[3]s", table, live, seal)
		},
		started: "(UUID_SHORT() >> 24 & 4294967295) * 1000", // those bits are the second at which the server started
	}
}

// takeTickets uses the AUTO_INCREMENT value of a table, which ignores snapshots
// and rollbacks. One value, a ticket, stands for a block, so every run
// is aligned to that.
//
// On a single server, a draw inserts rows and deletes them again. The key includes
// a random claim, so that no two sessions ever want the same row.
//
// Each node of a cluster counts by itself, and two can draw the same ticket. There the
// claim is always zero, so that the two rows conflict and only one transaction commits.
func takeTickets(ctx context.Context, db *Database, tx dialect.Querier, d Draw) (runs []Run, err error) {
	const block = types.SuidsPerBlock
	table, lowest := db.Name(counterName), (d.AtLeast+block-1)/block
	if lowest > 1 { // an explicit value raises AUTO_INCREMENT, and never lowers it
		_, err = insertAndDelete(ctx, tx, table, fmt.Sprint(lowest-1))
	}
	if err != nil || d.N == 0 {
		return []Run{{d.AtLeast, d.AtLeast}}, err
	}
	for int64(len(runs))*block < d.N {
		var ticket int64
		if db.server.cluster.Valid {
			ticket, err = insertTicket(ctx, tx, table, "NULL", 0)
		} else {
			ticket, err = insertAndDelete(ctx, tx, table, "NULL")
		}
		switch {
		case db.failedAs(err, duplicate): // another node's ticket arrived first
		case err != nil:
			return nil, err
		case ticket < lowest:
			return nil, fmt.Errorf("the AUTO_INCREMENT value of %s went back to %d", table, ticket)
		default:
			runs = append(runs, Run{ticket * block, (ticket + 1) * block})
		}
	}
	return runs, nil
}

// insertTicket returns the row's ticket. For NULL, the server draws the next.
func insertTicket(ctx context.Context, tx dialect.Querier, table, ticket string, claim int64) (int64, error) {
	result, err := tx.ExecContext(ctx, fmt.Sprintf("INSERT INTO %s (ticket, claim) VALUES (%s, %d)", table, ticket, claim))
	if err != nil {
		return 0, err
	}
	return result.LastInsertId()
}

// insertAndDelete names one whole key, since for a list or a range the optimizer may scan, and wait for, other sessions' rows.
func insertAndDelete(ctx context.Context, tx dialect.Querier, table, ticket string) (int64, error) {
	claim := 1 + rand.Int64N(1<<62)
	inserted, err := insertTicket(ctx, tx, table, ticket, claim)
	if err != nil {
		return 0, err
	}
	return inserted, dialect.ExecAll(ctx, tx, fmt.Sprintf("DELETE FROM %s WHERE ticket = %d AND claim = %d", table, inserted, claim))
}
