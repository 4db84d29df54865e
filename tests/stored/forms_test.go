package stored

import (
	"reflect"
	"testing"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

type (
	bankAccount struct{}
	invoiceLine struct{}
	subjects    struct{}

	accountID = types.Masked[bankAccount]
	lineID    = types.Snowflake44Of[invoiceLine]
	subjectID = types.OneOf[subjects]
)

func (bankAccount) IDPrefix() string    { return "bank_acc" }
func (bankAccount) IDMask() *types.Mask { return testids.Mask }
func (invoiceLine) IDPrefix() string    { return "inv_line" }

func (subjects) IDTypes() []any {
	return []any{accountID(""), lineID(0), testids.LinkID(0), testids.EventID{}}
}

// account has a masked key that the database counts, prefixes with an underscore, an
// enum with its own spellings, a reference to any of several entities, and a JSON column.
type account struct {
	ID      accountID      `json:"id" gorm:"primaryKey;autoIncrement"`
	Line    lineID         `json:"line"`
	Refund  testids.Status `json:"refund"`
	Subject subjectID      `json:"subject"`
	Parent  *accountID     `json:"parent"`
	Details details        `json:"details" gorm:"serializer:json;type:text"`
}

type details struct {
	Owner   accountID      `json:"owner"`
	Line    lineID         `json:"line"`
	Refund  testids.Status `json:"refund"`
	Subject subjectID      `json:"subject"`
}

// accounts is written in stored values. The last has nothing but its key.
func accounts(t *testing.T) []account {
	t.Helper()
	key := func(n int64) accountID { return fromInt64[accountID](t, n) }
	subject := func(id any) subjectID {
		reference, err := types.NewOneOf[subjects](id)
		succeed(t, err)
		return reference
	}
	const line = lineID(2100921766543621795)
	first, event := key(1), testids.EventID(uuid.MustParse("00cb60c6-1303-e000-258f-77d27d3d5218"))
	return []account{
		{first, line, testids.StatusLow, subject(line), nil, details{}},
		{key(2), line + 1, testids.StatusPartiallyRefunded, subject(first), &first, details{first, line, testids.Status2fa, subject(first)}},
		{key(3), line + 2, testids.Status2fa, subject(event), nil, details{}},
		{key(4), line + 3, testids.StatusHigh, subject(testids.LinkID(1026)), nil, details{}},
		{ID: key(5)},
	}
}

func openAccounts(t *testing.T, database testdb.Database) *gorm.DB {
	t.Helper()
	db := database.GORM(t, gorm.Config{})
	succeed(t, db.Use(gormplugin.New()))
	succeed(t, db.AutoMigrate(&account{}))
	return db
}

func fillAccounts(t *testing.T, database testdb.Database) {
	t.Helper()
	db := openAccounts(t, database)
	for _, row := range accounts(t) {
		row.ID = "" // so that the database counts
		succeed(t, db.Create(&row).Error)
	}
}

func TestAccountDocumentsOpenWhole(t *testing.T) { checkDocuments(t, "v3-accounts", accounts(t)) }

func TestAccountsOpenWholeAndGoOn(t *testing.T) {
	check := func(t *testing.T, database testdb.Database, _ dumped) {
		db := openAccounts(t, database)
		var got []account
		succeed(t, db.Order("id").Find(&got).Error)
		if !reflect.DeepEqual(got, accounts(t)) {
			t.Fatalf("read %v, want %v", got, accounts(t))
		}
		for _, want := range got { // each ID is still written as it was stored
			want.Details = details{}
			succeed(t, db.Where(&want).Take(&account{}).Error)
		}
		var next account
		succeed(t, db.Create(&next).Error)
		if key, err := next.ID.Value(); key != int64(6) {
			t.Errorf("the next key is %v, want 6: %v", key, err)
		}
	}
	check(t, sqliteFile(copyFixture(t, "v3-accounts.sqlite")), dumped{})
	eachDump(t, "v3", check)
}
