package main

import (
	"gorm.io/gorm"
	"gorm.io/gorm/logger"

	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/types"
)

//go:generate idmint enum Status Open Paid Shipped

// Each entity has an ID type of its own, so the compiler refuses one in another's place.
type (
	UserID    = types.SuidOf[User]           // short, for URLs
	ProductID = types.Snowflake44Of[Product] // sorts by time
	OrderID   = types.Masked[Order]          // does not show how many orders there are, or when
	EventID   = types.RONUUIDOf[Event]       // says when, and on which replica, it was made
)

// Tenant has a key that the client chooses.
type Tenant struct {
	ID types.Token `json:"id"`
}

// User belongs to a tenant.
type User struct {
	ID       types.SuidOf[User] `json:"id"`
	TenantID types.Token        `json:"tenantId"`
	Tenant   *Tenant            `json:"-"`
	Name     string             `json:"name"`
}

// Product is something to order.
type Product struct {
	ID   types.Snowflake44Of[Product] `json:"id"`
	Name string                       `json:"name"`
}

// Order is one user's order of one product.
type Order struct {
	ID        types.Masked[Order]          `json:"id"`
	UserID    types.SuidOf[User]           `json:"userId"`
	User      *User                        `json:"-"`
	ProductID types.Snowflake44Of[Product] `json:"productId"`
	Product   *Product                     `json:"-"`
	Status    Status                       `json:"status"`
}

// Event is something that happened to an order.
type Event struct {
	ID      types.RONUUIDOf[Event] `json:"id"`
	OrderID types.Masked[Order]    `json:"orderId"`
	Order   *Order                 `json:"-"`
	Kind    types.ExtendedToken    `json:"kind"`
}

// IDPrefix starts the text of a UserID.
func (User) IDPrefix() string { return "usr" }

// IDPrefix starts the text of a ProductID.
func (Product) IDPrefix() string { return "prd" }

// IDPrefix starts the text of an EventID.
func (Event) IDPrefix() string { return "evt" }

// IDPrefix starts the text of an OrderID.
func (Order) IDPrefix() string { return "ord" }

// IDMask returns the mask, which main sets before it opens the database.
func (Order) IDMask() *types.Mask { return mask }

var mask *types.Mask

func (t Tenant) key() types.Token { return t.ID }
func (u User) key() UserID        { return u.ID }
func (p Product) key() ProductID  { return p.ID }
func (o Order) key() OrderID      { return o.ID }
func (e Event) key() EventID      { return e.ID }

func openDatabase(dialector gorm.Dialector) (*gorm.DB, error) {
	db, err := gorm.Open(dialector, &gorm.Config{TranslateError: true, Logger: logger.Discard})
	if err != nil {
		return nil, err
	}
	if err := db.Use(gormplugin.New(gormplugin.WithSuidShard(0), gormplugin.WithSnowflakeLease())); err != nil {
		return nil, err
	}
	return db, db.AutoMigrate(&Tenant{}, &User{}, &Product{}, &Order{}, &Event{})
}
