// Package ids declares every ID and enum of the service. It imports no other part
// of it, so any package can refer to any entity.
package ids

import "github.com/idmint/idmint/types"

//go:generate idmint enum Status open in_review paid partially_refunded
//go:generate idmint enum Action created status_changed
//go:generate sh -c "idmint typescript . > ../client/ids.ts"

// TenantID and the other IDs are distinct types, so Go and TypeScript refuse one in another's place.
type (
	TenantID  = types.Token                  // the client chooses it
	UserID    = types.Masked[User]           // shows neither when it was made nor how many there are
	OrderID   = types.Masked[Order]          // likewise
	ProductID = types.Snowflake44Of[Product] // sorts by time
	EventID   = types.RONUUIDOf[Event]       // says when, and on which replica, it was made
	SubjectID = types.OneOf[Subjects]        // what an audit event is about
)

// User and the other entities name the IDs. Subjects is the set that the audit log follows.
type (
	User     struct{}
	Product  struct{}
	Order    struct{}
	Event    struct{}
	Subjects struct{}
)

// Mask hides the keys of users and orders. Set it before the database is opened.
var Mask *types.Mask

// IDPrefix starts the text of a UserID.
func (User) IDPrefix() string { return "usr" }

// IDPrefix starts the text of a ProductID.
func (Product) IDPrefix() string { return "prd" }

// IDPrefix starts the text of an EventID.
func (Event) IDPrefix() string { return "audit_evt" }

// IDPrefix starts the text of an OrderID.
func (Order) IDPrefix() string { return "ord" }

// IDMask returns [Mask].
func (User) IDMask() *types.Mask { return Mask }

// IDMask returns [Mask].
func (Order) IDMask() *types.Mask { return Mask }

// IDTypes lists what a SubjectID can hold.
func (Subjects) IDTypes() []any { return []any{UserID(""), ProductID(0), OrderID("")} }
