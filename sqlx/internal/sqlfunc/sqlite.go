package sqlfunc

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/idmint/idmint/internal/dialect"
	"github.com/idmint/idmint/types"
)

// Function is a name and its code for SQLite. Other databases have a file of that name.
type Function struct {
	Name string
	Call func(driver.Value) driver.Value
}

// Functions lists every function.
var Functions = []Function{
	{"fn_DecodeToken", integerFunction(types.Token.String)},
	{"fn_EncodeToken", encodeTokenFunction},
	{"fn_DecodeExtendedToken", integerFunction(types.ExtendedToken.String)},
	{"fn_Snowflake44Time", integerFunction(func(id types.Snowflake44) string { return id.Time().Format(time.DateTime + ".000") })},
	{"fn_SuidText", integerFunction(types.Suid.String)},
	{"fn_RONText", ronTextFunction},
}

func integerFunction[T types.AnyIntegerID](format func(T) string) func(driver.Value) driver.Value {
	return func(stored driver.Value) driver.Value {
		var id sql.Null[T]
		if id.Scan(stored) != nil || !id.Valid {
			return nil
		}
		return format(id.V)
	}
}

func encodeTokenFunction(value driver.Value) driver.Value {
	text, isText := value.(string)
	if id, err := types.ParseToken(text); isText && err == nil {
		return int64(id)
	}
	return nil
}

// ronTextFunction reads only the 36 bytes of dashed hex, as the other databases do.
func ronTextFunction(stored driver.Value) driver.Value {
	text, _ := stored.(string)
	if id, err := types.ParseRONUUID(text); len(text) == 36 && err == nil {
		return id.String()
	}
	return nil
}

type sqlite struct{}

func (sqlite) Functions() (statements []string, script string, err error) {
	return nil, "", errors.New("sqlx: SQLite cannot store functions: " +
		"register them on the connection with sqlx.RegisterFunctions, or decode tokens with sqlx.DecodeTokenSQL")
}

func (sqlite) InstallFunctions(ctx context.Context, q dialect.Querier) ([]string, error) {
	for _, function := range Functions {
		if err := dialect.ExecAll(ctx, q, "SELECT "+function.Name+"(NULL)"); err != nil {
			return nil, fmt.Errorf("SQLite gets them from sqlx.RegisterFunctions: %w", err)
		}
	}
	return nil, nil
}

// DecodeToken returns the SQLite expression for the text of the Token in a column.
func DecodeToken(column string) (string, error) {
	quoted, err := dialect.SQLite.Quote(column)
	if err != nil {
		return "", fmt.Errorf("sqlx: %w", err)
	}
	return source(dialect.SQLite, "decode_token", "{column}", quoted), nil
}

var errSQLiteDefault = errors.New("SQLite cannot make keys, because its defaults cannot move a counter and its triggers " +
	"cannot change a new row: take an ID from the lease or from `idmint new`, and insert that")

func (sqlite) Default(Column) (install, remove []string, err error) {
	return nil, nil, errSQLiteDefault
}

func (sqlite) InstallDefault(context.Context, dialect.Querier, Column, string, int) ([]string, error) {
	return nil, errSQLiteDefault
}

func (sqlite) RemoveDefault(context.Context, dialect.Querier, Column) ([]string, error) {
	return nil, nil
}

func sqliteText(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

func sqliteTableRow(c Column) string {
	return " WHERE type = 'table' AND name = " + sqliteText(c.table) + " COLLATE NOCASE AND sql LIKE 'CREATE TABLE%'"
}

func (sqlite) constraints(ctx context.Context, q dialect.Querier, c Column) (create string, err error) {
	err = q.QueryRowContext(ctx, "SELECT sql FROM "+c.prefix+"sqlite_master"+sqliteTableRow(c)).Scan(&create)
	if errors.Is(err, sql.ErrNoRows) {
		err = errors.New("there is no such table")
	}
	return create, err
}

func (sqlite) apply(ctx context.Context, db *sql.DB, plan Plan) error {
	conn, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close() // never discarded, since that would lose an in-memory database
	if err = plan.run(ctx, conn, []string{"BEGIN IMMEDIATE"}, []string{"COMMIT"}); err != nil {
		_ = dialect.ExecAll(context.WithoutCancel(ctx), conn, "PRAGMA writable_schema = RESET", "ROLLBACK") // some errors have rolled back already
	}
	return err
}

// alterCheck edits the stored CREATE TABLE, as SQLite's manual describes for changes
// that leave the rows as they are. Rebuilding the table would set off ON DELETE CASCADE.
func (sqlite) alterCheck(ctx context.Context, q dialect.Querier, c Column, change checkChange) ([]string, error) {
	old := regexp.MustCompile(`,\s*CONSTRAINT ` + change.name + ` CHECK \((?:` + identifier + `) IN \([0-9, ]+\)\)`)
	create := old.ReplaceAllLiteralString(change.printed, "")
	if change.condition != "" {
		var outside int64
		if err := q.QueryRowContext(ctx, "SELECT count(*) FROM "+c.quotedTable+" WHERE NOT "+change.condition).Scan(&outside); err != nil || outside > 0 {
			return nil, cmp.Or(err, fmt.Errorf("%d rows hold a value that is no member", outside))
		}
		end := strings.LastIndexByte(create, ')')
		create = create[:end] + ", " + change.constraint() + create[end:]
	}
	var version int64
	err := q.QueryRowContext(ctx, "PRAGMA "+c.prefix+"schema_version").Scan(&version)
	return []string{
		"PRAGMA writable_schema = ON",
		"UPDATE " + c.prefix + "sqlite_master SET sql = " + sqliteText(create) + sqliteTableRow(c),
		fmt.Sprintf("PRAGMA %sschema_version = %d", c.prefix, version+1), // so other connections read the schema again
		"PRAGMA writable_schema = RESET",
		"SELECT 1 FROM " + c.quotedTable + " LIMIT 0", // proves that it parses
	}, err
}
