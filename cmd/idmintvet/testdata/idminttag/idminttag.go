package idminttag

import (
	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

type Misspelt struct {
	Case     types.Suid  `idmint:"Auto"`               // want `the plugin refuses this idmint tag: write idmint:"auto"`
	Swapped  int64       `json:"s" idmint:"atuo"`      // want `write idmint:"auto"`
	Unknown  types.Suid  `idmint:"generate"`           // want `write idmint:"auto", idmint:"-" or idmint:"default:TEXT"`
	Empty    types.Suid  `idmint:""`                   // want `the plugin refuses this idmint tag`
	Equals   types.Token `idmint:"default=Draft"`      // want `write idmint:"default:Draft"`
	Inside   types.Suid  `gorm:"unique;idmint:auto"`   // want `does not read idmint inside the gorm tag: write idmint:"auto"`
	KeyCase  types.Suid  `IDMint:"-" json:"k"`         // want `does not read IDMint:"-" as its tag: write idmint:"-"`
	Unquoted types.Suid  `json:"u" idmint:auto`        // want `does not read idmint:auto`
	Space    types.Suid  `idmint: "auto"`              // want `does not read idmint: "auto"`
	Comma    types.Suid  `gorm:"unique",idmint:"auto"` // want `does not read idmint:"auto"`
	Slip     *types.Suid `idmnit:"auto"`               // want `does not read idmnit:"auto"`
	Bare     types.Suid  `idmint`                      // want `does not read idmint as its tag`
}

type Unfit struct {
	NoID   string         `idmint:"default:Open"`                  // want `needs an ID or a pointer to one, not a string`
	Both   types.Token    `gorm:"default:0" idmint:"default:Open"` // want `a default in both tags`
	Chosen testids.Status `idmint:"auto"`                          // want `a testids.Status is chosen, not generated`
	Member testids.Status `idmint:"default:Draft"`                 // want `the default "Draft" is no testids.Status.*one of Closed, InReview, Open`
	Prefix testids.UserID `idmint:"default:team_1"`                // want `it must start with "usr_"`
}

type Correct[T any] struct {
	Generic T               `idmint:"default:Open"`
	Auto    testids.OrderID `gorm:"uniqueIndex" idmint:"auto"`
	Plain   int64           `idmint:"auto"`
	Skip    types.Token     `idmint:"-"`
	Default *testids.Status `idmint:"default:Open"`
	Named   types.Suid      `json:"idmint" doc:"made by idmint: see \"idmint\""`
	Other   types.Suid      `idint:"64"`
}
