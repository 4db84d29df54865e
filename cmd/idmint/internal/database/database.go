// Package database opens the database that a user names on the command line.
// Its errors never quote a DSN that may hold a password.
package database

import (
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"time"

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
	if !ok && strings.Contains(dsn, "@tcp(") {
		return nil, "", errors.New("the DSN is not a valid URL: leave out tcp( ), as in " + mysqlForm)
	}
	if !ok {
		return nil, "", errors.New("the DSN is not a valid URL: check its host and port, and percent-encode any of @ / ? # & ; % or space in a password")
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
