package stored

import (
	"encoding/json"
	"slices"
	"testing"
	"time"

	"github.com/idmint/idmint/sqlx"
	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/tests/testids"
)

// writeServerFixture writes the statements that make the library's tables, and a
// key default, on each server. Users keep these in their migrations.
func writeServerFixture(t *testing.T, name string) {
	t.Helper()
	statements := map[sqlx.Dialect][]string{}
	for _, d := range []sqlx.Dialect{sqlx.Postgres, sqlx.MySQL} {
		store, err := sqlx.SuidStoreStatements(d, 2)
		succeed(t, err)
		lease, err := sqlx.SnowflakeLeaseStatements(d)
		succeed(t, err)
		keyDefault, _, err := sqlx.DefaultStatements(d, "notes", "id")
		succeed(t, err)
		statements[d] = slices.Concat(store, lease, []string{"CREATE TABLE notes (id bigint PRIMARY KEY, n integer)"}, keyDefault)
	}
	writeJSON(t, name, statements)
}

func TestAServerThatAMigrationSetUpGoesOn(t *testing.T) {
	for _, version := range []string{"v2", "v3"} {
		t.Run(version, func(t *testing.T) { testMigration(t, version+"-servers.json") })
	}
}

func testMigration(t *testing.T, fixture string) {
	var statements map[string][]string
	succeed(t, json.Unmarshal(readFixture(t, fixture), &statements))
	for _, engine := range servers {
		t.Run(string(engine), func(t *testing.T) {
			database := testdb.New(t, engine)
			pool := database.Open(t)
			pool.SetMaxOpenConns(1) // a migration runs in one session
			for _, statement := range append(statements[database.Dialect], "INSERT INTO notes (n) VALUES (1), (2)") {
				_, err := pool.Exec(statement)
				succeed(t, err)
			}

			db := openTypedRecords(t, database)
			var next typedRecord
			succeed(t, db.Create(&next).Error)
			if next.Link.Untyped().Block() > 2 {
				t.Errorf("the first Suid is %v: the store jumped", next.Link)
			}
			succeed(t, db.Exec("INSERT INTO notes (n) VALUES (3)").Error)
			var keys []testids.UserID
			succeed(t, db.Table("notes").Pluck("id", &keys).Error)
			if len(keys) != 3 || slices.ContainsFunc(keys, func(id testids.UserID) bool { return time.Since(id.Time()).Abs() > time.Hour }) {
				t.Errorf("the default made the keys %v", keys)
			}
		})
	}
}
