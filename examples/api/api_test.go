package main

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"gorm.io/gorm"

	"github.com/idmint/idmint/examples/api/ids"
	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/types"
)

func TestFromTypeScript(t *testing.T) {
	for _, program := range []string{"node", "tsc"} {
		if _, err := exec.LookPath(program); err != nil {
			testdb.Skip(t, "install Node.js 20 or later and TypeScript to test the client")
		}
	}
	compiled := t.TempDir()
	if output, err := exec.CommandContext(t.Context(), "tsc", "--project", "testdata", "--outDir", compiled).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	if err := os.WriteFile(filepath.Join(compiled, "package.json"), []byte(`{"type":"module"}`), 0o600); err != nil {
		t.Fatal(err)
	}
	var err error
	if ids.Mask, err = types.NewMask([]byte(rand.Text() + rand.Text())); err != nil {
		t.Fatal(err)
	}
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		runScenario(t, database, filepath.Join(compiled, "testdata", "scenario.js"))
	})
}

func runScenario(t *testing.T, database testdb.Database, script string) {
	db, err := openDatabase(database.Dialector(database.Open(t)))
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(newAPI(db))
	defer server.Close()

	node := exec.CommandContext(t.Context(), "node", script, server.URL)
	node.Stderr = t.Output()
	output, err := node.Output()
	if err != nil {
		t.Fatal(err)
	}
	var seen map[string][]string
	if err := json.Unmarshal(output, &seen); err != nil {
		t.Fatal(err)
	}
	wantStored[ids.TenantID](t, db, "tenants", seen)
	wantStored[ids.UserID](t, db, "users", seen)
	wantStored[ids.ProductID](t, db, "products", seen)
	wantStored[ids.OrderID](t, db, "orders", seen)
	wantStored[ids.EventID](t, db, "events", seen)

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

// wantStored compares the IDs that TypeScript held with those in the table.
func wantStored[K types.AnyID](t *testing.T, db *gorm.DB, table string, seen map[string][]string) {
	t.Helper()
	var stored []K
	if err := db.Table(table).Order("id").Pluck("id", &stored).Error; err != nil {
		t.Fatal(err)
	}
	if len(stored) == 0 || !slices.EqualFunc(stored, seen[table], func(id K, text string) bool { return id.String() == text }) {
		t.Errorf("%s holds %v, and TypeScript saw %v", table, stored, seen[table])
	}
}
