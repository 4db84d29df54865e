package vitess

import (
	"database/sql/driver"
	"fmt"
	"reflect"
	"slices"
	"testing"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

type key[K any] interface {
	types.AnyID
	driver.Valuer
	Compare(K) int
}

// customer is sharded by its key.
type customer[K key[K]] struct {
	ID     K
	Name   string `gorm:"size:40"`
	Visits int
	Orders []order[K] `gorm:"foreignKey:CustomerID"`
}

// order is sharded by its customer.
type order[K key[K]] struct {
	ID         K
	CustomerID K
	Name       string `gorm:"size:40"`
}

func (customer[K]) TableName() string { return "customers_" + storage[K]() }
func (order[K]) TableName() string    { return "orders_" + storage[K]() }

func storage[K any]() string {
	if reflect.TypeFor[K]().Kind() == reflect.Array {
		return "uuid"
	}
	return "integer"
}

func TestShardedTables(t *testing.T) {
	t.Run("typed", testShardedTables[testids.UserID])
	t.Run("masked", testShardedTables[testids.OrderID])
	t.Run("Suid", testShardedTables[testids.LinkID])
	t.Run("RONUUID", testShardedTables[testids.EventID])
}

// shop has the scenarios for one type of key.
type shop[K key[K]] struct{ db *gorm.DB }

func testShardedTables[K key[K]](t *testing.T) {
	db, _ := openShop(t)
	migrate[K](t, db)
	s := shop[K]{db}
	for name, scenario := range map[string]func(*testing.T){
		"inserts": s.inserts, "associations": s.associations, "Save": s.save,
		"upserts by key": s.upsertsByKey, "upserts by another column": s.upsertsByAnotherColumn, "scopes": s.scopes,
	} {
		succeed(t, db.Where("TRUE").Delete(&customer[K]{}).Error)
		succeed(t, db.Where("TRUE").Delete(&order[K]{}).Error)
		t.Run(name, scenario)
	}
}

func migrate[K key[K]](t *testing.T, db *gorm.DB) {
	t.Helper()
	succeed(t, db.Exec("DROP TABLE IF EXISTS "+customer[K]{}.TableName()+", "+order[K]{}.TableName()).Error)
	succeed(t, db.Migrator().CreateTable(&customer[K]{}, &order[K]{}))
}

// customers makes enough rows that both shards get some.
func (shop[K]) customers() []customer[K] {
	customers := make([]customer[K], 64)
	for i := range customers {
		customers[i].Name = fmt.Sprint("customer ", i)
	}
	return customers
}

// wantStored checks that the tables hold these rows and no others, each under its struct's key.
func (s shop[K]) wantStored(t *testing.T, want []customer[K]) {
	t.Helper()
	var got []customer[K]
	succeed(t, s.db.Preload("Orders").Find(&got).Error)
	if len(got) != len(want) {
		t.Fatalf("the table has %d rows, want %d", len(got), len(want))
	}
	for _, w := range want {
		i := slices.IndexFunc(got, func(c customer[K]) bool { return c.ID == w.ID })
		if i < 0 || w.ID == *new(K) {
			t.Fatalf("no row has the key of %v", w)
		}
		slices.SortFunc(got[i].Orders, func(a, b order[K]) int { return a.ID.Compare(b.ID) })
		if g := got[i]; g.Name != w.Name || g.Visits != w.Visits || !slices.Equal(g.Orders, w.Orders) {
			t.Fatalf("read %v, want %v", g, w)
		}
	}
}

func (s shop[K]) inserts(t *testing.T) {
	customers := s.customers()
	succeed(t, s.db.Create(&customers[0]).Error)
	succeed(t, s.db.Create(customers[1:20]).Error)
	succeed(t, s.db.CreateInBatches(customers[20:40], 7).Error)
	succeed(t, s.db.Transaction(func(tx *gorm.DB) error { return tx.Create(customers[40:]).Error }))
	s.wantStored(t, customers)

	var found customer[K]
	succeed(t, s.db.First(&found, customers[9].ID).Error)
	if found.Name != customers[9].Name {
		t.Errorf("found %v, want %v", found, customers[9])
	}
	for _, shard := range []string{"-80", "80-"} {
		if number(t, keyspace(t, sharded+":"+shard).Open(t), "SELECT COUNT(*) FROM "+found.TableName()) == 0 {
			t.Errorf("the shard %s has no row", shard)
		}
	}
}

func (s shop[K]) associations(t *testing.T) {
	customers := s.customers()
	for i := range customers {
		customers[i].Orders = []order[K]{{Name: "first"}, {Name: "second"}}
	}
	succeed(t, s.db.Create(customers).Error)
	succeed(t, s.db.Model(&customers[3]).Association("Orders").Append(&order[K]{Name: "third"}))
	if len(customers[3].Orders) != 3 {
		t.Fatalf("Append left %v", customers[3].Orders)
	}
	s.wantStored(t, customers)
}

func (s shop[K]) save(t *testing.T) {
	customers := s.customers()
	succeed(t, s.db.Save(&customers[0]).Error)
	succeed(t, s.db.Save(customers[1:32]).Error)
	for i := range customers {
		customers[i].Visits = i + 1
		customers[i].Orders = []order[K]{{Name: "first"}}
	}
	succeed(t, s.db.Save(&customers[0]).Error)
	succeed(t, s.db.Save(customers[1:]).Error) // old rows and new ones
	s.wantStored(t, customers)
}

func (s shop[K]) upsertsByKey(t *testing.T) {
	customers := s.customers()
	succeed(t, s.db.Create(customers[:16]).Error)
	// GORM writes DoNothing as an assignment to the key, which Vitess refuses with any key type.
	succeed(t, s.db.Clauses(clause.Insert{Modifier: "IGNORE"}).Create(customers[:32]).Error)
	customers[0].Visits = 1
	succeed(t, s.db.Clauses(clause.OnConflict{DoUpdates: clause.AssignmentColumns([]string{"visits"})}).Create(customers[:48]).Error)
	customers[1].Name = "renamed"
	succeed(t, s.db.Clauses(clause.OnConflict{UpdateAll: true}).Create(customers).Error)
	s.wantStored(t, customers)
}

func (s shop[K]) upsertsByAnotherColumn(t *testing.T) {
	customers := s.customers()
	succeed(t, s.db.Create(customers).Error)
	orders := make([]order[K], len(customers))
	for i := range orders {
		orders[i] = order[K]{CustomerID: customers[i].ID, Name: "first"}
	}
	succeed(t, s.db.Create(orders[:16]).Error)
	succeed(t, s.db.Clauses(clause.OnConflict{DoNothing: true}).Create(orders[:32]).Error)
	orders[0].Name = "renamed"
	succeed(t, s.db.Clauses(clause.OnConflict{UpdateAll: true}).Create(orders[:48]).Error)
	orders[1].Name = "saved"
	succeed(t, s.db.Save(orders).Error)
	for i := range customers {
		customers[i].Orders = orders[i : i+1]
	}
	s.wantStored(t, customers)
}

func (s shop[K]) scopes(t *testing.T) {
	customers := s.customers()
	succeed(t, s.db.Create(customers).Error)
	var want, forwards []K
	for _, c := range customers {
		want = append(want, c.ID)
	}
	slices.SortFunc(want, K.Compare)
	for after := *new(K); len(forwards) < len(want); after = forwards[len(forwards)-1] {
		var page []customer[K]
		succeed(t, s.db.Scopes(gormplugin.PageAfter(after, 10)).Find(&page).Error)
		if len(page) == 0 {
			break
		}
		for _, c := range page {
			forwards = append(forwards, c.ID)
		}
	}
	if !slices.Equal(forwards, want) {
		t.Errorf("the pages hold %v, want %v", forwards, want)
	}
	var before []customer[K]
	succeed(t, s.db.Scopes(gormplugin.PageBefore(want[40], 2)).Find(&before).Error)
	if len(before) != 2 || before[0].ID != want[39] || before[1].ID != want[38] {
		t.Errorf("the page before %v is %v", want[40], before)
	}
}

func TestCreatedBetweenOnShards(t *testing.T) {
	db, _ := openShop(t)
	migrate[testids.OrderID](t, db)
	customers := shop[testids.OrderID]{}.customers()
	succeed(t, db.Create(customers).Error)
	made := customers[0].ID.Time()
	for from, want := range map[time.Time]int{made: len(customers), made.Add(time.Hour): 0} {
		var found []customer[testids.OrderID]
		succeed(t, db.Scopes(gormplugin.CreatedBetween(from, from.Add(time.Hour))).Find(&found).Error)
		if len(found) != want {
			t.Errorf("the hour from %v has %d rows, want %d", from, len(found), want)
		}
	}
}

func TestANewKeyThatCollidesOverwritesNothing(t *testing.T) {
	type row = customer[testids.UserID]
	db, _ := openShop(t, gormplugin.WithSnowflake44Generator(func() (types.Snowflake44, error) { return 7, nil }))
	migrate[testids.UserID](t, db)
	stored := []row{{ID: 7, Name: "first"}, {ID: 8, Name: "second"}}
	succeed(t, db.Create(stored).Error)
	if err := db.Save([]row{stored[1], {Name: "a new row"}}).Error; err == nil {
		t.Error("Save accepted a new key that a row has")
	}
	if err := db.Clauses(clause.OnConflict{UpdateAll: true}).Create(&row{Name: "a new row"}).Error; err == nil {
		t.Error("an upsert accepted a new key that a row has")
	}
	shop[testids.UserID]{db}.wantStored(t, stored)
}
