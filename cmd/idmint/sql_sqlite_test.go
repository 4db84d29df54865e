//go:build cgo

package main

import (
	"errors"
	"testing"

	"github.com/idmint/idmint/sqlx"
	"github.com/idmint/idmint/tests/testdb"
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

func TestSQLAloneSetsUpSQLite(t *testing.T) {
	for tool := range sqlSplitters {
		database := testdb.New(t, testdb.SQLite)
		runAs(t, tool, database, idmint("sql", "sqlite", "--for", tool, "--suid-shard", "2", "--node-bits", "4").output(t))
		db := database.Open(t)
		var before, after int
		err := db.QueryRow("PRAGMA schema_version").Scan(&before)
		useStoreAndLease(t, db, sqlx.SQLite)
		if err := errors.Join(err, db.QueryRow("PRAGMA schema_version").Scan(&after)); err != nil || before == 0 || after != before {
			t.Errorf("%s: the schema went from version %d to %d: %v", tool, before, after, err)
		}
	}
}
