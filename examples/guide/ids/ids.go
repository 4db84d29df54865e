// Package ids declares the guide's IDs.
package ids

import "github.com/idmint/idmint/types"

type User struct{}
type UserID = types.Snowflake44Of[User]

func (User) IDPrefix() string { return "usr" }

type Order struct{}
type OrderID = types.Masked[Order]

func (Order) IDPrefix() string    { return "ord" }
func (Order) IDMask() *types.Mask { return Mask }

var Mask *types.Mask // set at start-up

//go:generate idmint enum Status open in_review partially_refunded

type Subjects struct{}
type SubjectID = types.OneOf[Subjects]

func (Subjects) IDTypes() []any { return []any{UserID(0), OrderID("")} }

type Customer struct{}
type CustomerID = types.Masked[Customer]

func (Customer) IDPrefix() string    { return "cus" }
func (Customer) IDMask() *types.Mask { return Mask }
