package sqlx

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"slices"
)

// InstallFunctions creates or updates these SQL functions, in PostgreSQL's current
// schema or MySQL's current database:
//
//	fn_DecodeToken(bigint)          the text of a Token
//	fn_EncodeToken(text)            the integer of a Token
//	fn_DecodeExtendedToken(bigint)  the text of an ExtendedToken
//	fn_Snowflake44Time(bigint)      the time of a Snowflake44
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
	if d == SQLite {
		return checkSQLiteFunctions(ctx, db)
	}
	functions, err := storedFunctions(d)
	if err != nil {
		return err
	}
	if d == Postgres {
		_, err = db.ExecContext(ctx, postgresFunctionsBlock(functions))
	} else {
		err = installMySQLFunctions(ctx, db, functions)
	}
	if err != nil {
		return fmt.Errorf("sqlx: install the SQL functions: %w", err)
	}
	return nil
}

// installMySQLFunctions leaves current functions alone. Dropping one would fail
// the queries of running processes, and forget who was granted it.
func installMySQLFunctions(ctx context.Context, db *sql.DB, functions []storedFunction) (err error) {
	conn, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	defer func() {
		if err != nil { // the session may hold the lock or our sql_mode, so keep it out of the pool
			_ = conn.Raw(func(any) error { return driver.ErrBadConn })
		}
	}()

	var locked sql.NullBool
	if err := conn.QueryRowContext(ctx, "SELECT "+mysqlFunctionsLock).Scan(&locked); err != nil {
		return err
	}
	if !locked.Bool {
		return errors.New("another session still holds the lock idmint_functions")
	}
	stale, err := staleMySQLFunctions(ctx, conn, functions)
	if err != nil {
		return err
	}
	var statements []string
	if len(stale) > 0 {
		statements = slices.Concat([]string{mysqlPinMode}, mysqlFunctionStatements(stale), []string{mysqlRestoreMode})
	}
	for _, statement := range append(statements, mysqlFunctionsUnlock) {
		if _, err := conn.ExecContext(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

// staleMySQLFunctions returns those that are missing, or are from another release.
func staleMySQLFunctions(ctx context.Context, conn *sql.Conn, functions []storedFunction) ([]storedFunction, error) {
	rows, err := conn.QueryContext(ctx, `SELECT routine_name, routine_comment FROM information_schema.routines
		WHERE routine_schema = DATABASE() AND routine_type = 'FUNCTION'`)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	stale := slices.Clone(functions)
	for rows.Next() {
		var name, comment sql.NullString
		if err := rows.Scan(&name, &comment); err != nil {
			return nil, err
		}
		stale = slices.DeleteFunc(stale, func(f storedFunction) bool { return f.name == name.String && f.stamp == comment.String })
	}
	return stale, rows.Err()
}

func checkSQLiteFunctions(ctx context.Context, db *sql.DB) error {
	for _, function := range sqlFunctions {
		if _, err := db.ExecContext(ctx, "SELECT "+function.name+"(NULL)"); err != nil {
			return fmt.Errorf("sqlx: check the SQL functions, which SQLite gets from sqlx.RegisterFunctions: %w", err)
		}
	}
	return nil
}
