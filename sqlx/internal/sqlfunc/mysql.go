package sqlfunc

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/idmint/idmint/internal/dialect"
)

const (
	mysqlLock   = "GET_LOCK('idmint_functions', 3600)"
	mysqlUnlock = "DO RELEASE_LOCK('idmint_functions')"

	// A function keeps the sql_mode that it was created in, and MariaDB's ORACLE
	// mode has another syntax.
	mysqlPinMode     = "SET @idmint_sql_mode = @@SESSION.sql_mode, SESSION sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION'"
	mysqlRestoreMode = "SET SESSION sql_mode = @idmint_sql_mode, @idmint_sql_mode = NULL"
)

func mysql() Backend {
	locked := slices.Concat([]string{"DO " + mysqlLock, mysqlPinMode}, mysqlReplace(Functions), []string{mysqlRestoreMode, mysqlUnlock})
	script := scriptHeader + "DELIMITER //\n\n" + strings.Join(locked, "\n//\n\n") + "\n//\n\nDELIMITER ;\n"
	return Backend{Statements: mysqlReplace(Functions), Script: script, Install: mysqlInstall}
}

// mysqlReplace drops and creates each function, since MySQL has no CREATE OR REPLACE FUNCTION.
func mysqlReplace(functions []Function) []string {
	statements := []string{
		"DROP FUNCTION IF EXISTS idmint_probe",
		"-- A user who may drop functions but not create them fails here, and loses none.\n" +
			"CREATE FUNCTION idmint_probe() RETURNS int DETERMINISTIC NO SQL RETURN 0",
		"DROP FUNCTION idmint_probe",
	}
	for _, f := range functions {
		create := strings.Replace(source(dialect.MySQL, f.Name), "COMMENT 'idmint'", "COMMENT '"+mysqlStamp(f)+"'", 1)
		statements = append(statements, "DROP FUNCTION IF EXISTS "+f.Name, create)
	}
	return statements
}

// mysqlStamp is a function's COMMENT: a checksum of its file, to detect another release's code.
func mysqlStamp(f Function) string {
	return fmt.Sprintf("idmint %08x", crc32.ChecksumIEEE([]byte(source(dialect.MySQL, f.Name)+"\n")))
}

// mysqlInstall leaves current functions alone. Dropping one would fail the queries of
// running processes, and forget who was granted it.
func mysqlInstall(ctx context.Context, db *sql.DB) (err error) {
	conn, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	defer func() {
		if err != nil { // the session may hold the lock or our sql_mode, so keep it out of the pool
			_ = conn.Raw(func(any) error { return driver.ErrBadConn })
		}
		conn.Close()
	}()
	var locked sql.NullBool
	if err := conn.QueryRowContext(ctx, "SELECT "+mysqlLock).Scan(&locked); err != nil || !locked.Bool {
		return cmp.Or(err, errors.New("another session still holds the lock idmint_functions"))
	}
	var stale []Function
	for _, f := range Functions {
		var current bool
		if err := conn.QueryRowContext(ctx, `SELECT COUNT(*) > 0 FROM information_schema.routines WHERE routine_schema = DATABASE()
			AND routine_type = 'FUNCTION' AND routine_name = ? AND routine_comment = ?`, f.Name, mysqlStamp(f)).Scan(&current); err != nil {
			return err
		}
		if !current {
			stale = append(stale, f)
		}
	}
	statements := []string{mysqlUnlock}
	if len(stale) > 0 {
		statements = slices.Concat([]string{mysqlPinMode}, mysqlReplace(stale), []string{mysqlRestoreMode, mysqlUnlock})
	}
	for _, statement := range statements {
		if _, err := conn.ExecContext(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}
