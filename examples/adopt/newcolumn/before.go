package main

import (
	"fmt"
	"strconv"
	"time"

	"gorm.io/gorm"
)

// oldOrder has an auto-increment key, which is in its URL, and a status that takes any word.
type oldOrder struct {
	ID        int64
	Item      string
	Status    string `gorm:"size:20"`
	CreatedAt time.Time
}

func (oldOrder) TableName() string { return "orders" }

func (o oldOrder) view() view { return view{fmt.Sprint("/orders/", o.ID), o.Item, o.Status} }

// before is the application without idmint.
type before struct{ db *gorm.DB }

func (a before) create(item string) (view, error) {
	order := oldOrder{Item: item, Status: "open"}
	err := a.db.Create(&order).Error
	return order.view(), err
}

func (a before) find(ref string) (view, error) {
	var order oldOrder
	err := a.where(ref).Take(&order).Error
	return order.view(), err
}

func (a before) close(ref string) error { return a.where(ref).Update("status", "closed").Error }

func (a before) where(ref string) *gorm.DB {
	number, _ := strconv.ParseInt(ref, 10, 64) // no row has the number 0
	return a.db.Model(&oldOrder{}).Where("id = ?", number)
}
