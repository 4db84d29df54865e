package reserve

import (
	"context"
	"database/sql"
	"fmt"
	"strings"
	"time"

	"github.com/idmint/idmint/internal/dialect"
)

var sqlite = &backend{
	now:         "CAST(round((julianday('now') - 2440587.5) * 86400000) AS integer)",
	version:     "sqlite_version()",
	describe:    describeSQLite,
	checkEngine: func(context.Context, *Database, string) error { return nil },
	hazards: func(string) []hazard {
		noJournal := "(SELECT journal_mode FROM pragma_journal_mode) IN ('off', 'memory') AND " + sqliteFile + " <> ''"
		return []hazard{{condition: noJournal, advice: "set journal_mode to WAL or DELETE"}}
	},
	isReadOnly:    refusesWrites,
	classify:      byText(sqliteFailures),
	makeDurable:   raiseSyncLevel,
	alter:         dialect.ExecAll,
	insertMissing: "INSERT %s ON CONFLICT DO NOTHING",
	// After a read, a transaction that meets another writer would fail at once, whatever its busy timeout.
	lockNode: `UPDATE %[1]s SET node = node WHERE node = (SELECT min(node) FROM %[1]s WHERE node BETWEEN ? AND ?
		AND (node = ? AND reserved_until = ? OR reserved_until <= %[2]s)) RETURNING node, reserved_until`,
	extendNode: "UPDATE %s SET reserved_until = ? WHERE node = ? AND reserved_until = ?",
	storeSQL:   sqliteStore,
	take:       takeFromRow,
}

const sqliteFile = "(SELECT file FROM pragma_database_list WHERE name = 'main')"

func describeSQLite(_ *Database, s *server) []column {
	return []column{
		{"'main'", &s.schema},
		{sqliteFile, &s.database},
		{"EXISTS (SELECT 1 FROM main.sqlite_master WHERE type = 'table' AND name = '" + settingsTable + "')", &s.hasSettings},
	}
}

// refusesWrites tries a write that changes nothing, since SQL cannot ask how the file was opened.
func refusesWrites(ctx context.Context, db *Database) (bool, error) {
	err := dialect.ExecAll(ctx, db.Pool, "PRAGMA main.incremental_vacuum(1)")
	if db.failedAs(err, refusedWrite, lockTimeout) {
		return db.failedAs(err, refusedWrite), nil
	}
	return false, err
}

// raiseSyncLevel is needed because drivers default to NORMAL, under which a power cut can undo a commit.
func raiseSyncLevel(ctx context.Context, conn *sql.Conn) (restore func(), err error) {
	var level int
	if err := conn.QueryRowContext(ctx, "PRAGMA synchronous").Scan(&level); err != nil {
		return nil, err
	}
	return func() {
		_ = dialect.ExecAll(context.WithoutCancel(ctx), conn, fmt.Sprint("PRAGMA synchronous = ", level)) // failing leaves the safer level
	}, dialect.ExecAll(ctx, conn, "PRAGMA synchronous = EXTRA")
}

var sqliteFailures = map[string]failure{
	"database is locked":       lockTimeout,
	"database table is locked": lockTimeout,
	"readonly database":        refusedWrite,
	"no such table":            missing,
	"no such column":           missing,
}

// sqliteStore counts in a row, which a rollback puts back.
//
// It has no identity table, since a file has no identity that a copy lacks. The seal is a
// row of the settings with a negative rowid, which a dump leaves out. Each opening is a restart.
func sqliteStore(db *Database) storeSQL {
	const name, live = "'suid.seal'", "'engine SQLite'"
	settings, counter := db.Name(settingsTable), db.Name(counterName)
	return storeSQL{
		counterScript: []string{
			db.createTable(counterName, "id integer PRIMARY KEY CHECK (id = 1), next_position bigint NOT NULL"),
			db.insertMissing(counterName, "id, next_position", "(1, 0)"),
		},
		probe:      "(SELECT next_position FROM " + counter + ")",
		retirement: []string{"ALTER TABLE " + counter + " RENAME TO " + retiredCounter, db.recordRetirement("next_position")},

		randomID: "random()",
		identity: live,
		recorded: "(SELECT CASE WHEN rowid < 0 THEN " + live + " ELSE '" + brokenSeal + "' END FROM " + settings + " WHERE name = " + name + ")",
		recordIdentity: func(identity) string {
			return "REPLACE INTO " + settings + " (rowid, name, value) VALUES (-1, " + name + ", 0)"
		},
		started:     fmt.Sprint(time.Now().UnixMilli()),
		markRow:     strings.ReplaceAll(markNames, ",", " || ' ' ||"),
		marksUsable: "1",
		// A transaction that reads before it writes fails at once if it meets another writer, whatever its busy timeout.
		readHead: "UPDATE " + counter + " SET id = id RETURNING ",
	}
}

func takeFromRow(ctx context.Context, db *Database, tx dialect.Querier, d Draw) ([]Run, error) {
	var end int64
	update := "UPDATE " + db.Name(counterName) + " SET next_position = (max(next_position, ?) + ?) / ? * ? + ? RETURNING next_position"
	err := queryRow(ctx, tx, update, []any{d.AtLeast, d.Align - 1, d.Align, d.Align, d.N}, &end)
	return []Run{{end - d.N, end}}, err
}
