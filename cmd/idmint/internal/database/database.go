// Package database opens the database that a user names on the command line.
// Its errors never quote a DSN that may hold a password.
package database

import (
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	_ "github.com/mattn/go-sqlite3" // without cgo, its first query fails and says so

	"github.com/idmint/idmint/sqlx"
)

const (
	// The forms show no PASSWORD, which the command would hide like a real one.
	mysqlForm = "mysql://USER@HOST/DATABASE"
	dsnForms  = "give a SQLite file's name, postgres://USER@HOST/DATABASE or " + mysqlForm

	// Reservations take one connection at a time. The rest serve health checks.
	serverConnections = 4

	// After a failover, open connections still reach the old primary.
	connectionLifetime = 10 * time.Second
)

var (
	urlScheme = regexp.MustCompile(`^([A-Za-z][A-Za-z0-9+]+)://`)

	// Other programs' DSNs, and mistyped URLs, must not become the names of new files.
	foreignDSN = regexp.MustCompile(`(?i)://|^(file|sqlite3?|postgres(ql)?|mysql|mariadb):|^[^/\\]{2,}:.*@|@(tcp|unix)\(|(^|[\s;?&])(host|dbname|user|password|pwd)\s*=`)
)

// Open returns a pool for a SQLite file, or for a postgres:// or mysql:// URL. It
// creates a missing file only if create is set; otherwise that is [sqlx.ErrNoSuidStore].
func Open(dsn string, create bool) (*sql.DB, sqlx.Dialect, error) {
	if scheme := urlScheme.FindStringSubmatch(dsn); scheme != nil {
		return openURL(strings.ToLower(scheme[1]), dsn)
	}
	switch {
	case strings.HasPrefix(strings.TrimPrefix(dsn, "file:"), ":memory:"):
		return nil, "", errors.New("a database in memory forgets which blocks it has handed out: give a file's name")
	case dsn == "" || foreignDSN.MatchString(dsn):
		return nil, "", errors.New("the DSN is not in a known form: " + dsnForms)
	}
	db, err := openSQLite(dsn, create)
	return db, sqlx.SQLite, err
}

func openURL(scheme, dsn string) (*sql.DB, sqlx.Dialect, error) {
	dialect, err := sqlx.ParseDialect(scheme)
	if err != nil || dialect == sqlx.SQLite {
		return nil, "", fmt.Errorf("the DSN's scheme %q is not supported: %s", scheme, dsnForms)
	}
	address, ok := parseURL(dsn)
	if !ok {
		return nil, "", errors.New("the DSN is not a valid URL: check its host and port, leave out tcp( ), and percent-encode any of @ / ? # & ; % or space in a password")
	}
	open := openPostgres
	if dialect == sqlx.MySQL {
		open = openMySQL
	}
	db, err := open(address)
	if err != nil {
		return nil, "", fmt.Errorf("the DSN is not valid: %w", err)
	}
	db.SetMaxOpenConns(serverConnections)
	db.SetConnMaxLifetime(connectionLifetime)
	return db, dialect, nil
}

// parseURL also refuses a URL in which an unescaped character has cut the password
// short. Its pieces would pass for a port, a database or a parameter, and a driver
// would quote them.
func parseURL(dsn string) (_ *url.URL, ok bool) {
	address, err := url.Parse(dsn)
	if err != nil || strings.Contains(dsn, "#") {
		return nil, false
	}
	if _, err := url.ParseQuery(address.RawQuery); err != nil {
		return nil, false
	}
	for parameter := range strings.SplitSeq(address.RawQuery, "&") {
		name, _, hasValue := strings.Cut(parameter, "=")
		if name != "" && !hasValue || strings.Contains(name, "@") {
			return nil, false
		}
	}
	cutByQuery := address.Path == "" && strings.Contains(address.RawQuery, "@") && address.Host != ""
	return address, !cutByQuery && !strings.Contains(address.EscapedPath(), "@")
}

func openPostgres(address *url.URL) (*sql.DB, error) {
	address.Scheme = "postgres"
	config, err := pgx.ParseConfig(address.String())
	if parseError := new(pgconn.ParseConfigError); errors.As(err, &parseError) {
		// pgx quotes the DSN, and does not hide a password in its query.
		parseError.ConnString = ""
		return nil, errors.New(strings.TrimPrefix(parseError.Error(), "cannot parse ``: "))
	}
	if err != nil {
		return nil, err
	}
	return stdlib.OpenDB(*config), nil
}

func openMySQL(address *url.URL) (*sql.DB, error) {
	query := address.Query()
	for name := range query {
		// The driver would send the first two to the server, in a SET, and panic at the last.
		if slices.Contains([]string{"user", "password", "strict"}, strings.ToLower(name)) {
			return nil, fmt.Errorf("the MySQL driver has no parameter %s", name)
		}
	}
	// The driver splits a list of character sets without unescaping it.
	config, err := mysql.ParseDSN("tcp(" + address.Host + ")/?" + strings.ReplaceAll(query.Encode(), "%2C", ","))
	if err != nil {
		return nil, err
	}
	config.User, config.DBName = address.User.Username(), strings.TrimPrefix(address.Path, "/")
	config.Passwd, _ = address.User.Password()
	if config.DBName == "" {
		return nil, errors.New("it names no database: write " + mysqlForm)
	}
	config.Logger = &mysql.NopLogger{} // failures reach the command's own log
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	return sql.OpenDB(connector), nil
}

func openSQLite(name string, create bool) (*sql.DB, error) {
	path, err := filepath.Abs(name)
	if err != nil {
		return nil, err
	}
	mode := "rw"
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist) && create:
		mode = "rwc"
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("the file %s does not exist: %w", path, sqlx.ErrNoSuidStore)
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	// Only a URI can hold any name. FULL would not sync the journal's deletion, so
	// a power cut could undo a commit.
	uri := url.URL{
		Scheme:   "file",
		Path:     "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"),
		RawQuery: "_synchronous=EXTRA&_busy_timeout=5000&mode=" + mode,
	}
	db, err := sql.Open("sqlite3", uri.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1) // a second would only poll for the first one's lock
	return db, nil
}
