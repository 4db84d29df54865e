package reserve

import (
	"fmt"
	"slices"
	"strings"

	"github.com/idmint/idmint/internal/dialect"
	"github.com/idmint/idmint/types"
)

// schemaVersion is the layout of the library's tables that this release reads and writes.
// It is recorded for each feature, since each is created alone. A table that earlier
// releases can ignore does not change it.
const schemaVersion = 1

const settingsTable = "idmint_settings"

// Feature is the block store or the lease, as the database sees it.
type Feature struct {
	title    string // for messages
	prefix   string // of its rows in the settings table
	setting  string // the one setting that all its users must agree on
	value    int64  // of that setting
	conflict string // the error for another recorded value, from that and this one
	counter  string // the name of its counter
	grain    int64  // the positions in one MySQL ticket
	nodes    int64  // the rows of the nodes table, if it has one
	guarded  bool   // a counter that goes back would repeat IDs
}

// Suids is the block store of a shard. A position of its counter is a Suid without its shard.
func Suids(shard int) Feature {
	return Feature{
		title: "the Suid block store", prefix: "suid", setting: "shard", value: int64(shard),
		conflict: "it belongs to shard %d, and cannot serve shard %d",
		counter:  "idmint_suid_counter", grain: types.SuidsPerBlock, guarded: true,
	}
}

// Snowflakes is the lease. Its counter serves the highest node, which no writer leases.
// A position is a millisecond followed by a count, so the time keeps it from going back.
func Snowflakes(nodeBits int) Feature {
	return Feature{
		title: "the Snowflake44 lease", prefix: "snowflake", setting: "node_bits", value: int64(nodeBits),
		conflict: "the database records %d node bits, and this writer has %d: pass WithNodeBits(%[1]d)",
		counter:  "idmint_snowflake_counter", grain: 16, nodes: 1<<nodeBits - 1,
	}
}

func (f Feature) versionKey() string { return f.prefix + ".schema_version" }
func (f Feature) settingKey() string { return f.prefix + "." + f.setting }

// Script returns the statements that create a feature's tables in the current schema.
func Script(d *dialect.Dialect, f Feature) []string {
	return (&Database{Dialect: d, backend: backends[d], feature: f}).creationScript()
}

// creationScript returns statements that are each harmless to repeat. The
// settings come last, so whoever finds them finds the rest, and a script that
// was cut short is finished by the next process.
func (db *Database) creationScript() []string {
	f := db.feature
	script := slices.Concat(
		[]string{db.createTable(settingsTable, "name varchar(64) NOT NULL PRIMARY KEY, value bigint NOT NULL")},
		db.backend.counter(db).creationScript())
	if f.guarded {
		script = append(script, db.backend.guardSQL(db).script...)
	}
	if f.nodes > 0 {
		script = append(script, db.nodesScript()...)
	}
	return append(script, db.insertMissing(settingsTable, "name, value",
		fmt.Sprintf("('%s', %d)", f.versionKey(), schemaVersion),
		fmt.Sprintf("('%s', %d)", f.settingKey(), f.value)))
}

func (db *Database) createTable(table, columns string) string {
	return "CREATE TABLE IF NOT EXISTS " + db.Name(table) + " (" + columns + ")" + db.backend.traits().tableOptions
}

func (db *Database) insertMissing(table, columns string, rows ...string) string {
	return fmt.Sprintf(db.backend.traits().insertMissing, "INTO "+db.Name(table)+" ("+columns+") VALUES "+strings.Join(rows, ", "))
}

// settingIn is an expression for one value of a settings table.
func settingIn(table, key string) string {
	return "(SELECT value FROM " + table + " WHERE name = '" + key + "')"
}
