// Quickstart migrates models keyed by each ID type, inserts related rows, reads
// them back by ID and prints them as JSON.
package main

import (
	"crypto/rand"
	"encoding/json"
	"io"
	"log"
	"os"

	"gorm.io/driver/sqlite"
	"gorm.io/gorm"

	"github.com/idmint/idmint/examples/quickstart/ids"
	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/types"
)

// Tenant has a key that a person chooses.
type Tenant struct {
	ID    types.Token `json:"id"`
	Users []User      `json:"users"`
}

type User struct {
	ID       ids.UserID  `json:"id"`
	TenantID types.Token `json:"tenantId"`
	Orders   []Order     `json:"orders"`
	Links    []Link      `json:"links"`
}

type Order struct {
	ID     ids.OrderID `json:"id"`
	UserID ids.UserID  `json:"userId"`
	Status ids.Status  `json:"status"`
	Events []Event     `json:"events"`
}

type Link struct {
	ID     ids.LinkID `json:"id"`
	UserID ids.UserID `json:"userId"`
}

type Event struct {
	ID      ids.EventID `json:"id"`
	OrderID ids.OrderID `json:"orderId"`
}

func main() {
	if err := run(os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(out io.Writer) (err error) {
	// This secret lasts as long as the database in memory. A real one must be kept.
	if ids.Mask, err = types.NewMask([]byte(rand.Text() + rand.Text())); err != nil {
		return err
	}
	db, err := gorm.Open(sqlite.Open(":memory:"))
	if err != nil {
		return err
	}
	if err := db.Use(gormplugin.New(gormplugin.WithSuidShard(0))); err != nil { // only Suids need the option
		return err
	}
	if err := db.AutoMigrate(&Tenant{}, &User{}, &Order{}, &Link{}, &Event{}); err != nil {
		return err
	}

	order := Order{Status: ids.StatusInReview, Events: make([]Event, 2)}
	tenant := Tenant{
		ID:    types.MustParseToken("Acme"),
		Users: []User{{Orders: []Order{order}, Links: make([]Link, 1)}},
	}
	if err := db.Create(&tenant).Error; err != nil {
		return err
	}

	var stored Tenant
	if err := db.Preload("Users.Orders.Events").Preload("Users.Links").First(&stored, tenant.ID).Error; err != nil {
		return err
	}
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	return encoder.Encode(stored)
}
