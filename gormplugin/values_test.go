package gormplugin_test

import (
	"database/sql"
	"errors"
	"fmt"
	"testing"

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

func TestTextForAnIDColumn(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db := migrated(t, database)
		testText(t, db, "tokens", types.MustParseToken("Closed"), true)
		testText(t, db, "enums", testids.StatusClosed, true)
		testText(t, db, "names", types.MustParseRONUUID("lww"), true)
		testText(t, db, "events", testids.EventID(types.NewRONUUID()), true)
		testText(t, db, "typed", testids.UserID(7), true)
		testText(t, db, "masked", storedAs[testids.OrderID](t, 7), true)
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

func TestDigitsAreTheStoredInteger(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db := migrated(t, database, &company[types.Suid]{})
		check(t, db.Model(&company[types.Suid]{}).Create(map[string]any{"id": "123"}).Error)
		var stored company[types.Suid]
		check(t, db.Take(&stored, "123").Error)
		equal(t, "the key", stored.ID, 123)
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
	wantErrorText(t, db.Where("id NOT IN (?)", others).Delete(&model{}).Error, "idmint_refused")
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
		"owner":  {"7", 7.0, testids.BareID(7), testids.StatusOpen, sql.Null[testids.TeamID]{V: 7, Valid: true}},
		"public": {"7", 2.1e18, false, testids.UserID(7)},
		"link":   {"123", types.Snowflake44(7)},
		"plain":  {2.1e18, 1.5, float32(1 << 25), true, testids.LinkID(7)},
	} {
		for _, value := range refused {
			if update(column, value) == nil {
				t.Errorf("%s took the %T %[2]v", column, value)
			}
		}
	}
	wantStored(t, db, row)
	for column, taken := range map[string][]any{
		"status": {int64(testids.StatusOpen), 0, types.MustParseToken("Open"), testids.Status(1), ""},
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
