package sqlx_test

import (
	"database/sql/driver"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/idmint/idmint/sqlx"
	"github.com/idmint/idmint/tests/testdb"
)

func TestDecodeTokenSQLInTheStockShell(t *testing.T) {
	database := testdb.New(t, testdb.SQLite)
	cases := functionCases(t, 10_000)["fn_DecodeToken"]
	cases = append(cases, functionCase{"Admin", nil}, functionCase{1.5, nil})
	storeFunctionInputs(t, database, database.Open(t), "tokens", cases)

	output := pipeIntoClient(t, sqlClientFor(t, database), "SELECT "+decodeTokenSQL(t, "input")+" FROM tokens_in ORDER BY n;")
	lines := strings.Split(strings.TrimSuffix(output, "\n"), "\n")
	if len(lines) != len(cases) {
		t.Fatalf("the shell printed %d lines for %d cases", len(lines), len(cases))
	}
	for i, c := range cases {
		if lines[i] != fmt.Sprint(c.want) {
			t.Fatalf("%v gives %q, want %v", c.input, lines[i], c.want)
		}
	}
}

func TestDecodeTokenSQLQuotesTheColumn(t *testing.T) {
	db := testdb.New(t, testdb.SQLite).Open(t)
	// The table, and the first names, are also used inside the expression.
	for _, column := range []string{"rest", "name", "raw", "{column}", "order", "my id", "a`b", `a"b'?`, "id); --"} {
		runStatements(t, db, "DROP TABLE IF EXISTS step", `CREATE TABLE step AS SELECT 14988417 AS "`+strings.ReplaceAll(column, `"`, `""`)+`"`)
		checkResult(t, db, "SELECT "+decodeTokenSQL(t, column)+" FROM step", "Admin")
		checkResult(t, db, "SELECT count(*) FROM step WHERE "+decodeTokenSQL(t, "step."+column)+" = 'Admin'", int64(1))
	}
	if _, err := db.Exec("SELECT " + decodeTokenSQL(t, "misspelt") + " FROM step"); err == nil {
		t.Error("a column that does not exist gave no error")
	}
	for _, column := range []string{"", "tenants.", "i\x00d"} {
		if _, err := sqlx.DecodeTokenSQL(column); err == nil {
			t.Errorf("DecodeTokenSQL(%q) gave no error", column)
		}
	}
}

func decodeTokenSQL(t *testing.T, column string) string {
	t.Helper()
	expression, err := sqlx.DecodeTokenSQL(column)
	if err != nil {
		t.Fatal(err)
	}
	return expression
}

func TestRegisteredFunctionsWorkInAnIndex(t *testing.T) {
	db := openWithFunctions(t, testdb.New(t, testdb.SQLite))
	runStatements(t, db,
		"CREATE TABLE tenants (id bigint)", "CREATE INDEX by_name ON tenants (fn_DecodeToken(id))", "INSERT INTO tenants VALUES (14988417)")
	checkResult(t, db, "SELECT id FROM tenants INDEXED BY by_name WHERE fn_DecodeToken(id) = 'Admin'", int64(14988417))
	checkResult(t, db, "SELECT date(fn_Snowflake44Time(0), '+1 day')", "1900-01-02")
}

func TestRegisterScalarFunctions(t *testing.T) {
	type functionContext struct{}
	type scalarFunction = func(*functionContext, []driver.Value) (driver.Value, error)
	errTaken := errors.New("already registered")
	registered := make(map[string]scalarFunction)
	register := func(name string, arguments int32, impl scalarFunction) error {
		if arguments != 1 {
			t.Errorf("%s takes %d arguments", name, arguments)
		}
		if registered[name] != nil {
			return errTaken
		}
		registered[name] = impl
		return nil
	}

	if err := sqlx.RegisterScalarFunctions(register); err != nil {
		t.Fatal(err)
	}
	for function, cases := range functionCases(t, 0) {
		for _, c := range cases {
			if got, err := registered[function](nil, []driver.Value{c.input}); got != c.want || err != nil {
				t.Errorf("%s(%v) = %v, %v; want %v", function, c.input, got, err, c.want)
			}
		}
	}
	if err := sqlx.RegisterScalarFunctions(register); !errors.Is(err, errTaken) {
		t.Errorf("got %v, want the driver's error", err)
	}
}
