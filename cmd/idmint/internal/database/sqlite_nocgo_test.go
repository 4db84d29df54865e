//go:build !cgo

package database_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/idmint/idmint/cmd/idmint/internal/database"
)

func TestSQLiteSaysThatItNeedsCgo(t *testing.T) {
	_, _, err := database.Open(filepath.Join(t.TempDir(), "ids.db"), true)
	if err == nil || !strings.Contains(err.Error(), "CGO_ENABLED=1") {
		t.Errorf("error = %v, want one that says how to build with cgo", err)
	}
}
