package main

import (
	"fmt"
	"strconv"

	"gorm.io/gorm"
)

type oldCustomer struct {
	ID   uint
	Name string
}

// oldOrder has an auto-increment key, which is in its URL.
type oldOrder struct {
	ID         uint
	CustomerID uint
	Customer   oldCustomer
	Item       string
}

func (oldCustomer) TableName() string { return "customers" }
func (oldOrder) TableName() string    { return "orders" }

// before is the application without idmint.
type before struct{ db *gorm.DB }

func (before) view(o oldOrder) view {
	return view{fmt.Sprint("/orders/", o.ID), o.Customer.Name, o.Item}
}

func (a before) create(customer, item string) (view, error) {
	order := oldOrder{Customer: oldCustomer{Name: customer}, Item: item}
	err := a.db.Create(&order).Error
	return a.view(order), err
}

func (a before) find(ref string) (view, error) {
	var order oldOrder
	err := a.where(ref).Preload("Customer").Take(&order).Error
	return a.view(order), err
}

func (a before) change(ref, item string) error { return a.where(ref).Update("item", item).Error }

func (a before) where(ref string) *gorm.DB {
	number, _ := strconv.ParseInt(ref, 10, 64) // no row has the number 0
	return a.db.Model(&oldOrder{}).Where("id", number)
}
