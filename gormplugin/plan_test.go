package gormplugin_test

import (
	"database/sql"
	"testing"

	"gorm.io/gorm"

	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

type (
	parcel[F any] struct {
		ID     testids.OrderID
		Labels []label[F] `gorm:"polymorphic:Owner"`
	}
	label[F any] struct {
		ID        uint
		OwnerID   F
		OwnerType string
	}
)

func (parcel[F]) TableName() string { return "parcels" }
func (label[F]) TableName() string  { return "labels" }

func TestForeignKeyThatShowsAMaskedIntegerIsRefused(t *testing.T) {
	type Receipt struct {
		ID       uint
		ParcelID *types.Snowflake44
		Parcel   *parcel[testids.OrderID]
	}
	db := migrated(t, testdb.New(t, testdb.SQLite), &parcel[testids.OrderID]{}, &label[testids.OrderID]{})
	for _, model := range []any{
		&parcel[int64]{}, &parcel[uint]{}, &parcel[sql.NullInt64]{}, &parcel[types.Snowflake44Of[testids.Order]]{}, &Receipt{},
	} {
		wantErrorText(t, db.Create(model).Error, `json:"-"`)
		wantErrorText(t, db.Find(model).Error, `json:"-"`)
	}
	check(t, db.Create(&parcel[testids.OrderID]{}).Error)
	check(t, db.Create(&parcel[sql.Null[testids.OrderID]]{}).Error)
}

func TestHiddenForeignKeyMayHoldAMaskedInteger(t *testing.T) {
	type Stamp struct {
		ID        uint
		OwnerID   int64 `json:"-"`
		OwnerType string
	}
	type Letter struct {
		ID     testids.OrderID
		Stamps []Stamp `gorm:"polymorphic:Owner"`
	}
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db, letter := migrated(t, database, &Letter{}, &Stamp{}), Letter{Stamps: make([]Stamp, 2)}
		check(t, db.Create(&letter).Error)
		var loaded Letter
		check(t, db.Preload("Stamps").Take(&loaded).Error)
		equalSlices(t, loaded.Stamps, letter.Stamps)
		equal(t, "the foreign key", letter.Stamps[0].OwnerID, int64(letter.ID.Untyped()))
	})
}

type (
	invoice    struct{}
	invitation struct{}
	invLine    struct{}
)

func (invoice) IDPrefix() string    { return "inv" }
func (invitation) IDPrefix() string { return "inv" }
func (invLine) IDPrefix() string    { return "inv_line" }

func TestSecondEntityWithOnePrefixIsRefused(t *testing.T) {
	type Published struct {
		Code types.SuidOf[invitation] `idmint:"auto"`
	}
	open := func() *gorm.DB {
		return use(t, testdb.New(t, testdb.SQLite).GORM(t, gorm.Config{}), gormplugin.WithSuidShard(0)).Session(&gorm.Session{DryRun: true})
	}
	db := open()
	check(t, db.Create(&company[types.Snowflake44Of[invoice]]{}).Error)
	check(t, db.Create(&article[types.Snowflake44Of[invoice]]{}).Error) // two models of one entity
	check(t, db.Create(&company[types.Snowflake44Of[invLine]]{}).Error)
	for _, model := range []any{&company[types.Snowflake44Of[invitation]]{}, &Published{}} {
		for _, err := range []error{db.Create(model).Error, db.Find(model).Error} {
			wantErrorText(t, err, "invoice")
			wantErrorText(t, err, "invitation")
		}
	}

	db = open()
	check(t, db.Create(&company[types.Snowflake44Of[invLine]]{}).Error)
	wantErrorText(t, db.Create(&company[types.RONUUIDOf[invoice]]{}).Error, "inv_line")
}
