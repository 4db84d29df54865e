package idminttag

import (
	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

type Misspelt struct {
	Short types.Suid  `idmnt:"-" json:"k"`          // want `does not read idmnt:"-" as its tag: write the key as idmint`
	Comma types.Suid  `gorm:"unique",idmint:"auto"` // want `does not read idmint:"auto"`
	Slip  *types.Suid `idmnit:"auto"`               // want `does not read idmnit:"auto"`
}

type Correct[T any] struct {
	Generic T               `idmint:"default:Open"`
	Auto    testids.OrderID `gorm:"uniqueIndex" idmint:"auto"`
	Plain   int64           `idmint:"auto"`
	Skip    types.Token     `idmint:"-"`
	Default *testids.Status `idmint:"default:Open"`
	Named   types.Suid      `json:"idmint" doc:"made by idmint: see \"idmint\""`
	Other   types.Suid      `idint:"64" json:"-"`
}
