//go:build cgo

package database_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/idmint/idmint/cmd/idmint/internal/database"
	"github.com/idmint/idmint/sqlx"
)

func TestMissingFileIsNotCreatedUnasked(t *testing.T) {
	file := filepath.Join(t.TempDir(), "typo.db")
	if _, _, err := database.Open(file, false); !errors.Is(err, sqlx.ErrNoSuidStore) {
		t.Errorf("error = %v, want %v", err, sqlx.ErrNoSuidStore)
	}
	if _, err := os.Stat(file); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the file was created: Stat gives %v", err)
	}
}

func TestDirectoryIsRefused(t *testing.T) {
	if _, _, err := database.Open(t.TempDir(), true); err == nil {
		t.Error("a directory is taken for a database")
	}
}

func TestFileNameIsTakenLiterally(t *testing.T) {
	names := []string{"ids.db", "a b#c%41.db", "größe@2.db"}
	if runtime.GOOS != "windows" {
		names = append(names, "ids.db?mode=memory")
	}
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			db, _ := open(t, name, true)
			if _, err := db.Exec("CREATE TABLE notes (text)"); err != nil {
				t.Fatal(err)
			}
			info, err := os.Stat(name)
			if err != nil {
				t.Fatal(err)
			}
			if info.Size() == 0 {
				t.Error("the table went to another file")
			}
		})
	}
}

func TestCommitsAreDurable(t *testing.T) {
	db, _ := open(t, filepath.Join(t.TempDir(), "ids.db"), true)
	const extra = "3"
	wantQuery(t, db, "PRAGMA synchronous", extra)
}

func TestFileInWALModeStaysInIt(t *testing.T) {
	file := filepath.Join(t.TempDir(), "ids.db")
	first, _ := open(t, file, true)
	wantQuery(t, first, "PRAGMA journal_mode = WAL", "wal")
	first.Close()

	second, _ := open(t, file, true)
	wantQuery(t, second, "PRAGMA journal_mode", "wal")
}
