// Hello is the README's example as a whole program. It needs a secret:
//
//	export IDMINT_MASK_SECRET=$(idmint new secret)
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

//go:generate idmint enum Status Open InReview Closed

type User struct {
	ID types.Snowflake44Of[User] // a typed key
}

func (User) IDPrefix() string { return "usr" }

type Order struct {
	ID     types.Masked[Order]       `json:"id"` // shows no time and no order
	UserID types.Snowflake44Of[User] `json:"userId"`
	Status Status                    `json:"status"`
}

func (Order) IDPrefix() string    { return "ord" }
func (Order) IDMask() *types.Mask { return mask }

var mask *types.Mask

func main() {
	db, err := gorm.Open(sqlite.Open(":memory:"))
	must(err)
	mask, err = types.NewMask([]byte(os.Getenv("IDMINT_MASK_SECRET")))
	if err != nil {
		log.Fatalf(`set IDMINT_MASK_SECRET to the output of "idmint new secret": %v`, err)
	}

	must(db.Use(gormplugin.New(gormplugin.WithSnowflakeLease())))
	must(db.AutoMigrate(&User{}, &Order{}))

	var user User
	must(db.Create(&user).Error)
	order := Order{UserID: user.ID, Status: StatusInReview}
	must(db.Create(&order).Error)
	must(json.NewEncoder(os.Stdout).Encode(order))
	// {"id":"ord_0cp06jtd172c94wvn9jmvzvd8s","userId":"usr_2100917226765523696","status":"InReview"}
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
