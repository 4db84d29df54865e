package gormplugin_test

import (
	"encoding/json"
	"testing"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/idmint/idmint/sqlx"
	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

// wantNoMigration checks that the tables already are what AutoMigrate would make.
func wantNoMigration(t *testing.T, db *gorm.DB, models ...any) {
	t.Helper()
	log := newSQLLog()
	check(t, db.Session(&gorm.Session{Logger: log}).AutoMigrate(models...))
	equalSlices(t, log.starting("CREATE", "ALTER", "DROP"), nil)
}

func TestOneOfColumn(t *testing.T) {
	type Audit struct {
		ID      types.Snowflake44
		Subject testids.SubjectID `gorm:"index"`
		Cause   *testids.SubjectID
	}
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db := migrated(t, database, &Audit{})
		wantNoMigration(t, db, &Audit{})
		order := subjectOf(t, orderID(t, 7))
		audits := []Audit{
			{Subject: order}, {Subject: subjectOf(t, testids.UserID(7)), Cause: &order},
			{Subject: subjectOf(t, testids.EventID(types.NewRONUUID()))}, {},
		}
		check(t, db.Create(&audits).Error)

		var stored []string
		check(t, db.Raw("SELECT subject FROM audits ORDER BY id LIMIT 2").Scan(&stored).Error)
		equalSlices(t, stored, []string{"ord_7", "usr_7"})
		for _, want := range audits {
			var found Audit
			check(t, db.Where("subject", want.Subject).Take(&found).Error)
			equal(t, "the row", found.ID, want.ID)
			equal(t, "its subject", found.Subject, want.Subject)
			equal(t, "it has a cause", found.Cause != nil, want.Cause != nil)
		}
		equal(t, "rows found by text", count(t, db.Model(&Audit{}).Where("subject", order.String())), 1)
		wantErrorIs(t, db.Create(&Audit{Subject: "ord_7"}).Error, types.ErrSyntax)
	})
}

func TestOneOfKey(t *testing.T) {
	type Star struct {
		UserID  testids.UserID    `gorm:"primaryKey"`
		Subject testids.SubjectID `gorm:"primaryKey"`
		Note    string
	}
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db, order := migrated(t, database, &Star{}), subjectOf(t, orderID(t, 7))
		wantNoMigration(t, db, &Star{})
		check(t, db.Create(&Star{UserID: 1, Subject: order}).Error)
		for _, conflict := range []clause.OnConflict{{UpdateAll: true}, doNothing} {
			stars := []Star{{1, order, "again"}, {2, order, "new"}}
			check(t, db.Clauses(conflict).Create(&stars).Error)
			var stored []Star
			check(t, db.Order("user_id").Find(&stored).Error)
			equalSlices(t, stored, stars)
		}
		wantErrorIs(t, db.Create(&Star{UserID: 3}).Error, gorm.ErrPrimaryKeyRequired)
	})
}

func TestEnumCheckOutlivesAutoMigrate(t *testing.T) {
	type Before struct {
		ID     types.Snowflake44
		Refund testids.Status `idmint:"default:partially_refunded"`
		Note   string
	}
	type After struct { // SQLite rebuilds the table for this change
		ID     types.Snowflake44
		Refund testids.Status `idmint:"default:partially_refunded"`
		Note   string         `gorm:"size:40;not null;default:none"`
	}
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db := migrated(t, database).Table("claims").Session(&gorm.Session{})
		check(t, db.AutoMigrate(&Before{}))
		check(t, sqlx.InstallEnumCheck[testids.Status](t.Context(), poolOf(t, db), sqlx.Dialect(database.Dialect), "claims", "refund"))
		wantNoMigration(t, db, &Before{})
		check(t, db.AutoMigrate(&After{}))

		var claim After
		check(t, db.Create(&claim).Error)
		equal(t, "the default", claim.Refund.String(), "partially_refunded")
		for _, member := range testids.StatusValues() {
			check(t, db.Model(&claim).Update("refund", member.String()).Error)
			equal(t, "rows of "+member.String(), count(t, db.Where("refund = ?", member)), 1)
		}
		if db.Exec("UPDATE claims SET refund = ?", types.MustParseToken("Other")).Error == nil {
			t.Error("the database stored a token that is no member")
		}
	})
}

func TestIDMayHideTheKeyOfGORMsBaseModel(t *testing.T) {
	type Ticket struct {
		gorm.Model
		ID   testids.OrderID `gorm:"primaryKey"`
		Name string
	}
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db, ticket := migrated(t, database, &Ticket{}), Ticket{}
		check(t, db.Create(&ticket).Error)
		equal(t, "the hidden key", ticket.Model.ID, 0)
		out, err := json.Marshal(ticket)
		check(t, err)
		var read Ticket
		check(t, json.Unmarshal(out, &read))
		equal(t, "the key in JSON", read.ID, ticket.ID)

		maps := []map[string]any{{"name": "a"}, {"name": "b"}}
		check(t, db.Model(&Ticket{}).Create(maps).Error)
		for _, columns := range maps {
			equal(t, "rows", count(t, db.Model(&Ticket{}).Where(columns)), 1)
		}
		equal(t, "all rows", count(t, db.Model(&Ticket{})), 3)
	})
}
