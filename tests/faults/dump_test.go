//go:build linux

package faults

import (
	"bytes"
	"net"
	"os"
	"os/exec"
	"slices"
	"testing"

	"github.com/go-sql-driver/mysql"

	"github.com/idmint/idmint/tests/testdb"
)

// dump returns a script that replaces the tables of a database.
func dump(t *testing.T, database testdb.Database, flags ...string) []byte {
	t.Helper()
	if database.Engine != testdb.Postgres {
		return run(t, mysqlClient(t, "mariadb-dump", database, append(flags, "--no-tablespaces")...), nil)
	}
	var schema string
	succeed(t, database.Open(t).QueryRow("SELECT current_schema()").Scan(&schema))
	return run(t, exec.Command(postgresProgram(t, "pg_dump"), "--clean", "--if-exists", "--schema="+schema, database.URL), nil)
}

func restore(t *testing.T, database testdb.Database, script []byte) {
	t.Helper()
	var cmd *exec.Cmd
	if database.Engine == testdb.Postgres {
		cmd = exec.Command(postgresProgram(t, "psql"), "--no-psqlrc", "--set=ON_ERROR_STOP=1", database.URL)
	} else {
		cmd = mysqlClient(t, "mariadb", database)
	}
	cmd.Stdin = bytes.NewReader(script)
	run(t, cmd, nil)
}

// mysqlClient returns a command of MariaDB's, which works with MySQL too.
func mysqlClient(t *testing.T, program string, database testdb.Database, flags ...string) *exec.Cmd {
	t.Helper()
	config, err := mysql.ParseDSN(database.DSN)
	succeed(t, err)
	host, port, err := net.SplitHostPort(config.Addr)
	succeed(t, err)
	connection := []string{"--no-defaults", "--protocol=tcp", "--host=" + host, "--port=" + port, "--user=" + config.User}
	cmd := exec.Command(find(t, program), slices.Concat(connection, flags, []string{config.DBName})...)
	cmd.Env = append(os.Environ(), "MYSQL_PWD="+config.Passwd)
	return cmd
}
