package main

import (
	"testing"

	"github.com/idmint/idmint/sqlx"
)

func TestSQLPrintsNothingButTheScript(t *testing.T) {
	for name, dialect := range map[string]sqlx.Dialect{"postgres": sqlx.Postgres, "mysql": sqlx.MySQL, "mariadb": sqlx.MySQL} {
		script, err := sqlx.FunctionsScript(dialect)
		if err != nil {
			t.Fatal(err)
		}
		idmint("sql", name).wantOutput(t, script)
	}
}

func TestSQLRefusesAnUnknownDialect(t *testing.T) {
	idmint("sql", "oracle").wantError(t, `unknown dialect "oracle": use postgres, mysql or sqlite`)
}

func TestSQLTakesAColumnOnlyForSQLite(t *testing.T) {
	idmint("sql", "postgres", "--column", "status").wantError(t, "--column is only for sqlite, with no other flag")
}
