// Package shop declares what the other packages import.
package shop

import "github.com/idmint/idmint/types"

type LegacyID types.Suid

// Untagged shows no sign of being a model.
type Untagged struct{ ID LegacyID }

type Tagged struct {
	ID LegacyID `gorm:"primaryKey"` // want `the type of Tagged.ID, LegacyID, is defined over types.Suid`
}

type Invoice struct {
	Number types.Suid `gorm:"primaryKey;column:no"`
}

func (Invoice) TableName() string { return "bills" }

type cart struct{}

func (cart) IDPrefix() string { return "cart" }

type CartID = types.SuidOf[cart]
