// Quickstart migrates models keyed by each ID type, inserts related rows, reads
// them back by ID and prints them as JSON.
package main

import (
	"encoding/json"
	"io"
	"log"
	"os"

	"gorm.io/driver/sqlite"
	"gorm.io/gorm"

	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/types"
)

// Tenant has a key that a person chooses.
type Tenant struct {
	ID    types.Token `json:"id"`
	Users []User      `json:"users"`
}

// User has the shortest key, which suits a URL.
type User struct {
	ID       types.Suid  `json:"id"`
	TenantID types.Token `json:"tenantId"`
	Name     string      `json:"name"`
	Orders   []Order     `json:"orders"`
}

// Order has a key that sorts by time.
type Order struct {
	ID     types.Snowflake44 `json:"id"`
	UserID types.Suid        `json:"userId"`
	Events []Event           `json:"events"`
}

// Event has a key that says when, and on which replica, it was made.
type Event struct {
	ID      types.RONUUID     `json:"id"`
	OrderID types.Snowflake44 `json:"orderId"`
	Kind    types.Token       `json:"kind"`
}

func main() {
	if err := run(os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(out io.Writer) error {
	db, err := gorm.Open(sqlite.Open(":memory:"))
	if err != nil {
		return err
	}
	if err := db.Use(gormplugin.New(gormplugin.WithSuidShard(0))); err != nil {
		return err
	}
	if err := db.AutoMigrate(&Tenant{}, &User{}, &Order{}, &Event{}); err != nil {
		return err
	}

	events := []Event{{Kind: types.MustParseToken("Placed")}, {Kind: types.MustParseToken("InTransit")}}
	tenant := Tenant{
		ID:    types.MustParseToken("Acme"),
		Users: []User{{Name: "first user", Orders: []Order{{Events: events}}}},
	}
	if err := db.Create(&tenant).Error; err != nil {
		return err
	}

	var stored Tenant
	if err := db.Preload("Users.Orders.Events").First(&stored, tenant.ID).Error; err != nil {
		return err
	}
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	return encoder.Encode(stored)
}
