package sqlx

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"fmt"

	"github.com/idmint/idmint/sqlx/internal/sqlfunc"
)

// InstallFunctions creates or updates these SQL functions, in PostgreSQL's current
// schema or MySQL's current database:
//
//	fn_DecodeToken(bigint)          the text of a Token, or of an enum member's Token
//	fn_EncodeToken(text)            the integer of a Token
//	fn_DecodeExtendedToken(bigint)  the text of an ExtendedToken
//	fn_Snowflake44Time(bigint)      the time of a Snowflake44: a timestamptz, or a datetime(3) or text in UTC
//	fn_SuidText(bigint)             the text of a Suid
//	fn_RONText(uuid or dashed hex)  the text of a RONUUID
//
// Each gives NULL for NULL or an invalid value. It is safe to call InstallFunctions
// at every start, from several processes at once, and when views or indexes use
// the functions.
//
// SQLite cannot store functions, so there it only checks that they are registered:
// see [RegisterFunctions].
func InstallFunctions(ctx context.Context, db *sql.DB, d Dialect) error {
	facts, err := d.facts()
	if err != nil {
		return err
	}
	backend := sqlfunc.For(facts)
	if err := sqlfunc.Apply(ctx, backend, db, backend.InstallFunctions); err != nil {
		return fmt.Errorf("sqlx: installing the SQL functions: %w", err)
	}
	return nil
}

// FunctionsScript returns the SQL that [InstallFunctions] runs, ready to pipe into
// psql, mysql or mariadb. It can be run again, and by several clients at once.
//
// The MySQL script uses the client's DELIMITER command. For a tool that sends SQL
// through a driver, see [FunctionsStatements]. SQLite has no script.
func FunctionsScript(d Dialect) (string, error) {
	_, script, err := functionsSQL(d)
	return script, err
}

// FunctionsStatements returns statements that install the SQL functions, for a
// migration tool to send through a driver, one at a time and in order. They leave
// nothing behind in the session, so they need not share a connection.
//
// On MySQL they take no lock, so only one process may run them at a time. They do not
// parse in MariaDB's ORACLE mode.
func FunctionsStatements(d Dialect) ([]string, error) {
	statements, _, err := functionsSQL(d)
	return statements, err
}

func functionsSQL(d Dialect) (statements []string, script string, err error) {
	facts, err := d.facts()
	if err != nil {
		return nil, "", err
	}
	return sqlfunc.For(facts).Functions()
}

// FunctionRegistrar is a SQLite connection that can call Go functions, such as the
// *SQLiteConn of github.com/mattn/go-sqlite3.
type FunctionRegistrar interface {
	RegisterFunc(name string, impl any, pure bool) error
}

// RegisterFunctions gives a SQLite connection the functions that are listed at
// [InstallFunctions]. Call it from the driver's ConnectHook, so that every
// connection has them. For a pure-Go driver, see [RegisterScalarFunctions].
func RegisterFunctions(conn FunctionRegistrar) error {
	for _, function := range sqlfunc.Functions {
		if err := conn.RegisterFunc(function.Name, function.Call, true); err != nil {
			return fmt.Errorf("sqlx: register %s: %w", function.Name, err)
		}
	}
	return nil
}

// RegisterScalarFunctions is [RegisterFunctions] for modernc.org/sqlite and
// github.com/glebarez/go-sqlite, which cuts text short at a NUL. Call it once, before opening a database:
//
//	err := sqlx.RegisterScalarFunctions(sqlite.RegisterDeterministicScalarFunction)
func RegisterScalarFunctions[Context any](
	register func(name string, arguments int32, impl func(Context, []driver.Value) (driver.Value, error)) error,
) error {
	for _, function := range sqlfunc.Functions {
		impl := func(_ Context, args []driver.Value) (driver.Value, error) { return function.Call(args[0]), nil }
		if err := register(function.Name, 1, impl); err != nil {
			return fmt.Errorf("sqlx: register %s: %w", function.Name, err)
		}
	}
	return nil
}

// DecodeTokenSQL returns a SQLite expression for the text of the Token in a column,
// such as "id" or "tenants.id". It needs no registered function, so a query or a
// view that uses it works in the stock sqlite3 shell. It gives NULL for NULL or an
// invalid value. The column's name is quoted.
func DecodeTokenSQL(column string) (string, error) { return sqlfunc.DecodeToken(column) }
