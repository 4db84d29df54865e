// Package indirect uses a prefix and an enum from packages that it does not import.
package indirect

import (
	"gorm.io/gorm"

	"github.com/idmint/idmint/cmd/idmintvet/testdata/alias"
)

type Cart struct{ ID alias.CartID }

var _ alias.State = 464399

func _(db *gorm.DB, user alias.UserID) {
	db.AutoMigrate(&Cart{})
	db.Exec("DELETE FROM carts WHERE id = ?", user) // want `holds IDs with the prefix cart, and user has the prefix usr`
}
