package gormplugin_test

import (
	"database/sql"
	"database/sql/driver"
	"testing"

	"gorm.io/gorm"

	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

func TestZeroKeyWithoutThePluginIsRefused(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db := database.GORM(t, gorm.Config{})
		testWithoutPlugin(t, db, "snowflakes", types.Snowflake44(7))
		testWithoutPlugin(t, db, "suids", types.Suid(7))
		testWithoutPlugin(t, db, "names", types.NewRONUUID())
		testWithoutPlugin(t, db, "typed", testids.UserID(7))
		testWithoutPlugin(t, db, "links", testids.LinkID(7))
		testWithoutPlugin(t, db, "events", testids.EventID(types.NewRONUUID()))
		testWithoutPlugin(t, db, "masked", orderID(t, 7))
	})
}

func testWithoutPlugin[K gormplugin.AnyKey](t *testing.T, db *gorm.DB, table string, key K) {
	db = db.Table(table).Session(&gorm.Session{})
	check(t, db.AutoMigrate(&company[K]{}))
	for _, rows := range []any{&company[K]{}, company[K]{}, &[]*company[K]{{ID: key}, {}}, &pointerKeyed[K]{ID: new(K)}, &article[K]{}} {
		err := db.Create(rows).Error
		wantErrorIs(t, err, gorm.ErrPrimaryKeyRequired)
		wantErrorText(t, err, "db.Use(gormplugin.New())")
	}
	wantErrorIs(t, db.Save(&company[K]{}).Error, gorm.ErrPrimaryKeyRequired)
	check(t, db.Session(&gorm.Session{DryRun: true}).Create(&company[K]{}).Error)
	check(t, db.Create(&company[K]{ID: key}).Error)
	equal(t, "rows of "+table, count(t, db), 1)
}

func TestZerosThatAreMeantNeedNoPlugin(t *testing.T) {
	type Root struct {
		ID types.Snowflake44 `idmint:"-"`
	}
	type Page struct {
		ID     int64
		Public types.Suid `idmint:"auto"`
		Parent types.Suid
	}
	db := testdb.New(t, testdb.SQLite).GORM(t, gorm.Config{})
	check(t, db.AutoMigrate(&Root{}, &Page{}, &seat[types.Suid]{}, &hooked[types.Suid]{}))
	check(t, db.Create(&Root{}).Error)
	check(t, db.AutoMigrate(&company[types.Token]{}))
	check(t, db.Create(&company[types.Token]{}).Error) // the plugin would not have filled it
	check(t, db.Create(&seat[types.Suid]{}).Error)
	check(t, db.Create(&Page{Public: 1}).Error)
	check(t, db.Omit("Public").Create(&Page{}).Error)
	wantErrorText(t, db.Create(&Page{}).Error, "Page.Public")
	check(t, db.Create(&hooked[types.Suid]{hook: func(m *hooked[types.Suid], _ *gorm.DB) error {
		m.ID = 7
		return nil
	}}).Error)
}

type forwarding types.Snowflake44

func (id forwarding) Value() (driver.Value, error) { return types.Snowflake44(id).Value() }
func (id *forwarding) Scan(src any) error          { return (*types.Snowflake44)(id).Scan(src) }
func (forwarding) GormDataType() string            { return types.Snowflake44(0).GormDataType() }

type embedding struct{ types.RONUUID }

func TestZeroKeyOfATypeThatImitatesAnIDIsRefused(t *testing.T) {
	type Wrapped struct{ ID embedding }
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db := migrated(t, database, &company[forwarding]{}, &Wrapped{})
		for _, row := range []any{&company[forwarding]{}, &Wrapped{}} {
			err := db.Create(row).Error
			wantErrorIs(t, err, gorm.ErrPrimaryKeyRequired)
			wantErrorText(t, err, "Snowflake44Of")
		}
		check(t, db.Create(&company[forwarding]{ID: 7}).Error)
		check(t, db.Create(&Wrapped{embedding{types.NewRONUUID()}}).Error)
	})
}

func TestDefaultTagTakesTheText(t *testing.T) {
	type Reply struct {
		ID     int64
		Code   types.ExtendedToken `idmint:"default:404"`
		State  *types.Token        `idmint:"default:Draft"`
		Link   types.Suid          `idmint:"default:123"`
		Kind   types.RONUUID       `idmint:"default:lww"`
		Status testids.Status      `idmint:"default:Open"`
		Author testids.UserID      `idmint:"default:usr_7"`
	}
	want := func(t *testing.T, r Reply) {
		t.Helper()
		equalSlices(t, []string{r.Code.String(), r.State.String(), r.Link.String(), r.Kind.String(), r.Status.String(), r.Author.String()},
			[]string{"404", "Draft", "123", "lww", "Open", "usr_7"})
	}
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db, log := migrated(t, database, &Reply{}), newSQLLog()
		created := make([]Reply, 2)
		check(t, db.Create(&created[0]).Error)
		check(t, database.GORM(t, gorm.Config{}).Create(created[1:]).Error)
		check(t, db.Exec("INSERT INTO replies (id) VALUES (99)").Error)
		var stored []Reply
		check(t, db.Find(&stored).Error)
		equal(t, "rows", len(stored), 3)
		for _, reply := range append(stored, created...) {
			want(t, reply)
		}
		given := Reply{Code: types.MustParseExtendedToken("200")}
		check(t, db.Create(&given).Error)
		equal(t, "a given value", given.Code.String(), "200")

		check(t, database.GORM(t, gorm.Config{Logger: log}).AutoMigrate(&Reply{}))
		equalSlices(t, log.starting("CREATE", "ALTER", "DROP"), nil)
	})
}

func TestBadDefaultsAreErrors(t *testing.T) {
	database := testdb.New(t, testdb.SQLite)
	type NoMember struct {
		Status testids.Status `idmint:"default:Draft"`
	}
	type NoToken struct {
		Status types.Token `idmint:"default:404"`
	}
	type Both struct {
		Status types.Token `gorm:"default:1" idmint:"default:Draft"`
	}
	type Nullable struct {
		Status sql.Null[types.Token] `idmint:"default:Draft"`
	}
	db := migrated(t, database)
	wantErrorIs(t, db.Create(&NoMember{}).Error, types.ErrRange)
	wantErrorText(t, db.Create(&Both{}).Error, "keep one")
	wantErrorText(t, db.Create(&Nullable{}).Error, "needs an ID or a pointer")
	wantErrorIs(t, database.GORM(t, gorm.Config{}).Create(&NoToken{}).Error, types.ErrSyntax)
}

func TestStringForeignKeyGetsTheColumnOfARONUUID(t *testing.T) {
	type Line struct {
		ID      int64
		BatchID *string
	}
	type Batch struct {
		ID    testids.EventID
		Lines []Line
	}
	type Receipt struct {
		ID      types.Snowflake44
		BatchID string
		Batch   Batch
	}
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db := migrated(t, database, &Batch{}, &Line{}, &Receipt{})
		receipt := Receipt{Batch: Batch{ID: types.MustParse[testids.EventID]("evt_F/~~~~~~~~~~-~~~~~~~~~~"), Lines: make([]Line, 1)}}
		check(t, db.Create(&receipt).Error)
		var stored Receipt
		check(t, db.Preload("Batch.Lines").Take(&stored).Error)
		equal(t, "the key", stored.Batch.ID, receipt.Batch.ID)
		equal(t, "lines", len(stored.Batch.Lines), 1)
		if database.Engine != testdb.SQLite {
			key := describeColumn(t, db, "batches", "id")
			equalSlices(t, []string{describeColumn(t, db, "lines", "batch_id"), describeColumn(t, db, "receipts", "batch_id")}, []string{key, key})
		}
	})
}

func TestStringForeignKeyInAModelWithNoOtherID(t *testing.T) {
	type Batch struct {
		ID types.RONUUID `gorm:"type:char(36)"`
	}
	type Note struct {
		ID      int64
		BatchID string `gorm:"type:char(36)"`
		Batch   Batch
	}
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db, note := migrated(t, database, &Note{}), Note{Batch: Batch{ID: types.NewRONUUID()}}
		check(t, db.Create(&note).Error)
		var loaded Note
		check(t, db.Preload("Batch").First(&loaded).Error)
		equal(t, "batch", loaded.Batch.ID, note.Batch.ID)
	})
}

func TestUpdateLeavesAPointerToAnIDAsItDoesAnInt64(t *testing.T) {
	db := migrated(t, testdb.New(t, testdb.SQLite)).Table("holders").Session(&gorm.Session{})
	check(t, db.AutoMigrate(&holder[types.Suid]{}))
	var row holder[types.Suid]
	check(t, db.Create(&row).Error)
	for _, unknown := range []any{gorm.Expr("5"), db.Raw("SELECT 5")} {
		check(t, db.Model(&row).Update("pointer", unknown).Error)
		equal(t, "the field after SQL", row.Pointer, nil)
	}
	for want, given := range map[types.Suid]any{6: 6, 7: uint(7), 8: int64(8)} {
		check(t, db.Model(&row).Update("pointer", given).Error)
		equal(t, "the field after an integer", *row.Pointer, want)
	}
}

func TestNullClearsAPointerToAnID(t *testing.T) {
	type Owner struct{ ID types.Snowflake44 }
	type Task struct {
		ID      types.Snowflake44
		OwnerID *types.Snowflake44
		Owner   *Owner
	}
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db := migrated(t, database, &Task{})
		for name, unlink := range map[string]func(*Task) error{
			"Delete": func(task *Task) error { return db.Model(task).Association("Owner").Delete(task.Owner) },
			"a typed nil": func(task *Task) error {
				return db.Model(task).Omit("Owner").Update("owner_id", (*types.Snowflake44)(nil)).Error
			},
			"a sql.Null": func(task *Task) error { return db.Model(task).Omit("Owner").Update("owner_id", sql.NullInt64{}).Error },
			"a reload": func(task *Task) error {
				check(t, db.Exec("UPDATE tasks SET owner_id = NULL").Error)
				return db.Take(task).Error
			},
		} {
			task := Task{Owner: &Owner{}}
			check(t, db.Create(&task).Error)
			check(t, unlink(&task))
			equal(t, "the field after "+name, task.OwnerID, nil)
			check(t, db.Omit("Owner").Save(&task).Error)
			equal(t, "linked rows after "+name, count(t, db.Model(&Task{}).Where("owner_id IS NOT NULL")), 0)
		}
	})
}
