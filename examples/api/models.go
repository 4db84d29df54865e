package main

import (
	"gorm.io/driver/sqlite"
	"gorm.io/gorm"
	"gorm.io/gorm/logger"

	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/types"
)

// Tenant has a key that the client chooses.
type Tenant struct {
	ID types.Token `json:"id"`
}

// User has a short key, for URLs.
type User struct {
	ID       types.Suid  `json:"id"`
	TenantID types.Token `json:"tenantId"`
	Tenant   *Tenant     `json:"-"`
	Name     string      `json:"name"`
}

// Order has a key that sorts by time.
type Order struct {
	ID     types.Snowflake44 `json:"id"`
	UserID types.Suid        `json:"userId"`
	User   *User             `json:"-"`
	Item   string            `json:"item"`
}

// Event has a key that says when, and on which replica, it was made.
type Event struct {
	ID      types.RONUUID       `json:"id"`
	OrderID types.Snowflake44   `json:"orderId"`
	Order   *Order              `json:"-"`
	Kind    types.ExtendedToken `json:"kind"`
}

func (t Tenant) key() types.Token      { return t.ID }
func (u User) key() types.Suid         { return u.ID }
func (o Order) key() types.Snowflake44 { return o.ID }
func (e Event) key() types.RONUUID     { return e.ID }

func openDatabase(file string) (*gorm.DB, error) {
	db, err := gorm.Open(sqlite.Open(file+"?_foreign_keys=on"), &gorm.Config{TranslateError: true, Logger: logger.Discard})
	if err != nil {
		return nil, err
	}
	pool, err := db.DB()
	if err != nil {
		return nil, err
	}
	pool.SetMaxOpenConns(1) // each connection to :memory: would be a database of its own
	if err := db.Use(gormplugin.New(gormplugin.WithSuidShard(0))); err != nil {
		return nil, err
	}
	return db, db.AutoMigrate(&Tenant{}, &User{}, &Order{}, &Event{})
}
