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

type mysql struct{}

const (
	mysqlLock   = "GET_LOCK('idmint_functions', 3600)"
	mysqlUnlock = "DO RELEASE_LOCK('idmint_functions')"

	// A function or a trigger keeps the sql_mode that it was created in, and MariaDB's ORACLE
	// mode has another syntax.
	mysqlPinMode     = "SET @idmint_sql_mode = @@SESSION.sql_mode, SESSION sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION'"
	mysqlRestoreMode = "SET SESSION sql_mode = @idmint_sql_mode, @idmint_sql_mode = NULL"

	mysqlShortWait   = "SET @idmint_wait = @@SESSION.lock_wait_timeout, SESSION lock_wait_timeout = 1"
	mysqlRestoreWait = "SET SESSION lock_wait_timeout = @idmint_wait"
)

func (mysql) apply(ctx context.Context, db *sql.DB, plan Plan) error {
	const lockWaitTimeout = "Error 1205"
	return retryWhileLocked(ctx, lockWaitTimeout, func() error {
		conn, err := db.Conn(ctx)
		if err != nil {
			return err
		}
		defer conn.Close()
		var locked sql.NullBool
		if err := conn.QueryRowContext(ctx, "SELECT "+mysqlLock).Scan(&locked); err != nil || !locked.Bool {
			return cmp.Or(err, errors.New("another session still holds the lock idmint_functions"))
		}
		if err = plan.run(ctx, conn, []string{mysqlPinMode, mysqlShortWait}, []string{mysqlRestoreWait, mysqlRestoreMode, mysqlUnlock}); err != nil {
			_ = conn.Raw(func(any) error { return driver.ErrBadConn }) // keeps the lock and the settings out of the pool
		}
		return err
	})
}

func refuseVitess(ctx context.Context, q dialect.Querier) error {
	var version string
	if err := q.QueryRowContext(ctx, "SELECT "+dialect.MySQLVersion).Scan(&version); err != nil || !dialect.IsVitess(version) {
		return err
	}
	return errors.New("triggers and stored functions do not work on Vitess: make and read IDs in the application")
}

func (mysql) Functions() (statements []string, script string, err error) {
	statements = mysqlReplace(Functions)
	locked := slices.Concat([]string{"DO " + mysqlLock, mysqlPinMode}, statements, []string{mysqlRestoreMode, mysqlUnlock})
	return statements, scriptHeader + "DELIMITER //\n\n" + strings.Join(locked, "\n//\n\n") + "\n//\n\nDELIMITER ;\n", nil
}

// InstallFunctions leaves current functions alone. Dropping one would fail the
// queries of running processes, and forget who was granted it.
func (mysql) InstallFunctions() Plan {
	return func(ctx context.Context, q dialect.Querier) ([]string, error) {
		if err := refuseVitess(ctx, q); err != nil {
			return nil, err
		}
		var stale []Function
		for _, f := range Functions {
			var current bool
			if err := q.QueryRowContext(ctx, `SELECT COUNT(*) > 0 FROM information_schema.routines WHERE routine_schema = DATABASE()
				AND routine_type = 'FUNCTION' AND routine_name = ? AND routine_comment = ?`, f.Name, mysqlStamp(f)).Scan(&current); err != nil {
				return nil, err
			}
			if !current {
				stale = append(stale, f)
			}
		}
		if len(stale) == 0 {
			return nil, nil
		}
		return mysqlReplace(stale), nil
	}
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

func (mysql) constraints(ctx context.Context, q dialect.Querier, c Column) (string, error) {
	var name, create string
	err := q.QueryRowContext(ctx, "SHOW CREATE TABLE "+c.quotedTable).Scan(&name, &create)
	return create, err
}

func (mysql) alterCheck(c Column, change checkChange) Plan { return fixed(nil, change.alterTable(c)) }
