package database_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/idmint/idmint/tests/testdb"
)

func parseURL(t *testing.T, dsn string) *url.URL {
	t.Helper()
	address, err := url.Parse(dsn)
	if err != nil {
		t.Fatal(err)
	}
	return address
}

func TestPostgresURLKeepsItsParameters(t *testing.T) {
	db, _ := open(t, testdb.New(t, testdb.Postgres).URL+"&application_name=mint", false)
	wantQuery(t, db, "SHOW application_name", "mint")
}

func TestMySQLURLKeepsItsDatabaseAndParameters(t *testing.T) {
	for _, engine := range []testdb.Engine{testdb.MariaDB, testdb.MySQL} {
		t.Run(string(engine), func(t *testing.T) {
			dsn := testdb.New(t, engine).URL
			db, _ := open(t, dsn+"?charset=latin1,utf8mb4", false)
			wantQuery(t, db, "SELECT DATABASE()", strings.TrimPrefix(parseURL(t, dsn).Path, "/"))
			wantQuery(t, db, "SELECT @@character_set_client", "latin1")
		})
	}
}
