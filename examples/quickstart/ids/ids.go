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

type (
	User  struct{}
	Order struct{}
	Link  struct{}
	Event struct{}
)

func (User) IDPrefix() string  { return "usr" }
func (Order) IDPrefix() string { return "ord" }
func (Link) IDPrefix() string  { return "lnk" }
func (Event) IDPrefix() string { return "evt" }

func (Order) IDMask() *types.Mask { return Mask }

// Mask is set at start-up.
var Mask *types.Mask
