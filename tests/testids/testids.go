// Package testids declares one typed, masked and enum type of each sort, as a
// user would, so that every package can run its suites over them.
package testids

import (
	"time"

	"github.com/idmint/idmint/types"
)

//go:generate go run ../../cmd/idmint enum Status Open InReview Closed low high partially_refunded 2fa=TwoFactor

//revive:disable:exported Each group of types has one comment, and the methods only implement interfaces of package types.

// The ID types that work.
type (
	UserID  = types.Snowflake44Of[User] // usr_2100917226765523696
	TeamID  = types.Snowflake44Of[Team] // team_2100917226765523696
	LinkID  = types.SuidOf[Link]        // lnk_1z4
	EventID = types.RONUUIDOf[Event]    // evt_1CQAneD+replica
	OrderID = types.Masked[Order]       // ord_0cp06jtd172c94wvn9jmvzvd8s, for 2100917226765523696
	BareID  = types.Snowflake44Of[Bare] // 2100917226765523696

	SubjectID = types.OneOf[Subjects] // the text of a UserID, LinkID, EventID or OrderID
)

// The ID types whose declarations are wrong.
type (
	BadPrefixID = types.Snowflake44Of[BadPrefix]
	NoMaskID    = types.Masked[NoMask]
)

// The entities. User has a mask too, so types.Masked[User] works.
type (
	User      struct{}
	Team      struct{}
	Link      struct{}
	Event     struct{}
	Order     struct{}
	Bare      struct{}
	BadPrefix struct{}
	NoMask    struct{}
	Subjects  struct{}
)

func (User) IDPrefix() string      { return "usr" }
func (Team) IDPrefix() string      { return "team" }
func (Link) IDPrefix() string      { return "lnk" }
func (Event) IDPrefix() string     { return "evt" }
func (Order) IDPrefix() string     { return "ord" }
func (Bare) IDPrefix() string      { return "" }
func (BadPrefix) IDPrefix() string { return "Bad_" }
func (NoMask) IDPrefix() string    { return "nom" }

func (User) IDMask() *types.Mask   { return Mask }
func (Order) IDMask() *types.Mask  { return Mask }
func (NoMask) IDMask() *types.Mask { return nil }

func (Subjects) IDTypes() []any { return []any{UserID(0), LinkID(0), EventID{}, OrderID("")} }

//revive:enable:exported

// The secrets of the masked vectors.
const (
	Secret = "\x00\x01\x02\x03\x04\x05\x06\x07\x08\x09\x0a\x0b\x0c\x0d\x0e\x0f" +
		"\x10\x11\x12\x13\x14\x15\x16\x17\x18\x19\x1a\x1b\x1c\x1d\x1e\x1f"
	SecondSecret = "a second secret, longer than thirty-two bytes"
)

// RotatedAt is when SecondSecret takes over.
var RotatedAt = time.Date(2027, time.March, 1, 0, 0, 0, 0, time.UTC)

// Mask is the mask of the vectors. An error would leave it nil, which fails every test that uses it.
var Mask, _ = types.NewMask([]byte(Secret), types.Rotation{From: RotatedAt, Secret: []byte(SecondSecret)})
