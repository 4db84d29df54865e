// Package orders has the products, and the users' orders of them.
package orders

import (
	"gorm.io/gorm"

	"github.com/idmint/idmint/examples/api/accounts"
	"github.com/idmint/idmint/examples/api/audit"
	"github.com/idmint/idmint/examples/api/ids"
	"github.com/idmint/idmint/gormplugin"
)

// Product is something to order.
type Product struct {
	ID   ids.ProductID `json:"id"`
	Name string        `json:"name"`
}

// Order is one user's order of one product.
type Order struct {
	ID        ids.OrderID    `json:"id"`
	UserID    ids.UserID     `json:"userId"`
	User      *accounts.User `json:"-"`
	ProductID ids.ProductID  `json:"productId"`
	Product   *Product       `json:"-"`
	Status    ids.Status     `json:"status"`
}

// AfterCreate adds the product to the audit log.
func (p *Product) AfterCreate(tx *gorm.DB) error { return audit.Record(tx, ids.ActionCreated, p.ID) }

// BeforeCreate opens an order that has no status, and tells the user's account.
// The order has its ID by now.
func (o *Order) BeforeCreate(tx *gorm.DB) error {
	if o.Status.IsZero() {
		o.Status = ids.StatusOpen
	}
	// After the insert, its foreign key would hold a shared lock on the user, and
	// two orders that both wanted to update that row would deadlock on MySQL.
	return accounts.NoteOrder(tx, o.UserID, o.ID)
}

// AfterCreate adds the order to the audit log.
func (o *Order) AfterCreate(tx *gorm.DB) error { return audit.Record(tx, ids.ActionCreated, o.ID) }

// SetStatus changes an order's status, and adds that to the audit log.
func SetStatus(db *gorm.DB, id ids.OrderID, status ids.Status) (order Order, err error) {
	err = db.Transaction(func(tx *gorm.DB) error {
		if err := tx.Model(&Order{}).Where("id", id).Update("status", status).Error; err != nil {
			return err
		}
		if err := tx.Where("id", id).Take(&order).Error; err != nil {
			return err
		}
		return audit.Record(tx, ids.ActionStatusChanged, id)
	})
	return order, err
}

// Of returns a user's orders, in the order in which the statuses are declared.
func Of(db *gorm.DB, user ids.UserID) (all []Order, err error) {
	err = db.Where("user_id", user).Scopes(gormplugin.OrderByEnum[ids.Status]("status", false)).Find(&all).Error
	return all, err
}
