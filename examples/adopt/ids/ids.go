// Package ids declares the shop's IDs.
package ids

import "github.com/idmint/idmint/types"

// Mask must be set before any ID is read or written.
var Mask *types.Mask

// Customer is the entity of the table customers.
type Customer struct{}

// CustomerID is written like cus_261r70pa1jh5zmecnvdbe0mjvm.
type CustomerID = types.Masked[Customer]

// Order is the entity of the table orders.
type Order struct{}

// OrderID is written like ord_0cp06jtd172c94wvn9jmvzvd8s.
type OrderID = types.Masked[Order]

// IDPrefix implements types.Entity.
func (Customer) IDPrefix() string { return "cus" }

// IDMask implements types.MaskedEntity.
func (Customer) IDMask() *types.Mask { return Mask }

// IDPrefix implements types.Entity.
func (Order) IDPrefix() string { return "ord" }

// IDMask implements types.MaskedEntity.
func (Order) IDMask() *types.Mask { return Mask }
