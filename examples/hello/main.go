// Hello is the README's first example.
package main

import (
	"encoding/json"
	"log"
	"os"

	"gorm.io/driver/sqlite"
	"gorm.io/gorm"

	"github.com/idmint/idmint/examples/hello/ids"
	"github.com/idmint/idmint/gormplugin"
)

type User struct {
	ID   ids.UserID `json:"id"`
	Name string     `json:"name"`
}

func main() {
	db, err := gorm.Open(sqlite.Open(":memory:"))
	must(err)
	must(db.Use(gormplugin.New()))
	must(db.AutoMigrate(&User{}))

	user := User{Name: "first"}
	must(db.Create(&user).Error)
	must(json.NewEncoder(os.Stdout).Encode(user))
	// {"id":"usr_2100917226765523696","name":"first"}
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
