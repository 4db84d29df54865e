//go:build linux

package faults

import (
	"crypto/rand"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/idmint/idmint/tests/testdb"
)

// server is a database server that belongs to one test.
type server struct {
	t       *testing.T
	engine  testdb.Engine
	owner   *syscall.Credential
	home    string
	port    string
	program string
	flags   []string // for every start
	process *process
}

// newServer returns a server with no data, which is not running.
func newServer(t *testing.T, engine testdb.Engine) *server {
	t.Helper()
	s := &server{t: t, engine: engine, port: freePort(t)}
	if engine != testdb.MySQL { // which may be installed where only root can read it
		s.owner = unprivileged(t)
	}
	s.home = newHome(t, s.owner)
	t.Cleanup(s.crash)

	if engine == testdb.Postgres {
		s.program = postgresProgram(t, "postgres")
		s.flags = []string{"-D", s.data(), "--listen_addresses=127.0.0.1", "--unix_socket_directories=", "--shared_buffers=16MB"}
		return s
	}
	s.flags = []string{
		"--no-defaults", "--datadir=" + s.data(), "--socket=" + s.home + "/socket",
		"--bind-address=127.0.0.1", "--innodb-buffer-pool-size=32M", "--performance-schema=OFF",
	}
	switch engine {
	case testdb.MariaDB:
		s.program = find(t, "mariadbd", "/usr/sbin/mariadbd")
		s.flags = append(s.flags, "--innodb-log-file-size=8M")
	default:
		if s.program = os.Getenv("IDMINT_MYSQLD"); s.program == "" {
			testdb.Skip(t, "set IDMINT_MYSQLD to the path of MySQL's mysqld")
		}
		self, err := user.Current()
		succeed(t, err)
		s.flags = append(s.flags, "--user="+self.Username, "--mysqlx=OFF", "--innodb-redo-log-capacity=8M")
	}
	return s
}

func postgresProgram(t *testing.T, name string) string {
	t.Helper()
	directory := run(t, exec.Command(find(t, "pg_config"), "--bindir"), nil)
	return find(t, filepath.Join(strings.TrimSpace(string(directory)), name))
}

// startServer returns a running server with new data.
func startServer(t *testing.T, engine testdb.Engine, flags ...string) *server {
	t.Helper()
	s := newServer(t, engine)
	s.initialize()
	s.start(flags...)
	return s
}

func (s *server) data() string { return filepath.Join(s.home, "data") }

func (s *server) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	// A MariaDB that starts deletes every server's temporary tables from its TMPDIR.
	cmd.Dir, cmd.Env = s.home, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + s.home, "TMPDIR=" + s.home}
	return cmd
}

func (s *server) initialize() {
	s.t.Helper()
	var cmd *exec.Cmd
	switch s.engine {
	case testdb.Postgres:
		cmd = s.command(postgresProgram(s.t, "initdb"), "--no-sync", "--auth=trust", "--username=root", "--encoding=UTF8", s.data())
	case testdb.MariaDB:
		cmd = s.command(find(s.t, "mariadb-install-db"), "--no-defaults", "--datadir="+s.data(), "--innodb-log-file-size=8M",
			"--auth-root-authentication-method=normal", "--skip-test-db", "--skip-name-resolve")
	default:
		cmd = s.command(s.program, append(slices.Clone(s.flags), "--initialize-insecure")...)
	}
	run(s.t, cmd, s.owner)
}

// start returns once the server answers a query.
func (s *server) start(flags ...string) {
	s.t.Helper()
	s.process = startProcess(s.t, s.command(s.program, slices.Concat(s.flags, flags, []string{"--port=" + s.port})...), s.owner)
	s.await("SELECT 1", "1")
}

// await waits until the query's one value is want.
func (s *server) await(query, want string) {
	s.t.Helper()
	err := eventually(func() error {
		if !s.process.running() {
			s.t.Fatalf("%s ended:\n%s", s.engine, s.process.output())
		}
		return expect(s.admin(), query, want)
	})
	if err != nil {
		s.t.Fatalf("%v\n%s", err, s.process.output())
	}
}

// shutDown stops the server in good order, without waiting for its clients.
func (s *server) shutDown() { s.end(syscall.SIGINT, syscall.SIGTERM) }

// crash stops the server before it can write anything. PostgreSQL gets SIGQUIT, with
// which it also ends its child processes.
func (s *server) crash() { s.end(syscall.SIGQUIT, syscall.SIGKILL) }

func (s *server) end(postgres, mysql syscall.Signal) {
	switch {
	case s.process == nil:
	case s.engine == testdb.Postgres:
		s.process.end(postgres)
	default:
		s.process.end(mysql)
	}
}

func (s *server) admin() testdb.Database {
	if s.engine == testdb.Postgres {
		return s.database("postgres")
	}
	return s.database("")
}

func (s *server) database(name string) testdb.Database {
	if s.engine == testdb.Postgres {
		url := "postgres://root@127.0.0.1:" + s.port + "/" + name + "?sslmode=disable"
		return testdb.Database{Engine: s.engine, Driver: "pgx", DSN: url, URL: url}
	}
	return testdb.Database{Engine: s.engine, Driver: "mysql", DSN: "root@tcp(127.0.0.1:" + s.port + ")/" + name}
}

// createDatabase returns the name of a new database.
func (s *server) createDatabase(t *testing.T) string {
	t.Helper()
	name := "shop_" + strings.ToLower(rand.Text()[:8])
	execute(t, s.admin(), "CREATE DATABASE "+name)
	return name
}

// awaitDatabase waits until a database that was created on another server has arrived.
func (s *server) awaitDatabase(name string) {
	s.t.Helper()
	if err := eventually(func() error { return expect(s.database(name), "SELECT 1", "1") }); err != nil {
		s.t.Fatalf("%v\n%s", err, s.process.output())
	}
}
