package idprefix

import (
	"github.com/idmint/idmint/cmd/idmintvet/testdata/shop"
	"github.com/idmint/idmint/types"
)

type (
	User    struct{}
	Order   struct{}
	Secret  struct{}
	Public  struct{}
	Unused  struct{}
	Pointed struct{}
)

const orderPrefix = "order2"

func (User) IDPrefix() string      { return "Usr_" }      // want `no types.Snowflake44Of\[User\] can be parsed or marshaled with the prefix "Usr_": a prefix is 1 to 16`
func (Order) IDPrefix() string     { return orderPrefix } // want `"order2"`
func (*Pointed) IDPrefix() string  { return "a_b" }       // want `"a_b"`
func (Secret) IDPrefix() string    { return "" }          // want `a masked ID needs a prefix`
func (Secret) IDMask() *types.Mask { return nil }
func (Public) IDPrefix() string    { return "" }
func (Unused) IDPrefix() string    { return "NOT-FOR-IDMINT" }

var (
	_ types.Snowflake44Of[User]
	_ types.SuidOf[User]
	_ types.RONUUIDOf[Order]
	_ types.SuidOf[*Pointed]
	_ types.Masked[Secret]
	_ types.SuidOf[shop.Loud] // want `"LOUD"`
	_ types.SuidOf[Public]
)

func _[E types.Entity](types.SuidOf[E]) {}

type (
	Draft    struct{}
	Document struct{}
	Archived struct{ Draft }
)

func (Draft) IDPrefix() string    { return "doc" }
func (Document) IDPrefix() string { return "doc" } // want `Draft also has the prefix "doc"`

var (
	_ types.SuidOf[Draft]
	_ types.Snowflake44Of[Draft]
	_ types.SuidOf[Archived]
	_ types.SuidOf[Document]
)
