package gormplugin_test

import (
	"database/sql"
	"maps"
	"testing"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

func TestMapsHoldIDs(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db, sale := oneSale(t, database)
		sales := db.Model(&Sale{}).Session(&gorm.Session{})
		whole := map[string]any{"id": sale.ID, "buyer_id": sale.BuyerID, "status": sale.Status, "parent_id": nil,
			"refund": nil, "reviewer": nil, "event": sale.Event, "subject": sale.Subject, "note": "first"}
		for name, c := range map[string]struct {
			query *gorm.DB
			want  map[string]any
		}{
			"all columns":   {sales, whole},
			"a subquery":    {sales.Table("(?) AS sales", sales), whole},
			"aliases":       {sales.Select("id AS sale, sales.status state, note"), map[string]any{"sale": sale.ID, "state": sale.Status, "note": "first"}},
			"a join":        {sales.Select("b.id AS buyer").Joins("JOIN buyers b ON b.id = buyer_id"), map[string]any{"buyer": sale.BuyerID}},
			"MapColumns":    {sales.Distinct("id").MapColumns(map[string]string{"id": "key"}), map[string]any{"key": sale.ID}},
			"the greatest":  {sales.Select("max(id) AS latest"), map[string]any{"latest": sale.ID}},
			"another model": {db.Model(&Buyer{}).Joins("JOIN sales ON buyer_id = buyers.id").Select("sales.id AS sale"), map[string]any{"sale": sale.ID}},
			"a union":       {sales.Table("(SELECT buyer_id FROM sales UNION SELECT id FROM buyers) u"), map[string]any{"buyer_id": sale.BuyerID}},
			"a choice":      {sales.Select("COALESCE(max(id), 0) AS root"), map[string]any{"root": sale.ID}},
			"a window":      {sales.Select("first_value(id) OVER (ORDER BY id) AS oldest"), map[string]any{"oldest": sale.ID}},
			"one value":     {db.Model(&Buyer{}).Select("(?) AS latest", sales.Select("max(id)").Where("buyer_id = buyers.id")), map[string]any{"latest": sale.ID}},
			"a group":       {sales.Select("status, count(id) AS n").Group("status"), map[string]any{"status": sale.Status, "n": int64(1)}},
		} {
			one, many := map[string]any{}, []map[string]any{{"id": "kept"}}
			query := c.query.Session(&gorm.Session{})
			check(t, query.Take(&one).Error)
			check(t, query.Find(&many).Error)
			if !maps.Equal(one, c.want) || !maps.Equal(many[1], c.want) {
				t.Errorf("%s: got %#v and %#v, want %#v", name, one, many[1], c.want)
			}
		}
	})
}

func TestReturningGivesIDs(t *testing.T) {
	for _, engine := range []testdb.Engine{testdb.SQLite, testdb.Postgres} {
		t.Run(string(engine), func(t *testing.T) {
			db, sale := oneSale(t, testdb.New(t, engine))
			returning := db.Model(&Sale{}).Clauses(clause.Returning{}).Where("id", sale.ID).Session(&gorm.Session{})
			var deleted []map[string]any
			check(t, returning.Delete(&deleted).Error)
			inserted := map[string]any{"id": sale.ID, "buyer_id": sale.BuyerID}
			check(t, returning.Create(inserted).Error)
			for _, row := range []map[string]any{deleted[0], inserted} {
				equal(t, "the columns", [2]any{row["id"], row["status"]}, [2]any{sale.ID, testids.StatusOpen})
			}

			var taken struct{ ID int64 }
			check(t, db.Raw("DELETE FROM sales RETURNING id").Find(&taken).Error)
			equal(t, "the key of a row that is gone", taken.ID, 4242424242)
		})
	}
}

func TestMapRefusesAColumnOfAnotherKind(t *testing.T) {
	db, _ := oneSale(t, testdb.New(t, testdb.SQLite))
	feed := db.Model(&Buyer{}).Table("(? UNION ALL ?) AS feed", db.Model(&Buyer{}).Select("id"), db.Model(&Sale{}).Select("id"))
	wantErrorText(t, feed.Find(&[]map[string]any{}).Error, "may also hold Sale.ID")

	type Parcel struct{ ID uint }
	check(t, db.AutoMigrate(&Parcel{}))
	feed = db.Model(&Sale{}).Table("(? UNION ALL ?) AS feed", db.Model(&Sale{}).Select("id"), db.Model(&Parcel{}).Select("id"))
	wantErrorText(t, feed.Find(&[]map[string]any{}).Error, "may also hold Parcel.ID")
	wantErrorText(t, db.Model(&Sale{}).Select("'x' AS status").Find(&[]map[string]any{}).Error, "give it an alias")
}

func TestStoredValueIsNotReadAsText(t *testing.T) {
	type (
		Summary struct{ ID, Note string }
		Person  struct{ ID, Name string }
		Nested  struct {
			Note    string
			BuyerID testids.UserID
			Buyer   Person
		}
	)
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db, sale := oneSale(t, database)
		sales := db.Model(&Sale{}).Session(&gorm.Session{})
		var summaries []Summary
		for _, err := range []error{
			sales.Find(&summaries).Error,
			sales.Select("*").Take(&Summary{}).Error,
			sales.Select("status AS note").Find(&[]*Summary{}).Error,
			sales.Select("s.*").Table("sales s").Find(&summaries).Error,
			sales.Table("(?) AS s", sales.Select("buyer_id AS note")).Select("note").Find(&summaries).Error,
			sales.Joins("Buyer").Find(&[]Nested{}).Error,
			sales.Find(&[]struct{ Event *string }{}).Error,
			sales.Find(&[]struct{ ID testids.UserID }{}).Error,
			sales.Pluck("id", &[]string{}).Error,
			sales.Pluck("sales.subject", &[]sql.NullString{}).Error,
			sales.Pluck("id", &[]any{}).Error,
			sales.Pluck("id", &[][]byte{}).Error,
			sales.Pluck("DISTINCT(status)", &[]string{}).Error,
			sales.Joins("JOIN stickers ON 1 = 1").Select("stickers.status AS note").Find(&summaries).Error,
			sales.Distinct().Pluck("Status", new(string)).Error,
			db.Model(&Buyer{}).Joins("JOIN sales ON buyer_id = buyers.id").Select("sales.id").Find(&summaries).Error,
			db.Table("sales").Find(&summaries).Error,
			gorm.G[Summary](db).Table("sales").Select("id").Scan(t.Context(), &summaries),
			db.Raw("SELECT id FROM sales").Find(&summaries).Error,
			gorm.G[Sale](db).Scan(t.Context(), &summaries),
			db.Select("sales.status AS name").Joins("JOIN sales ON buyer_id = buyers.id").Find(&[]Buyer{}).Error,
			db.Select("(SELECT max(id) FROM sales) AS name").First(&Buyer{}, sale.BuyerID).Error,
		} {
			wantErrorText(t, err, "would misread")
		}
		equal(t, "summaries", len(summaries), 0)

		for _, dest := range []any{&struct{ ID uint }{}, &[]struct{ ID types.Snowflake44 }{}, &struct{ Refund sql.NullInt64 }{}} {
			wantErrorText(t, sales.Find(dest).Error, "would show its stored integer")
		}
	})
}

func TestOtherReadsAreNotRefused(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db, sale := oneSale(t, database)
		sales := db.Model(&Sale{}).Session(&gorm.Session{})
		type Typed struct {
			ID      testids.OrderID
			BuyerID types.Masked[testids.User]
			Event   types.RONUUID
			Status  int64
			Subject string `idmint:"-"`
			Refund  int64  `json:"-"`
		}
		var typed Typed
		check(t, sales.Take(&typed).Error)
		equal(t, "the struct", typed, Typed{sale.ID, storedAs[types.Masked[testids.User]](t, int64(sale.BuyerID)), sale.Event.Untyped(), int64(sale.Status), "ord_4242424242", 0})

		for want, query := range map[string]*gorm.DB{
			"first":      sales.Select("note AS id"),
			"Ann":        sales.Select("buyers.name AS id").Joins("JOIN buyers ON buyers.id = buyer_id"),
			"1":          sales.Select("count(id) AS id"),
			"4242424242": sales.Select("concat(id, '') id"),
			"x":          sales.Select("id AS unread, 'x' AS id"),
			"y":          sales.Table("(?) AS sales", sales.Select("'y' AS id")),
			"z":          sales.Clauses(clause.Select{Expression: gorm.Expr("CASE WHEN id = ? THEN 'z' END AS id", sale.ID.String())}),
		} {
			var got struct{ ID string }
			check(t, query.Take(&got).Error)
			equal(t, "the column", got.ID, want)
		}

		var joined Sale
		check(t, db.Select("buyers.*, sales.*").Joins("JOIN buyers ON buyers.id = buyer_id").Take(&joined).Error)
		equal(t, "the last of two keys", joined.ID, sale.ID)

		var scanned testids.OrderID
		check(t, db.Model(&Buyer{}).Select("sales.id").Joins("JOIN sales ON buyer_id = buyers.id").Scan(&scanned).Error)
		equal(t, "a key that is not the model's", scanned, sale.ID)

		var buyer Buyer
		check(t, db.Raw("SELECT * FROM sales JOIN buyers ON buyers.id = buyer_id").Find(&buyer).Error)
		equal(t, "the last of two id columns", buyer.ID, sale.BuyerID)

		plain := db.Table("plain").Model(&holder[types.RONUUID]{}).Session(&gorm.Session{})
		row := holder[types.RONUUID]{Plain: types.NewRONUUID()}
		check(t, plain.AutoMigrate(&row))
		check(t, plain.Create(&row).Error)
		var texts struct{ ID, Plain string }
		check(t, plain.Take(&texts).Error)
		equal(t, "rows found by texts that are also the stored forms", count(t, plain.Where("id", texts.ID).Where("plain", texts.Plain)), 1)
	})
}

func TestRepeatedNamesAreReadInOrder(t *testing.T) {
	type Parcel struct{ ID uint }
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db, sale := oneSale(t, database)
		check(t, db.AutoMigrate(&Parcel{}))
		check(t, db.Create(&Parcel{ID: 7}).Error)

		joined := db.Table("buyers").Joins("JOIN sales ON buyer_id = buyers.id").Session(&gorm.Session{})
		for _, list := range []string{"*", "buyers.*, sales.*", "buyers.id, sales.id"} {
			var both struct {
				Buyer struct{ ID testids.UserID }  `gorm:"embedded"`
				Sale  struct{ ID testids.OrderID } `gorm:"embedded"`
			}
			check(t, joined.Select(list).Find(&both).Error)
			equal(t, "the buyer", both.Buyer.ID, sale.BuyerID)
			equal(t, "the sale", both.Sale.ID, sale.ID)

			var shown struct {
				Buyer struct{ ID testids.UserID } `gorm:"embedded"`
				Sale  struct{ ID int64 }          `gorm:"embedded"`
			}
			wantErrorText(t, joined.Select(list).Find(&shown).Error, "would show its stored integer")
		}

		parcels := db.Model(&Parcel{}).Joins("CROSS JOIN sales").Session(&gorm.Session{})
		for list, want := range map[string]any{"*": sale.ID, "parcels.id, sales.*": sale.ID, "sales.*, parcels.*": uint(7)} {
			row := map[string]any{}
			check(t, parcels.Select(list).Take(&row).Error)
			equal(t, list, row["id"], want)
		}
		wantErrorText(t, parcels.Select("*").Find(&[]struct{ ID uint }{}).Error, "would show its stored integer")
	})
}

func TestEnumOverAColumnOfOtherNumbersIsAnError(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db := migrated(t, database, &Sticker{})
		check(t, db.Exec("INSERT INTO stickers (id, status) VALUES (1, 1), (2, 2), (3, 3)").Error)
		for _, dest := range []any{&Sticker{}, &[]Sticker{}, &[]struct{ Status *testids.Status }{}, &[]map[string]any{}, &[]testids.Status{}} {
			wantErrorIs(t, db.Model(&Sticker{}).Select("status").Find(dest).Error, types.ErrRange)
		}
	})
}
