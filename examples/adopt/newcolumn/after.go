package main

import (
	"strconv"
	"time"

	"gorm.io/gorm"

	"github.com/idmint/idmint/types"
)

// The members are spelt as in the old column, so clients see no change.
//go:generate go run ../../../cmd/idmint enum Status open in_review closed

// Order keeps its auto-increment key, so no foreign key changes. Clients see only PublicID.
type Order struct {
	ID        int64
	PublicID  types.Masked[Order] `idmint:"auto" gorm:"uniqueIndex"`
	Item      string
	State     Status
	CreatedAt time.Time
}

// OrderID is written like ord_0cp06jtd172c94wvn9jmvzvd8s.
type OrderID = types.Masked[Order]

var orderMask *types.Mask

// IDPrefix implements types.Entity.
func (Order) IDPrefix() string { return "ord" }

// IDMask implements types.MaskedEntity.
func (Order) IDMask() *types.Mask { return orderMask }

func (o Order) view() view { return view{"/orders/" + o.PublicID.String(), o.Item, o.State.String()} }

// whereRef finds an order by its public ID, or by a number that was once published.
// Later numbers find nothing, or anyone could count through the new orders.
func whereRef(db *gorm.DB, ref string, lastNumber int64) *gorm.DB {
	if number, err := strconv.ParseInt(ref, 10, 64); err == nil && number <= lastNumber {
		return db.Where("id = ?", number)
	}
	id, err := types.Parse[OrderID](ref)
	query := db.Where("public_id", id)
	_ = query.AddError(err)
	return query
}

// after is the application with masked IDs and an enum.
type after struct {
	db         *gorm.DB
	lastNumber int64
}

func (a after) create(item string) (view, error) {
	order := Order{Item: item, State: StatusOpen}
	err := a.db.Create(&order).Error
	return order.view(), err
}

func (a after) find(ref string) (view, error) {
	var order Order
	err := whereRef(a.db, ref, a.lastNumber).Take(&order).Error
	return order.view(), err
}

const pageSize = 100

// page returns the orders that follow the cursor, which is unset for the first page.
func (a after) page(cursor OrderID) ([]Order, error) {
	var orders []Order
	err := a.db.Where("public_id > ?", cursor).Order("public_id").Limit(pageSize).Find(&orders).Error
	return orders, err
}

func (a after) close(ref string) error {
	return whereRef(a.db, ref, a.lastNumber).Model(&Order{}).Update("state", StatusClosed).Error
}
