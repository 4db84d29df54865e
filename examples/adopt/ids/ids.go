// Package ids declares the shop's IDs.
package ids

import "github.com/idmint/idmint/types"

// Mask must be set before any ID is read or written.
var Mask *types.Mask

// The entities and their IDs, which are written like ord_0cp06jtd172c94wvn9jmvzvd8s.
type (
	Customer   struct{}
	CustomerID = types.Masked[Customer]

	Order   struct{}
	OrderID = types.Masked[Order]
)

// IDPrefix implements types.Entity.
func (Customer) IDPrefix() string { return "cus" }

// IDMask implements types.MaskedEntity.
func (Customer) IDMask() *types.Mask { return Mask }

// IDPrefix implements types.Entity.
func (Order) IDPrefix() string { return "ord" }

// IDMask implements types.MaskedEntity.
func (Order) IDMask() *types.Mask { return Mask }
