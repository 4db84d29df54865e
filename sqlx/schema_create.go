package sqlx

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"
)

// advisoryLockClass is the first key of the library's PostgreSQL advisory
// locks: "idmt" in ASCII.
const advisoryLockClass = 0x69646d74

// creationScript returns statements that are each harmless to repeat. The
// settings come last, so whoever finds them finds the rest, and a script that
// was cut short is finished by the next process.
func (db database) creationScript(f feature, setting int64, tables []string) []string {
	return slices.Concat(
		[]string{db.createTable(settingsTable, "name varchar(64) NOT NULL PRIMARY KEY, value bigint NOT NULL")},
		db.counter(f).creationScript(),
		tables,
		[]string{db.insertMissing(settingsTable, "name, value",
			fmt.Sprintf("('%s', %d)", f.versionKey(), schemaVersion),
			fmt.Sprintf("('%s', %d)", f.settingKey(), setting))},
	)
}

func (db database) createTable(table, columns string) string {
	statement := "CREATE TABLE IF NOT EXISTS " + db.name(table) + " (" + columns + ")"
	if db.dialect == MySQL {
		statement += " ENGINE=InnoDB"
	}
	return statement
}

func (db database) insertMissing(table, columns string, rows ...string) string {
	into := "INTO " + db.name(table) + " (" + columns + ") VALUES " + strings.Join(rows, ", ")
	if db.dialect == MySQL {
		return "INSERT IGNORE " + into
	}
	return "INSERT " + into + " ON CONFLICT DO NOTHING"
}

func (db database) create(ctx context.Context, script []string) error {
	run := func(q Querier) error {
		for _, statement := range script {
			if _, err := q.ExecContext(ctx, statement); err != nil {
				return err
			}
		}
		return nil
	}
	if db.dialect != Postgres {
		return db.durably(ctx, run)
	}
	// PostgreSQL's IF NOT EXISTS fails when two sessions race, so they queue.
	script = slices.Insert(script, 0, fmt.Sprintf("SELECT pg_advisory_xact_lock(%d, 0), %s", advisoryLockClass, synchronousCommit))
	return db.inTransaction(ctx, sql.LevelReadCommitted, run)
}
