// Package indirect uses a prefix and members from packages that it does not import.
package indirect

import (
	"github.com/idmint/idmint/cmd/idmintvet/testdata/alias"
	"github.com/idmint/idmint/types"
)

var _ = []any{
	types.MustParse[alias.CartID]("cart_1"),
	types.MustParse[alias.CartID]("car_1"), // want `it must start with "cart_"`
	types.MustParse[alias.State]("Open"),
	types.MustParse[alias.State]("Draft"), // want `it must be one of Closed, InReview, Open`
}
