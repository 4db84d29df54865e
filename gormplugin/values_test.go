package gormplugin_test

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

// holder has an ID in each kind of column.
type holder[T any] struct {
	ID       types.Snowflake44
	Plain    T
	Pointer  *T
	Nullable sql.Null[T]
}

func storedAs[T types.AnyID](t *testing.T, n int64) T {
	t.Helper()
	id, err := types.FromInt64[T](n)
	check(t, err)
	return id
}

func subjectOf(t *testing.T, id any) testids.SubjectID {
	t.Helper()
	subject, err := types.NewOneOf[testids.Subjects](id)
	check(t, err)
	return subject
}

func TestTextForAnIDColumn(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db := migrated(t, database)
		testText(t, db, "tokens", types.MustParseToken("Closed"), true)
		testText(t, db, "enums", testids.StatusClosed, true)
		testText(t, db, "names", types.MustParseRONUUID("lww"), true)
		testText(t, db, "events", testids.EventID(types.NewRONUUID()), true)
		testText(t, db, "typed", testids.UserID(7), true)
		testText(t, db, "masked", storedAs[testids.OrderID](t, 7), true)
		testText(t, db, "subjects", subjectOf(t, storedAs[testids.OrderID](t, 7)), true)
		testText(t, db, "links", testids.LinkID(1091), true)
		testText(t, db, "suids", types.MustParseSuid("1e5"), false)
		testText(t, db, "codes", types.MustParseExtendedToken("Utf8"), false)
	})
}

func testText[T types.AnyID](t *testing.T, db *gorm.DB, table string, id T, findsByText bool) {
	t.Run(table, func(t *testing.T) {
		db, text := db.Table(table).Session(&gorm.Session{}), id.String()
		check(t, db.AutoMigrate(&holder[T]{}))
		wantPlain := func(how string, key types.Snowflake44) (stored holder[T]) {
			t.Helper()
			check(t, db.Take(&stored, key).Error)
			equal(t, how, stored.Plain, id)
			return stored
		}
		rows := make([]holder[T], 5)
		check(t, db.Create(&rows).Error)

		check(t, db.Model(&rows[0]).Update("plain", text).Error)
		equal(t, "the struct after Update", rows[0], wantPlain("Update", rows[0].ID))
		check(t, db.Model(&rows[1]).Updates(map[string]any{"Plain": text, "pointer": &text, "nullable": text}).Error)
		stored := wantPlain("Updates", rows[1].ID)
		equal(t, "the other columns", [3]T{*rows[1].Pointer, *stored.Pointer, stored.Nullable.V}, [3]T{id, id, id})
		equal(t, "the struct's sql.Null", rows[1].Nullable, stored.Nullable)
		check(t, db.Model(&rows[2]).Updates(struct{ Plain string }{text}).Error)
		wantPlain("Updates from another struct", rows[2].ID)
		onKey := clause.OnConflict{Columns: []clause.Column{{Name: "id"}}, DoUpdates: clause.Assignments(map[string]any{"plain": text})}
		check(t, db.Clauses(onKey).Create(&rows[3]).Error)
		wantPlain("an upsert", rows[3].ID)
		check(t, db.Model(&holder[T]{}).Create([]map[string]any{{"id": "9", "plain": text}}).Error)
		wantPlain("Create", 9)

		wantErrorIs(t, db.Model(&rows[0]).Update("plain", "no such ID").Error, types.ErrSyntax)
		wantErrorText(t, db.Model(&holder[T]{}).Create(map[string]any{"plain": "no such ID"}).Error, ".Plain")
		wantErrorIs(t, db.Where("plain", "no such ID").Delete(&holder[T]{}).Error, types.ErrSyntax)
		wantPlain("a refused update", rows[0].ID)

		all := db.Model(&holder[T]{}).Session(&gorm.Session{})
		if !findsByText {
			wantErrorText(t, all.Where("plain", text).Count(new(int64)).Error, "itself")
			return
		}
		equal(t, "rows found", count(t, all.Where("plain", text)), 5)
		equal(t, "rows found by a map", count(t, all.Where(map[string]any{table + ".plain": []string{text}})), 5)
		equal(t, "rows found by Or", count(t, all.Where("id = 0").Or(all.Where("plain", text).Where("id > 9"))), 4)
		equal(t, "rows found in a scope", count(t, all.Where("id = 0").Or("plain", text).Scopes(gormplugin.PageAfter(types.Snowflake44(9), 10))), 4)
		equal(t, "other rows", count(t, all.Not("plain", text)), 1)
	})
}

func TestTextStaysTextInAnotherTablesTextColumn(t *testing.T) {
	type Item struct {
		ID     int64
		Status types.Token
	}
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db := migrated(t, database)
		check(t, db.Exec("CREATE TABLE legacy (id bigint PRIMARY KEY, status varchar(20))").Error)
		check(t, db.Transaction(func(tx *gorm.DB) error {
			legacy := tx.Table("legacy").Model(&Item{}).Session(&gorm.Session{})
			check(t, tx.Exec("INSERT INTO legacy VALUES (1, 'Open'), (2, 'Done'), (3, 'Open')").Error)
			equal(t, "open rows", count(t, legacy.Where("status", []string{"Open", "in review"})), 2)
			equal(t, "open rows under an alias", count(t, legacy.Table("legacy l").Where("status", "Open")), 2)
			check(t, legacy.Where("id = 3").Update("status", "Held").Error)
			equal(t, "deleted rows", legacy.Not(map[string]any{"status": []string{"Open", "Held"}}).Delete(&Item{}).RowsAffected, 1)
			return nil
		}))
		var statuses []string
		check(t, db.Table("legacy").Order("id").Pluck("status", &statuses).Error)
		equalSlices(t, statuses, []string{"Open", "Held"})
	})
}

func TestPostgresStillReadsAUUIDWithoutDashes(t *testing.T) {
	db, row := migrated(t, testdb.New(t, testdb.Postgres), &company[types.RONUUID]{}), company[types.RONUUID]{}
	check(t, db.Create(&row).Error)
	equal(t, "rows", count(t, db.Model(&row).Where("id", fmt.Sprintf("%x", row.ID[:]))), 1)
}

func TestDigitsAreTheStoredIntegerOnlyIfTheyAreNoOtherText(t *testing.T) {
	type Digits struct {
		ID     types.Snowflake44
		Tenant types.Token
		Link   types.Suid
		Code   types.ExtendedToken
	}
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db := migrated(t, database, &Digits{})
		check(t, db.Model(&Digits{}).Create(map[string]any{"id": "123", "tenant": "123"}).Error)
		var row Digits
		check(t, db.Where("tenant", "123").Take(&row, "123").Error)
		for _, column := range []string{"link", "code"} {
			wantErrorIs(t, db.Model(&row).Update(column, "123").Error, types.ErrSyntax)
			wantErrorIs(t, db.Model(&Digits{}).Create(map[string]any{column: "123"}).Error, types.ErrSyntax)
			wantErrorIs(t, db.Where(column, "123").Take(&Digits{}).Error, types.ErrSyntax)
		}
		equal(t, "the struct", row, Digits{ID: 123, Tenant: 123})
		wantStored(t, db, row)
	})
}

func TestKeyTextThatIsSQLIsRefused(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db := migrated(t, database)
		testKeyText[types.Suid](t, db, "suids", "1e5")
		testKeyText[types.ExtendedToken](t, db, "codes", "2-1")
		testKeyText[types.RONUUID](t, db, "events", "1+2")
	})
}

func testKeyText[K types.AnyID](t *testing.T, db *gorm.DB, table, text string) {
	db = db.Table(table).Session(&gorm.Session{})
	check(t, db.AutoMigrate(&company[K]{}))
	check(t, db.Create(&company[K]{ID: types.MustParse[K]("7")}).Error)
	wantErrorText(t, db.Delete(&company[K]{}, text).Error, "pass the ID itself")
	wantErrorText(t, db.Take(&company[K]{}, text).Error, "pass the ID itself")
	for _, always := range []string{"true", "1=1", "1 = 1"} {
		equal(t, "rows where "+always, count(t, db.Model(&company[K]{}).Where(always)), 1)
	}
}

func TestIDOfAnotherEntityFindsNoRow(t *testing.T) {
	type model = company[testids.UserID]
	db, row := migrated(t, testdb.New(t, testdb.SQLite), &model{}), model{}
	check(t, db.Create(&row).Error)
	team := testids.TeamID(row.ID)
	for _, err := range []error{
		db.Take(&model{}, team).Error,
		db.Delete(&model{}, []testids.TeamID{team}).Error,
		db.Where("id", &team).Take(&model{}).Error,
		db.Model(&model{ID: row.ID}).Update("id", team).Error,
	} {
		wantErrorText(t, err, "was given a")
	}
	others := db.Model(&model{}).Select("id").Where("id", team)
	wantErrorText(t, db.Where("id NOT IN (?)", others).Delete(&model{}).Error, "was given a")
	check(t, db.Take(&model{}, row.ID.Untyped()).Error)
}

func TestValueThatWouldBecomeAnotherIDIsRefused(t *testing.T) {
	type Ticket struct {
		ID     types.Snowflake44
		Status testids.Status
		Owner  sql.Null[testids.UserID]
		Public testids.OrderID
		Link   testids.LinkID
		Plain  types.Snowflake44
	}
	db, row := migrated(t, testdb.New(t, testdb.SQLite), &Ticket{}), Ticket{}
	check(t, db.Create(&row).Error)
	update := func(column string, value any) error {
		return db.Model(&Ticket{ID: row.ID}).Updates(map[string]any{column: value}).Error
	}
	for column, refused := range map[string][]any{
		"status": {"42", 42, uint(42), 3.0, true, testids.UserID(7), types.Suid(7)},
		"owner":  {"7", "usr_0", -1, 7.0, sql.NullString{String: "team_7", Valid: true}, []byte("usr_7"), time.Now(), testids.BareID(7), testids.StatusOpen, sql.Null[testids.TeamID]{V: 7, Valid: true}},
		"public": {"7", 7, []byte("7"), json.Number("7"), 7.0, 2.1e18, "", testids.OrderID("ord_7"), false, testids.UserID(7)},
		"link":   {"123", types.Snowflake44(7)},
		"plain":  {2.1e18, 1.5, float32(1 << 25), true, testids.LinkID(7)},
	} {
		for _, value := range refused {
			if err := update(column, value); !errors.As(err, new(*types.Error)) {
				t.Errorf("%s, given the %T %[2]v: got the error %v, want a *types.Error", column, value, err)
			}
		}
	}
	wantStored(t, db, row)
	for column, taken := range map[string][]any{
		"status": {int64(testids.StatusOpen), 0, types.MustParseToken("Open"), testids.Status(types.MustParseToken("Newer")), ""},
		"owner":  {int64(7), types.Snowflake44(7), storedAs[types.Masked[testids.User]](t, 7), nil},
		"plain":  {7.0, "7", testids.UserID(7)},
	} {
		for _, value := range taken {
			check(t, update(column, value))
		}
	}
}

func TestPublicIDIsNotTakenForTheKey(t *testing.T) {
	db := migrated(t, testdb.New(t, testdb.SQLite))
	testPublicID[uint](t, db, "integers")
	testPublicID[types.Snowflake44](t, db, "plain")
	testPublicID[testids.UserID](t, db, "typed")
}

func testPublicID[K any](t *testing.T, db *gorm.DB, table string) {
	type Customer struct {
		ID       K
		PublicID types.Masked[testids.User] `idmint:"auto"`
	}
	db = db.Table(table).Session(&gorm.Session{})
	check(t, db.AutoMigrate(&Customer{}))
	var c Customer
	check(t, db.Create(&c).Error)
	wantErrorText(t, db.Take(&Customer{}, c.PublicID).Error, "was given a")
	wantErrorText(t, db.Delete(&Customer{}, []any{c.PublicID}).Error, "was given a")
	check(t, db.Where("public_id", c.PublicID).Take(&Customer{}, c.ID).Error)
}

func TestTextInTheConditionsOfAJoin(t *testing.T) {
	type Author struct {
		ID     types.Snowflake44
		Tenant types.Token
	}
	type Essay struct {
		ID       types.Snowflake44
		AuthorID *types.Snowflake44
		Author   *Author
	}
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db := migrated(t, database, &Essay{})
		essays := []Essay{{Author: &Author{Tenant: types.MustParseToken("Acme")}}, {Author: &Author{}}, {}}
		check(t, db.Create(&essays).Error)
		all := db.Model(&Essay{}).Session(&gorm.Session{})
		for name, query := range map[string]*gorm.DB{
			"a relation": all.Joins("Author").Where(map[string]any{"Author.tenant": "Acme"}),
			"a table":    all.Joins("JOIN authors ON authors.id = author_id").Where("authors.tenant", "Acme"),
			"an alias":   all.Joins("JOIN authors a ON a.id = author_id AND a.tenant = ?", "Acme"),
			"ON":         all.InnerJoins("Author", db.Where(map[string]any{"tenant": "Acme"})),
		} {
			var found, scanned []Essay
			query = query.Session(&gorm.Session{})
			check(t, errors.Join(query.Find(&found).Error, query.Scan(&scanned).Error))
			if len(found) != 1 || len(scanned) != 1 || found[0].ID != essays[0].ID {
				t.Errorf("%s: found %v, and scanned %v", name, found, scanned)
			}
		}

		var authors []*types.Snowflake44
		check(t, all.Order("id").Pluck("author_id", &authors).Error)
		equal(t, "the plucked authors", len(authors), 3)
		equal(t, "an author", *authors[0], essays[0].Author.ID)
		equal(t, "NULL", authors[2], nil)
	})
}

func (s suite[K]) valueScenarios() []scenario {
	if isUUID[K]() {
		return nil // it is left to GORM
	}
	return []scenario{
		{"a column and a slice", func(t *testing.T) {
			group, keys := s.group(t, 3)
			equal(t, "rows", count(t, group.Where("id", keys[1:])), 2)
			equal(t, "other rows", count(t, group.Not("id", keys[1:])), 1)
			equal(t, "rows of no key", count(t, group.Where("id", keys[:0])), 0)
		}},
		{"Pluck into one ID", func(t *testing.T) {
			group, keys := s.group(t, 1)
			var plucked, taken K
			check(t, group.Pluck("id", &plucked).Error)
			check(t, group.Select("id").Take(&taken).Error)
			equalSlices(t, []K{plucked, taken}, []K{keys[0], keys[0]})
			wantErrorIs(t, group.Where("1 = 0").Select("id").Take(&taken).Error, gorm.ErrRecordNotFound)
		}},
	}
}

func TestSaveKeepsAGeneratedID(t *testing.T) {
	type Page struct {
		ID     int64
		Public testids.OrderID `idmint:"auto"`
		Share  *types.Suid     `idmint:"auto"`
		Title  string
	}
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db := migrated(t, database, &Page{})
		var page, stored Page
		check(t, db.Create(&page).Error)
		check(t, db.Save(&Page{ID: page.ID, Title: "saved"}).Error)
		check(t, db.Take(&stored).Error)
		equal(t, "the row", stored, Page{ID: page.ID, Public: page.Public, Title: "saved"})

		check(t, db.Model(&stored).Select("*").Updates(struct{ Public testids.OrderID }{}).Error)
		equal(t, "rows cleared by another struct", count(t, db.Model(&Page{}).Where("public = 0")), 0)
		check(t, db.Model(&stored).Select("Public").Updates(Page{}).Error)
		equal(t, "rows cleared by name", count(t, db.Model(&Page{}).Where("public = 0")), 1)
	})
}

func TestCheckedConditionIsNotChangedForOtherModels(t *testing.T) {
	type Note struct{ ID string }
	db := migrated(t, testdb.New(t, testdb.SQLite), &company[types.Token]{}, &Note{})
	check(t, db.Create(&Note{"Acme"}).Error)
	check(t, db.Create(&company[types.Token]{ID: types.MustParseToken("Acme")}).Error)
	shared := db.Where("id", "Acme").Session(&gorm.Session{})
	for _, model := range []any{&company[types.Token]{}, &Note{}} {
		equal(t, fmt.Sprintf("rows of %T", model), count(t, shared.Model(model)), 1)
	}
}

type (
	Buyer struct {
		ID     testids.UserID
		Name   string
		Labels []Sticker `gorm:"many2many:buyer_stickers"`
	}
	Sticker struct {
		ID      types.Snowflake44
		Status  testids.Status
		Subject testids.SubjectID
	}
	Sale struct {
		ID       testids.OrderID
		BuyerID  testids.UserID
		Buyer    *Buyer
		Status   testids.Status  `idmint:"default:Open"`
		ParentID testids.OrderID `gorm:"default:null"`
		Refund   *testids.OrderID
		Reviewer sql.Null[testids.UserID]
		Event    testids.EventID
		Subject  testids.SubjectID
		Note     string
	}
)

// oneSale has a sale whose stored key is 4242424242, and its buyer.
func oneSale(t *testing.T, database testdb.Database) (*gorm.DB, Sale) {
	t.Helper()
	db, id := migrated(t, database, &Buyer{}, &Sale{}), storedAs[testids.OrderID](t, 4242424242)
	sale := Sale{ID: id, Buyer: &Buyer{Name: "Ann"}, Event: testids.EventID(types.NewRONUUID()), Subject: subjectOf(t, id), Note: "first"}
	check(t, db.Create(&sale).Error)
	sale.Buyer = nil
	return db, sale
}

func TestBadMaskedTextReachesNoQuery(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db, sale := oneSale(t, database)
		for _, bad := range []testids.OrderID{"4242424242", "ord_0cp06jtd172c94wvn9jmvzvd8t", "' OR 1=1"} {
			for i, err := range []error{
				db.Delete(&Sale{}, bad).Error,
				db.Delete(&Sale{ID: bad}).Error,
				db.Where(map[string]any{"refund": bad}).Delete(&Sale{}).Error, // the column is NULL
				db.Where("refund", &bad).Delete(&Sale{}).Error,
				db.Where("refund", sql.Null[testids.OrderID]{V: bad, Valid: true}).Delete(&Sale{}).Error,
				db.Not("id", bad).Delete(&Sale{}).Error,
				db.Where("subject <> ?", testids.SubjectID(bad)).Delete(&Sale{}).Error,
				db.Exec("DELETE FROM sales WHERE id + 0 <> ?", bad).Error,
				db.Model(&Sale{ID: sale.ID}).Update("refund", bad).Error,
				db.Create(&Sale{ID: bad, BuyerID: sale.BuyerID}).Error,
			} {
				if !errors.As(err, new(*types.Error)) {
					t.Errorf("statement %d with %q: got the error %v, want a *types.Error", i, string(bad), err)
				}
			}
		}
		wantStored(t, db, sale)
	})
}

func TestLogShowsAMaskedIDsText(t *testing.T) {
	db, sale := oneSale(t, testdb.New(t, testdb.SQLite))
	log := newSQLLog()
	logged := db.Session(&gorm.Session{Logger: log})
	check(t, errors.Join(
		logged.First(&Sale{}, sale.ID).Error,
		logged.Where("subject", sale.ID).Where("id", sale.ID.String()).Take(&Sale{}).Error,
		logged.Raw("SELECT note FROM sales WHERE id = ?", &sale.ID).Scan(new(string)).Error,
		logged.Save(&sale).Error,
		logged.Exec("DELETE FROM sales WHERE id = ?", sql.Null[testids.OrderID]{V: sale.ID, Valid: true}).Error,
		logged.Create(&sale).Error,
	))
	equal(t, "statements", len(log.statements), 6)
	for _, statement := range log.statements {
		if strings.Contains(statement, "4242424242") || !strings.Contains(statement, sale.ID.String()) {
			t.Errorf("the log has %s", statement)
		}
	}
	runnable := db.ToSQL(func(db *gorm.DB) *gorm.DB { return db.Where("id", sale.ID.String()).Find(&[]Sale{}) })
	equal(t, "rows of "+runnable, db.Raw(runnable).Find(&[]Sale{}).RowsAffected, 1)
}

func TestDuplicateKeyErrorShowsAMaskedIDsText(t *testing.T) {
	type Seat struct {
		ID      testids.OrderID
		Row     int              `gorm:"uniqueIndex:place"`
		OrderID *testids.OrderID `gorm:"uniqueIndex:place"`
	}
	for _, engine := range []testdb.Engine{testdb.MariaDB, testdb.MySQL} {
		t.Run(string(engine), func(t *testing.T) {
			db, id := migrated(t, testdb.New(t, engine), &Seat{}), storedAs[testids.OrderID](t, 42)
			db.TranslateError = false
			check(t, db.Create(&Seat{id, 421, &id}).Error)
			for entry, seat := range map[string]Seat{"'" + id.String() + "'": {ID: id}, "'421-" + id.String() + "'": {Row: 421, OrderID: &id}} {
				err := db.Create(&seat).Error
				wantErrorText(t, err, entry)
				equal(t, "the error's type", fmt.Sprintf("%T", err), "*mysql.MySQLError")
			}
		})
	}
}

func TestReadByKeyChecksTheRestOfItsStatement(t *testing.T) {
	db, sale := oneSale(t, testdb.New(t, testdb.SQLite))
	bad := gorm.Expr("status = ?", "no such ID")
	for _, query := range []*gorm.DB{
		db.Where(bad), db.Joins("JOIN buyers ON ?", bad), db.Group("id").Having(bad), db.Select("*, ?", bad),
		db.Order(clause.OrderBy{Expression: bad}), db.Table("(SELECT * FROM sales WHERE ?) sales", bad), db.Raw("SELECT * FROM sales WHERE ?", bad),
	} {
		wantErrorIs(t, query.Take(&Sale{}, sale.ID).Error, types.ErrSyntax)
	}
	wantErrorText(t, db.Model(&Sale{}).First(&struct{ ID string }{}, sale.ID).Error, "would misread")
}

func TestUnsetIDFindsNoRow(t *testing.T) {
	db, _ := oneSale(t, testdb.New(t, testdb.SQLite))
	sales := db.Model(&Sale{}).Session(&gorm.Session{})
	equal(t, "rows of no buyer", count(t, sales.Where("buyer_id", testids.UserID(0))), 0)
	equal(t, "rows of no key", count(t, sales.Where("id", testids.OrderID(""))), 0)
	equal(t, "rows of no keys", count(t, sales.Where("id IN ?", []testids.OrderID{})), 0)
	wantErrorIs(t, sales.Where("buyer_id", "usr_0").Count(new(int64)).Error, types.ErrRange)
	wantErrorIs(t, sales.Where("buyer_id", "").Count(new(int64)).Error, types.ErrSyntax)
}

func TestFirstOrCreateChecksWhatItInserts(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db, sale := oneSale(t, database)
		missing := db.Where("note", "second").Where("buyer_id", sale.BuyerID.String()).Session(&gorm.Session{})
		for column, refused := range map[string][]any{
			"status":    {"Bogus", "7", 7, testids.UserID(7)},
			"parent_id": {"ord_bogus", "7", 7, sale.BuyerID},
			"refund":    {"7", 7.0},
			"reviewer":  {"bogus", "7", testids.TeamID(7)},
			"event":     {"bogus", 7, testids.UserID(7)},
			"subject":   {"ord_7", testids.TeamID(7)},
		} {
			for _, value := range refused {
				attribute, made := map[string]any{column: value}, Sale{}
				for i, err := range []error{
					missing.Attrs(attribute).FirstOrCreate(&made).Error,
					missing.Assign(column, value).FirstOrCreate(&Sale{}).Error,
					missing.Where("1 = 1").Attrs(attribute).WithContext(t.Context()).Attrs(attribute).FirstOrInit(&Sale{}).Error,
					db.Where("note", "first").Assign(attribute).FirstOrCreate(&Sale{}).Error,
				} {
					if !errors.As(err, new(*types.Error)) || !strings.Contains(err.Error(), "Sale.") {
						t.Errorf("statement %d, %s given the %T %[3]v: got the error %v", i, column, value, err)
					}
				}
				equal(t, "a retry with the refused struct fails", db.Save(&made).Error != nil, true)
			}
		}
		wantErrorIs(t, missing.Attrs(struct{ Status string }{"Bogus"}).FirstOrCreate(&Sale{}).Error, types.ErrRange)
		wantStored(t, db, sale)

		var made, stored Sale
		check(t, missing.Attrs(map[string]any{"status": "Closed", "reviewer": "usr_7", "refund": sale.ID.String(), "subject": sale.BuyerID}).FirstOrCreate(&made).Error)
		check(t, db.Take(&stored, made.ID).Error)
		equal(t, "the refund", *stored.Refund, sale.ID)
		stored.Refund = nil
		equal(t, "the new row", stored, Sale{ID: made.ID, BuyerID: sale.BuyerID, Status: testids.StatusClosed,
			Reviewer: sql.Null[testids.UserID]{V: 7, Valid: true}, Subject: subjectOf(t, sale.BuyerID), Note: "second"})
	})
}

func TestNullReferenceStaysNull(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db, sale := oneSale(t, database)
		child := Sale{BuyerID: sale.BuyerID, ParentID: sale.ID}
		for name, save := range map[string]func() *gorm.DB{
			"Save":            func() *gorm.DB { return db.Save(&sale) },
			"Save of a slice": func() *gorm.DB { return db.Save([]*Sale{&sale, &child}) },
			"Update":          func() *gorm.DB { return db.Model(&sale).Update("parent_id", testids.OrderID("")) },
		} {
			check(t, save().Error)
			equal(t, "NULLs after "+name, count(t, db.Model(&Sale{}).Where("parent_id IS NULL")), 1)
		}
		var parents []*testids.OrderID
		check(t, db.Raw("SELECT p.id FROM sales s LEFT JOIN sales p ON p.id = s.parent_id WHERE s.id = ?", sale.ID).Scan(&parents).Error)
		equal(t, "the parent is nil or unset", parents[0] == nil || parents[0].IsZero(), true)
	})
}

func TestDefaultsOfIDsThatAreStrings(t *testing.T) {
	type Defaults struct {
		ID      types.Snowflake44
		Unset   testids.OrderID   `gorm:"default:0"`
		Order   testids.OrderID   `idmint:"default:ord_0cp06jtd172c94wvn9jmvzvd8s"`
		Subject testids.SubjectID `idmint:"default:ord_0cp06jtd172c94wvn9jmvzvd8s"`
	}
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db, order := migrated(t, database, &Defaults{}), storedAs[testids.OrderID](t, 2100917226765523696)
		var row Defaults
		check(t, db.Create(&row).Error)
		equal(t, "the struct", row, Defaults{ID: row.ID, Order: order, Subject: subjectOf(t, order)})
		wantStored(t, db, row)

		onKey := clause.OnConflict{Columns: []clause.Column{{Name: "id"}}, DoUpdates: clause.Assignments(map[string]any{"order": order.String()})}
		check(t, db.Clauses(onKey).Create(&Defaults{ID: row.ID}).Error)
		wantStored(t, db, row)
	})
}

func TestUpdateGivesTheOnlyNullableIDToTheStruct(t *testing.T) {
	type Draft struct {
		ID     uint
		Status sql.Null[testids.Status]
	}
	db, row := migrated(t, testdb.New(t, testdb.SQLite), &Draft{}), Draft{}
	check(t, db.Create(&row).Error)
	check(t, db.Model(&row).Update("status", "Closed").Error)
	equal(t, "the status", row.Status.V, testids.StatusClosed)
	wantStored(t, db, row)
}

func TestUpdateOfAManyToManyRelation(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db := migrated(t, database, &Buyer{})
		buyer := Buyer{Labels: []Sticker{{Status: testids.StatusOpen}}}
		check(t, db.Create(&buyer).Error)
		update := func(column string, value any) error {
			set := clause.Association{Association: "Labels", Type: clause.OpUpdate, Set: clause.Assignments(map[string]any{column: value})}
			_, err := gorm.G[Buyer](db).Where("id", buyer.ID).Set(set).Update(t.Context())
			return err
		}
		wantErrorText(t, update("status", "Closed"), "does not name this model")
		wantErrorText(t, update("subject", buyer.ID), "does not name this model")
		wantErrorIs(t, update("subject", "bogus"), types.ErrSyntax)
		wantErrorIs(t, update("status", "42"), types.ErrSyntax)
		wantErrorText(t, update("status", buyer.ID), "was given a")
		wantStored(t, db, buyer.Labels[0])
		check(t, update("status", testids.StatusClosed))
		wantStored(t, db, Sticker{ID: buyer.Labels[0].ID, Status: testids.StatusClosed})
	})
}

func TestInsertWithoutTheModelIsChecked(t *testing.T) {
	type Row struct {
		ID     int64
		Status string
	}
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db := migrated(t, database, &Sticker{})
		for _, err := range []error{
			db.Exec("INSERT INTO stickers (id, status) VALUES (?, ?), (?, ?)", 1, testids.StatusOpen, 2, "Open").Error,
			db.Table("stickers").Create(map[string]any{"id": 1, "status": "Open"}).Error,
			db.Table("stickers").Create(&Row{1, "Open"}).Error,
			db.Exec("INSERT INTO stickers (id, status) SELECT ?, ? WHERE NOT EXISTS (SELECT 1 FROM stickers)", 1, "Open").Error,
		} {
			wantErrorText(t, err, "does not name this model")
		}
		check(t, db.Table("stickers").Create(map[string]any{"id": "1", "status": testids.StatusOpen}).Error)
		wantStored(t, db, Sticker{ID: 1, Status: testids.StatusOpen})
	})
}

func TestStoredFormsCanBeCopiedWithoutTheModel(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db, sale := oneSale(t, database)
		var rows []map[string]any
		check(t, db.Table("sales").Find(&rows).Error)
		check(t, db.Exec("DELETE FROM sales WHERE buyer_id = ?", sale.BuyerID.Untyped().String()).Error)
		check(t, db.Table("sales").Create(rows[0]).Error)
		wantErrorIs(t, db.Exec("DELETE FROM sales WHERE id = ?", "4242424242").Error, types.ErrSyntax)
		wantStored(t, db, sale)
	})
}

func TestAnotherDatabasesTableOfTheSameNameKeepsItsText(t *testing.T) {
	oneSale(t, testdb.New(t, testdb.SQLite))
	old := migrated(t, testdb.New(t, testdb.SQLite))
	check(t, old.Exec("CREATE TABLE sales (id integer, status text)").Error)
	check(t, old.Exec("INSERT INTO sales VALUES (?, ?)", 1, "Open").Error)
	check(t, old.Table("sales").Where("id = ? AND status = ?", 1, "Open").Update("status", "shipped").Error)
	var statuses []string
	check(t, old.Table("sales").Where("status > ?", "a").Pluck("status", &statuses).Error)
	equalSlices(t, statuses, []string{"shipped"})

	check(t, old.Exec("ALTER TABLE sales ADD event text").Error)
	check(t, old.Table("sales").Create(&struct{ Event uuid.UUID }{uuid.New()}).Error)
	check(t, old.Exec("INSERT INTO sales (event) VALUES (?)", "spring sale").Error)
	check(t, old.Exec("INSERT INTO sales (id) VALUES (?), (?)", testids.TeamID(7), "8").Error)
}

func TestMaskedIDIsNotWrittenToAString(t *testing.T) {
	db, sale := oneSale(t, testdb.New(t, testdb.SQLite))
	wantErrorText(t, db.Model(&Sale{ID: sale.ID}).Update("note", sale.ID).Error, "String()")
	wantErrorText(t, db.Model(&Buyer{}).Create(map[string]any{"name": &sale.ID}).Error, "String()")
	wantErrorText(t, db.Model(&Sale{ID: sale.ID}).Update("note", sale.Subject).Error, "String()")
	wantStored(t, db, sale)

	type (
		Label string
		Mail  struct {
			ID       int64
			Named    Label
			Nullable sql.NullString
			Generic  sql.Null[string]
			Pointer  *string
		}
	)
	check(t, db.AutoMigrate(&Mail{}))
	for _, column := range []string{"named", "nullable", "generic", "pointer"} {
		wantErrorText(t, db.Model(&Mail{}).Where("id", 1).Update(column, sale.ID).Error, "String()")
	}
}

func TestOneOfIsNotComparedWithAKeyColumn(t *testing.T) {
	db, sale := oneSale(t, testdb.New(t, testdb.SQLite))
	wantErrorText(t, db.Where("subject NOT IN (?)", db.Model(&Buyer{}).Select("id")).Delete(&Sale{}).Error, "never equals Buyer.ID")
	wantErrorText(t, db.Joins("JOIN buyers b ON b.id = sales.subject").Find(&[]Sale{}).Error, "never equals Sale.Subject")
	check(t, db.Joins("JOIN stickers s ON s.subject = sales.subject").Find(&[]Sale{}).Error)
	wantStored(t, db, sale)
}

func TestOneOfIsJoinedByItsStoredForm(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db, sale := oneSale(t, database)
		aboutBuyer := Sale{BuyerID: sale.BuyerID, Subject: subjectOf(t, sale.BuyerID)}
		check(t, db.Create(&aboutBuyer).Error)

		var found []testids.OrderID
		check(t, db.Model(&Sale{}).Joins("JOIN sales other ON sales.subject = CONCAT('ord_', other.id)").Pluck("sales.id", &found).Error)
		equalSlices(t, found, []testids.OrderID{sale.ID})
		check(t, db.Model(&Sale{}).Joins("JOIN buyers ON sales.subject = CONCAT('usr_', buyers.id)").Pluck("sales.id", &found).Error)
		equalSlices(t, found, []testids.OrderID{aboutBuyer.ID})
	})
}

func TestUpdateFromSetsItsOwnTable(t *testing.T) {
	for _, engine := range []testdb.Engine{testdb.SQLite, testdb.Postgres} {
		t.Run(string(engine), func(t *testing.T) {
			db, sale := oneSale(t, testdb.New(t, engine))
			check(t, db.Exec("CREATE TABLE parcels (sale bigint, status varchar(20))").Error)
			check(t, db.Exec("INSERT INTO parcels (sale) VALUES (?)", sale.ID).Error)
			check(t, db.Exec("UPDATE parcels SET status = ? FROM sales WHERE sales.id = sale", "sent").Error)
			equal(t, "sent parcels", count(t, db.Table("parcels").Where("status", "sent")), 1)
		})
	}
}

func TestChecksOutliveAClauseBuilder(t *testing.T) {
	db, sale := oneSale(t, testdb.New(t, testdb.SQLite))
	db.ClauseBuilders["WHERE"], db.ClauseBuilders["SET"] = clause.Clause.Build, clause.Clause.Build
	wantErrorIs(t, db.Where("id", "4242424242").Take(&Sale{}).Error, types.ErrSyntax)
	check(t, db.Model(&Sale{}).Where("status", "Open").Update("status", "Closed").Error)
	sale.Status = testids.StatusClosed
	wantStored(t, db, sale)
}

func TestOneOfTakesItsMembersIDs(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db, sale := oneSale(t, database)
		sales := db.Model(&Sale{}).Session(&gorm.Session{})
		equal(t, "rows about the sale", count(t, sales.Where("subject", sale.ID)), 1)
		equal(t, "rows about either", count(t, sales.Where("subject IN ?", []any{sale.BuyerID, sale.ID.String()})), 1)
		equal(t, "rows about any order", count(t, sales.Where("subject LIKE ?", "ord_%")), 1)
		check(t, db.Take(&Sale{}, sale.Subject).Error)
		for _, refused := range []any{testids.TeamID(7), types.Snowflake44(7), 4242424242, "ord_4242424242"} {
			wantErrorIs(t, sales.Where("subject", refused).Count(new(int64)).Error, types.ErrSyntax)
		}
		wantErrorIs(t, db.Take(&Buyer{}, sale.Subject).Error, types.ErrSyntax)

		check(t, db.Model(&sale).Update("subject", sale.Event).Error)
		equal(t, "the subject", sale.Subject.ID(), any(sale.Event))
		wantStored(t, db, sale)
	})
}

func TestRangeOfAnEnumIsRefused(t *testing.T) {
	db, _ := oneSale(t, testdb.New(t, testdb.SQLite))
	for _, query := range []*gorm.DB{
		db.Where(clause.Gte{Column: "status", Value: testids.StatusOpen}),
		db.Not(clause.Lt{Column: clause.Column{Table: "sales", Name: "status"}, Value: "Open"}),
		db.Where("status BETWEEN ? AND ?", testids.StatusOpen, testids.StatusClosed),
		db.Where("? < status", 5),
		db.Where("(status, id) > (?, ?)", testids.StatusOpen, 0),
		db.Group("note").Having("max(status) >= ?", testids.StatusOpen),
	} {
		wantErrorText(t, query.Find(&[]Sale{}).Error, "declared order")
	}
	equal(t, "rows with any status", count(t, db.Model(&Sale{}).Where("status > ?", 0)), 1)
}

func TestValuesOfOtherColumnsAreLeftAlone(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db, sale := oneSale(t, database)
		check(t, db.Exec("CREATE TABLE memos (id varchar(20), status varchar(20), sale bigint)").Error)
		check(t, db.Exec("INSERT INTO memos VALUES (?, ?, ?)", "memo", "Closed", sale.ID).Error)
		sales := db.Model(&Sale{}).Session(&gorm.Session{})
		for i, query := range []*gorm.DB{
			sales.Where("id IN (SELECT sale FROM memos WHERE id = ? AND status = ?)", "memo", "Closed"),
			sales.Where("id IN (?)", db.Table("memos").Select("sale").Where("status", "Closed")).Where("status", "Open"),
			sales.Joins("JOIN memos m ON m.sale = sales.id AND m.id = ?", "memo").Where("m.status", "Closed"),
			sales.Joins("Buyer").Where(map[string]any{"Buyer.id": sale.BuyerID, "sales.id": sale.ID}),
			sales.Table("(?) AS sales", sales.Select("note AS status, id")).Where("status", "first").Where("id", sale.ID.String()),
			sales.Where("note <> 'id = ' AND note = ?", "first").Where("id > ? AND id % ? = ?", -1, 2, 0),
			sales.Where("CAST(id AS char(20)) LIKE ?", "42%"),
			sales.Where("COALESCE(refund, buyer_id) = ?", sale.BuyerID),
			sales.Where("buyer_id = ?", int64(sale.BuyerID)).Where("id", sale.ID.Untyped()),
		} {
			equal(t, fmt.Sprint("rows of query ", i), count(t, query), 1)
		}
		var renamed []struct{ ID testids.OrderID }
		check(t, db.Table("memos").Select("sale AS id").Where("id = ?", "memo").Find(&renamed).Error)
		check(t, db.Table("buyers").Select("sales.id").Joins("JOIN sales ON buyer_id = buyers.id").Where("buyers.id = ?", sale.BuyerID).Find(&renamed).Error)
		equal(t, "the sale", renamed[0].ID, sale.ID)
	})
}

func TestChecksLeaveThePoolToOtherPlugins(t *testing.T) {
	for _, prepared := range []bool{false, true} {
		db, inTransaction := testdb.New(t, testdb.SQLite).GORM(t, gorm.Config{PrepareStmt: prepared}), false
		pool, gormQuery := poolOf(t, db), db.Callback().Query().Get("gorm:query")
		check(t, db.Callback().Query().Replace("gorm:query", func(db *gorm.DB) {
			_, inTransaction = db.Statement.ConnPool.(gorm.TxCommitter)
			equal(t, "the pool", poolOf(t, db), pool)
			gormQuery(db)
		}))
		check(t, use(t, db).AutoMigrate(&Sticker{}))
		check(t, db.Create(&Sticker{Status: testids.StatusOpen}).Error)
		find := func(db *gorm.DB) error { return db.Where("status", "Open").Take(&Sticker{}).Error }
		check(t, db.Transaction(find))
		equal(t, "in a transaction", inTransaction, true)
		check(t, find(db))
		equal(t, "in a transaction", inTransaction, false)
	}
}

func TestEarlierPluginMayBeginATransaction(t *testing.T) {
	for _, prepared := range []bool{false, true} {
		db := testdb.New(t, testdb.SQLite).GORM(t, gorm.Config{PrepareStmt: prepared})
		gormQuery := db.Callback().Query().Get("gorm:query")
		check(t, db.Callback().Query().Replace("gorm:query", func(db *gorm.DB) {
			_ = db.AddError(db.Transaction(func(tx *gorm.DB) error {
				defer func(pool gorm.ConnPool) { db.Statement.ConnPool = pool }(db.Statement.ConnPool)
				db.Statement.ConnPool = tx.Statement.ConnPool
				gormQuery(db)
				return nil
			}))
		}))
		check(t, use(t, db).AutoMigrate(&Sticker{}))
		check(t, db.Create(&Sticker{Status: testids.StatusOpen}).Error)
		check(t, db.Where("status", "Open").Take(&Sticker{}).Error)
	}
}

// TestOrdinaryStatementsAreUnchanged runs each statement with and without the plugin.
func TestOrdinaryStatementsAreUnchanged(t *testing.T) {
	type Folder struct {
		gormplugin.Model[testids.UserID]
		ParentID *testids.UserID
		Parent   *Folder
		Children []Folder `gorm:"foreignKey:ParentID"`
		Status   testids.Status
		Name     string
	}
	const root, child = testids.UserID(1), testids.UserID(2)
	find := func(query *gorm.DB) *gorm.DB { return query.Take(&Folder{}) }
	statements := []func(*gorm.DB) *gorm.DB{
		func(db *gorm.DB) *gorm.DB { return db.Preload("Children", "name <> ?", "").First(&Folder{}, root) },
		func(db *gorm.DB) *gorm.DB { return find(db.Joins("Parent.Parent").Where("folders.id", child)) },
		func(db *gorm.DB) *gorm.DB {
			return find(db.Clauses(clause.Locking{Strength: "UPDATE"}).Where(&Folder{Name: "root"}))
		},
		func(db *gorm.DB) *gorm.DB {
			return find(db.Where("id = @id OR name = @name", sql.Named("id", root), sql.Named("name", "x")))
		},
		func(db *gorm.DB) *gorm.DB {
			return find(db.Where("(id, name) IN ?", [][]any{{root, "root"}, {child, "x"}}))
		},
		func(db *gorm.DB) *gorm.DB {
			return find(db.Where("COALESCE(parent_id, ?) = ?", 0, 0).Where("id NOT IN ?", []int{7, 8}))
		},
		func(db *gorm.DB) *gorm.DB {
			return find(db.Where("CASE WHEN status = ? THEN ? ELSE name END = ?", testids.StatusOpen, "a", "a"))
		},
		func(db *gorm.DB) *gorm.DB {
			return find(db.Where("EXISTS (?)", db.Unscoped().Model(&Folder{}).Table("folders f").Where("f.parent_id = folders.id AND f.name = ?", "child")))
		},
		func(db *gorm.DB) *gorm.DB {
			return db.Raw(`WITH RECURSIVE tree (id, status) AS (SELECT id, name FROM folders WHERE id = ? UNION ALL
				SELECT f.id, f.name FROM folders f JOIN tree ON f.parent_id = tree.id) SELECT status FROM tree WHERE status > ?`, root, "d").Find(&[]string{})
		},
		func(db *gorm.DB) *gorm.DB {
			ranked := db.Model(&Folder{}).Select("name, row_number() OVER (PARTITION BY status ORDER BY id) AS status")
			return db.Model(&Folder{}).Unscoped().Table("(?) AS folders", ranked).Where("status <= ?", 1).Pluck("status", &[]string{})
		},
		func(db *gorm.DB) *gorm.DB {
			return db.Model(&Folder{}).Select("parent_id, count(id) AS n").Group("parent_id").Having("count(id) > ?", 0).Find(&[]map[string]any{})
		},
		func(db *gorm.DB) *gorm.DB {
			return db.Exec("UPDATE folders SET name = ?, parent_id = ? WHERE id = ?", "status = 1", nil, child)
		},
		func(db *gorm.DB) *gorm.DB {
			return db.Exec("INSERT INTO folders (id, status, name) VALUES (?, ?, ?)", 3, testids.StatusOpen, "Open")
		},
	}
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db, bare := use(t, database.GORM(t, gorm.Config{PrepareStmt: true})), database.GORM(t, gorm.Config{})
		check(t, db.AutoMigrate(&Folder{}))
		folder := Folder{Name: "root", Status: testids.StatusOpen, Children: []Folder{{Name: "child"}}}
		folder.ID, folder.Children[0].ID = root, child
		check(t, db.Create(&folder).Error)
		logOf := func(db *gorm.DB, statement func(*gorm.DB) *gorm.DB) []string {
			log := newSQLLog()
			tx := db.Session(&gorm.Session{Logger: log}).Begin()
			defer tx.Rollback()
			result := statement(tx)
			check(t, result.Error)
			return append(log.statements, fmt.Sprint(result.RowsAffected, " rows"))
		}
		for _, statement := range statements {
			equalSlices(t, logOf(db, statement), logOf(bare, statement))
		}
	})
}

func TestOnlyAnIDColumnsListGetsIN(t *testing.T) {
	db, _ := oneSale(t, testdb.New(t, testdb.SQLite))
	const composite = "note = (?,?)" // valid for a row type of PostgreSQL
	query := db.Session(&gorm.Session{DryRun: true}).Where(composite, 1, 2).Find(&[]Sale{}).Statement.SQL.String()
	equal(t, "the condition is in "+query, strings.HasSuffix(query, composite), true)
}
