package sqlx_test

import (
	"crypto/rand"
	"database/sql"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/idmint/idmint/tests/testdb"
)

// openFunctionSession returns a pool of one connection, which has run settings.
func openFunctionSession(t *testing.T, database testdb.Database, settings ...string) *sql.DB {
	t.Helper()
	session := database.Open(t)
	session.SetMaxOpenConns(1)
	runStatements(t, session, settings...)
	return session
}

func TestFunctionsIgnoreSessionSettings(t *testing.T) {
	cases := functionCases(t, 100)
	latin1 := []string{
		"ALTER DATABASE CHARACTER SET latin1 COLLATE latin1_german2_ci", "SET NAMES latin1",
		"SET time_zone = '-09:30', lc_time_names = 'de_DE', sql_mode = 'ANSI,NO_BACKSLASH_ESCAPES,HIGH_NOT_PRECEDENCE'",
	}
	turkish := []string{
		"ALTER DATABASE CHARACTER SET utf8mb4 COLLATE utf8mb4_turkish_ci", "SET NAMES utf8mb4 COLLATE utf8mb4_danish_ci",
		"SET time_zone = '+13:00', sql_mode = 'TRADITIONAL,NO_UNSIGNED_SUBTRACTION,PAD_CHAR_TO_FULL_LENGTH'",
	}
	for _, test := range []struct {
		name     string
		engine   testdb.Engine
		settings []string
	}{
		{"old strings", testdb.Postgres, []string{"SET standard_conforming_strings = off; SET backslash_quote = off; SET bytea_output = escape"}},
		{"Berlin", testdb.Postgres, []string{
			"SET TIME ZONE 'Europe/Berlin'; SET DateStyle = 'German'; SET IntervalStyle = sql_standard; SET client_encoding = LATIN1",
		}},
		{"latin1", testdb.MySQL, latin1},
		{"latin1", testdb.MariaDB, latin1},
		{"Turkish", testdb.MySQL, turkish},
		{"Turkish", testdb.MariaDB, turkish},
		{"lax", testdb.MySQL, []string{"SET NAMES binary", "SET sql_mode = ''"}},
		{"Oracle", testdb.MariaDB, []string{"SET NAMES binary", "SET sql_mode = 'ORACLE,EMPTY_STRING_IS_NULL', default_regex_flags = 'MULTILINE,EXTENDED'"}},
	} {
		t.Run(string(test.engine)+"/"+test.name, func(t *testing.T) {
			database := testdb.New(t, test.engine)
			session := openFunctionSession(t, database, test.settings...)
			installFunctions(t, database, session)
			checkFunctions(t, database, database.Open(t), session, cases)
			checkResult(t, session, adminIsNotADMIN, int64(1))
		})
	}
}

const adminIsNotADMIN = `SELECT count(*) FROM (SELECT 14988417 AS id) tenants
	WHERE fn_DecodeToken(id) = 'Admin' AND fn_DecodeToken(id) <> 'ADMIN' AND fn_DecodeToken(id) NOT IN ('admin', 'ADMIN')`

func TestFunctionResultsCompareUnderEveryMySQLCollation(t *testing.T) {
	for _, engine := range []testdb.Engine{testdb.MariaDB, testdb.MySQL} {
		t.Run(string(engine), func(t *testing.T) {
			database := testdb.New(t, engine)
			session := openFunctionSession(t, database)
			installFunctions(t, database, session)
			for _, names := range []string{
				"utf8mb4", "utf8mb4 COLLATE utf8mb4_unicode_520_ci", "utf8mb4 COLLATE utf8mb4_bin",
				"utf8mb3", "utf8mb3 COLLATE utf8mb3_bin", "ascii", "latin1 COLLATE latin1_bin", "cp1251", "sjis",
			} {
				runStatements(t, session, "SET NAMES "+names)
				checkResult(t, session, adminIsNotADMIN+" -- "+names, int64(1))
			}
		})
	}
}

func TestFunctionsSpeakTheConnectionsCharacterSet(t *testing.T) {
	eachFunctionServer(t, func(t *testing.T, database testdb.Database) {
		openWithFunctions(t, database)
		session := openFunctionSession(t, database, "SET NAMES 'latin1'")
		const inLatin1 = "Gr\xf6\xdfe"
		checkResult(t, session, "SELECT fn_EncodeToken('"+inLatin1+"')", int64(6255175))
		checkResult(t, session, "SELECT fn_DecodeToken(6255175)", inLatin1)
		checkResult(t, session, "SELECT count(*) FROM (SELECT 1 AS n) one WHERE fn_DecodeToken(6255175) = '"+inLatin1+"'", int64(1))
	})
}

func TestFunctionsIgnorePostgresEncodingAndLocale(t *testing.T) {
	for name, options := range map[string]string{
		"latin1":  "ENCODING 'LATIN1' LOCALE 'C'",
		"ASCII":   "ENCODING 'SQL_ASCII' LOCALE 'C'",
		"Turkish": "ENCODING 'UTF8' LOCALE 'C' LOCALE_PROVIDER icu ICU_LOCALE 'tr'",
	} {
		t.Run(name, func(t *testing.T) {
			cases := functionCases(t, 100)
			if name == "latin1" {
				cases["fn_EncodeToken"] = slices.DeleteFunc(cases["fn_EncodeToken"], func(c functionCase) bool {
					text, _ := c.input.(string)
					return strings.ContainsFunc(text, func(char rune) bool { return char > 0xFF })
				})
			}
			database := newPostgresDatabaseWith(t, options)
			db := openWithFunctions(t, database)
			checkFunctions(t, database, db, db, cases)
		})
	}
}

func newPostgresDatabaseWith(t *testing.T, options string) testdb.Database {
	t.Helper()
	database := testdb.New(t, testdb.Postgres)
	admin, name := database.Open(t), "idmint_test_"+strings.ToLower(rand.Text()[:12])
	runStatements(t, admin, "CREATE DATABASE "+name+" TEMPLATE template0 "+options)
	t.Cleanup(func() { runStatements(t, admin, "DROP DATABASE "+name+" WITH (FORCE)") })

	address, err := url.Parse(database.DSN)
	if err != nil {
		t.Fatal(err)
	}
	query := address.Query()
	query.Set("options", "-cclient_encoding=UTF8")
	address.Path, address.RawQuery = "/"+name, query.Encode()
	database.DSN = address.String()
	return database
}

func TestFunctionsIgnoreTheArgumentsCollation(t *testing.T) {
	db := openWithFunctions(t, testdb.New(t, testdb.Postgres))
	runStatements(t, db, "CREATE COLLATION caseless (provider = icu, locale = 'und-u-ks-level1', deterministic = false)")
	checkResult(t, db, "SELECT fn_EncodeToken('Größe' COLLATE caseless)", int64(6255175))
	checkResult(t, db, "SELECT fn_EncodeToken('größe' COLLATE caseless)", nil)
}

func TestFunctionsIgnoreSearchPath(t *testing.T) {
	database := testdb.New(t, testdb.Postgres)
	db := openWithFunctions(t, database)
	var schema string
	if err := db.QueryRow("SELECT current_schema()").Scan(&schema); err != nil {
		t.Fatal(err)
	}

	// pg_restore rebuilds indexes with an empty path.
	session := openFunctionSession(t, database, "SET search_path = ''")
	checkResult(t, session, "SELECT "+schema+".fn_DecodeToken("+schema+".fn_EncodeToken('Admin'))", "Admin")

	runStatements(t, db,
		"CREATE FUNCTION zero(bigint, integer) RETURNS bigint LANGUAGE sql AS 'SELECT 0::bigint'",
		"CREATE OPERATOR >> (LEFTARG = bigint, RIGHTARG = integer, FUNCTION = zero)",
		"CREATE FUNCTION substr(text, integer, integer) RETURNS text LANGUAGE sql AS 'SELECT ''?'''")
	session = openFunctionSession(t, database, "SET search_path = "+schema+", pg_catalog")
	checkFunctions(t, database, db, session, functionCases(t, 0))
}
