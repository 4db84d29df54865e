// Package shop is the application that the recipes share.
package shop

import (
	"context"

	"gorm.io/gorm"

	"github.com/idmint/idmint/types"
)

//go:generate go tool idmint enum Status open in_review closed

// OrderID is a masked ID.
type OrderID = types.Masked[Order]

// UserID is a typed ID.
type UserID = types.Snowflake44Of[User]

// CauseID is the ID of a user or an order.
type CauseID = types.OneOf[Causes]

// Causes lists what can lead to an order.
type Causes struct{}

// IDTypes implements [types.EntitySet].
func (Causes) IDTypes() []any { return []any{UserID(0), OrderID("")} }

// User is an entity that has only an ID.
type User struct{}

// IDPrefix implements [types.Entity].
func (User) IDPrefix() string { return "usr" }

// Order has an ID of each sort.
type Order struct {
	ID     OrderID       `json:"id"`
	Buyer  UserID        `json:"buyer"`
	Status Status        `json:"status"`
	Event  types.RONUUID `json:"event"`
	Coupon *types.Suid   `json:"coupon,omitempty"`
	Cause  CauseID       `json:"cause"`
}

// Mask hides the IDs of orders. The program sets it at start-up.
var Mask *types.Mask

// IDPrefix implements [types.Entity].
func (Order) IDPrefix() string { return "ord" }

// IDMask implements [types.MaskedEntity].
func (Order) IDMask() *types.Mask { return Mask }

// Store keeps orders. Its database has the idmint plugin.
type Store struct{ DB *gorm.DB }

// Create stores an order, and gives it an ID.
func (s Store) Create(ctx context.Context, order *Order) error {
	order.ID = ""
	return s.DB.WithContext(ctx).Create(order).Error
}

// Get returns one order.
func (s Store) Get(ctx context.Context, id OrderID) (order Order, err error) {
	err = s.DB.WithContext(ctx).Take(&order, "id = ?", id).Error
	return order, err
}

// WithCoupons returns the orders that have one of the coupons, oldest first.
func (s Store) WithCoupons(ctx context.Context, coupons ...types.Suid) (orders []Order, err error) {
	err = s.DB.WithContext(ctx).Order("id").Find(&orders, "coupon IN ?", coupons).Error
	return orders, err
}
