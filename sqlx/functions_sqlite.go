package sqlx

import (
	"database/sql"
	"database/sql/driver"
	_ "embed" // for decodeTokenExpression
	"fmt"
	"strings"

	"github.com/idmint/idmint/types"
)

// FunctionRegistrar is a SQLite connection that can call Go functions, such as the
// *SQLiteConn of github.com/mattn/go-sqlite3.
type FunctionRegistrar interface {
	RegisterFunc(name string, impl any, pure bool) error
}

// RegisterFunctions gives a SQLite connection the functions that are listed at
// [InstallFunctions]. Call it from the driver's ConnectHook, so that every
// connection has them. For a pure-Go driver, see [RegisterScalarFunctions].
func RegisterFunctions(conn FunctionRegistrar) error {
	for _, function := range sqlFunctions {
		if err := conn.RegisterFunc(function.name, function.call, true); err != nil {
			return fmt.Errorf("sqlx: register %s: %w", function.name, err)
		}
	}
	return nil
}

// RegisterScalarFunctions is [RegisterFunctions] for modernc.org/sqlite and
// github.com/glebarez/go-sqlite. Call it once, before opening a database:
//
//	err := sqlx.RegisterScalarFunctions(sqlite.RegisterDeterministicScalarFunction)
func RegisterScalarFunctions[Context any](
	register func(name string, arguments int32, impl func(Context, []driver.Value) (driver.Value, error)) error,
) error {
	for _, function := range sqlFunctions {
		impl := func(_ Context, args []driver.Value) (driver.Value, error) { return function.call(args[0]), nil }
		if err := register(function.name, 1, impl); err != nil {
			return fmt.Errorf("sqlx: register %s: %w", function.name, err)
		}
	}
	return nil
}

//go:embed functions/sqlite/decode_token.sql
var decodeTokenExpression string

// DecodeTokenSQL returns a SQLite expression for the text of the Token in a column,
// such as "id" or "tenants.id". It needs no registered function, so a query or a
// view that uses it works in the stock sqlite3 shell. It gives NULL for NULL or an
// invalid value. The column's name is quoted.
func DecodeTokenSQL(column string) (string, error) {
	quoted, err := SQLite.quote(column)
	if err != nil {
		return "", err
	}
	return strings.ReplaceAll(strings.TrimSpace(decodeTokenExpression), "{column}", quoted), nil
}

// sqlFunctions names every function, and gives its code for SQLite. The other
// dialects have a file of the same name.
var sqlFunctions = []struct {
	name string
	call func(driver.Value) driver.Value
}{
	{"fn_DecodeToken", integerFunction(types.Token.String)},
	{"fn_EncodeToken", encodeTokenFunction},
	{"fn_DecodeExtendedToken", integerFunction(types.ExtendedToken.String)},
	{"fn_Snowflake44Time", integerFunction(sqliteSnowflakeTime)},
	{"fn_SuidText", integerFunction(types.Suid.String)},
	{"fn_RONText", ronTextFunction},
}

func integerFunction[T types.IntegerID](format func(T) string) func(driver.Value) driver.Value {
	return func(stored driver.Value) driver.Value {
		var id sql.Null[T]
		if id.Scan(stored) != nil || !id.Valid {
			return nil
		}
		return format(id.V)
	}
}

// sqliteSnowflakeTime uses the layout of SQLite's own date functions.
func sqliteSnowflakeTime(id types.Snowflake44) string {
	return id.Time().Format("2006-01-02 15:04:05.000")
}

func encodeTokenFunction(value driver.Value) driver.Value {
	text, isText := value.(string)
	if id, err := types.ParseToken(text); isText && err == nil {
		return int64(id)
	}
	return nil
}

// ronTextFunction reads only the stored form, as the other databases do. No RON
// text is as long as that.
func ronTextFunction(stored driver.Value) driver.Value {
	const dashedHexLen = 36
	text, _ := stored.(string)
	if id, err := types.ParseRONUUID(text); len(text) == dashedHexLen && err == nil {
		return id.String()
	}
	return nil
}
