package gormplugin_test

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"log"
	"time"

	"gorm.io/driver/sqlite"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/sqlx"
	"github.com/idmint/idmint/types"
)

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func openSQLite() *gorm.DB {
	db, err := gorm.Open(sqlite.Open(":memory:"))
	must(err)
	return db
}

func Example() {
	type Link struct {
		ID     types.Suid  `json:"id"`
		Status types.Token `json:"status"`
	}

	db := openSQLite()
	must(db.Use(gormplugin.New(gormplugin.WithSuidShard(0))))
	must(db.AutoMigrate(&Link{}))

	link := Link{Status: types.MustParseToken("InReview")}
	must(db.Create(&link).Error)

	out, err := json.Marshal(link)
	must(err)
	fmt.Println(string(out))
	// Output: {"id":"1b","status":"InReview"}
}

func Example_tags() {
	type Invoice struct {
		Tenant   types.Token       `gorm:"primaryKey"`
		ID       types.Snowflake44 `gorm:"primaryKey" idmint:"auto"`
		PublicID types.Suid        `gorm:"uniqueIndex" idmint:"auto"`
		Status   types.Token       `idmint:"default:Draft"`
	}

	db := openSQLite()
	must(db.Use(gormplugin.New(gormplugin.WithSuidShard(0))))
	must(db.AutoMigrate(&Invoice{}))

	invoice := Invoice{Tenant: types.MustParseToken("Acme")}
	must(db.Create(&invoice).Error)
	fmt.Println(invoice.ID.IsZero(), invoice.PublicID, invoice.Status)
	// Output: false 1b Draft
}

func Example_upsert() {
	type Account struct {
		ID    types.Snowflake44
		Email string `gorm:"uniqueIndex"`
	}

	db := openSQLite()
	must(db.Use(gormplugin.New()))
	must(db.AutoMigrate(&Account{}))

	first, again := Account{Email: "a@example.com"}, Account{Email: "a@example.com"}
	must(db.Create(&first).Error)
	must(db.Clauses(clause.OnConflict{DoNothing: true}).Create(&again).Error)
	fmt.Println(again.ID == first.ID)
	// Output: true
}

func ExampleWithIDDatabase() {
	type Order struct{ ID types.Suid }

	ids, err := sql.Open("sqlite3", ":memory:")
	must(err)
	plugin := gormplugin.New(gormplugin.WithIDDatabase(ids, sqlx.SQLite), gormplugin.WithSuidShard(0))

	for _, tenant := range []*gorm.DB{openSQLite(), openSQLite()} {
		must(tenant.Use(plugin))
		must(tenant.AutoMigrate(&Order{}))
		var order Order
		must(tenant.Create(&order).Error)
		fmt.Println(order.ID)
	}
	// Output:
	// 1b
	// 104
}

func ExamplePageAfter() {
	type Order struct {
		gormplugin.Model[types.Snowflake44]
		Total int
	}

	db := openSQLite()
	must(db.Use(gormplugin.New()))
	must(db.AutoMigrate(&Order{}))
	must(db.Create([]Order{{Total: 10}, {Total: 20}, {Total: 30}}).Error)

	recent := gormplugin.CreatedBetween(time.Now().Add(-time.Hour), time.Now().Add(time.Minute))
	var last types.Snowflake44
	for {
		var page []Order
		must(db.Scopes(recent, gormplugin.PageAfter(last, 2)).Find(&page).Error)
		if len(page) == 0 {
			break
		}
		last = page[len(page)-1].ID
		fmt.Println(len(page), "orders")
	}
	// Output:
	// 2 orders
	// 1 orders
}

type Photo struct {
	gormplugin.Model[types.SuidOf[Photo]]
	Path string
}

type PhotoID = types.SuidOf[Photo]

func (Photo) IDPrefix() string { return "pic" }

func ExampleNewID() {
	db := openSQLite()
	must(db.Use(gormplugin.New(gormplugin.WithSuidShard(0))))
	must(db.AutoMigrate(&Photo{}))

	var photo Photo
	must(db.Transaction(func(tx *gorm.DB) (err error) {
		if photo.ID, err = gormplugin.NewID[PhotoID](tx.Model(&photo)); err != nil {
			return err
		}
		photo.Path = "photos/" + photo.ID.String()
		return tx.Create(&photo).Error
	}))
	fmt.Println(photo.Path)
	// Output: photos/pic_1b
}

func ExamplePlugin_AdvanceSuidsPast() {
	type Customer struct{ ID types.Suid }

	db := openSQLite()
	must(db.Exec("CREATE TABLE customers (id integer PRIMARY KEY AUTOINCREMENT)").Error)
	must(db.Exec("INSERT INTO customers VALUES (5000)").Error)

	plugin := gormplugin.New(gormplugin.WithSuidShard(0))
	must(db.Use(plugin))
	must(plugin.AdvanceSuidsPast(db, &Customer{}))

	var customer Customer
	must(db.Create(&customer).Error)
	fmt.Println(int64(customer.ID))
	// Output: 5120
}
