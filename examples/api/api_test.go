package main

import (
	"encoding/json"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"gorm.io/gorm"

	"github.com/idmint/idmint/internal/testdb"
	"github.com/idmint/idmint/types"
)

func TestFromNode(t *testing.T) {
	if _, err := exec.LookPath("node"); err != nil {
		testdb.Skip(t, "install Node.js 18 or later to call the API from JavaScript")
	}
	db, err := openDatabase(":memory:")
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(newAPI(db))
	defer server.Close()

	node := exec.CommandContext(t.Context(), "node", filepath.Join("testdata", "client.mjs"), server.URL)
	node.Stderr = t.Output()
	output, err := node.Output()
	if err != nil {
		t.Fatal(err)
	}
	var seen map[string][]string
	if err := json.Unmarshal(output, &seen); err != nil {
		t.Fatal(err)
	}
	wantStored[types.Token](t, db, "tenants", seen)
	wantStored[types.Suid](t, db, "users", seen)
	wantStored[types.Snowflake44](t, db, "orders", seen)
	wantStored[types.RONUUID](t, db, "events", seen)
}

// wantStored compares the IDs that JavaScript held with those in the table.
func wantStored[K types.ID](t *testing.T, db *gorm.DB, table string, seen map[string][]string) {
	t.Helper()
	var ids []K
	if err := db.Table(table).Order("id").Pluck("id", &ids).Error; err != nil {
		t.Fatal(err)
	}
	if len(ids) == 0 || !slices.EqualFunc(ids, seen[table], func(id K, text string) bool { return id.String() == text }) {
		t.Errorf("%s holds %v, and JavaScript saw %v", table, ids, seen[table])
	}
}
