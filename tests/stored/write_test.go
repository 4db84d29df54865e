package stored

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"testing"

	"gorm.io/gorm"

	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/types"
)

var write = flag.String("write", "", "add a fixture with this `name` to testdata")

// record holds every ID type.
type record struct {
	ID       types.Snowflake44   `json:"id"`
	Suid     types.Suid          `json:"suid" idmint:"auto" gorm:"unique"`
	RON      types.RONUUID       `json:"ron" idmint:"auto" gorm:"unique"`
	Token    types.Token         `json:"token"`
	Extended types.ExtendedToken `json:"extended"`
	Parent   *types.Snowflake44  `json:"parent"`
}

// openRecords opens a database as an application would at start-up.
func openRecords(t *testing.T, database testdb.Database) *gorm.DB {
	t.Helper()
	db := database.GORM(t, gorm.Config{})
	succeed(t, db.Use(gormplugin.New(gormplugin.WithSuidShard(2), gormplugin.WithSnowflakeLease())))
	succeed(t, db.AutoMigrate(&record{}))
	return db
}

// TestWriteFixture checks that a new fixture could be written, and keeps it if
// the flag -write is set.
func TestWriteFixture(t *testing.T) {
	name := filepath.Join(t.TempDir(), "fixture")
	if *write != "" {
		name = filepath.Join("testdata", *write)
	}
	if existing, err := filepath.Glob(name + "*"); err != nil || existing != nil {
		t.Fatalf("%v exist, and must not be rewritten: %v", existing, err)
	}
	writePlainFixture(t, name)
	writeTypedFixture(t, name+"-typed")
	writeServerFixture(t, name+"-servers")
}

func writePlainFixture(t *testing.T, name string) {
	t.Helper()
	db := openRecords(t, sqliteFile(name+".sqlite"))
	records := []record{
		{Token: types.MustParseToken("HalloWelt"), Extended: types.MustParseExtendedToken("Utf8")},
		{Token: types.MustParseToken("Größe"), Extended: types.MustParseExtendedToken("C++"), RON: types.MustParseRONUUID("C/USD")},
		{Token: types.MustParseToken(".NET"), Extended: types.MustParseExtendedToken("admin"), RON: types.RONUUIDFromSHA2([]byte("idmint"))},
	}
	// An idle writer's transaction uses the counters, and a plain insert a block and a node.
	succeed(t, db.Transaction(func(tx *gorm.DB) error { return tx.Create(&records[0]).Error }))
	records[1].Parent = &records[0].ID
	succeed(t, db.Create(records[1:]).Error)

	document, err := json.MarshalIndent(records, "", "  ")
	succeed(t, err)
	succeed(t, os.WriteFile(name+".json", append(document, '\n'), 0o644))
}

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
