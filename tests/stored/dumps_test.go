// The files in testdata stand for users' data, and must never be rewritten. The .sql
// files are dumps of servers that a release filled.

package stored

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/types"
)

// dumpedSchema is the name of the PostgreSQL schema in the dumps.
const dumpedSchema = "idmint_fixture"

var servers = []testdb.Engine{testdb.Postgres, testdb.MariaDB, testdb.MySQL}

// dumped is what the program that filled a dumped database reported.
type dumped struct {
	Records  []record   `json:"records"`
	LastSuid types.Suid `json:"lastSuid"` // given out, but in no row
}

// eachDump loads a version's dump into each server.
func eachDump(t *testing.T, version string, test func(t *testing.T, database testdb.Database, want dumped)) {
	t.Helper()
	for _, engine := range servers {
		name := version + "-" + string(engine)
		t.Run(name, func(t *testing.T) {
			database := testdb.New(t, engine)
			loadDump(t, database, string(readFixture(t, name+".sql")))
			var want dumped
			succeed(t, json.Unmarshal(readFixture(t, name+".json"), &want))
			test(t, database, want)
		})
	}
}

func loadDump(t *testing.T, database testdb.Database, script string) {
	t.Helper()
	if database.Engine == testdb.Postgres {
		var schema string
		succeed(t, database.Open(t).QueryRow("SELECT current_schema()").Scan(&schema))
		script = strings.ReplaceAll(script, dumpedSchema, schema)
	} else {
		database.DSN += "&multiStatements=true"
	}
	_, err := database.Open(t).Exec(script)
	succeed(t, err)
}

func TestDumpsOpenWholeAndGoOn(t *testing.T) {
	for _, version := range []string{"v1", "v2", "v3"} {
		eachDump(t, version, checkRecords)
	}
}

func checkRecords(t *testing.T, database testdb.Database, want dumped) {
	db := openRecords(t, database)
	var got []record
	succeed(t, db.Order("id").Find(&got).Error)
	if !reflect.DeepEqual(got, want.Records) {
		t.Fatalf("read %v, want %v", got, want.Records)
	}
	for _, stored := range want.Records {
		succeed(t, db.Where(&stored).Take(&record{}).Error)
	}

	// The second start meets the tables as the first one left them.
	last := want.LastSuid
	for range 2 {
		var next record
		succeed(t, openRecords(t, database).Create(&next).Error)
		if next.Suid <= last || next.Suid.Shard() != 2 {
			t.Errorf("the Suid after %v is %v", last, next.Suid)
		}
		last = next.Suid
	}
}

func TestDumpedTypedRowsOpenWhole(t *testing.T) {
	eachDump(t, "v2", func(t *testing.T, database testdb.Database, _ dumped) {
		db := openTypedRecords(t, database)
		var got []typedRecord
		succeed(t, db.Order("id").Find(&got).Error)
		if !reflect.DeepEqual(got, typedRecords(t)) {
			t.Fatalf("read %v, want %v", got, typedRecords(t))
		}
		succeed(t, db.Create(&typedRecord{Status: got[1].Status}).Error)
		if err := db.Exec("UPDATE typed_records SET status = 7").Error; err == nil {
			t.Error("the enum's CHECK constraint is gone")
		}
	})
}

func TestADumpedDefaultGoesOnBesideTheLease(t *testing.T) {
	check := func(t *testing.T, database testdb.Database, _ dumped) {
		db := openRecords(t, database)
		succeed(t, db.Create(&record{}).Error)
		succeed(t, db.Exec("INSERT INTO notes (n) VALUES (3)").Error)
		var key types.Snowflake44
		succeed(t, db.Raw("SELECT id FROM notes WHERE n = 3").Scan(&key).Error)
		if time.Since(key.Time()) > time.Hour {
			t.Errorf("the default made a key of %v", key.Time())
		}
	}
	eachDump(t, "v2", check)
	eachDump(t, "v3", check)
}
