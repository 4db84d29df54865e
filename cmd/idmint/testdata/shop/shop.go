// Package shop has an alias of every sort for "idmint typescript".
package shop

import (
	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

type (
	Snowflake  = types.Snowflake44
	Name       = types.Token
	Code       = types.ExtendedToken
	Short      = types.Suid
	RON        = types.RONUUID
	UserID     = testids.UserID
	AuthorID   = types.Snowflake44Of[testids.User]
	TeamID     = testids.TeamID
	LinkID     = testids.LinkID
	EventID    = testids.EventID
	MaskedUser = types.Masked[testids.User]
	BareID     = testids.BareID
	ScheduleID = types.SuidOf[*Schedule]
	SubjectID  = testids.SubjectID // testids.OrderID is a member, and has no alias here
	Status     = testids.Status
)

// None of these is an exported ID.
type (
	hiddenID                = testids.OrderID
	Generic[E types.Entity] = types.SuidOf[E]
	Embeds                  struct{ UserID }
	Pointer                 = *UserID
	Defined                 UserID
	Schedule                struct{}
	Formatted               interface{ IDFormat() types.Format }
)

const subscription = "sub"

func (*Schedule) IDPrefix() string { return subscription + "_sched" }
