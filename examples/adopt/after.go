package main

import (
	"strconv"

	"gorm.io/gorm"

	"github.com/idmint/idmint/examples/adopt/ids"
	"github.com/idmint/idmint/types"
)

// Customer has the same columns as before.
type Customer struct {
	ID   ids.CustomerID `gorm:"primaryKey;autoIncrement"`
	Name string
}

// Order has the same columns as before, and the database still counts its keys.
type Order struct {
	ID         ids.OrderID `gorm:"primaryKey;autoIncrement"`
	CustomerID ids.CustomerID
	Customer   Customer
	Item       string
}

// after is the application with masked keys.
type after struct {
	db *gorm.DB

	// writesNumbers is for as long as the old version runs, which cannot read a masked ID.
	writesNumbers bool

	// lastNumber is the largest key that was in a URL. Later numbers find nothing,
	// or anyone could count through the new orders.
	lastNumber int64
}

// parseRef reads a masked ID, or a number that was once published.
func parseRef(ref string, lastNumber int64) (ids.OrderID, error) {
	if number, err := strconv.ParseInt(ref, 10, 64); err == nil && 0 < number && number <= lastNumber {
		return types.FromInt64[ids.OrderID](number)
	}
	return types.Parse[ids.OrderID](ref)
}

func (a after) view(o Order) view {
	ref := o.ID.String()
	if a.writesNumbers {
		ref = o.ID.Untyped().String()
	}
	return view{"/orders/" + ref, o.Customer.Name, o.Item}
}

func (a after) create(customer, item string) (view, error) {
	order := Order{Customer: Customer{Name: customer}, Item: item}
	err := a.db.Create(&order).Error
	return a.view(order), err
}

func (a after) find(ref string) (view, error) {
	id, err := parseRef(ref, a.lastNumber)
	if err != nil {
		return view{}, err
	}
	var order Order
	err = a.db.Preload("Customer").Take(&order, id).Error
	return a.view(order), err
}

func (a after) change(ref, item string) error {
	id, err := parseRef(ref, a.lastNumber)
	if err != nil {
		return err
	}
	return a.db.Model(&Order{}).Where("id", id).Update("item", item).Error
}
