package gormplugin_test

import (
	"database/sql"
	"testing"

	"gorm.io/gorm"

	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/types"
)

// These tests pin the ways round GORM's limits that the manual gives.

func TestReadingASingleRONUUID(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db, row := migrated(t, database, &company[types.RONUUID]{}), company[types.RONUUID]{}
		check(t, db.Create(&row).Error)
		var id types.RONUUID
		check(t, db.Model(&row).Select("id").Row().Scan(&id))
		equal(t, "ID", id, row.ID)
	})
}

func TestNullableRONUUIDInAModelWithNoOtherID(t *testing.T) {
	type Note struct {
		ID      uint
		EventID sql.Null[types.RONUUID] `gorm:"type:char(36)"`
	}
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db := migrated(t, database, &Note{})
		note := Note{EventID: sql.Null[types.RONUUID]{V: types.MustParseRONUUID("F/~~~~~~~~~~-~~~~~~~~~~"), Valid: true}}
		check(t, db.Create(&note).Error)
		wantStored(t, db, note)
	})
}

func TestTypeTagChoosesTheColumn(t *testing.T) {
	type Owner struct {
		ID types.RONUUID `gorm:"type:varchar(40)"`
	}
	type Item struct {
		ID      types.Suid
		OwnerID types.RONUUID
		Owner   Owner
	}
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db := migrated(t, database, &Item{})
		want := map[bool]string{true: "character varying", false: "varchar(40)"}[database.Engine == testdb.Postgres]
		equal(t, "the key", describeColumn(t, db, "owners", "id"), want)
		equal(t, "its foreign key", describeColumn(t, db, "items", "owner_id"), want)
	})
}

func TestSharedKeyOfAChildWhoseParentIsNotParsed(t *testing.T) {
	type Avatar struct {
		UserID types.Snowflake44 `gorm:"primaryKey" idmint:"-"`
	}
	db := use(t, testdb.New(t, testdb.SQLite).GORM(t, gorm.Config{}))
	check(t, db.AutoMigrate(&Avatar{}))
	var avatar Avatar
	check(t, db.Create(&avatar).Error)
	equal(t, "the key", avatar.UserID, 0)
}
