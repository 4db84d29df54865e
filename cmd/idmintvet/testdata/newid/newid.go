package newid

import (
	"gorm.io/gorm"

	_ "github.com/idmint/idmint/cmd/idmintvet/testdata/service"
	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/types"
)

func _(db *gorm.DB) {
	db.Use(gormplugin.New()) // want `testdata/service calls types.NewSnowflake44.*call gormplugin.NewID there`
	types.NewSnowflake44()   // want `outside the plugin's lease.*call gormplugin.NewID`
	types.NewRONUUID()
	gormplugin.NewID[types.Snowflake44](db)
}
