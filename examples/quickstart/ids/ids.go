// Package ids declares one ID of each kind.
package ids

import "github.com/idmint/idmint/types"

//go:generate idmint enum Status open in_review partially_refunded

// UserID sorts by time.
type UserID = types.Snowflake44Of[User]

// OrderID shows no time and no order.
type OrderID = types.Masked[Order]

// LinkID is the shortest, which suits a URL.
type LinkID = types.SuidOf[Link]

// EventID says when, and on which replica, it was made.
type EventID = types.RONUUIDOf[Event]

// User is the entity of [UserID].
type User struct{}

// Order is the entity of [OrderID].
type Order struct{}

// Link is the entity of [LinkID].
type Link struct{}

// Event is the entity of [EventID].
type Event struct{}

// IDPrefix implements [types.Entity].
func (User) IDPrefix() string { return "usr" }

// IDPrefix implements [types.Entity].
func (Order) IDPrefix() string { return "ord" }

// IDPrefix implements [types.Entity].
func (Link) IDPrefix() string { return "lnk" }

// IDPrefix implements [types.Entity].
func (Event) IDPrefix() string { return "evt" }

// IDMask implements [types.MaskedEntity].
func (Order) IDMask() *types.Mask { return Mask }

// Mask is set at start-up.
var Mask *types.Mask
