// Package testdb gives each test an empty database of its own, on a real engine.
package testdb

import (
	"crypto/rand"
	"database/sql"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	mysqldriver "github.com/go-sql-driver/mysql"
	"gorm.io/driver/mysql"
	"gorm.io/driver/postgres"
	"gorm.io/driver/sqlite"
	"gorm.io/gorm"
	"gorm.io/gorm/logger"
)

// Engine is a database product.
type Engine string

// The engines that the library supports.
const (
	SQLite   Engine = "sqlite"
	Postgres Engine = "postgres"
	MariaDB  Engine = "mariadb"
	MySQL    Engine = "mysql"
)

// Engines lists every engine.
var Engines = []Engine{SQLite, Postgres, MariaDB, MySQL}

// Database says how to reach one test's database.
type Database struct {
	Engine  Engine
	Dialect string // a sqlx.Dialect
	Driver  string // for sql.Open
	DSN     string // for sql.Open
	URL     string // for the idmint command: a file name or a URL
}

// Each runs test once on every engine, as subtests.
func Each(t *testing.T, test func(t *testing.T, database Database)) {
	t.Helper()
	for _, engine := range Engines {
		t.Run(string(engine), func(t *testing.T) { test(t, New(t, engine)) })
	}
}

// New makes an empty database that is dropped when the test ends. It skips the
// test if the environment has no DSN for the engine.
func New(t testing.TB, engine Engine) Database {
	t.Helper()
	if engine == SQLite {
		path := filepath.Join(t.TempDir(), "test.db")
		return Database{engine, "sqlite", "sqlite3", path + "?_foreign_keys=on", path}
	}
	variable := "IDMINT_" + strings.ToUpper(string(engine)) + "_DSN"
	dsn := os.Getenv(variable)
	if dsn == "" {
		Skip(t, "set "+variable+" to test on "+string(engine))
	}
	name := "idmint_test_" + strings.ToLower(rand.Text()[:12])
	if engine == Postgres {
		return newSchema(t, dsn, name)
	}
	return newMySQLDatabase(t, engine, dsn, name)
}

// Skip skips a test that lacks a server or a program, or fails it where
// IDMINT_NO_SKIP is set.
func Skip(t testing.TB, reason string) {
	t.Helper()
	if os.Getenv("IDMINT_NO_SKIP") != "" {
		t.Fatalf("IDMINT_NO_SKIP forbids skipping: %s", reason)
	}
	t.Skip(reason)
}

func newSchema(t testing.TB, dsn, name string) Database {
	t.Helper()
	address, err := url.Parse(dsn)
	if err != nil || address.Scheme == "" {
		t.Fatal("IDMINT_POSTGRES_DSN must be a postgres:// URL")
	}
	createAndDrop(t, "pgx", dsn, "CREATE SCHEMA "+name, "DROP SCHEMA "+name+" CASCADE")
	query := address.Query()
	query.Set("options", "-csearch_path="+name) // understood by both pgx and psql
	address.RawQuery = query.Encode()
	return Database{Postgres, "postgres", "pgx", address.String(), address.String()}
}

func newMySQLDatabase(t testing.TB, engine Engine, dsn, name string) Database {
	t.Helper()
	config, err := mysqldriver.ParseDSN(dsn)
	if err != nil {
		t.Fatal(err)
	}
	createAndDrop(t, "mysql", dsn, "CREATE DATABASE "+name, "DROP DATABASE "+name)
	config.DBName, config.ParseTime = name, true
	address := url.URL{Scheme: "mysql", User: url.UserPassword(config.User, config.Passwd), Host: config.Addr, Path: "/" + name}
	return Database{engine, "mysql", "mysql", config.FormatDSN(), address.String()}
}

func createAndDrop(t testing.TB, driver, dsn, create, drop string) {
	t.Helper()
	admin := Database{Driver: driver, DSN: dsn}.Open(t)
	admin.SetMaxIdleConns(0)
	if _, err := admin.Exec(create); err != nil {
		t.Fatalf("%s: %v", create, err)
	}
	t.Cleanup(func() {
		if _, err := admin.Exec(drop); err != nil {
			t.Errorf("%s: %v", drop, err)
		}
	})
}

// Open returns a new pool, which is closed when the test ends.
func (d Database) Open(t testing.TB) *sql.DB {
	t.Helper()
	pool, err := sql.Open(d.Driver, d.DSN)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { pool.Close() })
	return pool
}

// Dialector returns GORM's dialector for a pool on this database.
func (d Database) Dialector(pool *sql.DB) gorm.Dialector {
	switch d.Engine {
	case SQLite:
		return sqlite.New(sqlite.Config{Conn: pool})
	case Postgres:
		return postgres.New(postgres.Config{Conn: pool})
	default:
		return mysql.New(mysql.Config{Conn: pool})
	}
}

// GORM opens GORM on a new pool. It logs nothing unless config has a logger.
func (d Database) GORM(t testing.TB, config gorm.Config) *gorm.DB {
	t.Helper()
	if config.Logger == nil {
		config.Logger = logger.Discard
	}
	db, err := gorm.Open(d.Dialector(d.Open(t)), &config)
	if err != nil {
		t.Fatal(err)
	}
	return db
}
