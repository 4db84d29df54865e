package idprefix

import "github.com/idmint/idmint/types"

type (
	Draft    struct{}
	Document struct{}
	Archived struct{ Draft }
	Public   struct{}
	Open     struct{}
)

func (Draft) IDPrefix() string    { return "doc" }
func (Document) IDPrefix() string { return "doc" }
func (Public) IDPrefix() string   { return "" }
func (Open) IDPrefix() string     { return "" }

var (
	_ types.SuidOf[Draft]
	_ types.Snowflake44Of[Draft]
	_ types.SuidOf[Archived]
	_ types.SuidOf[Document] // want `Draft and Document have the prefix "doc"`
	_ types.RONUUIDOf[Document]
	_ types.SuidOf[Public]
	_ types.SuidOf[Open]
)

func _[E types.Entity](types.SuidOf[E]) {}
