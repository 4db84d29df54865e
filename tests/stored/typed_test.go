package stored

import (
	"bytes"
	"os"
	"reflect"
	"testing"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

// typedRecord holds a typed ID of each sort, a masked ID and an enum.
type typedRecord struct {
	ID     testids.UserID   `json:"id"`
	Link   testids.LinkID   `json:"link" idmint:"auto" gorm:"unique"`
	Event  testids.EventID  `json:"event" idmint:"auto" gorm:"unique"`
	Order  testids.OrderID  `json:"order" idmint:"auto" gorm:"unique"`
	Parent *testids.OrderID `json:"parent"`
	Status testids.Status   `json:"status"`
}

// typedRecords is written in stored values. The second order is masked with the second secret.
func typedRecords(t *testing.T) []typedRecord {
	t.Helper()
	event := func(hex string) testids.EventID { return testids.EventID(uuid.MustParse(hex)) }
	first, second := fromInt64[testids.OrderID](t, 2100917226765523696), fromInt64[testids.OrderID](t, 2103888052224000000)
	return []typedRecord{
		{2100921766543621795, 1026, event("00cb60c6-1303-e000-258f-77d27d3d5218"), first, nil, 464399},
		{2100921766553590863, 1030, event("c79c3400-0000-0000-0000-000000000000"), second, &first, 25470973837769},
	}
}

func fromInt64[T types.AnyID](t *testing.T, stored int64) T {
	t.Helper()
	id, err := types.FromInt64[T](stored)
	succeed(t, err)
	return id
}

func openTypedRecords(t *testing.T, database testdb.Database) *gorm.DB {
	t.Helper()
	db := database.GORM(t, gorm.Config{})
	succeed(t, db.Use(gormplugin.New(gormplugin.WithSuidShard(2))))
	succeed(t, db.AutoMigrate(&typedRecord{}))
	return db
}

func sqliteFile(path string) testdb.Database {
	return testdb.Database{Engine: testdb.SQLite, Dialect: "sqlite", Driver: "sqlite3", DSN: path}
}

func TestTypedDocumentsOpenWhole(t *testing.T) { checkDocuments(t, "v2-typed", typedRecords(t)) }

func TestTypedDatabaseOpensWholeAndGoesOn(t *testing.T) {
	db := openTypedRecords(t, sqliteFile(copyFixture(t, "v2-typed.sqlite")))
	var got []typedRecord
	succeed(t, db.Order("id").Find(&got).Error)
	if !reflect.DeepEqual(got, typedRecords(t)) {
		t.Fatalf("read %v, want %v", got, typedRecords(t))
	}
	for _, want := range typedRecords(t) {
		succeed(t, db.Where(&want).Take(&typedRecord{}).Error)
	}
	var next typedRecord
	succeed(t, db.Create(&next).Error)
	if next.Link.String() != "lnk_2o" {
		t.Errorf("the Suids go on from %v, want lnk_2o", next.Link)
	}
}

// The plain types' table, read through typed and masked fields with no migration.
func TestV1DatabaseOpensAsTypedIDs(t *testing.T) {
	type record struct {
		ID     testids.OrderID
		Suid   testids.LinkID  `idmint:"auto" gorm:"unique"`
		RON    testids.EventID `idmint:"auto" gorm:"unique"`
		Token  testids.Status
		Parent *testids.OrderID
	}
	path := copyFixture(t, "v1.sqlite")
	db := sqliteFile(path).GORM(t, gorm.Config{})
	succeed(t, db.AutoMigrate(&record{}))
	var got []record
	succeed(t, db.Order("id").Find(&got).Error)
	for i, want := range v1Records() {
		if r := got[i]; r.ID.Untyped() != want.ID || r.Suid.Untyped() != want.Suid || r.RON.Untyped() != want.RON || r.Token.Token() != want.Token {
			t.Errorf("read %v, want %v", r, want)
		}
	}
	after, err := os.ReadFile(path)
	succeed(t, err)
	if !bytes.Equal(after, readFixture(t, "v1.sqlite")) {
		t.Error("migrating changed the file")
	}
}
