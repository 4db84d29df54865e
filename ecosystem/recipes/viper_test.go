package recipes

import (
	"fmt"
	"log"
	"strings"
	"testing"

	"github.com/spf13/viper"

	"github.com/idmint/idmint/ecosystem/recipes/shop"
	"github.com/idmint/idmint/types"
)

// viper needs no option, but go.mod must have github.com/go-viper/mapstructure/v2 2.5 or later.
func Example_viper() {
	var config struct {
		Owner   shop.UserID
		Status  shop.Status
		Coupons []types.Suid
	}
	v := viper.New()
	v.SetDefault("status", shop.StatusOpen)
	v.SetConfigType("yaml")
	if err := v.ReadConfig(strings.NewReader(`{owner: usr_123, coupons: ["123", "1e5"]}`)); err != nil {
		log.Fatal(err)
	}
	err := v.Unmarshal(&config)
	fmt.Printf("%v %d %v\n", config, config.Coupons, err)
	// Output: {usr_123 open [123 1e5]} [1091 1445] <nil>
}

func TestViperReadsTheEnvironment(t *testing.T) {
	t.Setenv("SHOP_COUPONS", "123,1e5")
	v := viper.New()
	check(t, v.BindEnv("coupons", "SHOP_COUPONS"))
	var config struct{ Coupons []types.Suid }
	check(t, v.Unmarshal(&config))
	wantIDs(t, "viper", config.Coupons, []string{"123", "1e5"})
}
