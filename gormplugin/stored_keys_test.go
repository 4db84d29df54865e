package gormplugin_test

import (
	"testing"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/types"
)

// These tests upsert into tables that are not what their models say, or that
// offer more than one row to adopt.

type Member struct {
	ID    types.Snowflake44
	Login string `gorm:"size:40"`
	Email string `gorm:"size:40"`
	Note  string
}

var updateNote = clause.AssignmentColumns([]string{"note"})

func membersWith(t *testing.T, database testdb.Database, ddl ...string) *gorm.DB {
	t.Helper()
	db := migrated(t, database, &Member{})
	for _, statement := range ddl {
		check(t, db.Exec(statement).Error)
	}
	check(t, db.Create(&[]Member{{ID: 1, Login: "alice", Email: "a@x"}, {ID: 2, Login: "bob", Email: "b@x"}}).Error)
	return db
}

// wantNoteAt checks that each struct has the key of the row that got its note.
func wantNoteAt(t *testing.T, db *gorm.DB, members ...Member) {
	t.Helper()
	for _, m := range members {
		var ids []types.Snowflake44
		check(t, db.Model(&Member{}).Where("note = ?", m.Note).Pluck("id", &ids).Error)
		equalSlices(t, ids, []types.Snowflake44{m.ID})
	}
}

func TestUpsertThatMatchesTwoRowsTakesTheUpdatedOne(t *testing.T) {
	for name, indexes := range map[string][]string{
		"login first": {"CREATE UNIQUE INDEX by_login ON members (login)", "CREATE UNIQUE INDEX by_email ON members (email)"},
		"email first": {"CREATE UNIQUE INDEX by_email ON members (email)", "CREATE UNIQUE INDEX by_login ON members (login)"},
	} {
		t.Run(name, func(t *testing.T) {
			testdb.Each(t, func(t *testing.T, database testdb.Database) {
				db := membersWith(t, database, indexes...)
				conflicts := map[string]clause.OnConflict{"columns": {Columns: byEmail, DoUpdates: updateNote}}
				switch database.Engine {
				case testdb.Postgres:
					check(t, db.Exec("ALTER TABLE members ADD CONSTRAINT one_email UNIQUE USING INDEX by_email").Error)
					conflicts["constraint"] = clause.OnConflict{OnConstraint: "one_email", DoUpdates: updateNote}
				case testdb.SQLite:
					conflicts["any index"] = clause.OnConflict{DoUpdates: updateNote}
				}
				for name, conflict := range conflicts {
					members := []Member{{Login: "alice", Email: "b@x", Note: name}, {Login: name, Email: name, Note: "new " + name}}
					check(t, db.Clauses(conflict).Create(&members).Error)
					wantNoteAt(t, db, members...)
				}
			})
		})
	}
}

func TestUpsertWithTheKeyOfOneRowAndTheEmailOfAnother(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db := membersWith(t, database, "CREATE UNIQUE INDEX by_email ON members (email)")
		m := Member{ID: 1, Email: "b@x", Note: "updated"}
		check(t, db.Clauses(clause.OnConflict{Columns: byEmail, DoUpdates: updateNote}).Create(&m).Error)
		wantNoteAt(t, db, m)
	})
}

func TestUpsertOnAnExpressionIndex(t *testing.T) {
	for _, engine := range []testdb.Engine{testdb.SQLite, testdb.Postgres} {
		t.Run(string(engine), func(t *testing.T) {
			db := membersWith(t, testdb.New(t, engine), "CREATE UNIQUE INDEX by_email ON members (lower(email))")
			members := []Member{{Email: "B@X", Note: "b"}, {Email: "c@x", Note: "c"}, {Email: "A@x", Note: "a"}}
			target := []clause.Column{{Name: "lower(email)", Raw: true}}
			check(t, db.Clauses(clause.OnConflict{Columns: target, DoUpdates: updateNote}).Create(&members).Error)
			wantNoteAt(t, db, members...)

			unnamed := Member{Email: "B@x"}
			check(t, db.Clauses(clause.OnConflict{DoNothing: true}).Create(&unnamed).Error)
			equal(t, "the key, when neither the clause nor the model has the expression", unnamed.ID, 2)
		})
	}
}

func TestUpsertOnADeclaredExpressionIndex(t *testing.T) {
	type Login struct {
		ID   types.RONUUID
		Name string `gorm:"size:40;uniqueIndex:by_name,expression:(trim(name))"`
	}
	for _, engine := range []testdb.Engine{testdb.SQLite, testdb.Postgres, testdb.MySQL} { // MariaDB has no such index
		t.Run(string(engine), func(t *testing.T) {
			db, stored, twin := migrated(t, testdb.New(t, engine), &Login{}), Login{Name: "ann"}, Login{Name: " ann"}
			check(t, db.Create(&[]*Login{{Name: "other"}, &stored}).Error)
			check(t, db.Clauses(clause.OnConflict{DoNothing: true}).Create(&twin).Error)
			equal(t, "the key", twin.ID, stored.ID)
		})
	}
}

func TestUpsertBesideAPartialIndex(t *testing.T) {
	for _, engine := range []testdb.Engine{testdb.SQLite, testdb.Postgres} {
		t.Run(string(engine), func(t *testing.T) {
			db := membersWith(t, testdb.New(t, engine), "CREATE UNIQUE INDEX by_email ON members (email) WHERE login <> ''")
			members := []Member{{ID: 7, Email: "a@x", Note: "outside"}, {ID: 8, Login: "robert", Email: "b@x", Note: "inside"}}
			inIndex := clause.Where{Exprs: []clause.Expression{gorm.Expr("login <> ''")}}
			check(t, db.Clauses(clause.OnConflict{Columns: byEmail, TargetWhere: inIndex, DoUpdates: updateNote}).Create(&members).Error)
			wantNoteAt(t, db, members...)
		})
	}
}

var finerThanAnyColumn = time.Date(2026, time.January, 2, 3, 4, 5, 987654321, time.UTC)

func TestUpsertWithARoundedTimeInTheKey(t *testing.T) {
	type Reading struct {
		ID types.Snowflake44 `gorm:"primaryKey" idmint:"auto"`
		At time.Time         `gorm:"primaryKey;precision:3"`
	}
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db := migrated(t, database, &Reading{})
		readings := []Reading{{ID: 77, At: finerThanAnyColumn}, {At: finerThanAnyColumn}, {At: finerThanAnyColumn}}
		for range 2 {
			check(t, db.Clauses(clause.OnConflict{DoNothing: true}).Create(&readings).Error)
			var stored []types.Snowflake44
			check(t, db.Model(&Reading{}).Order("id").Pluck("id", &stored).Error)
			equalSlices(t, stored, []types.Snowflake44{77, readings[1].ID, readings[2].ID})
		}
	})
}

func TestUpsertWithRoundedValuesInAUniqueIndex(t *testing.T) {
	type Price struct {
		ID     types.Snowflake44
		Day    time.Time `gorm:"uniqueIndex:once;type:date"`
		Amount float64   `gorm:"uniqueIndex:once;type:decimal(6,2)"`
	}
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db, price := migrated(t, database, &Price{}), Price{Day: finerThanAnyColumn, Amount: 1.2371}
		stored, twin := price, price
		check(t, db.Create(&stored).Error)
		check(t, db.Clauses(clause.OnConflict{DoNothing: true}).Create(&twin).Error)
		equal(t, "the key", twin.ID, stored.ID)
	})
}

func TestUpsertOfARowOutsideOrInsideAPartialIndex(t *testing.T) {
	for _, engine := range []testdb.Engine{testdb.SQLite, testdb.Postgres} {
		t.Run(string(engine), func(t *testing.T) {
			db := membersWith(t, testdb.New(t, engine), "CREATE UNIQUE INDEX by_email ON members (email) WHERE note <> 'gone'",
				"CREATE UNIQUE INDEX by_login ON members (login)")
			check(t, db.Create(&Member{ID: 3, Login: "former", Email: "b@x", Note: "gone"}).Error)

			outside := Member{Login: "former", Email: "b@x", Note: "gone"}
			check(t, db.Clauses(clause.OnConflict{DoNothing: true}).Create(&outside).Error)
			equal(t, "the key of the row outside", outside.ID, 3)

			inside := Member{ID: 3, Login: "new", Email: "b@x"}
			inIndex := clause.Where{Exprs: []clause.Expression{gorm.Expr("note <> 'gone'")}}
			check(t, db.Clauses(clause.OnConflict{Columns: byEmail, TargetWhere: inIndex, DoNothing: true}).Create(&inside).Error)
			equal(t, "the key of the row inside", inside.ID, 2)
		})
	}
}

// The conflict on the email settles the row before its key is looked at.
func TestCollidingKeyIsNotTakenForTheUpsertedRow(t *testing.T) {
	for _, engine := range []testdb.Engine{testdb.SQLite, testdb.Postgres} {
		t.Run(string(engine), func(t *testing.T) {
			database := testdb.New(t, engine)
			membersWith(t, database, "CREATE UNIQUE INDEX by_email ON members (email)")
			keyOfBob := func() (types.Snowflake44, error) { return 2, nil }
			db := use(t, database.GORM(t, gorm.Config{}), gormplugin.WithSnowflake44Generator(keyOfBob))
			for _, conflict := range []clause.OnConflict{{Columns: byEmail, DoUpdates: updateNote}, {Columns: byEmail, DoNothing: true}} {
				alice, asMap := Member{Email: "a@x"}, map[string]any{"email": "a@x", "note": ""}
				check(t, db.Clauses(conflict).Create(&alice).Error)
				check(t, db.Model(&Member{}).Clauses(conflict).Create(asMap).Error)
				equalSlices(t, []any{alice.ID, asMap["id"]}, []any{types.Snowflake44(1), types.Snowflake44(1)})
			}
		})
	}
}

func TestUpsertOnAnIndexThatNoSearchCanUse(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db := membersWith(t, database, "ALTER TABLE members ADD region integer DEFAULT 1", "CREATE UNIQUE INDEX by_email ON members (email, region)")
		target := []clause.Column{{Name: "email"}, {Name: "region"}}
		members := []Member{{Email: "b@x", Note: "b"}, {Email: "c@x", Note: "c"}}
		check(t, db.Clauses(clause.OnConflict{Columns: target, DoUpdates: updateNote}).Create(&members).Error)
		if database.Engine == testdb.MySQL {
			equal(t, "the key, with no RETURNING", members[0].ID, 0)
			members = members[1:]
		}
		wantNoteAt(t, db, members...)
	})
}

func TestFailedUpsertLeavesGivenKeysAlone(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		membersWith(t, database, "CREATE UNIQUE INDEX by_email ON members (email)")
		keyOfAlice := func() (types.Snowflake44, error) { return 1, nil }
		db := use(t, database.GORM(t, gorm.Config{}), gormplugin.WithSnowflake44Generator(keyOfAlice))
		members := []Member{{ID: 50, Email: "b@x"}, {Email: "c@x"}}
		wantErrorIs(t, db.Clauses(clause.OnConflict{DoNothing: true}).Create(&members).Error, gorm.ErrDuplicatedKey)
		equalSlices(t, []types.Snowflake44{members[0].ID, members[1].ID}, []types.Snowflake44{50, 0})
	})
}

func TestDoNothingCountsOnlyInsertedRows(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db := membersWith(t, database, uniqueEmails)
		members := []Member{{Email: "b@x"}, {Email: "c@x", Note: "new"}, {Email: "c@x", Note: "new"}, {Email: "a@x"}}
		result := db.Clauses(doNothing).Create(&members)
		check(t, result.Error)
		equal(t, "inserted rows", result.RowsAffected, 1)
		equalSlices(t, []types.Snowflake44{members[0].ID, members[3].ID}, []types.Snowflake44{2, 1})
		wantNoteAt(t, db, members[1:3]...)
		equal(t, "inserted twins", db.Clauses(doNothing).Create(&Member{Email: "a@x"}).RowsAffected, 0)
	})
}
