//go:build !cgo

package database_test

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestSQLiteSaysThatItNeedsCgo(t *testing.T) {
	db, _ := open(t, filepath.Join(t.TempDir(), "ids.db"), true)
	if err := db.Ping(); err == nil || !strings.Contains(err.Error(), "requires cgo") {
		t.Errorf("error = %v, want one that asks for cgo", err)
	}
}
