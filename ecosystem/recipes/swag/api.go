// Package swag is an API that swag describes in swagger.json. The overrides in .swaggo
// make each ID a string there.
//
//	@title		Shop
//	@version	1.0.0
package swag

//go:generate go run github.com/swaggo/swag/cmd/swag@v1.16.6 init --generalInfo api.go --parseDependencyLevel 1 --packagePrefix github.com/idmint/idmint --useStructName --outputTypes json --output . --quiet

import (
	"encoding/json"
	"net/http"

	"github.com/idmint/idmint/ecosystem/recipes/shop"
	"github.com/idmint/idmint/types"
)

// Receipt has the ID types and shapes that an order lacks.
type Receipt struct {
	Number  types.Snowflake44   `json:"number"`
	Tenant  types.Token         `json:"tenant"`
	Format  types.ExtendedToken `json:"format"`
	Coupons []types.Suid        `json:"coupons"`
	Order   shop.Order          `json:"order"`
}

// Echo answers with the receipt that it was sent.
//
//	@Param		receipt	body		Receipt	true	"A receipt."
//	@Success	200		{object}	Receipt
//	@Router		/receipts [post]
func Echo(w http.ResponseWriter, r *http.Request) {
	var receipt Receipt
	err := json.NewDecoder(r.Body).Decode(&receipt)
	if err == nil {
		err = json.NewEncoder(w).Encode(receipt)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
	}
}
