package stored

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"github.com/idmint/idmint/jsonx"
	"github.com/idmint/idmint/types"
)

// v1Records is written in stored values, so that it depends on no parser.
func v1Records() []record {
	ron := func(hex string) types.RONUUID { return types.RONUUID(uuid.MustParse(hex)) }
	first := types.Snowflake44(2100921766543621795)
	return []record{
		{first, 1026, ron("00cb60c6-1303-e000-258f-77d27d3d5218"), 717078092197928, 3119765, nil},
		{2100921766553590863, 2050, ron("c79c3400-0000-0000-0000-000000000000"), 6255175, 2066403, &first},
		{2100921766553590864, 2054, ron("4c316635-cca5-7402-184f-0887d015407f"), 660959, 479629344, nil},
	}
}

func readFixture(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	succeed(t, err)
	return data
}

func copyFixture(t *testing.T, name string) (path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), name)
	succeed(t, os.WriteFile(path, readFixture(t, name), 0o644))
	return path
}

func TestV1DocumentOpensWhole(t *testing.T) {
	var document bytes.Buffer
	succeed(t, json.Compact(&document, readFixture(t, "v1.json")))
	for name, codec := range map[string]struct {
		marshal   func(any) ([]byte, error)
		unmarshal func([]byte, any) error
	}{
		"encoding/json": {json.Marshal, json.Unmarshal},
		"jsonx":         {jsonx.Marshal, jsonx.Unmarshal},
	} {
		var got []record
		succeed(t, codec.unmarshal(document.Bytes(), &got))
		if !reflect.DeepEqual(got, v1Records()) {
			t.Errorf("%s read %v, want %v", name, got, v1Records())
		}
		written, err := codec.marshal(v1Records())
		succeed(t, err)
		if !bytes.Equal(written, document.Bytes()) {
			t.Errorf("%s wrote %s, want %s", name, written, &document)
		}
	}
}

func TestV1DatabaseOpensWhole(t *testing.T) {
	db := openRecords(t, sqliteFile(copyFixture(t, "v1.sqlite")))
	var got []record
	succeed(t, db.Order("id").Find(&got).Error)
	if !reflect.DeepEqual(got, v1Records()) {
		t.Fatalf("read %v, want %v", got, v1Records())
	}
	for _, want := range v1Records() {
		succeed(t, db.Where(&want).Take(&record{}).Error) // each ID is still written as it was stored
	}

	made := time.Date(2026, 12, 25, 12, 24, 19, 0, time.UTC)
	ronTime, err := got[0].RON.Time()
	if err != nil || !ronTime.Truncate(time.Second).Equal(made) || !got[0].ID.Time().Truncate(time.Second).Equal(made) {
		t.Errorf("the times are %v and %v (%v), want %v", got[0].ID.Time(), ronTime, err, made)
	}
}

// The table's unique columns reject any repeat.
func TestV1GenerationGoesOn(t *testing.T) {
	db := openRecords(t, sqliteFile(copyFixture(t, "v1.sqlite")))
	inTransaction, plain := make([]record, 300), make([]record, 300)
	succeed(t, db.Transaction(func(tx *gorm.DB) error { return tx.Create(inTransaction).Error }))
	succeed(t, db.Create(plain).Error)

	if last := v1Records()[2].Suid; inTransaction[0].Suid <= last || plain[0].Suid <= inTransaction[299].Suid {
		t.Errorf("after %v, the Suids go on from %v and %v", last, inTransaction[0].Suid, plain[0].Suid)
	}
	var count int64
	succeed(t, db.Model(&record{}).Count(&count).Error)
	if count != 603 {
		t.Errorf("the table has %d rows, want 603", count)
	}
}

// Passing time alone would keep new IDs apart from the old ones. Moving the
// lease's table into the future shows that it is still read as it was meant.
func TestV1LeaseIsHonoured(t *testing.T) {
	const freeNode, nodeBits = 500, 10
	database := sqliteFile(copyFixture(t, "v1.sqlite"))
	ahead := time.Now().AddDate(200, 0, 0).UnixMilli()
	_, err := database.Open(t).Exec("UPDATE idmint_snowflake_nodes SET reserved_until = ? WHERE node <> ?", ahead, freeNode)
	succeed(t, err)

	db := openRecords(t, database)
	var next record
	succeed(t, db.Create(&next).Error)
	if node := next.ID.Random() >> (19 - nodeBits); node != freeNode {
		t.Errorf("the lease took node %d, and only %d is free", node, freeNode)
	}
	var version int
	succeed(t, db.Raw("SELECT value FROM idmint_settings WHERE name = 'snowflake.schema_version'").Scan(&version).Error)
	if version != 1 {
		t.Errorf("the lease's tables have schema version %d, want them unchanged", version)
	}
}
