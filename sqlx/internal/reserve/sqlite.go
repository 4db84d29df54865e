package reserve

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/idmint/idmint/internal/ctxlock"
)

type sqlite struct{}

func (sqlite) traits() traits {
	return traits{
		version:       "sqlite_version()",
		now:           "CAST(round((julianday('now') - 2440587.5) * 86400000) AS integer)",
		random:        "random()",
		insertMissing: "INSERT %s ON CONFLICT DO NOTHING",
		oneWriter:     true,
	}
}

func (sqlite) describe(_ *Database, s *server) []column {
	return []column{
		{"'main'", &s.schema},
		{"EXISTS (SELECT 1 FROM main.sqlite_master WHERE type = 'table' AND name = '" + settingsTable + "')", &s.hasSettings},
	}
}

func (sqlite) storeBeside(*Database, string) string { return "NULL" }

func (sqlite) checkVersion(string) error { return nil }

func (sqlite) hazards(Feature) []hazard {
	return []hazard{{
		condition: "(SELECT journal_mode FROM pragma_journal_mode) IN ('off', 'memory') AND (SELECT file FROM pragma_database_list WHERE name = 'main') <> ''",
		advice:    "set journal_mode to WAL or DELETE",
	}}
}

func (sqlite) read(ctx context.Context, pool *sql.DB, columns []column) error {
	return queryRow(ctx, pool, "SELECT ", columns, "")
}

// isReadOnly tries a write that changes nothing, since SQL cannot ask how the file was opened.
func (s sqlite) isReadOnly(ctx context.Context, db *Database) (bool, error) {
	switch _, err := db.Pool.ExecContext(ctx, db.statement("UPDATE %s SET id = id WHERE 0", db.feature.counter)); {
	case err == nil, s.isContention(err):
		return false, nil
	case mentions(err, "readonly database"):
		return true, nil
	default:
		return false, err
	}
}

func (sqlite) create(ctx context.Context, db *Database, script []string) error {
	return db.Durably(ctx, execAll(ctx, script...))
}

// durably raises the level of syncing. Drivers default to NORMAL, under which a power cut can undo a commit.
func (sqlite) durably(ctx context.Context, conn *sql.Conn, work func(Querier) error) error {
	var level int
	if err := conn.QueryRowContext(ctx, "PRAGMA synchronous").Scan(&level); err != nil {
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

func (sqlite) isDenied(error) bool { return false }

func (sqlite) isMismatch(err error) bool { return mentions(err, "no such table", "no such column") }

// guardSQL needs no tables: the counter is a row, and a file has no identity that a copy lacks.
// The seal is a row of the settings with a negative rowid, which a dump leaves out.
func (sqlite) guardSQL(db *Database) guardSQL {
	const name, live = "'suid.seal'", "'a SQLite file'"
	settings := db.Name(settingsTable)
	recorded := "(SELECT CASE WHEN rowid < 0 THEN " + live + " ELSE '" + brokenSeal + "' END FROM " + settings + " WHERE name = " + name + ")"
	return guardSQL{
		mayWrite: "1",
		look: func(s *sighting, _ bool) []column {
			return []column{{live, &s.server}, {recorded, &s.recorded}}
		},
		insertIdentity: func(string) string {
			return db.insertMissing(settingsTable, "rowid, name, value", "(-1, "+name+", 0)")
		},
		updateIdentity: func(string) string {
			return "REPLACE INTO " + settings + " (rowid, name, value) VALUES (-1, " + name + ", 0)"
		},
	}
}

func (sqlite) counter(db *Database) counter { return sqliteCounter{db, ctxlock.New()} }

// sqliteCounter is a row that holds the next free position. A rollback puts the row back.
type sqliteCounter struct {
	db         *Database
	committing ctxlock.Lock // queues goroutines fairly, which SQLite's busy handler does not
}

func (c sqliteCounter) creationScript() []string {
	return []string{
		c.db.createTable(c.db.feature.counter, "id integer PRIMARY KEY CHECK (id = 1), next_position bigint NOT NULL"),
		c.db.insertMissing(c.db.feature.counter, "id, next_position", "(1, 0)"),
	}
}

func (c sqliteCounter) probe() string {
	return c.db.statement("(SELECT next_position FROM %s)", c.db.feature.counter)
}

// take is one statement, which writes. After a read, a transaction that meets
// another writer would fail at once, whatever its busy timeout.
func (c sqliteCounter) take(ctx context.Context, tx Querier, d Draw) ([]Run, error) {
	var end int64
	update := c.db.statement("UPDATE %s SET next_position = (max(next_position, ?) + ?) / ? * ? + ? RETURNING ", c.db.feature.counter)
	err := queryRow(ctx, tx, update, append(d.look, column{"next_position", &end}), "", d.AtLeast, d.Align-1, d.Align, d.Align, d.N)
	if errors.Is(err, sql.ErrNoRows) {
		err = errLostRow(c.db.feature)
	}
	return []Run{{end - d.N, end}}, err
}

func (c sqliteCounter) commit(ctx context.Context, d Draw) (runs []Run, err error) {
	if err := c.committing.Lock(ctx); err != nil {
		return nil, err
	}
	defer c.committing.Unlock()
	err = c.db.Durably(ctx, func(conn Querier) error {
		runs, err = c.take(ctx, conn, d)
		return err
	})
	return runs, err
}

func (sqliteCounter) tidy(context.Context) {}
