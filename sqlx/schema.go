package sqlx

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// schemaVersion is the layout of the library's tables that this release reads
// and writes. It is recorded for each feature, since each is created alone.
const schemaVersion = 1

const settingsTable = "idmint_settings"

// feature is the block store or the lease, as the database sees it.
type feature struct {
	title   string // for messages
	prefix  string // of its rows in the settings table
	setting string // the one setting that all its users must agree on
	counter string // the name of its counter
	grain   int64  // the positions in one MySQL ticket
}

func (f feature) versionKey() string { return f.prefix + ".schema_version" }
func (f feature) settingKey() string { return f.prefix + "." + f.setting }

// errNotCreated means that the database has no record of a feature.
var errNotCreated = errors.New("its tables are missing")

// database is a pool, and the place in it of the library's tables.
type database struct {
	pool    *sql.DB
	dialect Dialect

	// qualifier keeps every statement on the same tables, even in a transaction
	// that has changed its search path or its default database.
	qualifier string
}

func locate(ctx context.Context, pool *sql.DB, d Dialect) (database, error) {
	if pool == nil {
		return database{}, errors.New("the *sql.DB is nil")
	}
	var schema sql.NullString
	var err error
	switch d {
	case SQLite:
		return database{pool, d, "main."}, nil
	case Postgres:
		err = pool.QueryRowContext(ctx, `SELECT coalesce(
			(SELECT relnamespace::regnamespace::text FROM pg_class WHERE oid = to_regclass('`+settingsTable+`')),
			quote_ident(current_schema()))`).Scan(&schema)
	case MySQL:
		var version string
		err = pool.QueryRowContext(ctx, "SELECT CONCAT('`', REPLACE(DATABASE(), '`', '``'), '`'), VERSION()").Scan(&schema, &version)
		if err == nil {
			err = checkMySQLVersion(version)
		}
	}
	if err == nil && !schema.Valid {
		err = errors.New("the connection has no current schema or database")
	}
	return database{pool, d, schema.String + "."}, err
}

func (db database) name(object string) string { return db.qualifier + object }

// statement puts the qualified name of object, and the dialect's placeholders,
// into a statement that is written with %s and question marks.
func (db database) statement(format, object string) string {
	if db.dialect == Postgres {
		for n := 1; strings.Contains(format, "?"); n++ {
			format = strings.Replace(format, "?", "$"+strconv.Itoa(n), 1)
		}
	}
	return fmt.Sprintf(format, db.name(object))
}

// readSetting returns a feature's setting, once it has checked the version.
func (db database) readSetting(ctx context.Context, f feature) (int64, error) {
	settings, err := db.readSettings(ctx)
	if err != nil {
		return 0, err
	}
	version, hasVersion := settings[f.versionKey()]
	value, hasValue := settings[f.settingKey()]
	switch {
	case !hasVersion && !hasValue:
		return 0, errNotCreated
	case version > schemaVersion:
		return 0, fmt.Errorf("%s has schema version %d, and this release of idmint knows only version %d: upgrade idmint",
			f.title, version, schemaVersion)
	case version < 1 || !hasValue:
		return 0, fmt.Errorf("%s is damaged: %s needs the rows %s and %s", f.title, settingsTable, f.versionKey(), f.settingKey())
	}
	return value, nil
}

func (db database) readSettings(ctx context.Context) (map[string]int64, error) {
	// The catalog is asked first, as drivers share no error for a missing table.
	var exists bool
	query, args := db.settingsExistQuery()
	if err := db.pool.QueryRowContext(ctx, query, args...).Scan(&exists); err != nil || !exists {
		return nil, err
	}
	rows, err := db.pool.QueryContext(ctx, db.statement("SELECT name, value FROM %s", settingsTable))
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	settings := map[string]int64{}
	for rows.Next() {
		var name string
		var value int64
		if err := rows.Scan(&name, &value); err != nil {
			return nil, err
		}
		settings[name] = value
	}
	return settings, rows.Err()
}

func (db database) settingsExistQuery() (query string, args []any) {
	switch db.dialect {
	case Postgres:
		return "SELECT to_regclass($1::text) IS NOT NULL", []any{db.name(settingsTable)}
	case MySQL:
		return "SELECT COUNT(*) > 0 FROM information_schema.tables WHERE table_schema = DATABASE() AND table_name = ?", []any{settingsTable}
	default:
		return "SELECT COUNT(*) > 0 FROM main.sqlite_master WHERE type = 'table' AND name = ?", []any{settingsTable}
	}
}

// ensure creates a feature unless it exists, in which case it only reads. It
// returns the recorded setting, which is another's if they got there first.
func (db database) ensure(ctx context.Context, f feature, setting int64, tables ...string) (recorded int64, err error) {
	err = retry(ctx, func() error {
		if recorded, err = db.readSetting(ctx, f); !errors.Is(err, errNotCreated) {
			return err
		}
		if err := db.create(ctx, db.creationScript(f, setting, tables)); err != nil {
			return fmt.Errorf("creating its tables: %w", err)
		}
		recorded, err = db.readSetting(ctx, f)
		return err
	})
	return recorded, err
}
