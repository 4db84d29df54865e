// Package ids declares every ID and enum of the service. It imports no other part
// of it, so any package can refer to any entity.
package ids

import "github.com/idmint/idmint/types"

//go:generate idmint enum Status open in_review paid partially_refunded
//go:generate idmint enum Action created status_changed
//go:generate sh -c "idmint typescript . > ../client/ids.ts"

// Mask hides the keys of users and orders. Set it before the database is opened.
var Mask *types.Mask

// TenantID is a name that the client chooses.
type TenantID = types.Token

// UserID shows neither when a user was made nor how many there are. Go and
// TypeScript both refuse it in the place of another entity's ID.
type UserID = types.Masked[User]

// OrderID is masked too.
type OrderID = types.Masked[Order]

// ProductID sorts by time.
type ProductID = types.Snowflake44Of[Product]

// EventID says when, and on which replica, an event was made.
type EventID = types.RONUUIDOf[Event]

// SubjectID is what an audit event is about.
type SubjectID = types.OneOf[Subjects]

//revive:disable:exported

type (
	User     struct{}
	Order    struct{}
	Product  struct{}
	Event    struct{}
	Subjects struct{}
)

func (User) IDPrefix() string    { return "usr" }
func (Order) IDPrefix() string   { return "ord" }
func (Product) IDPrefix() string { return "prd" }
func (Event) IDPrefix() string   { return "audit_evt" }

func (User) IDMask() *types.Mask  { return Mask }
func (Order) IDMask() *types.Mask { return Mask }

func (Subjects) IDTypes() []any { return []any{UserID(""), ProductID(0), OrderID("")} }
