// Package alias lets its importers use types whose packages they do not import.
package alias

import (
	"github.com/idmint/idmint/cmd/idmintvet/testdata/shop"
	"github.com/idmint/idmint/tests/testids"
)

type (
	State  = testids.Status
	CartID = shop.CartID
	UserID = testids.UserID
)
