// Package accounts has the tenants and their users.
package accounts

import (
	"gorm.io/gorm"

	"github.com/idmint/idmint/examples/api/audit"
	"github.com/idmint/idmint/examples/api/ids"
)

// Tenant has a key that the client chooses.
type Tenant struct {
	ID ids.TenantID `json:"id"`
}

// User belongs to a tenant. It refers to an order, though package orders imports this one.
type User struct {
	ID          ids.UserID   `json:"id"`
	TenantID    ids.TenantID `json:"tenantId"`
	Tenant      *Tenant      `json:"-"`
	Name        string       `json:"name"`
	LastOrderID *ids.OrderID `json:"lastOrderId,omitempty"`
}

// BeforeCreate drops a last order that a client has sent: only [NoteOrder] sets it.
func (u *User) BeforeCreate(*gorm.DB) error {
	u.LastOrderID = nil
	return nil
}

// AfterCreate adds the user to the audit log.
func (u *User) AfterCreate(tx *gorm.DB) error { return audit.Record(tx, ids.ActionCreated, u.ID) }

// NoteOrder makes an order the user's last.
func NoteOrder(tx *gorm.DB, user ids.UserID, order ids.OrderID) error {
	return tx.Model(&User{}).Where("id", user).Update("last_order_id", order).Error
}
