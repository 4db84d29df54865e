package reserve

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/idmint/idmint/internal/dialect"
)

const settingsTable = "idmint_settings"

// Feature is the block store or the lease, as the database sees it.
type Feature struct {
	Title    string // for messages
	Prefix   string // of its rows in the settings table
	Setting  string // the one setting that all its users must agree on
	Value    int64  // of that setting
	Conflict string // the error for another recorded value, from that and this one

	// Version is the layout of the tables that Script makes. Earlier layouts open too, and later ones are refused.
	Version int64

	Tables []string                 // those whose rows keep IDs unique
	Script func(*Database) []string // makes its tables; each statement is harmless to repeat
	Grants func(*Database) []string // the privileges that it needs on them, from [Database.Grant]

	// Probe, if it is set, gives an expression that fails or is NULL if the tables are damaged.
	Probe func(*Database) string
}

func (f Feature) versionKey() string { return f.Prefix + ".schema_version" }
func (f Feature) settingKey() string { return f.Prefix + "." + f.Setting }

// Script returns the statements that create a feature's tables in the current schema.
func Script(d *dialect.Dialect, f Feature) []string {
	return newDatabase(nil, d, f, Options{}).creationScript()
}

// Grants returns the statements that let a role use a feature's tables in the current schema.
func Grants(d *dialect.Dialect, f Feature, role string) ([]string, error) {
	db := newDatabase(nil, d, f, Options{})
	quoteRole := db.Traits().quoteRole
	switch {
	case quoteRole == nil:
		return nil, fmt.Errorf("%s has no roles", d.Name)
	case role == "" || strings.ContainsFunc(role, unicode.IsControl):
		return nil, fmt.Errorf("%q is not the name of a role", role)
	}
	db.server.role = quoteRole(role)
	return db.grants(), nil
}

// creationScript ends with the settings, so whoever finds them finds the rest,
// and a script that was cut short is finished by the next process.
func (db *Database) creationScript() []string {
	f := db.feature
	return slices.Concat(
		[]string{db.CreateTable(settingsTable, "name varchar(64) NOT NULL PRIMARY KEY, value bigint NOT NULL")},
		f.Script(db),
		[]string{db.InsertMissing(settingsTable, "name, value",
			fmt.Sprintf("('%s', %d)", f.versionKey(), f.Version),
			fmt.Sprintf("('%s', %d)", f.settingKey(), f.Value))})
}

func (db *Database) alter(ctx context.Context, script []string) error {
	return db.InTransaction(ctx, db.Traits().alterLevel, func(tx dialect.Querier) error { return db.Traits().alter(ctx, tx, script...) })
}

// Create makes whatever is missing of the feature's tables.
func (db *Database) Create(ctx context.Context) error { return db.create(ctx, db.creationScript()) }

func (db *Database) create(ctx context.Context, script []string) error {
	switch readOnly, err := db.IsReadOnly(ctx); {
	case err != nil:
		return err
	case readOnly:
		return fmt.Errorf("creating its tables: %w", ErrReadOnly)
	}
	if err := db.alter(ctx, script); err != nil {
		return fmt.Errorf("creating its tables: %w", db.explain(err, slices.Concat(script, db.grants())))
	}
	return nil
}

// Explain adds the feature's grants to the error of a statement that lacked a privilege.
func (db *Database) Explain(err error) error { return db.explain(err, db.grants()) }

func (db *Database) explain(err error, statements []string) error {
	if !db.failedAs(err, denied) {
		return err
	}
	return fmt.Errorf("%w; have an administrator run:\n%s", err, joinStatements(statements))
}

func joinStatements(statements []string) string { return strings.Join(statements, ";\n") + ";" }

func (db *Database) grants() (grants []string) {
	if format := db.Traits().schemaGrant; format != "" && db.server.schema.Valid {
		grants = append(grants, fmt.Sprintf(format, db.server.schema.String, db.server.role))
	}
	return slices.Concat(grants, []string{db.Grant("SELECT", settingsTable)}, db.feature.Grants(db))
}

// Grant returns the statement that gives the connection's role privileges on one of the library's tables.
func (db *Database) Grant(privileges, table string) string {
	return "GRANT " + privileges + " ON " + db.Name(table) + " TO " + db.server.role
}

// CreateTable returns the statement that makes one of the library's tables, unless it exists.
func (db *Database) CreateTable(table, columns string) string {
	return "CREATE TABLE IF NOT EXISTS " + db.Name(table) + " (" + columns + ")" + db.Traits().tableOptions
}

// InsertMissing returns the statement that inserts those rows whose keys a table lacks.
func (db *Database) InsertMissing(table, columns string, rows ...string) string {
	return fmt.Sprintf(db.Traits().insertMissing, "INTO "+db.Name(table)+" ("+columns+") VALUES "+strings.Join(rows, ", "))
}

// settingIn is an expression for one value of a settings table.
func settingIn(table, key string) string {
	return "(SELECT value FROM " + table + " WHERE name = '" + key + "')"
}
