package stored

import (
	"testing"

	"github.com/idmint/idmint/sqlx"
	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/types"
)

// A stored default draws on the counter of the highest node. Installing it again must end that.
func TestADumpedDefaultIsBroughtUpToDate(t *testing.T) {
	const highestNode, countBits = 1023, 9
	for name, install := range map[string]func(*testing.T, testdb.Database){"by a call": installDefault, "by statements": runDefaultStatements} {
		t.Run(name, func(t *testing.T) {
			eachDump(t, "v2", func(t *testing.T, database testdb.Database, _ dumped) {
				install(t, database)
				install(t, database)
				pool := database.Open(t)
				_, err := pool.Exec("DROP " + map[string]string{"postgres": "SEQUENCE", "mysql": "TABLE"}[database.Dialect] + " idmint_snowflake_counter")
				succeed(t, err)
				_, err = pool.Exec("INSERT INTO notes (n) SELECT 77 FROM records")
				succeed(t, err)
				var key types.Snowflake44
				succeed(t, pool.QueryRow("SELECT max(id) FROM notes WHERE n = 77").Scan(&key))
				if key.IsZero() || key.Random()>>countBits == highestNode {
					t.Errorf("the default made %v", key)
				}
			})
		})
	}
}

func installDefault(t *testing.T, database testdb.Database) {
	t.Helper()
	lease, err := sqlx.CreateSnowflakeLease(t.Context(), database.Open(t), sqlx.Dialect(database.Dialect))
	succeed(t, err)
	succeed(t, lease.InstallDefault(t.Context(), "notes", "id"))
}

func runDefaultStatements(t *testing.T, database testdb.Database) {
	t.Helper()
	statements, _, err := sqlx.DefaultStatements(sqlx.Dialect(database.Dialect), "notes", "id")
	succeed(t, err)
	pool := database.Open(t)
	pool.SetMaxOpenConns(1)
	for _, statement := range statements {
		_, err := pool.Exec(statement)
		succeed(t, err)
	}
}
