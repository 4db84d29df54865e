// Package secret cannot be initialized without its secret.
package secret

import (
	"os"

	_ "github.com/idmint/idmint/cmd/idmint/testdata/newer"
	"github.com/idmint/idmint/types"
)

type (
	Order   struct{}
	OrderID = types.Masked[Order]
)

var mask *types.Mask

func init() {
	var err error
	if mask, err = types.NewMask([]byte(os.Getenv("SHOP_SECRET"))); err != nil {
		panic(err)
	}
}

func (Order) IDPrefix() string    { return "ord" }
func (Order) IDMask() *types.Mask { return mask }
