package database

import (
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	_ "github.com/mattn/go-sqlite3" // without cgo, its first query fails and says so

	"github.com/idmint/idmint/sqlx"
)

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
