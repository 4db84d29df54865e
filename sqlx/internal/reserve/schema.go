package reserve

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/idmint/idmint/types"
)

// schemaVersion is the layout of the library's tables that this release reads
// and writes. It is recorded for each feature, since each is created alone.
const schemaVersion = 1

const settingsTable = "idmint_settings"

// Feature is the block store or the lease, as the database sees it.
type Feature struct {
	title   string // for messages
	prefix  string // of its rows in the settings table
	setting string // the one setting that all its users must agree on
	counter string // the name of its counter
	grain   int64  // the positions in one MySQL ticket
}

// The two features. A position of the store's counter is a Suid without its shard,
// and one of the lease's is a millisecond followed by a count.
var (
	Suids      = Feature{"the Suid block store", "suid", "shard", "idmint_suid_counter", types.SuidsPerBlock}
	Snowflakes = Feature{"the Snowflake44 lease", "snowflake", "node_bits", "idmint_snowflake_counter", 16}
)

func (f Feature) versionKey() string { return f.prefix + ".schema_version" }
func (f Feature) settingKey() string { return f.prefix + "." + f.setting }

// ErrNotCreated means that the database has no record of a feature.
var ErrNotCreated = errors.New("its tables are missing")

// ReadSetting returns a feature's setting, once it has checked the version.
func (db *Database) ReadSetting(ctx context.Context, f Feature) (int64, error) {
	settings, err := db.readSettings(ctx)
	if err != nil {
		return 0, err
	}
	version, hasVersion := settings[f.versionKey()]
	value, hasValue := settings[f.settingKey()]
	switch {
	case !hasVersion && !hasValue:
		return 0, ErrNotCreated
	case version > schemaVersion:
		return 0, fmt.Errorf("%s has schema version %d, and this release of idmint knows only version %d: upgrade idmint",
			f.title, version, schemaVersion)
	case version < 1 || !hasValue:
		return 0, fmt.Errorf("%s is damaged: %s needs the rows %s and %s", f.title, settingsTable, f.versionKey(), f.settingKey())
	}
	return value, nil
}

func (db *Database) readSettings(ctx context.Context) (map[string]int64, error) {
	// The catalog is asked first, as drivers share no error for a missing table.
	if exists, err := db.backend.hasTable(ctx, db, settingsTable); err != nil || !exists {
		return nil, err
	}
	rows, err := db.Pool.QueryContext(ctx, db.statement("SELECT name, value FROM %s", settingsTable))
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

// Ensure creates a feature unless it exists, in which case it only reads. It
// returns the recorded setting, which is another's if they got there first.
func (db *Database) Ensure(ctx context.Context, f Feature, setting int64, tables ...string) (recorded int64, err error) {
	err = db.Retry(ctx, func() error {
		if recorded, err = db.ReadSetting(ctx, f); !errors.Is(err, ErrNotCreated) {
			return err
		}
		if err := db.backend.create(ctx, db, db.creationScript(f, setting, tables)); err != nil {
			return fmt.Errorf("creating its tables: %w", err)
		}
		recorded, err = db.ReadSetting(ctx, f)
		return err
	})
	return recorded, err
}

// creationScript returns statements that are each harmless to repeat. The
// settings come last, so whoever finds them finds the rest, and a script that
// was cut short is finished by the next process.
func (db *Database) creationScript(f Feature, setting int64, tables []string) []string {
	return slices.Concat(
		[]string{db.createTable(settingsTable, "name varchar(64) NOT NULL PRIMARY KEY, value bigint NOT NULL")},
		db.Counter(f).creationScript(),
		tables,
		[]string{db.insertMissing(settingsTable, "name, value",
			fmt.Sprintf("('%s', %d)", f.versionKey(), schemaVersion),
			fmt.Sprintf("('%s', %d)", f.settingKey(), setting))},
	)
}

func (db *Database) createTable(table, columns string) string {
	return "CREATE TABLE IF NOT EXISTS " + db.name(table) + " (" + columns + ")" + db.backend.traits().tableOptions
}

func (db *Database) insertMissing(table, columns string, rows ...string) string {
	return fmt.Sprintf(db.backend.traits().insertMissing, "INTO "+db.name(table)+" ("+columns+") VALUES "+strings.Join(rows, ", "))
}
