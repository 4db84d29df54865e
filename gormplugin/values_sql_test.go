package gormplugin_test

import (
	"strings"
	"testing"

	"gorm.io/gorm"

	"github.com/idmint/idmint/sqlx"
	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/tests/testids"
)

func schemaOf(t *testing.T, db *gorm.DB) (name string) {
	t.Helper()
	query := map[string]string{"sqlite": "SELECT 'main'", "postgres": "SELECT current_schema()", "mysql": "SELECT database()"}[db.Name()]
	check(t, db.Raw(query).Scan(&name).Error)
	return name
}

func TestTableIsCheckedUnderAnySpelling(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db, sale := oneSale(t, database)
		qualified := schemaOf(t, db) + ".sales"
		spellings := []string{qualified, db.Statement.Quote(qualified)}
		if db.Name() != "mysql" {
			spellings = append(spellings, "Sales", strings.ToUpper(qualified))
		}
		for _, table := range spellings {
			wantErrorText(t, db.Exec("DELETE FROM "+table+" WHERE STATUS <> ?", "Open").Error, "does not name this model")
			wantErrorText(t, db.Exec("DELETE FROM "+table+" WHERE id <> ?", sale.BuyerID).Error, "was given a")
			check(t, db.Exec("DELETE FROM "+table+" WHERE id <> ?", sale.ID).Error)
		}
		if db.Name() == "sqlite" { // on the servers, the test's schema is not the default one
			wantErrorText(t, db.Table(qualified).Find(&[]struct{ ID string }{}).Error, "would misread")
		}
		wantStored(t, db, sale)
	})
}

func TestNamesakeInAnotherSchemaKeepsItsValues(t *testing.T) {
	type Old struct {
		ID     int64
		Status string
	}
	db, _ := oneSale(t, testdb.New(t, testdb.SQLite))
	check(t, db.Connection(func(db *gorm.DB) error {
		db = db.Session(&gorm.Session{NewDB: true})
		check(t, db.Exec("ATTACH ':memory:' AS archive").Error)
		check(t, db.Exec("CREATE TABLE archive.sales (id integer PRIMARY KEY, status text)").Error)
		check(t, db.Exec("INSERT INTO archive.sales (id, status) VALUES (7, 'Open'), (?, ?)", 8, "Open").Error)
		archive := db.Table("archive.sales").Where("status = ? AND status = 'Open'", "Open").Session(&gorm.Session{})
		var old Old
		check(t, archive.First(&old, 7).Error)
		equal(t, "the struct", old, Old{7, "Open"})
		row := map[string]any{}
		check(t, archive.Model(&Old{}).Take(&row).Error)
		equal(t, "the map's key", row["id"], any(int64(7)))
		return nil
	}))
}

func TestQuotedTextForAColumnOfIntegersIsRefused(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db, sale := oneSale(t, database)
		for _, err := range []error{
			db.Where("status <> 'Open'").Delete(&Sale{}).Error,
			db.Where("status NOT IN (?, 'Closd')", testids.StatusInReview).Delete(&Sale{}).Error,
			db.Exec("DELETE FROM sales WHERE '" + sale.ID.String() + "' <> id").Error,
			db.Exec("UPDATE sales SET status = 'Closed'").Error,
			db.Model(&Sale{}).Select("SUM(CASE status WHEN 'Open' THEN 1 END)").Scan(new(int)).Error,
			db.Joins("JOIN sales ON sales.status = 'Open'").Find(&[]Buyer{}).Error,
		} {
			wantErrorText(t, err, "quoted text")
		}
		wantStored(t, db, sale)

		sales := db.Model(&Sale{}).Session(&gorm.Session{})
		equal(t, "rows by stored forms", count(t, sales.Where("id = '4242424242' AND note = 'first' AND subject LIKE 'ord%'")), 1)
		check(t, db.Exec("CREATE TABLE old_sales (status varchar(9))").Error)
		check(t, db.Exec("INSERT INTO old_sales (status) VALUES ('Open')").Error)
		equal(t, "rows of a column that is still text", count(t, sales.Table("old_sales").Where("status = 'Open'")), 1)
	})
}

func TestArrayIsCheckedAndLoggedAsText(t *testing.T) {
	db, sale := oneSale(t, testdb.New(t, testdb.Postgres))
	wantErrorText(t, db.Where("id <> ALL(?)", sqlx.Array([]testids.UserID{sale.BuyerID})).Delete(&Sale{}).Error, "an array of")
	wantStored(t, db, sale)

	log := newSQLLog()
	sales := db.Session(&gorm.Session{Logger: log}).Model(&Sale{}).Session(&gorm.Session{})
	equal(t, "rows", count(t, sales.Where("id = ANY(?)", sqlx.Array([]testids.OrderID{sale.ID}))), 1)
	if statement := log.statements[0]; strings.Contains(statement, "4242424242") || !strings.Contains(statement, sale.ID.String()) {
		t.Errorf("the log has %s", statement)
	}
	equal(t, "rows by other arrays", count(t, sales.Where("id = ANY(?) AND id = ANY('{4242424242}')", "{4242424242}")), 1)
}
