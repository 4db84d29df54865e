package stored

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/idmint/idmint/sqlx"
	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/types"
)

// retiredBlocks is how many blocks the retired store had handed out.
const retiredBlocks = 40

// adopt returns the first Suid of a new store that has taken over a database's own.
func adopt(t *testing.T, database testdb.Database) types.Suid {
	t.Helper()
	central, err := sqlx.CreateSuidStore(t.Context(), testdb.New(t, testdb.SQLite).Open(t), sqlx.SQLite, 2)
	succeed(t, err)
	store, err := central.For(t.Context(), database.Open(t), sqlx.Dialect(database.Dialect))
	succeed(t, err)
	id, err := store.Next(t.Context())
	succeed(t, err)
	return id
}

func writeRetiredStore(t *testing.T, path string) {
	t.Helper()
	store, err := sqlx.CreateSuidStore(t.Context(), sqliteFile(path).Open(t), sqlx.SQLite, 2)
	succeed(t, err)
	_, err = store.ReserveBlocks(t.Context(), retiredBlocks)
	succeed(t, err)
	adopt(t, sqliteFile(path))
}

func checkRetired(t *testing.T, database testdb.Database) {
	t.Helper()
	_, err := sqlx.CreateSuidStore(t.Context(), database.Open(t), sqlx.Dialect(database.Dialect), 2)
	if err == nil || !strings.Contains(err.Error(), "has moved to another database") {
		t.Errorf("opening the retired store: %v", err)
	}
}

func TestARetiredStoreStaysRetired(t *testing.T) {
	database := sqliteFile(copyFixture(t, "v3-retired.sqlite"))
	checkRetired(t, database)
	if id := adopt(t, database); id.Block() <= retiredBlocks {
		t.Errorf("the central store goes on from block %d", id.Block())
	}
}

func TestEveryStoredStoreCanBeAdopted(t *testing.T) {
	check := func(t *testing.T, database testdb.Database, want dumped) {
		if id := adopt(t, database); id.Block() <= want.LastSuid.Block() {
			t.Errorf("the Suid after %v is %v", want.LastSuid, id)
		}
		checkRetired(t, database)
	}
	check(t, sqliteFile(copyFixture(t, "v1.sqlite")), dumped{LastSuid: v1Records()[2].Suid})
	eachDump(t, "v1", check)
	eachDump(t, "v2", check)
}

func TestAStoredFileOpensWholeAndGoesOn(t *testing.T) {
	var want dumped
	succeed(t, json.Unmarshal(readFixture(t, "v3.json"), &want))
	checkRecords(t, sqliteFile(copyFixture(t, "v3.sqlite")), want)
}
