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

type mysql struct{ altersTables }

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
func (mysql) InstallFunctions(ctx context.Context, q dialect.Querier) ([]string, error) {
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

func (m mysql) Default(c Column) (install, remove []string, err error) {
	if c.schema != "" {
		return nil, nil, errors.New("a trigger finds the lease's tables in its own database: name the table without its database")
	}
	// SIGNAL cannot be prepared, so the refusal is the name of a column that does not exist.
	refusal := m.run("IF(" + m.isSuitable(c) + ", NULL, " + m.literal("DO `"+mysqlUnsuitable+"`") + ")")
	dropOutdated := "DROP TRIGGER IF EXISTS " + m.triggerStem(c)
	return slices.Concat(refusal, []string{"CREATE TRIGGER IF NOT EXISTS " + m.trigger(c, "", 0), dropOutdated}, m.addPlaceholder(c)),
		append(m.dropPlaceholder(c), dropOutdated, dropOutdated+mysqlTriggerVersion), nil
}

// InstallDefault drops an outdated trigger only when the new one exists, so that no insert finds none.
func (m mysql) InstallDefault(ctx context.Context, q dialect.Querier, c Column, leasePrefix string, nodeBits int) (statements []string, err error) {
	if c.schema == "" {
		leasePrefix = "" // a dump that is restored under another name must use its own lease
	}
	if err := refuseVitess(ctx, q); err != nil {
		return nil, err
	}
	var suitable bool
	if err := q.QueryRowContext(ctx, "SELECT "+m.isSuitable(c)).Scan(&suitable); err != nil || !suitable {
		return nil, cmp.Or(err, errors.New(mysqlUnsuitable))
	}
	dropCurrent, dropOutdated, err := m.findTriggers(ctx, q, c)
	if dropCurrent == nil {
		statements = []string{"CREATE TRIGGER " + m.trigger(c, leasePrefix, nodeBits)}
	}
	return slices.Concat(statements, dropOutdated, m.addPlaceholder(c)), err
}

func (m mysql) RemoveDefault(ctx context.Context, q dialect.Querier, c Column) ([]string, error) {
	dropCurrent, dropOutdated, err := m.findTriggers(ctx, q, c)
	if dropCurrent == nil && dropOutdated == nil {
		return nil, err
	}
	return slices.Concat(m.dropPlaceholder(c), dropCurrent, dropOutdated), nil
}

// mysqlTriggerVersion ends the name of a trigger that has today's code.
const mysqlTriggerVersion = "_2"

// A trigger keeps its name when its table is renamed, so the name starts with the column's part.
func (mysql) triggerPrefix(c Column) string {
	return objectName(defaultPrefix, strings.ToLower(c.name))
}

func (m mysql) triggerStem(c Column) string { return objectName(m.triggerPrefix(c)+"_", c.table) }

// trigger falls back on nodeBits, unless that is zero, if the lease's settings are emptied.
func (m mysql) trigger(c Column, leasePrefix string, nodeBits int) string {
	return source(dialect.MySQL, "default", "{trigger}", c.prefix+m.triggerStem(c)+mysqlTriggerVersion, "{table}", c.quotedTable,
		"{column}", c.quotedName, "{placeholder}", mariaDBPlaceholder, "{lease}", leasePrefix, "{lease key}", objectName("/", leasePrefix),
		"{node bits}", fmt.Sprintf("NULLIF(%d, 0)", nodeBits))
}

// findTriggers returns the statements that drop the column's triggers.
func (m mysql) findTriggers(ctx context.Context, q dialect.Querier, c Column) (dropCurrent, dropOutdated []string, err error) {
	var names sql.NullString
	err = q.QueryRowContext(ctx, "SELECT GROUP_CONCAT(trigger_name SEPARATOR ' ') FROM information_schema.triggers WHERE event_object_schema = "+
		m.schema(c)+" AND event_object_table = ? AND trigger_name REGEXP ?", c.table, "^"+m.triggerPrefix(c)+"[0-9a-f_]+$").Scan(&names)
	for name := range strings.FieldsSeq(names.String) {
		if drop := "DROP TRIGGER " + c.prefix + name; strings.HasSuffix(name, mysqlTriggerVersion) {
			dropCurrent = append(dropCurrent, drop)
		} else {
			dropOutdated = append(dropOutdated, drop)
		}
	}
	return dropCurrent, dropOutdated, err
}

// A NOT NULL column needs a default besides the trigger, or MariaDB refuses an INSERT ... SELECT
// and both servers refuse the value DEFAULT. CREATE TABLE ... LIKE copies that placeholder without
// the trigger, so it must not be storable: on MySQL it is NULL, and on MariaDB a CHECK refuses it.
const (
	mariaDBPlaceholder    = "9223372036854775807"
	mysqlHasPlaceholder   = "column_default IN ('" + mariaDBPlaceholder + "', '(0 + NULL)')"
	mysqlHasOutdatedOne   = "column_default IN ('0 + 0', '(0 + 0)')"
	mysqlNeedsPlaceholder = "is_nullable = 'NO' AND (column_default IS NULL OR " + mysqlHasOutdatedOne + ")"

	mysqlUnsuitable = "idmint needs a plain bigint, with no AUTO_INCREMENT or default"
)

// isSuitable refuses AUTO_INCREMENT, since clients would go on reading LAST_INSERT_ID, which a trigger cannot set.
func (m mysql) isSuitable(c Column) string {
	return "EXISTS (SELECT 1" + m.fromColumn(c) + " AND data_type = 'bigint' AND extra IN ('', 'DEFAULT_GENERATED')\n" +
		"  AND (COALESCE(column_default, '0') IN ('0', 'NULL') OR " + mysqlHasPlaceholder + " OR " + mysqlHasOutdatedOne + "))"
}

// addPlaceholder leaves alone a MariaDB column that has a CHECK of the user's, which it would replace.
func (m mysql) addPlaceholder(c Column) []string {
	noCheck := " AND NOT EXISTS (SELECT 1 FROM information_schema.table_constraints WHERE table_schema = " + m.schema(c) +
		" AND table_name = " + m.literal(c.table) + " AND constraint_type = 'CHECK' AND constraint_name = " + m.literal(c.name) + ")"
	return m.alterIf(c, mysqlNeedsPlaceholder+noCheck, "SET DEFAULT (0 + NULL)",
		" DEFAULT "+mariaDBPlaceholder+" CHECK ("+c.quotedName+" <> "+mariaDBPlaceholder+")")
}

func (m mysql) dropPlaceholder(c Column) []string {
	return slices.Concat(m.alterIf(c, mysqlHasPlaceholder, "DROP DEFAULT", " "),
		m.run("(SELECT "+m.literal("ALTER TABLE "+c.quotedTable+" ALTER COLUMN "+c.quotedName+" DROP DEFAULT")+m.fromColumn(c)+" AND "+mysqlHasOutdatedOne+")"))
}

// alterIf restates the column on MariaDB, which adds a CHECK in no other way without copying the table.
func (m mysql) alterIf(c Column, condition, mysqlAction, mariaDBAttributes string) []string {
	alter := "ALTER TABLE " + c.quotedTable
	restate := "CONCAT(" + m.literal(alter+" MODIFY "+c.quotedName+" ") + ", column_type, ' NOT NULL COMMENT ', QUOTE(column_comment), " + m.literal(mariaDBAttributes) + ")"
	return m.run("(SELECT IF(VERSION() LIKE '%MariaDB%',\n  " + restate + ",\n  " + m.literal(alter+" ALTER COLUMN "+c.quotedName+" "+mysqlAction) + ")" +
		m.fromColumn(c) + " AND " + condition + ")")
}

// run prepares the statement that an expression gives, unless that is NULL. MySQL has no IF outside stored programs.
func (mysql) run(expression string) []string {
	return []string{
		"SET @idmint_step = COALESCE(" + expression + ", 'DO 0')",
		"PREPARE idmint_step FROM @idmint_step", "EXECUTE idmint_step", "DEALLOCATE PREPARE idmint_step",
	}
}

func (m mysql) fromColumn(c Column) string {
	return "\n  FROM information_schema.columns WHERE table_schema = " + m.schema(c) +
		" AND table_name = " + m.literal(c.table) + " AND column_name = " + m.literal(c.name) + "\n "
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
