package recipes

import (
	"encoding/json"
	"fmt"

	"github.com/go-playground/validator/v10"

	"github.com/idmint/idmint/ecosystem/recipes/shop"
	"github.com/idmint/idmint/types"
)

func Example_validator() {
	type Signup struct {
		Inviter shop.UserID         `validate:"required"`
		Role    types.Token         `validate:"required,noneof=Admin Root"`
		Status  shop.Status         `validate:"omitempty,eq=open"`
		Plan    types.ExtendedToken `validate:"oneof=123 1e5"`
		Coupon  types.Suid          `validate:"required"`
	}
	for _, body := range []string{
		`{"Inviter": "usr_123", "Role": "Guest", "Plan": "1e5", "Coupon": "123"}`,
		`{"Inviter": "usr_0", "Role": "Admin", "Status": "closed", "Plan": "100000"}`,
	} {
		var signup Signup
		err := json.Unmarshal([]byte(body), &signup)
		if err == nil {
			err = validator.New().Struct(signup)
		}
		fmt.Println(err)
	}
	// Output:
	// <nil>
	// Key: 'Signup.Inviter' Error:Field validation for 'Inviter' failed on the 'required' tag
	// Key: 'Signup.Role' Error:Field validation for 'Role' failed on the 'noneof' tag
	// Key: 'Signup.Status' Error:Field validation for 'Status' failed on the 'eq' tag
	// Key: 'Signup.Plan' Error:Field validation for 'Plan' failed on the 'oneof' tag
	// Key: 'Signup.Coupon' Error:Field validation for 'Coupon' failed on the 'required' tag
}
