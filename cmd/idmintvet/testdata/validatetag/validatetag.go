package validatetag

import (
	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

type Faulty struct {
	Owner  testids.UserID   `json:"o" validate:"ne=0"` // want `compares the text, which is empty for zero: write required`
	States []testids.Status `validate:"dive,ne=0"`     // want `write required`
	Later  testids.UserID   `binding:"gtfield=Owner"`  // want `compares the lengths`
}

type Correct struct {
	Flake  types.Snowflake44   `validate:"ne=0,gt=1000,oneof=10 20,numeric"`
	Role   types.Token         `validate:"required,noneof=Admin 'Root',gt=0,min=3,max=255"`
	Code   types.ExtendedToken `validate:"numeric,ne=0,eq=a0x2Cb"`
	States []testids.Status    `validate:"eq=2,dive,oneof=Open Closed"`
	Either testids.UserID      `validate:"eq=|eq=usr_1"`
	Count  int                 `validate:"eq=abc"`
}
