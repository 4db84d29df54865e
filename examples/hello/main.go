// Hello is the README's example as a whole program.
package main

import (
	"encoding/json"
	"log"
	"os"

	"gorm.io/driver/sqlite"
	"gorm.io/gorm"

	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/types"
)

func main() {
	db, err := gorm.Open(sqlite.Open(":memory:"))
	must(err)

	type Order struct {
		ID     types.Snowflake44 `json:"id"`
		Status types.Token       `json:"status"`
	}

	must(db.Use(gormplugin.New()))
	must(db.AutoMigrate(&Order{}))

	order := Order{Status: types.MustParseToken("InReview")}
	must(db.Create(&order).Error)
	must(json.NewEncoder(os.Stdout).Encode(order))
	// {"id":"2100921532134509122","status":"InReview"}
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
