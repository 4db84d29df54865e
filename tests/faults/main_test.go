//go:build linux

// These tests look for duplicate IDs while the database fails. Every ID that a writer
// process gave out is counted, whether or not the database still has it. They start
// servers of their own on loopback, and a test that lacks a program is skipped.

package faults

import (
	"database/sql"
	"flag"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"

	"github.com/idmint/idmint/tests/testdb"
)

// timeout bounds every wait. Progress, not time, drives the tests.
const timeout = 2 * time.Minute

func TestMain(m *testing.M) {
	_ = mysql.SetLogger(&mysql.NopLogger{}) // it logs every connection to a killed server
	if os.Getenv(writerVariable) != "" {
		runWriter()
		return
	}
	// The tests mostly wait for servers, so more can run at once than there are cores.
	_ = flag.Set("test.parallel", "4") // the command line, parsed later, overrides it
	m.Run()
}

// faultTest skips a test unless fault tests were asked for, and runs it in parallel.
func faultTest(t *testing.T) {
	t.Helper()
	if os.Getenv("IDMINT_FAULT_TESTS") == "" {
		testdb.Skip(t, "set IDMINT_FAULT_TESTS=1 to run the tests that start and kill servers")
	}
	t.Parallel()
}

// onEngines runs test once for each engine, as subtests.
func onEngines(t *testing.T, test func(*testing.T, testdb.Engine), engines ...testdb.Engine) {
	t.Helper()
	faultTest(t)
	for _, engine := range engines {
		t.Run(string(engine), func(t *testing.T) { test(t, engine) })
	}
}

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// eventually repeats attempt until it succeeds, or returns its last error.
func eventually(attempt func() error) error {
	for deadline := time.Now().Add(timeout); ; time.Sleep(50 * time.Millisecond) {
		if err := attempt(); err == nil || time.Now().After(deadline) {
			return err
		}
	}
}

// execute runs statements on one new connection.
func execute(t *testing.T, database testdb.Database, statements ...string) {
	t.Helper()
	pool := database.Open(t)
	defer pool.Close()
	pool.SetMaxOpenConns(1)
	for _, statement := range statements {
		if _, err := pool.Exec(statement); err != nil {
			t.Fatalf("%s: %v", statement, err)
		}
	}
}

// expect returns an error unless the query's one value is want.
func expect(database testdb.Database, query, want string) error {
	pool, err := sql.Open(database.Driver, database.DSN)
	if err != nil {
		return err
	}
	defer pool.Close()
	var got string
	if err := pool.QueryRow(query).Scan(&got); err != nil || got == want {
		return err
	}
	return fmt.Errorf("%s gave %s, not %s", query, got, want)
}
