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

// These tests upsert rows whose keys GORM then copies into other rows.

type (
	Keeper struct {
		ID     testids.UserID
		Email  string `gorm:"size:40"`
		Beasts []Beast
	}
	Beast struct {
		ID       types.RONUUID
		KeeperID testids.UserID
		Keeper   *Keeper
	}
)

var doNothing = clause.OnConflict{DoNothing: true}

// keepersWith has one keeper, and no foreign key constraint to stop a wrong key.
func keepersWith(t *testing.T, database testdb.Database, ddl ...string) (*gorm.DB, Keeper) {
	t.Helper()
	db := use(t, database.GORM(t, gorm.Config{DisableForeignKeyConstraintWhenMigrating: true}))
	check(t, db.AutoMigrate(&Keeper{}, &Beast{}))
	for _, statement := range ddl {
		check(t, db.Exec(statement).Error)
	}
	stored := Keeper{Email: "ann@x"}
	check(t, db.Create(&stored).Error)
	return db, stored
}

func TestAssociationsGetTheKeyFromAnUndeclaredIndex(t *testing.T) {
	const index = "CREATE UNIQUE INDEX by_email ON keepers "
	for engine, schemas := range map[testdb.Engine][][]string{
		testdb.SQLite: {
			{index + "(lower(email))"},
			{index + "(email COLLATE NOCASE DESC, length(email))"},
			{index + "(lower(email) ASC)\nWHERE (email <> '')"},
		},
		testdb.Postgres: {{index + "(lower(email) text_pattern_ops)"}, {index + "(lower(email) DESC, length(email)) WHERE email <> '?'"}},
		testdb.MySQL:    {{index + "((lower(email)))"}},
		testdb.MariaDB:  {{index + "(email)"}},
	} {
		for _, ddl := range schemas {
			t.Run(string(engine), func(t *testing.T) {
				db, stored := keepersWith(t, testdb.New(t, engine), ddl...)
				check(t, db.Clauses(doNothing).Create(&Keeper{Email: "Ann@X", Beasts: []Beast{{}, {}}}).Error)
				check(t, db.Create(&Beast{Keeper: &Keeper{Email: "ANN@x"}}).Error)
				check(t, db.Create(&Beast{Keeper: &Keeper{ID: 77, Email: "ANN@x"}}).Error) // a key that no row has
				equal(t, "beasts of the stored keeper", count(t, db.Table("beasts").Where("keeper_id = ?", stored.ID)), 4)
			})
		}
	}
}

func TestAssociationsNeverGetTheKeyZero(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		// No search can use an index on a column that the database fills.
		db, stored := keepersWith(t, database, "ALTER TABLE keepers ADD region integer DEFAULT 1",
			"CREATE UNIQUE INDEX by_email ON keepers (email, "+map[bool]string{true: "region", false: "(region + length(email))"}[database.Engine == testdb.MariaDB]+")")
		owner, child := Keeper{Email: stored.Email, Beasts: []Beast{{}}}, Beast{Keeper: &Keeper{Email: stored.Email}}
		for _, err := range []error{db.Clauses(doNothing).Create(&owner).Error, db.Create(&child).Error} {
			if database.Engine == testdb.MariaDB { // its RETURNING has the rows that it met
				check(t, err)
			} else {
				wantErrorIs(t, err, gorm.ErrDuplicatedKey)
				wantErrorText(t, err, "the key zero")
			}
		}
		equal(t, "beasts of another keeper", count(t, db.Table("beasts").Where("keeper_id <> ?", stored.ID)), 0)

		check(t, db.Clauses(doNothing).Create(&Keeper{Email: stored.Email, Beasts: []Beast{}}).Error)
		check(t, db.Clauses(doNothing).Omit("Beasts").Create(&Keeper{Email: stored.Email, Beasts: []Beast{{}}}).Error)
	})
}

func TestAssociationRefusesASoftDeletedRow(t *testing.T) {
	type Sticker struct {
		gormplugin.Model[types.Suid]
		Name string `gorm:"size:40;unique"`
	}
	type Story struct {
		ID       types.Snowflake44
		Stickers []Sticker `gorm:"many2many:story_stickers"`
	}
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db, bug, idea := migrated(t, database, &Story{}), Sticker{Name: "bug"}, Sticker{Name: "idea"}
		check(t, db.Create([]*Sticker{&bug, &idea}).Error)
		check(t, db.Delete(&bug).Error)

		story := Story{Stickers: []Sticker{{Name: "idea"}, {Name: "bug"}, {Name: "new"}}}
		for range 2 { // a retry must not take the deleted row's key for a given one
			err := db.Create(&story).Error
			wantErrorIs(t, err, gorm.ErrDuplicatedKey)
			wantErrorText(t, err, "soft-deleted")
		}
		equal(t, "stories", count(t, db.Table("stories")), 0)
		check(t, db.Create(&Story{Stickers: []Sticker{bug, {Name: "idea"}}}).Error) // the caller chose the deleted row

		check(t, db.Unscoped().Model(&bug).Update("deleted_at", nil).Error)
		check(t, db.Create(&story).Error)
		equal(t, "stickers", db.Model(&story).Association("Stickers").Count(), 3)
	})
}
