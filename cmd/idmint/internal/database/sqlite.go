//go:build cgo

package database

import (
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/mattn/go-sqlite3"

	"github.com/idmint/idmint/sqlx"
)

const sqliteDriver = "idmint-sqlite3"

func init() {
	sql.Register(sqliteDriver, &sqlite3.SQLiteDriver{ConnectHook: makeCommitsDurable})
}

func openSQLite(name string, create bool) (*sql.DB, error) {
	path, err := filepath.Abs(name)
	if err != nil {
		return nil, err
	}
	if create {
		if err := createIfMissing(path); err != nil {
			return nil, err
		}
	}
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("the file %s does not exist: %w", path, sqlx.ErrNoSuidStore)
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file", path)
	}

	// Only a URI can hold any name, and forbid SQLite to create the file.
	uri := url.URL{
		Scheme:   "file",
		Path:     "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"),
		RawQuery: "mode=rw&_synchronous=FULL&_busy_timeout=5000",
	}
	db, err := sql.Open(sqliteDriver, uri.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1) // a second would only poll for the first one's lock
	return db, nil
}

// createIfMissing never opens an existing file: closing it would drop the locks
// that SQLite holds on it in this process.
func createIfMissing(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return file.Close()
}

// makeCommitsDurable closes a gap in synchronous=FULL. SQLite's default mode commits
// by deleting the journal and does not sync the directory, so a power cut can undo
// the commit. Truncating the journal is synced, and is a setting of this connection
// alone. A file in WAL mode is durable as it is.
func makeCommitsDurable(conn *sqlite3.SQLiteConn) error {
	rows, err := conn.Query("PRAGMA journal_mode", nil)
	if err != nil {
		return err
	}
	mode := make([]driver.Value, 1)
	if err := errors.Join(rows.Next(mode), rows.Close()); err != nil || mode[0] == "wal" {
		return err
	}
	_, err = conn.Exec("PRAGMA journal_mode = TRUNCATE", nil)
	return err
}
