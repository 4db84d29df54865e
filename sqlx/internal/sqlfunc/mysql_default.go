package sqlfunc

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/idmint/idmint/internal/dialect"
)

func (m mysql) Default(c Column) (install, remove []string, err error) {
	if c.schema != "" {
		return nil, nil, errors.New("a trigger finds the lease's tables in its own database: name the table without its database")
	}
	// SIGNAL cannot be prepared, so the refusal is the name of a column that does not exist.
	refusal := m.run("IF(" + m.isSuitable(c) + ", NULL, " + m.literal("DO `"+mysqlUnsuitable+"`") + ")")
	dropOutdated := "DROP TRIGGER IF EXISTS " + m.triggerStem(c)
	return slices.Concat(refusal, []string{"CREATE TRIGGER IF NOT EXISTS " + m.trigger(c, Lease{}), dropOutdated}, m.addPlaceholder(c)),
		append(m.dropPlaceholder(c), dropOutdated, dropOutdated+mysqlTriggerVersion), nil
}

// InstallDefault drops an outdated trigger only when the new one exists, so that no insert finds none.
func (m mysql) InstallDefault(c Column, lease Lease) Plan {
	if c.schema == "" {
		lease.Prefix = "" // a dump that is restored under another name must use its own lease
	}
	return func(ctx context.Context, q dialect.Querier) (statements []string, err error) {
		if err := refuseVitess(ctx, q); err != nil {
			return nil, err
		}
		var suitable bool
		if err := q.QueryRowContext(ctx, "SELECT "+m.isSuitable(c)).Scan(&suitable); err != nil || !suitable {
			return nil, cmp.Or(err, errors.New(mysqlUnsuitable))
		}
		dropCurrent, dropOutdated, err := m.findTriggers(ctx, q, c)
		if dropCurrent == nil {
			statements = []string{"CREATE TRIGGER " + m.trigger(c, lease)}
		}
		return slices.Concat(statements, dropOutdated, m.addPlaceholder(c)), err
	}
}

func (m mysql) RemoveDefault(c Column) Plan {
	return func(ctx context.Context, q dialect.Querier) ([]string, error) {
		dropCurrent, dropOutdated, err := m.findTriggers(ctx, q, c)
		if dropCurrent == nil && dropOutdated == nil {
			return nil, err
		}
		return slices.Concat(m.dropPlaceholder(c), dropCurrent, dropOutdated), nil
	}
}

// mysqlTriggerVersion ends the name of a trigger that has today's code.
const mysqlTriggerVersion = "_2"

// A trigger keeps its name when its table is renamed, so the name starts with the column's part.
func (mysql) triggerPrefix(c Column) string {
	return objectName(defaultPrefix, strings.ToLower(c.name))
}

func (m mysql) triggerStem(c Column) string { return objectName(m.triggerPrefix(c)+"_", c.table) }

func (m mysql) trigger(c Column, lease Lease) string {
	return source(dialect.MySQL, "default", "{trigger}", c.prefix+m.triggerStem(c)+mysqlTriggerVersion, "{table}", c.quotedTable,
		"{column}", c.quotedName, "{placeholder}", mariaDBPlaceholder, "{lease}", lease.Prefix, "{lease key}", objectName("/", lease.Prefix),
		"{node bits}", fmt.Sprintf("NULLIF(%d, 0)", lease.NodeBits))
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
