package sqlx

import (
	"embed"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
)

// Each file is one statement. They are ASCII, so that no client's character set
// can change them, and their literals mean the same under every session setting:
// backslashes only in PostgreSQL's E strings, and a hex literal for MySQL's empty
// string, which MariaDB can be told to read as NULL.
//
//go:embed functions/postgres functions/mysql
var functionFiles embed.FS

var errNoSQLiteScript = errors.New("sqlx: SQLite cannot store functions: " +
	"register them on the connection with sqlx.RegisterFunctions, or decode tokens with sqlx.DecodeTokenSQL")

// FunctionsScript returns the SQL that [InstallFunctions] runs, ready to pipe into
// psql, mysql or mariadb. It can be run again, and by several clients at once.
//
// The MySQL script uses the client's DELIMITER command. For a tool that sends SQL
// through a driver, see [FunctionsStatements]. SQLite has no script.
func FunctionsScript(d Dialect) (string, error) {
	statements, err := FunctionsStatements(d)
	if err != nil {
		return "", err
	}
	const header = "-- The SQL functions of idmint. It is safe to run this again.\n"
	if d == Postgres {
		return header + statements[0] + ";\n", nil
	}
	statements = slices.Concat([]string{"DO " + mysqlFunctionsLock, mysqlPinMode}, statements, []string{mysqlRestoreMode, mysqlFunctionsUnlock})
	return header + "DELIMITER //\n\n" + strings.Join(statements, "\n//\n\n") + "\n//\n\nDELIMITER ;\n", nil
}

// FunctionsStatements returns statements that install the SQL functions, for a
// migration tool to send through a driver, one at a time and in order. They leave
// nothing behind in the session, so they need not share a connection.
//
// On MySQL they take no lock, so only one process may run them at a time.
func FunctionsStatements(d Dialect) ([]string, error) {
	functions, err := storedFunctions(d)
	if err != nil {
		return nil, err
	}
	if d == Postgres {
		return []string{postgresFunctionsBlock(functions)}, nil
	}
	return mysqlFunctionStatements(functions), nil
}

type storedFunction struct {
	name   string
	create string
	stamp  string // its COMMENT on MySQL, which tells one release's code from another's
}

func storedFunctions(d Dialect) ([]storedFunction, error) {
	if err := d.check(); err != nil {
		return nil, err
	}
	if d == SQLite {
		return nil, errNoSQLiteScript
	}
	functions := make([]storedFunction, len(sqlFunctions))
	for i, function := range sqlFunctions {
		source, err := functionFiles.ReadFile("functions/" + string(d) + "/" + function.name + ".sql")
		if err != nil {
			return nil, err
		}
		stamp := fmt.Sprintf("idmint %08x", crc32.ChecksumIEEE(source))
		create := strings.Replace(strings.TrimSpace(string(source)), "COMMENT 'idmint'", "COMMENT '"+stamp+"'", 1)
		functions[i] = storedFunction{function.name, create, stamp}
	}
	return functions, nil
}

// postgresFunctionsBlock is one statement, so it is atomic without a COMMIT that
// would end a migration's transaction. Without the lock, whose key is "idmintfn" in
// ASCII, concurrent runs fail with "tuple concurrently updated".
func postgresFunctionsBlock(functions []storedFunction) string {
	var block strings.Builder
	block.WriteString("DO $install$\nBEGIN\n\nPERFORM pg_catalog.pg_advisory_xact_lock(x'69646d696e74666e'::bigint);\n\n")
	for _, function := range functions {
		block.WriteString(function.create + ";\n\n")
	}
	block.WriteString("END\n$install$")
	return block.String()
}

const (
	mysqlFunctionsLock   = "GET_LOCK('idmint_functions', 3600)"
	mysqlFunctionsUnlock = "DO RELEASE_LOCK('idmint_functions')"

	// A function keeps the sql_mode that it was created in, and MariaDB's ORACLE
	// mode has another syntax.
	mysqlPinMode     = "SET @idmint_sql_mode = @@SESSION.sql_mode, SESSION sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION'"
	mysqlRestoreMode = "SET SESSION sql_mode = @idmint_sql_mode, @idmint_sql_mode = NULL"
)

// mysqlFunctionStatements drops and creates each function, as MySQL cannot replace one.
func mysqlFunctionStatements(functions []storedFunction) []string {
	statements := []string{
		"DROP FUNCTION IF EXISTS idmint_probe",
		"-- A user who may drop functions but not create them fails here, and loses none.\n" +
			"CREATE FUNCTION idmint_probe() RETURNS int DETERMINISTIC NO SQL RETURN 0",
		"DROP FUNCTION idmint_probe",
	}
	for _, function := range functions {
		statements = append(statements, "DROP FUNCTION IF EXISTS "+function.name, function.create)
	}
	return statements
}
