package unfilledid

import (
	"gorm.io/gorm"

	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

type entity struct{}

func (entity) IDPrefix() string    { return "" }
func (entity) IDMask() *types.Mask { return nil }

type Forgotten struct {
	entity
	ID       uint
	PublicID types.SuidOf[Forgotten] `gorm:"uniqueIndex"` // want `nothing fills Forgotten.PublicID, so it is unset in every row: tag it idmint:"auto"`
}

type Untagged struct {
	ID       uint
	PublicID types.Masked[Untagged] // want `nothing fills Untagged.PublicID`
}

func (Untagged) IDPrefix() string    { return "unt" }
func (Untagged) IDMask() *types.Mask { return nil }

func create(db *gorm.DB) (text string) {
	var row Untagged
	db.Create(&row)
	text = row.PublicID.String()
	return text
}

// Order has the name of its entity, which is in another package.
type Order struct {
	ID       uint `gorm:"primaryKey"`
	UserID   testids.UserID
	PublicID testids.OrderID // want `nothing fills Order.PublicID`
}

type Auto struct {
	entity
	ID       uint
	ParentID types.SuidOf[Auto]
	PublicID types.SuidOf[Auto] `idmint:"auto"`
}

type Tree struct {
	entity
	gormplugin.Model[types.SuidOf[Tree]]
	ParentID types.SuidOf[Tree]
}

type Composite struct {
	entity
	Tenant types.Token             `gorm:"primary_key"`
	Number types.SuidOf[Composite] `gorm:"primary_key"`
}

type Nullable struct {
	entity
	ID       uint `gorm:"primaryKey"`
	PublicID *types.SuidOf[Nullable]
	Other    types.SuidOf[Tree]
}

type Assigned struct {
	entity
	ID       uint `gorm:"primaryKey"`
	PublicID types.SuidOf[Assigned]
}

type Named struct {
	entity
	ID       uint `gorm:"primaryKey"`
	PublicID types.SuidOf[Named]
}

func set(db *gorm.DB, row *Assigned, id types.SuidOf[Named]) (_ Named, err error) {
	row.PublicID, err = gormplugin.NewID[types.SuidOf[Assigned]](db)
	return Named{PublicID: id}, err
}
