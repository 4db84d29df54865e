package modelfield

import (
	"context"
	"database/sql"
	"database/sql/driver"

	"gorm.io/gorm"

	"github.com/idmint/idmint/cmd/idmintvet/testdata/shop"
	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/jsonx"
	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

type UID types.Snowflake44

type ViaAnother shop.LegacyID

type State testids.Status

type Forwarded types.Snowflake44

func (id Forwarded) Value() (driver.Value, error) { return types.Snowflake44(id).Value() }
func (id Forwarded) GormDataType() string         { return "bigint" }

type Embeds struct{ types.Suid }

type Holds struct{ id testids.OrderID }

func (h Holds) Value() (driver.Value, error) { return h.id.Value() }

type Faulty struct {
	gormplugin.Model[types.Suid]
	Owner   *UID                     // want `the type of Faulty.Owner, UID, is defined over types.Snowflake44 and so is no ID`
	Parent  sql.Null[ViaAnother]     // want `ViaAnother, is defined over types.Suid`
	State   State                    // want `State, is defined over testids.Status`
	Forward Forwarded                // want `Forwarded, is defined over`
	Embeds  Embeds                   // want `Embeds, is a struct that wraps an ID.*use types.Suid`
	Holds   Holds                    // want `Holds, is a struct that wraps an ID`
	Number  jsonx.Number[types.Suid] // want `is a struct that wraps an ID`
}

// These are models only because GORM is given them, or one that refers to them.
type (
	Migrated struct {
		ID       Forwarded // want `Migrated.ID`
		Children []*Child
	}
	Child   struct{ ID Forwarded } // want `Child.ID`
	Created struct{ ID Forwarded } // want `Created.ID`
	Generic struct{ ID Forwarded } // want `Generic.ID`
)

type Base[T any] struct {
	ID T `gorm:"primaryKey"`
}

type Derived struct{ Base[Forwarded] } // want `Derived.ID`

func _(ctx context.Context, db *gorm.DB) {
	db.AutoMigrate(&Migrated{})
	db.Create(&[]Created{})
	gorm.G[Generic](db).First(ctx)
	db.First(&shop.Untagged{}) // want `the type of shop.Untagged.ID, shop.LegacyID`
	db.Last(&shop.Untagged{})
	db.First(&shop.Tagged{})

	db.Model(&Correct{}).Find(&[]NoModel{})
	db.Raw("SELECT 1 AS id").Find(&NoModel{})
}

type NoModel struct{ ID UID }

type Alias = types.Suid

type Count int64

type OneColumn struct{ ID types.Token }

type NullSuid struct {
	ID    types.Suid
	Valid bool
}

func (NullSuid) Value() (driver.Value, error) { return nil, nil }

type Correct struct {
	OneColumn
	Alias    Alias
	Typed    *testids.UserID
	Count    Count
	Relation OneColumn
	Inline   OneColumn `gorm:"embedded;embeddedPrefix:in_"`
	Null     NullSuid
	Self     *Correct
	Ignored  UID `gorm:"-"`
	AsJSON   UID `gorm:"serializer:json"`
	OptedOut UID `idmint:"-"`
	hidden   UID
}
