package sqlfunc

import (
	"cmp"
	"context"
	"database/sql"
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
)

// change runs the statements that plan returns, while it holds the lock of all installers.
func (mysql) change(ctx context.Context, db *sql.DB, plan func(dialect.Querier) ([]string, error)) error {
	return onConnection(ctx, db, func(conn *sql.Conn) error {
		var locked sql.NullBool
		if err := conn.QueryRowContext(ctx, "SELECT "+mysqlLock).Scan(&locked); err != nil || !locked.Bool {
			return cmp.Or(err, errors.New("another session still holds the lock idmint_functions"))
		}
		statements, err := plan(conn)
		if err != nil {
			return err
		}
		return dialect.ExecAll(ctx, conn, slices.Concat([]string{mysqlPinMode}, statements, []string{mysqlRestoreMode, mysqlUnlock})...)
	})
}

func (mysql) Functions() (statements []string, script string, err error) {
	statements = mysqlReplace(Functions)
	locked := slices.Concat([]string{"DO " + mysqlLock, mysqlPinMode}, statements, []string{mysqlRestoreMode, mysqlUnlock})
	return statements, scriptHeader + "DELIMITER //\n\n" + strings.Join(locked, "\n//\n\n") + "\n//\n\nDELIMITER ;\n", nil
}

// InstallFunctions leaves current functions alone. Dropping one would fail the
// queries of running processes, and forget who was granted it.
func (m mysql) InstallFunctions(ctx context.Context, db *sql.DB) error {
	return m.change(ctx, db, func(q dialect.Querier) ([]string, error) {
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
	})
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

func (m mysql) Default(c Column) (install, remove []string, err error) {
	if c.schema != "" {
		return nil, nil, errors.New("a trigger finds the lease's tables in its own database: name the table without its database")
	}
	// SIGNAL cannot be prepared, so the refusal is the name of a column that does not exist.
	refusal := m.runIf("NOT "+m.columnIs(c, mysqlSuitable), "DO `"+mysqlUnsuitable+"`")
	return slices.Concat(refusal, []string{"CREATE TRIGGER IF NOT EXISTS " + m.trigger(c, "")}, m.addPlaceholder(c)),
		append(m.dropPlaceholder(c), "DROP TRIGGER IF EXISTS "+m.triggerName(c)), nil
}

// A trigger keeps its name when its table is renamed, so the name starts with the column's part.
func (mysql) triggerPrefix(c Column) string {
	return objectName(defaultPrefix, strings.ToLower(c.name))
}
func (m mysql) triggerName(c Column) string { return objectName(m.triggerPrefix(c)+"_", c.table) }

func (m mysql) trigger(c Column, leasePrefix string) string {
	return source(dialect.MySQL, "default", "{trigger}", c.prefix+m.triggerName(c),
		"{table}", c.quotedTable, "{column}", c.quotedName, "{lease}", leasePrefix, "{counter key}", objectName("/", leasePrefix))
}

const (
	// A NOT NULL column needs a default besides the trigger, or MariaDB refuses an INSERT ... SELECT
	// and both servers refuse the value DEFAULT. The sum tells it from a user's own default of 0.
	mysqlPlaceholder    = "SET DEFAULT (0 + 0)"
	mysqlHasPlaceholder = "column_default IN ('0 + 0', '(0 + 0)')"

	// With AUTO_INCREMENT, clients would go on reading LAST_INSERT_ID, which a trigger cannot set.
	mysqlSuitable = "data_type = 'bigint' AND extra IN ('', 'DEFAULT_GENERATED')\n" +
		"  AND (COALESCE(column_default, '0') IN ('0', 'NULL') OR " + mysqlHasPlaceholder + ")"
	mysqlUnsuitable = "idmint needs a plain bigint, with no AUTO_INCREMENT or default"
)

func (m mysql) addPlaceholder(c Column) []string {
	return m.alterIf(c, "is_nullable = 'NO' AND column_default IS NULL", mysqlPlaceholder)
}

func (m mysql) dropPlaceholder(c Column) []string {
	return m.alterIf(c, mysqlHasPlaceholder, "DROP DEFAULT")
}

func (m mysql) alterIf(c Column, condition, action string) []string {
	return m.runIf(m.columnIs(c, condition), "ALTER TABLE "+c.quotedTable+" ALTER COLUMN "+c.quotedName+" "+action)
}

// runIf prepares its statement, since MySQL has no IF outside stored programs.
func (m mysql) runIf(condition, statement string) []string {
	return []string{
		"SET @idmint_step = IF(" + condition + ",\n  " + m.literal(statement) + ", 'DO 0')",
		"PREPARE idmint_step FROM @idmint_step", "EXECUTE idmint_step", "DEALLOCATE PREPARE idmint_step",
	}
}

func (m mysql) columnIs(c Column, condition string) string {
	return "EXISTS (SELECT 1 FROM information_schema.columns WHERE table_schema = " + m.schema(c) +
		"\n  AND table_name = " + m.literal(c.table) + " AND column_name = " + m.literal(c.name) + " AND " + condition + ")"
}

func (m mysql) schema(c Column) string {
	if c.schema == "" {
		return "DATABASE()"
	}
	return m.literal(c.schema)
}

// literal uses hex for text with a backslash, whose meaning depends on sql_mode.
func (mysql) literal(text string) string {
	if strings.Contains(text, `\`) {
		return fmt.Sprintf("_utf8mb4 x'%x'", text)
	}
	return "'" + strings.ReplaceAll(text, "'", "''") + "'"
}

func (m mysql) InstallDefault(ctx context.Context, db *sql.DB, c Column, leasePrefix string) error {
	if c.schema == "" {
		leasePrefix = "" // a dump that is restored under another name must use its own counter
	}
	return m.change(ctx, db, func(q dialect.Querier) ([]string, error) {
		var suitable bool
		if err := q.QueryRowContext(ctx, "SELECT "+m.columnIs(c, mysqlSuitable)).Scan(&suitable); err != nil || !suitable {
			return nil, cmp.Or(err, errors.New(mysqlUnsuitable))
		}
		if name, err := m.findTrigger(ctx, q, c); err != nil || name != "" {
			return m.addPlaceholder(c), err
		}
		return append([]string{"CREATE TRIGGER " + m.trigger(c, leasePrefix)}, m.addPlaceholder(c)...), nil
	})
}

func (m mysql) RemoveDefault(ctx context.Context, db *sql.DB, c Column) error {
	return m.change(ctx, db, func(q dialect.Querier) ([]string, error) {
		name, err := m.findTrigger(ctx, q, c)
		if err != nil || name == "" {
			return nil, err
		}
		quoted, err := dialect.MySQL.Quote(name)
		return append(m.dropPlaceholder(c), "DROP TRIGGER "+c.prefix+quoted), err
	})
}

func (m mysql) findTrigger(ctx context.Context, q dialect.Querier, c Column) (string, error) {
	var name sql.NullString
	err := q.QueryRowContext(ctx, "SELECT MIN(trigger_name) FROM information_schema.triggers WHERE event_object_schema = "+m.schema(c)+
		" AND event_object_table = ? AND trigger_name LIKE ?", c.table, m.triggerPrefix(c)+"%").Scan(&name)
	return name.String, err
}

func (mysql) constraints(ctx context.Context, q dialect.Querier, c Column) (string, error) {
	var name, create string
	err := q.QueryRowContext(ctx, "SHOW CREATE TABLE "+c.quotedTable).Scan(&name, &create)
	return create, err
}

func (m mysql) alterCheck(ctx context.Context, db *sql.DB, c Column, plan func(dialect.Querier) (checkChange, error)) error {
	return m.change(ctx, db, func(q dialect.Querier) ([]string, error) {
		change, err := plan(q)
		if err != nil || change.isEmpty() {
			return nil, err
		}
		return []string{change.alterTable(c)}, nil
	})
}
