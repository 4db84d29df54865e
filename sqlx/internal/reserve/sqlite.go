package reserve

import (
	"context"
	"database/sql"
	"fmt"
	"strings"
	"time"

	"github.com/idmint/idmint/internal/dialect"
)

type sqlite struct{}

func (sqlite) traits() Traits {
	return Traits{
		version:       "sqlite_version()",
		Now:           "CAST(round((julianday('now') - 2440587.5) * 86400000) AS integer)",
		insertMissing: "INSERT %s ON CONFLICT DO NOTHING",
		alter:         dialect.ExecAll,
		makeDurable:   raiseSyncLevel,
	}
}

const sqliteFile = "(SELECT file FROM pragma_database_list WHERE name = 'main')"

func (sqlite) describe(_ *Database, s *server) []Column {
	return []Column{
		{"'main'", &s.schema},
		{sqliteFile, &s.database},
		{"EXISTS (SELECT 1 FROM main.sqlite_master WHERE type = 'table' AND name = '" + settingsTable + "')", &s.hasSettings},
	}
}

func (sqlite) checkEngine(context.Context, *Database, string) error { return nil }

func (sqlite) hazards(Feature) []hazard {
	return []hazard{{
		condition: "(SELECT journal_mode FROM pragma_journal_mode) IN ('off', 'memory') AND " + sqliteFile + " <> ''",
		advice:    "set journal_mode to WAL or DELETE",
	}}
}

// isReadOnly tries a write that changes nothing, since SQL cannot ask how the file was opened.
func (sqlite) isReadOnly(ctx context.Context, db *Database) (bool, error) {
	switch err := dialect.ExecAll(ctx, db.Pool, "PRAGMA main.incremental_vacuum(1)"); {
	case err == nil, db.failedAs(err, lockTimeout):
		return false, nil
	case mentions(err, "readonly database"):
		return true, nil
	default:
		return false, err
	}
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

func (sqlite) classify(err error) failure {
	switch {
	case mentions(err, "database is locked", "database table is locked"):
		return lockTimeout
	case mentions(err, "no such table", "no such column"):
		return missing
	}
	return otherFailure
}

// storeSQL counts in a row, which a rollback puts back.
//
// It has no identity table, since a file has no identity that a copy lacks. The seal is a
// row of the settings with a negative rowid, which a dump leaves out. Each opening is a restart.
func (sqlite) storeSQL(db *Database) storeSQL {
	const name, live = "'suid.seal'", "'engine SQLite'"
	settings, counter := db.Name(settingsTable), db.Name(counterName)
	return storeSQL{
		take: func(ctx context.Context, tx dialect.Querier, d Draw) ([]Run, error) {
			return takeFromRow(ctx, tx, counter, d)
		},
		counterScript: []string{
			db.CreateTable(counterName, "id integer PRIMARY KEY CHECK (id = 1), next_position bigint NOT NULL"),
			db.InsertMissing(counterName, "id, next_position", "(1, 0)"),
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

func takeFromRow(ctx context.Context, tx dialect.Querier, table string, d Draw) ([]Run, error) {
	var end int64
	update := "UPDATE " + table + " SET next_position = (max(next_position, ?) + ?) / ? * ? + ? RETURNING "
	err := queryRow(ctx, tx, update, []Column{{"next_position", &end}}, "", d.AtLeast, d.Align-1, d.Align, d.Align, d.N)
	return []Run{{end - d.N, end}}, err
}
