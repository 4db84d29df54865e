package sqlx_test

import (
	"database/sql"
	"database/sql/driver"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/mattn/go-sqlite3"

	"github.com/idmint/idmint/sqlx"
	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/types"
)

const sqliteWithFunctions = "sqlite3_with_functions"

func init() {
	sql.Register(sqliteWithFunctions, &sqlite3.SQLiteDriver{
		ConnectHook: func(conn *sqlite3.SQLiteConn) error { return sqlx.RegisterFunctions(conn) },
	})
}

func TestFunctionsAgreeWithGo(t *testing.T) {
	cases := functionCases(t, 10_000)
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		t.Parallel()
		db := openWithFunctions(t, database)
		checkFunctions(t, database, db, db, cases)
	})
}

func TestFunctionResultsCompareExactly(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db := openWithFunctions(t, database)
		runStatements(t, db, "CREATE TABLE names (name varchar(12))", "INSERT INTO names VALUES ('Admin'), ('Guest')")
		for condition, want := range map[string]int{
			"fn_DecodeToken(14988417) = name":                                 1,
			"fn_DecodeToken(14988417) = 'Admin'":                              2,
			"fn_DecodeToken(14988417) = 'ADMIN'":                              0,
			"fn_DecodeToken(14988417) IN ('Ädmin', 'admin')":                  0,
			"fn_DecodeToken(14988417) LIKE 'Adm%'":                            2,
			"fn_DecodeExtendedToken(14988417) = name":                         1,
			"fn_DecodeToken(fn_EncodeToken(name)) = name":                     2,
			"fn_EncodeToken(name) = 14988417":                                 1,
			"fn_SuidText(1025) = '1l'":                                        2,
			"fn_RONText('0c3bec00-0000-0000-0000-000000000000') = 'lww'":      2,
			"fn_RONText('0c3bec00-0000-0000-0000-000000000000') = 'LWW'":      0,
			"fn_Snowflake44Time(2100917226765523696) > '2026-12-24 00:00:00'": 2,
		} {
			checkResult(t, db, "SELECT count(*) FROM names WHERE "+condition, int64(want))
		}
		checkResult(t, db, "SELECT fn_DecodeToken("+placeholderOf(database)+")", "Größe", types.MustParseToken("Größe"))
	})
}

// PostgreSQL's types keep these arguments out.
func TestFunctionsGiveNullForOtherArguments(t *testing.T) {
	for _, engine := range []testdb.Engine{testdb.SQLite, testdb.MariaDB, testdb.MySQL} {
		t.Run(string(engine), func(t *testing.T) {
			db := openWithFunctions(t, testdb.New(t, engine))
			const lww = "0c3bec00-0000-0000-0000-000000000000"
			for _, text := range []string{
				"", "lww", lww + " ", lww + "\n", lww + "0", lww[:35], lww[:35] + "\n", lww[:35] + "g", lww[:34] + "ä",
				"{" + lww + "}", strings.ReplaceAll(lww, "-", ""), strings.ReplaceAll(lww, "-", "0"),
			} {
				checkResult(t, db, "SELECT fn_RONText(?)", nil, text)
			}
			checkResult(t, db, "SELECT fn_EncodeToken(?)", nil, "Admin\x00")
			checkResult(t, db, "SELECT fn_EncodeToken(14988417)", nil)
			for _, function := range []string{"fn_DecodeToken", "fn_DecodeExtendedToken", "fn_SuidText", "fn_Snowflake44Time"} {
				checkResult(t, db, "SELECT "+function+"(9223372036854775808)", nil)
				checkResult(t, db, "SELECT "+function+"(18446744073709551617)", nil)
			}
		})
	}
}

func openWithFunctions(t *testing.T, database testdb.Database) *sql.DB {
	t.Helper()
	if database.Engine == testdb.SQLite {
		database.Driver = sqliteWithFunctions
	}
	db := database.Open(t)
	installFunctions(t, database, db)
	return db
}

func installFunctions(t *testing.T, database testdb.Database, db *sql.DB) {
	t.Helper()
	if err := sqlx.InstallFunctions(t.Context(), db, sqlx.Dialect(database.Dialect)); err != nil {
		t.Fatal(err)
	}
}

// checkFunctions calls the functions in session. The arguments and results pass
// through tables, so that the session's settings cannot change how db sees them.
func checkFunctions(t *testing.T, database testdb.Database, db, session *sql.DB, cases map[string][]functionCase) {
	t.Helper()
	for function, cases := range cases {
		storeFunctionInputs(t, database, db, function, cases)
		runStatements(t, session, fmt.Sprintf("CREATE TABLE %[1]s_out AS SELECT n, %[1]s(input) AS result FROM %[1]s_in", function))
		rows, err := db.Query("SELECT result FROM " + function + "_out ORDER BY n")
		if err != nil {
			t.Fatal(err)
		}
		var n, wrong int
		for ; rows.Next(); n++ {
			var result any
			if err := rows.Scan(&result); err != nil {
				t.Fatal(err)
			}
			if got, want := describeResult(result), describeResult(cases[n].want); got != want {
				if wrong++; wrong <= 5 {
					t.Errorf("%s(%.80s) = %s, want %s", function, describeResult(cases[n].input), got, want)
				}
			}
		}
		if rows.Err() != nil || n != len(cases) || wrong > 0 {
			t.Errorf("%s: %d results for %d cases, %d wrong, error %v", function, n, len(cases), wrong, rows.Err())
		}
	}
}

func storeFunctionInputs(t *testing.T, database testdb.Database, db *sql.DB, function string, cases []functionCase) {
	t.Helper()
	column := "bigint"
	switch {
	case function == "fn_RONText":
		column = columnTypeOf[types.RONUUID](t, database)
	case function == "fn_EncodeToken" && database.Dialect == "mysql":
		column = "longtext CHARACTER SET utf8mb4"
	case function == "fn_EncodeToken":
		column = "text"
	}
	runStatements(t, db, "CREATE TABLE "+function+"_in (n integer, input "+column+")")
	n := 0
	for batch := range slices.Chunk(cases, 2000) {
		rows, args := make([]string, len(batch)), make([]any, len(batch))
		for i, c := range batch {
			rows[i], args[i] = fmt.Sprintf("(%d, ?)", n+i), c.input
			if database.Engine == testdb.Postgres {
				rows[i] = fmt.Sprintf("(%d, $%d)", n+i, i+1)
			}
		}
		if _, err := db.Exec("INSERT INTO "+function+"_in VALUES "+strings.Join(rows, ","), args...); err != nil {
			t.Fatal(err)
		}
		n += len(batch)
	}
}

func runStatements(t *testing.T, db *sql.DB, statements ...string) {
	t.Helper()
	for _, statement := range statements {
		if _, err := db.Exec(statement); err != nil {
			t.Fatalf("%.200s: %v", statement, err)
		}
	}
}

func checkResult(t *testing.T, db *sql.DB, query string, want driver.Value, args ...any) {
	t.Helper()
	var got any
	if err := db.QueryRow(query, args...).Scan(&got); err != nil || describeResult(got) != describeResult(want) {
		t.Errorf("%s %q = %s, %v; want %s", query, args, describeResult(got), err, describeResult(want))
	}
}

func placeholderOf(database testdb.Database) string {
	if database.Engine == testdb.Postgres {
		return "$1"
	}
	return "?"
}

// eachFunctionServer runs test on the engines that store functions.
func eachFunctionServer(t *testing.T, test func(t *testing.T, database testdb.Database)) {
	t.Helper()
	for _, engine := range []testdb.Engine{testdb.Postgres, testdb.MariaDB, testdb.MySQL} {
		t.Run(string(engine), func(t *testing.T) { test(t, testdb.New(t, engine)) })
	}
}
