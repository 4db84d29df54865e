package main

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"gorm.io/gorm"

	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/types"
)

func TestFromNode(t *testing.T) {
	if _, err := exec.LookPath("node"); err != nil {
		testdb.Skip(t, "install Node.js 18 or later to call the API from JavaScript")
	}
	var err error
	if mask, err = types.NewMask([]byte(rand.Text() + rand.Text())); err != nil {
		t.Fatal(err)
	}
	testdb.Each(t, callFromNode)
}

func callFromNode(t *testing.T, database testdb.Database) {
	db, err := openDatabase(database.Dialector(database.Open(t)))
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
	wantStored[UserID](t, db, "users", seen)
	wantStored[ProductID](t, db, "products", seen)
	wantStored[OrderID](t, db, "orders", seen)
	wantStored[EventID](t, db, "events", seen)

	// The masked key is a plain Snowflake44 in its table.
	var stored types.Snowflake44
	if err := db.Table("orders").Select("min(id)").Row().Scan(&stored); err != nil || time.Since(stored.Time()).Abs() > time.Hour {
		t.Errorf("the first order's key is %v, of %v: %v", stored, stored.Time(), err)
	}
	for _, text := range []string{stored.String(), "ord_" + stored.String()} {
		response := httptest.NewRecorder()
		server.Config.Handler.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/orders/"+text, nil))
		if response.Code != http.StatusBadRequest {
			t.Errorf("GET /orders/%s gave %d: %s", text, response.Code, response.Body)
		}
	}
}

// wantStored compares the IDs that JavaScript held with those in the table.
func wantStored[K types.AnyID](t *testing.T, db *gorm.DB, table string, seen map[string][]string) {
	t.Helper()
	var ids []K
	if err := db.Table(table).Order("id").Pluck("id", &ids).Error; err != nil {
		t.Fatal(err)
	}
	if len(ids) == 0 || !slices.EqualFunc(ids, seen[table], func(id K, text string) bool { return id.String() == text }) {
		t.Errorf("%s holds %v, and JavaScript saw %v", table, ids, seen[table])
	}
}
