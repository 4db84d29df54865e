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
	title string // for messages
	flag  string // of `idmint sql`, which takes value
	table string // the one whose rows keep IDs unique

	versionKey, settingKey string // its rows in the settings table
	version                int64  // of the tables that script makes; earlier ones open too, and later ones are refused
	value                  int64  // of the one setting that all its users must agree on
	conflict               string // the error for another recorded value, from that and this one

	script func(*Database) []string // makes its tables; each statement is harmless to repeat
	grants func(*Database) []string // the privileges that it needs on them
	probe  func(*Database) string   // an expression that fails or is NULL if the tables are damaged
}

// Script returns the statements that create a feature's tables in the current schema.
func Script(d *dialect.Dialect, f Feature) []string {
	return newDatabase(nil, d, f, Options{}).creationScript()
}

// Grants returns the statements that let a role use a feature's tables in the current schema.
func Grants(d *dialect.Dialect, f Feature, role string) ([]string, error) {
	db := newDatabase(nil, d, f, Options{})
	quoteRole := db.backend.quoteRole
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
		[]string{db.createTable(settingsTable, "name varchar(64) NOT NULL PRIMARY KEY, value bigint NOT NULL")},
		f.script(db),
		[]string{db.insertMissing(settingsTable, "name, value",
			fmt.Sprintf("('%s', %d)", f.versionKey, f.version),
			fmt.Sprintf("('%s', %d)", f.settingKey, f.value))})
}

func (db *Database) alter(ctx context.Context, script []string) error {
	return db.inTransaction(ctx, func(tx dialect.Querier) error { return db.backend.alter(ctx, tx, script...) })
}

// Create makes whatever is missing of the feature's tables.
func (db *Database) Create(ctx context.Context) error { return db.create(ctx, db.creationScript()) }

func (db *Database) create(ctx context.Context, script []string) error {
	switch readOnly, err := db.backend.isReadOnly(ctx, db); {
	case err != nil:
		return err
	case readOnly:
		return fmt.Errorf("creating its tables: %w", ErrReadOnly)
	}
	err := db.alter(ctx, script)
	if db.failedAs(err, denied) { // the script can be long, so a log that cuts the message must still show the remedy
		err = fmt.Errorf("%w (`idmint sql %s %s %d --grant ROLE` prints the SQL for the tables and these grants: %s)",
			err, db.Dialect.Name, db.feature.flag, db.feature.value, strings.Join(db.grants(), "; "))
	}
	if err != nil {
		return fmt.Errorf("creating its tables: %w", db.explainWith(err, slices.Concat(script, db.grants())))
	}
	return nil
}

// explain adds the feature's grants to the error of a statement that lacked a privilege.
func (db *Database) explain(err error) error { return db.explainWith(err, db.grants()) }

func (db *Database) explainWith(err error, statements []string) error {
	if !db.failedAs(err, denied) {
		return err
	}
	return fmt.Errorf("%w; have an administrator run:\n%s", err, joinStatements(statements))
}

func joinStatements(statements []string) string { return strings.Join(statements, ";\n") + ";" }

func (db *Database) grants() (grants []string) {
	if format := db.backend.schemaGrant; format != "" && db.server.schema.Valid {
		grants = append(grants, fmt.Sprintf(format, db.server.schema.String, db.server.role))
	}
	return slices.Concat(grants, []string{db.grant("SELECT", settingsTable)}, db.feature.grants(db))
}

func (db *Database) grant(privileges, table string) string {
	return "GRANT " + privileges + " ON " + db.Name(table) + " TO " + db.server.role
}

func (db *Database) createTable(table, columns string) string {
	return "CREATE TABLE IF NOT EXISTS " + db.Name(table) + " (" + columns + ")" + db.backend.tableOptions
}

// insertMissing returns the statement that inserts those rows whose keys a table lacks.
func (db *Database) insertMissing(table, columns string, rows ...string) string {
	return fmt.Sprintf(db.backend.insertMissing, "INTO "+db.Name(table)+" ("+columns+") VALUES "+strings.Join(rows, ", "))
}

// setting is an expression for one value of the settings table.
func (db *Database) setting(key string) string { return settingIn(db.Name(settingsTable), key) }

func settingIn(table, key string) string {
	return "(SELECT value FROM " + table + " WHERE name = '" + key + "')"
}
