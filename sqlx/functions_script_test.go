package sqlx_test

import (
	"errors"
	"net"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"unicode"

	"github.com/go-sql-driver/mysql"

	"github.com/idmint/idmint/sqlx"
	"github.com/idmint/idmint/tests/testdb"
)

func TestFunctionsScriptInTheRealClients(t *testing.T) {
	cases := functionCases(t, 100)
	eachFunctionServer(t, func(t *testing.T, database testdb.Database) {
		script, err := sqlx.FunctionsScript(sqlx.Dialect(database.Dialect))
		if err != nil {
			t.Fatal(err)
		}
		if strings.ContainsFunc(script, func(char rune) bool { return char > unicode.MaxASCII }) {
			t.Error("the script is not ASCII, so a client's character set can change it")
		}
		db := database.Open(t)
		runStatements(t, db, "CREATE TABLE tenants (id bigint)", "INSERT INTO tenants VALUES (6255175), (14988417)")

		var clients sync.WaitGroup
		for range 3 {
			client := sqlClientFor(t, database)
			clients.Go(func() { pipeIntoClient(t, client, script) })
		}
		clients.Wait()

		got := pipeIntoClient(t, sqlClientFor(t, database), script+"SELECT id, fn_DecodeToken(id) FROM tenants ORDER BY id;\n")
		if want := "6255175\tGröße\n14988417\tAdmin\n"; got != want {
			t.Errorf("the client printed %q, want %q", got, want)
		}
		checkFunctions(t, database, db, db, cases)
	})
}

func TestFunctionsStatementsThroughADriver(t *testing.T) {
	cases := functionCases(t, 100)
	eachFunctionServer(t, func(t *testing.T, database testdb.Database) {
		statements, err := sqlx.FunctionsStatements(sqlx.Dialect(database.Dialect))
		if err != nil {
			t.Fatal(err)
		}
		db := database.Open(t)
		db.SetMaxIdleConns(0) // a new connection for each statement
		runStatements(t, db, statements...)

		// Unlike the script, the statements run in the sql_mode that they are given.
		const mode = "SET sql_mode = 'ANSI,NO_BACKSLASH_ESCAPES,HIGH_NOT_PRECEDENCE,PAD_CHAR_TO_FULL_LENGTH"
		session := openFunctionSession(t, database, map[testdb.Engine]string{
			testdb.Postgres: "SET standard_conforming_strings = off",
			testdb.MySQL:    mode + "'",
			testdb.MariaDB:  mode + ",EMPTY_STRING_IS_NULL,SIMULTANEOUS_ASSIGNMENT'",
		}[database.Engine])
		runStatements(t, session, statements...)
		checkFunctions(t, database, database.Open(t), session, cases)
	})
}

func TestFunctionsScriptStaysInAPostgresMigrationsTransaction(t *testing.T) {
	script, err := sqlx.FunctionsScript(sqlx.Postgres)
	if err != nil {
		t.Fatal(err)
	}
	db := testdb.New(t, testdb.Postgres).Open(t)
	tx, err := db.Begin()
	if err != nil {
		t.Fatal(err)
	}
	_, err = tx.Exec(script + "SELECT fn_DecodeToken(1)")
	if err := errors.Join(err, tx.Rollback()); err != nil {
		t.Fatal(err)
	}
	checkResult(t, db, "SELECT to_regproc('fn_DecodeToken')::text", nil)
}

// sqlClientFor returns the engine's own client, set to print bare rows with tabs.
func sqlClientFor(t *testing.T, database testdb.Database) *exec.Cmd {
	t.Helper()
	command := func(program string, args ...string) *exec.Cmd {
		if _, err := exec.LookPath(program); err != nil {
			testdb.Skip(t, "install "+program+" to test with it")
		}
		return exec.CommandContext(t.Context(), program, args...)
	}
	switch database.Engine {
	case testdb.SQLite:
		return command("sqlite3", "-init", os.DevNull, "-batch", "-bail", "-tabs", "-nullvalue", "<nil>", database.URL)
	case testdb.Postgres:
		client := command("psql", "-XqAt", "-F\t", "-vON_ERROR_STOP=1", database.URL)
		client.Env = append(os.Environ(), "PGCLIENTENCODING=UTF8")
		return client
	}

	config, err := mysql.ParseDSN(database.DSN)
	if err != nil {
		t.Fatal(err)
	}
	args := []string{"--no-defaults", "--default-character-set=utf8mb4", "--skip-column-names", "--user=" + config.User}
	if host, port, err := net.SplitHostPort(config.Addr); err == nil {
		args = append(args, "--protocol=tcp", "--host="+host, "--port="+port)
	} else {
		args = append(args, "--socket="+config.Addr)
	}
	client := command(string(database.Engine), append(args, config.DBName)...)
	client.Env = append(os.Environ(), "MYSQL_PWD="+config.Passwd)
	return client
}

func pipeIntoClient(t *testing.T, client *exec.Cmd, input string) string {
	t.Helper()
	var complaints strings.Builder
	client.Stdin, client.Stderr = strings.NewReader(input), &complaints
	output, err := client.Output()
	if err != nil {
		t.Errorf("%s: %v\n%s", client.Args[0], err, &complaints)
	}
	return string(output)
}
