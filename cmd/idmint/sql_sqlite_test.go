//go:build cgo

package main

import (
	"testing"

	"github.com/idmint/idmint/internal/testdb"
)

func TestSQLForSQLiteCanBePastedIntoAQuery(t *testing.T) {
	expression := idmint("sql", "sqlite", "--column", "status").output(t)

	var text string
	db := testdb.New(t, testdb.SQLite).Open(t)
	if err := db.QueryRow("SELECT " + expression + " FROM (SELECT 717078092197928 AS status)").Scan(&text); err != nil {
		t.Fatal(err)
	}
	if text != "HalloWelt" {
		t.Errorf("decoded %q, want HalloWelt", text)
	}
}
