package gormplugin_test

import (
	"testing"

	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/types"
)

type remark[F any] struct {
	ID        types.Snowflake44
	OwnerID   F
	OwnerType string
}

type remarked[K, F any] struct {
	ID      K
	Remarks []remark[F] `gorm:"polymorphic:Owner"`
}

func (remark[F]) TableName() string      { return "remarks" }
func (remarked[K, F]) TableName() string { return "remarked" }

func TestForeignKeyThatWouldLoseTheIDIsRefused(t *testing.T) {
	t.Run("string", testLossyForeignKey[string])
	t.Run("pointer to string", testLossyForeignKey[*string])
	t.Run("uint32", testLossyForeignKey[uint32])
	t.Run("float64", testLossyForeignKey[float64])
}

func testLossyForeignKey[F any](t *testing.T) {
	db := migrated(t, testdb.New(t, testdb.SQLite), &remarked[types.Snowflake44, F]{}, &remark[F]{})
	owner := remarked[types.Snowflake44, F]{ID: types.NewSnowflake44(), Remarks: make([]remark[F], 1)}
	wantErrorText(t, db.Create(&owner).Error, "cannot hold the ID")
	wantErrorText(t, db.Model(&owner).Association("Remarks").Append(&remark[F]{}), "cannot hold the ID")
	equal(t, "remarks", count(t, db.Table("remarks")), 0)
}

func TestForeignKeyOfAnotherTypeThatHoldsTheID(t *testing.T) {
	t.Run("int64", testForeignKey[types.Snowflake44, int64])
	t.Run("uint64", testForeignKey[types.Snowflake44, uint64])
	t.Run("string for a RONUUID", testForeignKey[types.RONUUID, string])
}

func testForeignKey[K, F any](t *testing.T) {
	db := migrated(t, testdb.New(t, testdb.SQLite), &remarked[K, F]{}, &remark[F]{})
	owner := remarked[K, F]{Remarks: make([]remark[F], 1)}
	check(t, db.Create(&owner).Error)
	equal(t, "linked remarks", count(t, db.Table("remarks").Where("owner_id = ?", owner.ID)), 1)
}
