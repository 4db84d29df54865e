package main

import (
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	mysqldriver "github.com/go-sql-driver/mysql"
	"gorm.io/driver/postgres"
	"gorm.io/driver/sqlite"
	"gorm.io/gorm"
	"gorm.io/gorm/logger"
)

type engine string

const (
	onSQLite   engine = "sqlite"
	onPostgres engine = "postgres"
	onMariaDB  engine = "mariadb"
)

var drivers = map[engine]string{onSQLite: "sqlite3", onPostgres: "pgx", onMariaDB: "mysql"}

// noServerError names the variable that a row needs.
type noServerError string

func (e noServerError) Error() string { return "set " + string(e) }

// database is an empty database, or schema, that one row has to itself.
type database struct {
	engine engine
	dsn    string
}

// withDatabase drops the database when use returns.
func withDatabase(s *settings, e engine, use func(database) error) error {
	name := "idmint_bench_" + strings.ToLower(rand.Text()[:12])
	if e == onSQLite {
		dir := filepath.Join(s.dir, name)
		if err := os.Mkdir(dir, 0o700); err != nil {
			return err
		}
		defer os.RemoveAll(dir)
		return use(database{e, filepath.Join(dir, "bench.db")})
	}

	variable := "IDMINT_" + strings.ToUpper(string(e)) + "_DSN"
	server := database{e, os.Getenv(variable)}
	if server.dsn == "" {
		return noServerError(variable)
	}
	own, err := server.schema(name)
	if err != nil {
		return fmt.Errorf("%s: %w", variable, err)
	}
	drop := "DROP SCHEMA " + name
	if e == onPostgres {
		drop += " CASCADE"
	}
	return server.withPool(func(admin *sql.DB) error {
		if _, err := admin.Exec("CREATE SCHEMA " + name); err != nil {
			return err
		}
		err := use(own)
		_, dropErr := admin.Exec(drop)
		return errors.Join(err, dropErr)
	})
}

func (d database) schema(name string) (database, error) {
	if d.engine == onMariaDB {
		config, err := mysqldriver.ParseDSN(d.dsn)
		if err != nil {
			return database{}, err
		}
		config.DBName = name
		return database{d.engine, config.FormatDSN()}, nil
	}
	address, err := url.Parse(d.dsn)
	if err != nil || address.Scheme == "" {
		return database{}, errors.New("it must be a postgres:// URL")
	}
	query := address.Query()
	query.Set("search_path", name)
	address.RawQuery = query.Encode()
	return database{d.engine, address.String()}, nil
}

// withoutSync stops commits from waiting for the disk, which would hide the
// library's own cost and add most of the noise.
func (d database) withoutSync() database {
	switch d.engine {
	case onSQLite:
		d.dsn += "?_journal_mode=WAL&_synchronous=OFF"
	case onPostgres:
		d.dsn += "&synchronous_commit=off"
	}
	return d
}

func (d database) withPool(use func(*sql.DB) error) error {
	pool, err := sql.Open(drivers[d.engine], d.dsn)
	if err != nil {
		return err
	}
	defer pool.Close()
	return use(pool)
}

func openGORM(e engine, pool *sql.DB, plugins ...gorm.Plugin) (*gorm.DB, error) {
	dialector := sqlite.New(sqlite.Config{Conn: pool})
	if e == onPostgres {
		dialector = postgres.New(postgres.Config{Conn: pool})
	}
	db, err := gorm.Open(dialector, &gorm.Config{Logger: logger.Discard})
	for i := 0; i < len(plugins) && err == nil; i++ {
		err = db.Use(plugins[i])
	}
	return db, err
}
