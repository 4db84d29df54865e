package sqlx_test

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"sync"
	"testing"

	"github.com/go-sql-driver/mysql"

	"github.com/idmint/idmint/sqlx"
	"github.com/idmint/idmint/tests/testdb"
)

func TestInstallFunctionsFromManyConnectionsAtOnce(t *testing.T) {
	eachFunctionServer(t, func(t *testing.T, database testdb.Database) {
		var installers sync.WaitGroup
		for range 6 {
			db := database.Open(t)
			installers.Go(func() {
				for range 3 {
					if err := sqlx.InstallFunctions(t.Context(), db, sqlx.Dialect(database.Dialect)); err != nil {
						t.Error(err)
					}
					checkResult(t, db, "SELECT fn_DecodeToken(14988417)", "Admin") // while the others install
				}
			})
		}
		installers.Wait()
	})
}

func TestInstallFunctionsUpdatesAFunctionThatIsInUse(t *testing.T) {
	eachFunctionServer(t, func(t *testing.T, database testdb.Database) {
		db := openWithFunctions(t, database)
		runStatements(t, db, "CREATE TABLE tenants (id bigint)", "CREATE VIEW readable AS SELECT fn_DecodeToken(id) AS name FROM tenants")
		if database.Engine == testdb.Postgres {
			runStatements(t, db,
				"CREATE INDEX ON tenants (fn_DecodeToken(id), fn_Snowflake44Time(id))",
				"CREATE OR REPLACE FUNCTION fn_DecodeToken(id bigint) RETURNS text IMMUTABLE LANGUAGE sql AS 'SELECT ''old'''")
		} else {
			runStatements(t, db,
				"DROP FUNCTION fn_DecodeToken",
				"CREATE FUNCTION fn_DecodeToken(id bigint) RETURNS text DETERMINISTIC COMMENT 'idmint 0' RETURN 'old'")
		}
		installFunctions(t, database, db)
		runStatements(t, db, "INSERT INTO tenants VALUES (14988417)")
		checkResult(t, db, "SELECT name FROM readable", "Admin")
	})
}

func TestInstallFunctionsLeavesTheMySQLSessionAsItWas(t *testing.T) {
	for _, engine := range []testdb.Engine{testdb.MariaDB, testdb.MySQL} {
		t.Run(string(engine), func(t *testing.T) {
			database := testdb.New(t, engine)
			session := openFunctionSession(t, database, "SET sql_mode = 'ANSI_QUOTES'")
			installFunctions(t, database, session)
			checkResult(t, session, "SELECT @@sql_mode", "ANSI_QUOTES")
			checkResult(t, session, "SELECT IS_USED_LOCK('idmint_functions') <=> CONNECTION_ID()", int64(0))
			checkResult(t, session, "SELECT count(*) FROM information_schema.routines WHERE routine_schema = DATABASE()", int64(6))
		})
	}
}

func TestInstallFunctionsAsAUserWhoMayOnlyDropThem(t *testing.T) {
	for _, engine := range []testdb.Engine{testdb.MariaDB, testdb.MySQL} {
		t.Run(string(engine), func(t *testing.T) {
			database := testdb.New(t, engine)
			admin := openWithFunctions(t, database)
			config, err := mysql.ParseDSN(database.DSN)
			if err != nil {
				t.Fatal(err)
			}
			config.User, config.Passwd = config.DBName, rand.Text()
			runStatements(t, admin, "CREATE USER "+config.User+" IDENTIFIED BY '"+config.Passwd+"'")
			t.Cleanup(func() { runStatements(t, admin, "DROP USER "+config.User) })
			runStatements(t, admin, "GRANT EXECUTE, ALTER ROUTINE ON "+config.DBName+".* TO "+config.User)
			database.DSN = config.FormatDSN()
			session := openFunctionSession(t, database)

			installFunctions(t, database, session) // they are current, so there is nothing to create

			runStatements(t, admin, "ALTER FUNCTION fn_DecodeToken COMMENT 'idmint 0'")
			var denied *mysql.MySQLError
			if err := sqlx.InstallFunctions(t.Context(), session, sqlx.MySQL); !errors.As(err, &denied) {
				t.Errorf("got %v, want the server's refusal", err)
			}
			checkResult(t, session, "SELECT fn_DecodeToken(14988417)", "Admin")
			checkResult(t, session, "SELECT IS_USED_LOCK('idmint_functions') <=> CONNECTION_ID()", int64(0))
		})
	}
}

func TestInstallFunctionsStopsWithItsContext(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		if err := sqlx.InstallFunctions(ctx, database.Open(t), sqlx.Dialect(database.Dialect)); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v, want context.Canceled", err)
		}
	})
}

func TestFunctionsExplainADialectThatCannotStoreThem(t *testing.T) {
	db := testdb.New(t, testdb.SQLite).Open(t)
	for dialect, advice := range map[sqlx.Dialect]string{sqlx.SQLite: "sqlx.RegisterFunctions", "oracle": `"oracle"`} {
		_, scriptErr := sqlx.FunctionsScript(dialect)
		_, statementsErr := sqlx.FunctionsStatements(dialect)
		for _, err := range []error{scriptErr, statementsErr, sqlx.InstallFunctions(t.Context(), db, dialect)} {
			if err == nil || !strings.Contains(err.Error(), advice) {
				t.Errorf("%s: got %v, want an error that has %s", dialect, err, advice)
			}
		}
	}
}

func TestInstallFunctionsRefusesANilDatabase(t *testing.T) {
	for _, dialect := range []sqlx.Dialect{sqlx.Postgres, sqlx.MySQL, sqlx.SQLite} {
		failWith(t, sqlx.InstallFunctions(t.Context(), nil, dialect), "the *sql.DB is nil")
	}
}
