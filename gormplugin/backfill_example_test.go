package gormplugin_test

import (
	"fmt"
	"time"

	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/types"
)

func ExamplePlugin_Backfill() {
	db := openSQLite()
	must(db.Exec("CREATE TABLE orders (id integer PRIMARY KEY, created_at datetime)").Error)
	must(db.Exec("INSERT INTO orders (created_at) VALUES ('2021-03-04 05:06:07'), ('2022-01-02 03:04:05')").Error)

	type Order struct {
		ID        int64
		PublicID  types.Snowflake44 `idmint:"auto" gorm:"uniqueIndex"`
		CreatedAt time.Time
	}
	plugin := gormplugin.New()
	must(db.Use(plugin))
	must(db.AutoMigrate(&Order{}))

	filled, err := plugin.Backfill(db, &Order{}, "PublicID")
	must(err)

	var first Order
	must(db.First(&first).Error)
	fmt.Println(filled, first.PublicID.Time())
	// Output: 2 2021-03-04 05:06:07 +0000 UTC
}
