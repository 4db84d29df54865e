package main

import (
	"math"

	"gorm.io/gorm"
)

// bridgeOrder has the new columns and the old one.
type bridgeOrder struct {
	Order
	Status string `gorm:"size:20"`
}

func (bridgeOrder) TableName() string { return "orders" }

// bridge runs beside the old version, and later beside the new one. It writes both
// status columns, and reads both kinds of URL.
type bridge struct {
	db *gorm.DB

	// switched makes it show the new columns. Until then it answers as the old version
	// does, which leaves those columns empty and cannot read a public ID.
	switched bool
}

func (a bridge) view(o bridgeOrder) view {
	if a.switched {
		return o.view()
	}
	return oldOrder{ID: o.ID, Item: o.Item, Status: o.Status}.view()
}

func (a bridge) create(item string) (view, error) {
	order := bridgeOrder{Order{Item: item, State: StatusOpen}, StatusOpen.String()}
	err := a.db.Create(&order).Error
	return a.view(order), err
}

func (a bridge) find(ref string) (view, error) {
	var order bridgeOrder
	err := whereRef(a.db, ref, math.MaxInt64).Take(&order).Error
	return a.view(order), err
}

func (a bridge) close(ref string) error {
	closed := bridgeOrder{Order{State: StatusClosed}, StatusClosed.String()}
	return whereRef(a.db, ref, math.MaxInt64).Updates(&closed).Error
}
