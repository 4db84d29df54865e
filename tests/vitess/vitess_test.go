// Package vitess tests the library on a sharded Vitess, which .ci/vitess.sh starts.
// The keyspace shop has two shards and the VSchema in testdata, and ids is unsharded.
package vitess

import (
	"database/sql"
	"os"
	"strings"
	"testing"

	"gorm.io/gorm"

	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/sqlx"
	"github.com/idmint/idmint/tests/testdb"
)

const (
	dsnVariable = "IDMINT_VITESS_DSN"
	sharded     = "shop"
	unsharded   = "ids"
)

// keyspace skips the test if there is no Vitess.
func keyspace(t *testing.T, name string) testdb.Database {
	t.Helper()
	dsn := os.Getenv(dsnVariable)
	if dsn == "" {
		testdb.Skip(t, "set "+dsnVariable+" to test on Vitess")
	}
	return testdb.Database{Engine: testdb.MySQL, Dialect: "mysql", Driver: "mysql", DSN: dsn + name + "?parseTime=true"}
}

// openShop opens the sharded keyspace, with its IDs in the unsharded one.
func openShop(t *testing.T, options ...gormplugin.Option) (*gorm.DB, *gormplugin.Plugin) {
	t.Helper()
	db := keyspace(t, sharded).GORM(t, gorm.Config{DisableForeignKeyConstraintWhenMigrating: true})
	ids := gormplugin.WithIDDatabase(keyspace(t, unsharded).Open(t), sqlx.MySQL)
	plugin := gormplugin.New(append(options, ids, gormplugin.WithSuidShard(0))...)
	succeed(t, db.Use(plugin))
	return db, plugin
}

func recreate(t *testing.T, db *gorm.DB, table, columns string) {
	t.Helper()
	succeed(t, db.Exec("DROP TABLE IF EXISTS "+table).Error)
	succeed(t, db.Exec("CREATE TABLE "+table+" ("+columns+")").Error)
}

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantErrorText(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want one that says %q", err, want)
	}
}

func number(t *testing.T, pool *sql.DB, query string) (n int) {
	t.Helper()
	succeed(t, pool.QueryRow(query).Scan(&n))
	return n
}

func TestAShardedKeyspaceIsRefusedAsTheHomeOfIDs(t *testing.T) {
	shop := keyspace(t, sharded)
	for _, options := range [][]gormplugin.Option{nil, {gormplugin.WithoutLease(), gormplugin.WithSuidShard(0)}} {
		wantErrorText(t, shop.GORM(t, gorm.Config{}).Use(gormplugin.New(options...)), "WithIDDatabase")
	}
	var tables []string
	succeed(t, shop.GORM(t, gorm.Config{}).Raw(`SHOW TABLES LIKE 'idmint%'`).Scan(&tables).Error)
	if len(tables) > 0 {
		t.Errorf("the refusal left %v behind", tables)
	}
}

func TestWhatVitessLacksIsRefusedByName(t *testing.T) {
	ids := keyspace(t, unsharded)
	recreate(t, ids.GORM(t, gorm.Config{}), "notes", "id bigint PRIMARY KEY")
	pool := ids.Open(t)
	lease, err := sqlx.CreateSnowflakeLease(t.Context(), pool, sqlx.MySQL)
	succeed(t, err)
	for lacking, err := range map[string]error{
		"trigger":         lease.InstallDefault(t.Context(), "notes", "id"),
		"stored function": sqlx.InstallFunctions(t.Context(), pool, sqlx.MySQL),
	} {
		wantErrorText(t, err, "Vitess")
		wantErrorText(t, err, lacking)
	}
}
