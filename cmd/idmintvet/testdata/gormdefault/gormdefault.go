package gormdefault

import (
	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

type Faulty struct {
	Code  types.ExtendedToken `gorm:"default:404"`   // want `GORM stores the default 404 as it is, and that number is the token Tl: write idmint:"default:TEXT"`
	Link  *types.Suid         `gorm:"default:123"`   // want `that number is the Suid 3v`
	Event types.RONUUID       `gorm:"default:'lww'"` // want `the column takes dashed hex`
}

type Correct struct {
	Zero     types.ExtendedToken `gorm:"default:0"`
	Digit    types.Suid          `gorm:"default:7"`
	Flake    types.Snowflake44   `gorm:"default:404"`
	Stored   types.Token         `gorm:"default:464399"`
	Member   testids.Status      `gorm:"default:464399"`
	Typed    testids.LinkID      `gorm:"default:123"`
	Masked   testids.OrderID     `gorm:"default:123"`
	Null     *types.Suid         `gorm:"default:null"`
	Function types.Token         `gorm:"default:fn_EncodeToken('Draft')"`
	Left     types.Snowflake44   `gorm:"default:(-)"`
	Hex      types.RONUUID       `gorm:"default:'00000000-0000-0000-0000-000000000000'"`
	AsText   types.Token         `gorm:"serializer:json;default:Draft"`
	Text     types.ExtendedToken `idmint:"default:404"`
	NoID     string              `gorm:"default:Draft"`
}
