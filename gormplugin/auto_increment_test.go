package gormplugin_test

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

// These models are aliases, as GORM panics on a generic name in a many-to-many relation.
// With uint for K, they are an application's models before it adopts IDs.

type shop[K any] = struct {
	ShopsTable
	ID      K       `gorm:"primaryKey;autoIncrement"`
	Name    string  `gorm:"size:40"`
	Email   *string `gorm:"size:40;uniqueIndex"`
	Note    string
	Shelves []shelf[K] `gorm:"foreignKey:ShopID"`
	Brands  []brand[K] `gorm:"many2many:shop_brands;joinForeignKey:ShopID;joinReferences:BrandID"`
}

type shelf[K any] = struct {
	ShelvesTable
	ID      K      `gorm:"primaryKey;autoIncrement"`
	Name    string `gorm:"size:40"`
	ShopID  K
	Related *K // refers to a key through no relation
}

type brand[K any] = struct {
	BrandsTable
	ID   K      `gorm:"primaryKey;autoIncrement"`
	Name string `gorm:"size:40;unique"`
}

// review is a table that is added after the adoption.
type review[K any] = struct {
	ReviewsTable
	ID     types.Snowflake44
	ShopID *K
	Shop   *shop[K] `gorm:"foreignKey:ShopID"`
}

type (
	ShopsTable   struct{}
	ShelvesTable struct{}
	BrandsTable  struct{}
	ReviewsTable struct{}
)

func (ShopsTable) TableName() string   { return "shops" }
func (ShelvesTable) TableName() string { return "shelves" }
func (BrandsTable) TableName() string  { return "brands" }
func (ReviewsTable) TableName() string { return "reviews" }

func migrateShops[K any](t *testing.T, db *gorm.DB) {
	t.Helper()
	check(t, db.AutoMigrate(&shop[K]{}, &shelf[K]{}, &brand[K]{}))
}

func TestAutoIncrementKeys(t *testing.T) {
	t.Run("masked, in new tables", testCounted[testids.OrderID](migrateShops[testids.OrderID]))
	t.Run("masked, in tables of uint", testCounted[testids.OrderID](migrateShops[uint]))
	t.Run("masked, in tables of int64", testCounted[testids.OrderID](migrateShops[int64]))
	t.Run("typed, in tables of uint", testCounted[testids.UserID](migrateShops[uint]))
	t.Run("a typed Suid, in new tables", testCounted[testids.LinkID](migrateShops[testids.LinkID]))
}

type counting[K types.AnyID] struct {
	db   *gorm.DB
	last int
}

func testCounted[K interface {
	types.AnyID
	gormplugin.AnyKey
}](migrate func(*testing.T, *gorm.DB),
) func(*testing.T) {
	return func(t *testing.T) {
		testdb.Each(t, func(t *testing.T, database testdb.Database) {
			migrate(t, database.GORM(t, gorm.Config{}))
			wantNoMigration(t, use(t, database.GORM(t, gorm.Config{})), &shop[K]{}, &shelf[K]{}, &brand[K]{})

			c := &counting[K]{db: use(t, database.GORM(t, gorm.Config{TranslateError: true}))}
			t.Run("the database counts", c.testCounting)
			t.Run("batches", c.testBatches)
			t.Run("maps", c.testMaps)
			t.Run("upserts", c.testUpserts)
			t.Run("associations", c.testAssociations)
			t.Run("a new child table", c.testNewChild)
			t.Run("paging", func(t *testing.T) {
				var last K
				var paged, all []K
				for more := true; more; {
					var page []shop[K]
					check(t, c.db.Scopes(gormplugin.PageAfter(last, 7)).Find(&page).Error)
					for _, s := range page {
						last, paged = s.ID, append(paged, s.ID)
					}
					more = len(page) > 0
				}
				check(t, c.db.Model(&shop[K]{}).Order("id").Pluck("id", &all).Error)
				equalSlices(t, paged, all)
			})
		})
	}
}

func (c *counting[K]) name() string {
	c.last++
	return fmt.Sprint("name", c.last)
}

func (c *counting[K]) plain() shop[K] { return shop[K]{Name: c.name()} }

func (c *counting[K]) withEmail() shop[K] {
	name := c.name()
	return shop[K]{Name: name, Email: &name}
}

func (c *counting[K]) stored(t *testing.T, s shop[K]) shop[K] {
	t.Helper()
	check(t, c.db.Create(&s).Error)
	return s
}

// beyond returns an unused key that is far above every row's.
func (c *counting[K]) beyond(t *testing.T) K {
	t.Helper()
	var largest int64
	check(t, c.db.Raw("SELECT MAX(id) FROM shops").Row().Scan(&largest))
	id, err := types.FromInt64[K](largest + 10_000)
	check(t, err)
	return id
}

func (c *counting[K]) wantKey(t *testing.T, table, name string, key K) {
	t.Helper()
	var stored []K
	check(t, c.db.Table(table).Where("name = ?", name).Pluck("id", &stored).Error)
	if len(stored) != 1 || stored[0] != key {
		t.Errorf("%s %q has the key %v in Go, and %v in the table", table, name, key, stored)
	}
}

func (c *counting[K]) wantShops(t *testing.T, shops ...shop[K]) {
	t.Helper()
	for _, s := range shops {
		c.wantKey(t, "shops", s.Name, s.ID)
	}
}

func (c *counting[K]) testCounting(t *testing.T) {
	check(t, c.db.Exec("INSERT INTO shops (name) VALUES ('by SQL')").Error)
	second, err := types.FromInt64[K](2)
	check(t, err)
	created := c.stored(t, c.plain())
	equal(t, "the key", created.ID, second)

	var found shop[K]
	check(t, c.db.First(&found, created.ID).Error)
	equal(t, "the row", found.Name, created.Name)

	_, err = gormplugin.NewID[K](c.db.Model(&shop[K]{}))
	wantErrorText(t, err, "the database counts")
}

func (c *counting[K]) testBatches(t *testing.T) {
	created, saved, selected := []shop[K]{c.plain(), c.plain(), c.plain()}, []shop[K]{c.plain(), c.stored(t, c.plain()), c.withEmail(), c.plain()}, c.plain()
	mixed := []shop[K]{c.plain(), {ID: c.beyond(t), Name: c.name()}, c.plain()}
	check(t, c.db.CreateInBatches(&created, 2).Error)
	check(t, c.db.Save(&saved).Error)
	check(t, c.db.Select("Name").Create(&selected).Error)
	check(t, c.db.Create(&mixed).Error)
	c.wantShops(t, append(append(append(created, saved...), mixed...), selected)...)
}

func (c *counting[K]) testMaps(t *testing.T) {
	for _, columns := range []map[string]any{{"name": c.name()}, {"name": c.name(), "id": *new(K)}} {
		check(t, c.db.Model(&shop[K]{}).Create(columns).Error)
		key, _ := columns["id"].(K)
		c.wantKey(t, "shops", columns["name"].(string), key)
	}
}

func (c *counting[K]) testUpserts(t *testing.T) {
	never := clause.Where{Exprs: []clause.Expression{gorm.Expr("shops.note = 'never'")}}
	conflicts := map[string]clause.Expression{
		"DoNothing":             doNothing,
		"DoNothing on a column": clause.OnConflict{Columns: byEmail, DoNothing: true},
		"DoUpdates":             clause.OnConflict{Columns: byEmail, DoUpdates: updateNote},
		"UpdateAll":             clause.OnConflict{Columns: byEmail, UpdateAll: true},
		"Where":                 clause.OnConflict{Columns: byEmail, DoUpdates: updateNote, Where: never},
	}
	if modifier, ok := map[string]string{"mysql": "IGNORE", "sqlite": "OR IGNORE"}[c.db.Name()]; ok {
		conflicts[modifier] = clause.Insert{Modifier: modifier}
	}
	for name, conflict := range conflicts {
		t.Run(name, func(t *testing.T) {
			db := c.db.Clauses(conflict).Session(&gorm.Session{})
			a, b := c.stored(t, c.withEmail()), c.stored(t, c.withEmail())
			twin := func(s shop[K], note string) shop[K] { return shop[K]{Name: s.Name, Email: s.Email, Note: note} }
			for _, one := range []shop[K]{twin(a, ""), twin(a, "changed"), c.withEmail(), c.plain()} {
				check(t, db.Create(&one).Error)
				c.wantShops(t, one)
			}
			for _, batch := range [][]shop[K]{
				{twin(a, "again"), c.withEmail(), c.plain(), twin(b, ""), c.withEmail(), c.plain()},
				{twin(a, "once more"), twin(b, "")},
				{c.withEmail(), b, c.plain()},
			} {
				check(t, db.Create(&batch).Error)
				c.wantShops(t, batch...)
			}
		})
	}
}

func (c *counting[K]) testAssociations(t *testing.T) {
	first := c.stored(t, shop[K]{Name: c.name(), Shelves: []shelf[K]{{Name: c.name()}, {Name: c.name()}}, Brands: []brand[K]{{Name: "a"}, {Name: "b"}}})
	second := c.stored(t, shop[K]{
		Name:    c.name(),
		Shelves: []shelf[K]{{Name: c.name()}, first.Shelves[1], {Name: c.name()}},
		Brands:  []brand[K]{{Name: "b"}, {Name: "c"}, first.Brands[0], {Name: "d"}},
	})
	for _, s := range second.Shelves {
		c.wantKey(t, "shelves", s.Name, s.ID)
	}
	for _, b := range second.Brands {
		c.wantKey(t, "brands", b.Name, b.ID)
	}
	var loaded shop[K]
	check(t, c.db.Preload("Shelves").Preload("Brands").First(&loaded, second.ID).Error)
	equal(t, "shelves and brands", [2]int{len(loaded.Shelves), len(loaded.Brands)}, [2]int{3, 4})
}

func (c *counting[K]) testNewChild(t *testing.T) {
	check(t, c.db.AutoMigrate(&review[K]{}))
	owner := c.plain()
	check(t, c.db.Create(&review[K]{Shop: &owner}).Error)
	var loaded review[K]
	check(t, c.db.Joins("Shop").Take(&loaded).Error)
	equal(t, "the shop", loaded.Shop.ID, owner.ID)
}

func TestNarrowAutoIncrementKeysStayAsTheyAre(t *testing.T) {
	type Account struct {
		ID testids.OrderID `gorm:"autoIncrement"`
	}
	type Payment struct {
		ID        uint
		AccountID testids.OrderID
		Account   Account
	}
	type Refund Payment
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db := use(t, database.GORM(t, gorm.Config{}))
		column := map[string][2]string{
			"sqlite": {"integer", "integer"}, "postgres": {"serial", "integer"}, "mysql": {"int unsigned AUTO_INCREMENT", "int unsigned"},
		}[database.Dialect]
		check(t, db.Exec("CREATE TABLE accounts (id "+column[0]+" PRIMARY KEY)").Error)
		check(t, db.Exec("CREATE TABLE payments (id "+column[0]+" PRIMARY KEY, account_id "+column[1]+
			", CONSTRAINT fk_payments_account FOREIGN KEY (account_id) REFERENCES accounts (id))").Error)

		wantNoMigration(t, db, &Payment{})
		check(t, db.AutoMigrate(&Refund{}))
		equal(t, "the new foreign key", describeColumn(t, db, "refunds", "account_id"), describeColumn(t, db, "payments", "account_id"))
	})
}

func TestAutoIncrementKeyOverGORMsBaseModel(t *testing.T) {
	type Remark struct {
		ID       uint
		TicketID sql.Null[testids.OrderID]
	}
	type Ticket struct {
		ID testids.OrderID `gorm:"primaryKey;autoIncrement" json:"id"`
		gorm.Model
		Remarks []Remark
	}
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db := migrated(t, database, &Ticket{}, &Remark{})
		tickets := []Ticket{{Remarks: make([]Remark, 1)}, {}}
		check(t, db.Create(&tickets).Error)
		equal(t, "the keys", [2]types.Snowflake44{tickets[0].ID.Untyped(), tickets[1].ID.Untyped()}, [2]types.Snowflake44{1, 2})
		equal(t, "remarks", count(t, db.Model(&Remark{}).Where("ticket_id", tickets[0].ID)), 1)

		out, err := json.Marshal(tickets[1])
		check(t, err)
		equal(t, "the integer is shown", strings.Contains(string(out), `"ID":2`), false)
	})
}

func TestZeroIsNotInsertedOverAnAutoIncrementColumn(t *testing.T) {
	type skipped struct {
		ID testids.OrderID `idmint:"-"`
	}
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db := migrated(t, database, &brand[uint]{}).Table("brands").Session(&gorm.Session{})
		err := db.Create(&skipped{}).Error
		wantErrorIs(t, err, gorm.ErrPrimaryKeyRequired)
		wantErrorText(t, err, "autoIncrement")
		equal(t, "rows", count(t, db), 0)
	})
}

// A sequence stays behind the keys that were imported.
func TestCountedKeyOverwritesNoRow(t *testing.T) {
	db := migrated(t, testdb.New(t, testdb.Postgres), &brand[testids.OrderID]{})
	check(t, db.Exec("INSERT INTO brands (id, name) VALUES (1, 'imported')").Error)
	wantErrorIs(t, db.Save(&[]brand[testids.OrderID]{{Name: "new"}}).Error, gorm.ErrDuplicatedKey)
	equal(t, "intact rows", count(t, db.Table("brands").Where("name = 'imported'")), 1)
}
