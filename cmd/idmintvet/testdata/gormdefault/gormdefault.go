package gormdefault

import (
	"database/sql"

	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

type Faulty struct {
	Code     types.ExtendedToken   `gorm:"default:404"`                     // want `GORM stores the integer 404, which is the types.ExtendedToken Tl: write idmint:"default:404", or idmint:"default:Tl" if`
	Link     *types.Suid           `gorm:"default:123"`                     // want `which is the types.Suid 3v`
	Status   types.Token           `gorm:"not null;default:Draft" json:"s"` // want `GORM reads this default as a number.*write idmint:"default:Draft"`
	Null     sql.Null[types.Token] `gorm:"default:Draft"`                   // want `make the field a pointer, and write idmint:"default:Draft"`
	Capitals *types.Token          `gorm:"DEFAULT:'Draft'"`                 // want `model: write idmint:"default:Draft"`
	State    testids.Status        `gorm:"default:Open"`                    // want `write idmint:"default:Open"`
	Unknown  testids.Status        `gorm:"default:Draft"`                   // want `with the text of a testids.Status`
	Stored   testids.Status        `gorm:"default:1"`                       // want `which is no testids.Status: it must be one of Closed, InReview, Open`
	Minus    types.Snowflake44     `gorm:"default:-1"`                      // want `which is no types.Snowflake44: it is negative`
	Owner    testids.UserID        `gorm:"default:usr_7"`                   // want `write idmint:"default:usr_7"`
	Event    types.RONUUID         `gorm:"default:'lww'"`                   // want `the column takes dashed hex, not the text lww`
	Skipped  types.Token           `gorm:"default:Draft" idmint:"-"`        // want `write idmint:"default:Draft"`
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
