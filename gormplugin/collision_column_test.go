package gormplugin_test

import (
	"testing"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

// published has a generated ID in a unique column that is not its key.
type published[K uint | types.RONUUID] struct {
	ID       K
	PublicID *types.Snowflake44 `gorm:"uniqueIndex;<-:create" idmint:"auto"`
	Note     string
}

func (published[K]) TableName() string { return "published" }

func TestNewIDInAUniqueColumnNeverOverwrites(t *testing.T) {
	t.Run("beside an auto-increment key", func(t *testing.T) { testdb.Each(t, testColumnCollision[uint]) })
	t.Run("beside a generated key", func(t *testing.T) { testdb.Each(t, testColumnCollision[types.RONUUID]) })
}

func testColumnCollision[K uint | types.RONUUID](t *testing.T, database testdb.Database) {
	last := types.Snowflake44(0)
	next := func() (types.Snowflake44, error) { last++; return last, nil }
	db := use(t, database.GORM(t, gorm.Config{TranslateError: true}), gormplugin.WithSnowflake44Generator(next))
	check(t, db.AutoMigrate(&published[K]{}))
	victim := published[K]{Note: "victim"}
	check(t, db.Create(&victim).Error)

	byPublicID := clause.OnConflict{Columns: []clause.Column{{Name: "public_id"}}, DoUpdates: updateNote}
	for _, conflict := range []clause.OnConflict{{UpdateAll: true}, {DoNothing: true}, byPublicID} {
		last = 0
		wantErrorIs(t, db.Clauses(conflict).Create(&[]published[K]{{Note: "first"}, {Note: "second"}}).Error, gorm.ErrDuplicatedKey)
		equal(t, "rows", count(t, db.Table("published")), 1)
		equal(t, "intact rows", count(t, db.Table("published").Where("note = 'victim'")), 1)
	}

	// An ID that the caller gives still finds its row.
	mixed := []published[K]{{Note: "new"}, {PublicID: victim.PublicID, Note: "updated"}}
	check(t, db.Clauses(byPublicID).Create(&mixed).Error)
	equal(t, "the key of the updated row", mixed[1].ID, victim.ID)
	for _, p := range mixed {
		equal(t, "rows like "+p.Note, count(t, db.Table("published").Where("id = ? AND public_id = ? AND note = ?", p.ID, p.PublicID, p.Note)), 1)
	}

	// The guard lets a stored NULL through.
	check(t, db.Exec("UPDATE published SET public_id = NULL").Error)
	older := []published[K]{{ID: victim.ID, Note: "saved"}}
	check(t, db.Save(&older).Error)
	equal(t, "saved rows", count(t, db.Table("published").Where("id = ? AND note = 'saved'", victim.ID)), 1)
}

func TestUpdateAllKeepsAStoredID(t *testing.T) {
	type Reader struct {
		ID       types.Snowflake44
		PublicID *testids.EventID `gorm:"uniqueIndex" idmint:"auto"`
		Email    string           `gorm:"size:40;uniqueIndex"`
		Note     string
	}
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db, stored := migrated(t, database, &Reader{}), []Reader{{Email: "a"}, {Email: "b"}, {Email: "c"}}
		check(t, db.Create(&stored).Error)
		check(t, db.Model(&Reader{ID: stored[2].ID}).Update("public_id", nil).Error)

		given := testids.EventID(types.NewRONUUID())
		twins := []Reader{{Email: "a", Note: "kept"}, {Email: "b", Note: "given", PublicID: &given}, {Email: "c", Note: "filled"}}
		check(t, db.Clauses(clause.OnConflict{Columns: byEmail, UpdateAll: true}).Create(&twins).Error)
		saved := []Reader{{ID: stored[0].ID, Email: "a", Note: "kept"}}
		check(t, db.Save(&saved).Error)

		equalSlices(t, []testids.EventID{*twins[0].PublicID, *saved[0].PublicID, *twins[1].PublicID},
			[]testids.EventID{*stored[0].PublicID, *stored[0].PublicID, given})
		for _, r := range twins {
			equal(t, "rows like "+r.Note, count(t, db.Table("readers").Where("id = ? AND public_id = ? AND note = ?", r.ID, r.PublicID, r.Note)), 1)
		}
	})
}
