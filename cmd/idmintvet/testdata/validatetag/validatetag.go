package validatetag

import (
	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

type Faulty struct {
	Link    types.Suid       `validate:"noneof=7 123"`        // want `on a types.Suid, the rule noneof=7 123 compares the stored integer, not the text 123`
	Letters *types.Suid      `binding:"eq=abc"`               // want `not the text abc`
	Owner   testids.UserID   `json:"o" validate:"ne=0"`       // want `compares the text, which is empty for zero: write required`
	Unset   types.Token      `validate:"omitempty,eq=0"`      // want `write isdefault`
	States  []testids.Status `validate:"dive,oneof=Open Old"` // want `which is never Old: it must be one of`
	Order   testids.OrderID  `validate:"numeric"`             // want `refuses every ID`
	Later   testids.UserID   `validate:"gtfield=Owner"`       // want `compares the lengths`
	Large   testids.LinkID   `validate:"min=1000"`            // want `counts the text's characters`
}

type Correct struct {
	Flake  types.Snowflake44   `validate:"ne=0,gt=1000,oneof=10 20,numeric"`
	Link   types.Suid          `validate:"required,ne=0,min=1000,gtfield=Other"`
	Role   types.Token         `validate:"required,noneof=Admin 'Root',gt=0,min=3,max=255"`
	Code   types.ExtendedToken `validate:"numeric,ne=0,eq=a0x2Cb"`
	States []testids.Status    `validate:"eq=2,dive,oneof=Open Closed"`
	Either testids.UserID      `validate:"eq=|eq=usr_1"`
	Count  int                 `validate:"eq=abc"`
}
