package gormplugin_test

import (
	"database/sql"
	"testing"

	"github.com/google/uuid"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/types"
)

func migrated(t *testing.T, database testdb.Database, models ...any) *gorm.DB {
	t.Helper()
	db := use(t, database.GORM(t, gorm.Config{TranslateError: true}), gormplugin.WithSuidShard(0))
	check(t, db.AutoMigrate(models...))
	return db
}

// wantStored checks that the table has exactly one row, and that it equals want.
func wantStored[M comparable](t *testing.T, db *gorm.DB, want M) {
	t.Helper()
	var stored []M
	check(t, db.Find(&stored).Error)
	equalSlices(t, stored, []M{want})
}

func TestAutoTagOnColumnsThatAreNoKey(t *testing.T) {
	type Invoice struct {
		ID       uint
		Number   string        `gorm:"size:20;unique"`
		PublicID types.Suid    `idmint:"auto"`
		Trace    types.RONUUID `idmint:"auto"`
		Plain    int64         `idmint:"auto"`
		Untagged types.Snowflake44
	}
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db, invoice := migrated(t, database, &Invoice{}), Invoice{Number: "A1"}
		check(t, db.Create(&invoice).Error)
		equal(t, "ID", invoice.ID, 1)
		equal(t, "PublicID", invoice.PublicID.IsZero(), false)
		equal(t, "Trace", invoice.Trace.IsZero(), false)
		equal(t, "Plain is a Snowflake44 of this century", types.Snowflake44(invoice.Plain).Time().Year() > 2000, true)
		equal(t, "Untagged", invoice.Untagged, 0)
		wantStored(t, db, invoice)

		again := Invoice{Number: "A1"}
		check(t, db.Clauses(clause.OnConflict{DoNothing: true}).Create(&again).Error)
		equal(t, "after an upsert", again, invoice)

		unselected := Invoice{Number: "A2"}
		check(t, db.Select("Number").Create(&unselected).Error)
		equal(t, "a column that is not selected", unselected.PublicID, 0)
	})
}

func TestAutoTagOnAPartOfACompositeKey(t *testing.T) {
	type Entry struct {
		Tenant types.Token `gorm:"primaryKey"`
		ID     types.Suid  `gorm:"primaryKey" idmint:"auto"`
		Slug   string      `gorm:"size:20;uniqueIndex"`
	}
	acme := types.MustParseToken("Acme")
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db, entry := migrated(t, database, &Entry{}), Entry{Tenant: acme, Slug: "a"}
		check(t, db.Create(&entry).Error)
		equal(t, "ID", entry.ID.IsZero(), false)

		twins := []Entry{{Tenant: acme, Slug: "a"}, {Tenant: acme, Slug: "a"}}
		check(t, db.Clauses(clause.OnConflict{DoNothing: true}).Create(&twins).Error)
		equalSlices(t, twins, []Entry{entry, entry})

		colliding := use(t, database.GORM(t, gorm.Config{TranslateError: true}), gormplugin.WithSuidSource(oneBlock(entry.ID)))
		wantErrorIs(t, colliding.Save(&[]Entry{{Tenant: acme, Slug: "b"}}).Error, gorm.ErrDuplicatedKey)
		wantStored(t, db, entry)
	})
}

func TestAutoTagOnAPlainInt64Key(t *testing.T) {
	type Legacy struct {
		ID int64 `gorm:"autoIncrement:false" idmint:"auto"`
	}
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db, columns := migrated(t, database, &Legacy{}), map[string]any{}
		check(t, db.Model(&Legacy{}).Create(columns).Error)
		wantStored(t, db, Legacy{columns["id"].(int64)})
		rows := []Legacy{{}, {}}
		check(t, db.Save(&rows).Error)
		equal(t, "rows", count(t, db.Model(&Legacy{}).Where("id IN ?", []int64{rows[0].ID, rows[1].ID})), 2)
	})
}

func TestJoinTableWithItsOwnKey(t *testing.T) {
	type Course struct{ ID types.Suid }
	type Student struct {
		ID      types.Snowflake44
		Courses []Course `gorm:"many2many:enrolments"`
	}
	type Enrolment struct {
		ID        types.RONUUID     `gorm:"primaryKey"`
		StudentID types.Snowflake44 `gorm:"uniqueIndex:once"`
		CourseID  types.Suid        `gorm:"uniqueIndex:once"`
	}
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db := migrated(t, database)
		check(t, db.SetupJoinTable(&Student{}, "Courses", &Enrolment{}))
		check(t, db.AutoMigrate(&Student{}))
		student := Student{Courses: []Course{{}, {}}}
		check(t, db.Create(&student).Error)
		check(t, db.Save(&student).Error)
		equal(t, "enrolments", count(t, db.Model(&Enrolment{}).Where("student_id = ? AND id <> ?", student.ID, types.RONUUID{})), 2)
	})
}

func TestFieldsThatAreLeftAlone(t *testing.T) {
	type OptedOut struct {
		ID types.Snowflake44 `idmint:"-"`
	}
	type EmptyToken struct {
		ID types.Token `idmint:"-"`
	}
	type WithDefault struct {
		ID   types.Snowflake44 `gorm:"default:(42)"`
		Name string
	}
	type ForeignUUID struct{ ID uuid.UUID }
	db := migrated(t, testdb.New(t, testdb.SQLite), &OptedOut{}, &EmptyToken{}, &WithDefault{}, &ForeignUUID{})
	for _, model := range []any{&OptedOut{}, &EmptyToken{}, &WithDefault{}, &ForeignUUID{}} {
		check(t, db.Create(model).Error)
	}
	wantStored(t, db, OptedOut{})
	wantStored(t, db, EmptyToken{})
	wantStored(t, db, WithDefault{ID: 42})
	wantStored(t, db, ForeignUUID{})
}

func TestBadTagsAreErrors(t *testing.T) {
	db := migrated(t, testdb.New(t, testdb.SQLite)).Table("unused").Session(&gorm.Session{})
	for _, c := range []struct {
		want  string
		model any
	}{
		{"misspelt", &struct {
			ID types.Suid `idmint:"atuo"`
		}{}},
		{"misspelt", &struct {
			ID types.Suid `idmint:""`
		}{}},
		{"misspelt", &struct {
			ID types.Suid `IDMint:"auto"`
		}{}},
		{"misspelt", &struct {
			ID types.Suid `gorm:"idmint:auto"`
		}{}},
		{"chosen, not generated", &struct {
			ID types.Token `idmint:"auto"`
		}{}},
		{"not a string", &struct {
			ID string `idmint:"auto"`
		}{}},
		{"not a sql.Null", &struct {
			Ref sql.Null[types.Suid] `idmint:"auto"`
		}{}},
		{"the autoIncrement tag", &struct {
			ID types.Snowflake44 `gorm:"autoIncrement"`
		}{}},
		{"autoIncrement:false", &struct {
			ID int64 `idmint:"auto"`
		}{}},
		{"a default both fill it", &struct {
			Ref types.Suid `gorm:"default:1" idmint:"auto"`
		}{}},
		{"a column that GORM inserts", &struct {
			Ref types.Suid `gorm:"-" idmint:"auto"`
		}{}},
		{"WithUUIDv7", &struct {
			Ref uuid.UUID `idmint:"auto"`
		}{}},
	} {
		wantErrorText(t, db.Create(c.model).Error, c.want)
	}
}

func TestEmbeddedKeys(t *testing.T) {
	type Base struct{ ID types.RONUUID }
	type ByPointer struct {
		*Base
		Name string
	}
	type Prefixed struct {
		Key struct {
			Value types.Suid `gorm:"primaryKey"`
		} `gorm:"embedded;embeddedPrefix:key_"`
	}
	type Shadowing struct {
		gorm.Model
		ID types.Snowflake44 `gorm:"primaryKey"`
	}
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db := migrated(t, database, &ByPointer{}, &Prefixed{}, &Shadowing{})
		var byPointer ByPointer
		var prefixed Prefixed
		shadowing := make([]Shadowing, 2)
		check(t, db.Create(&byPointer).Error)
		check(t, db.Create(&prefixed).Error)
		check(t, db.Create(&shadowing).Error)
		check(t, db.First(&ByPointer{}, byPointer.ID).Error)
		check(t, db.First(&Shadowing{}, shadowing[1].ID).Error)
		equal(t, "the prefixed key is zero", prefixed.Key.Value.IsZero(), false)
		wantStored(t, db, prefixed)
	})
}
