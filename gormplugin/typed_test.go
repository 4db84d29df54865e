package gormplugin_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

func orderID(t *testing.T, stored int64) testids.OrderID {
	t.Helper()
	id, err := types.FromInt64[testids.OrderID](stored)
	check(t, err)
	return id
}

func TestTableChangesToATypedKeyWithNoMigration(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db := migrated(t, database)
		testChangeOfType(t, db, "typed", testids.UserID.Untyped)
		testChangeOfType(t, db, "masked", testids.OrderID.Untyped)
		testChangeOfType(t, db, "links", testids.LinkID.Untyped)
		testChangeOfType(t, db, "events", testids.EventID.Untyped)
	})
}

func testChangeOfType[Typed, Plain gormplugin.AnyKey](t *testing.T, db *gorm.DB, table string, plain func(Typed) Plain) {
	log := newSQLLog()
	db = db.Table(table).Session(&gorm.Session{})
	check(t, db.AutoMigrate(&company[Plain]{}))
	old, added := company[Plain]{Name: "old"}, company[Typed]{Name: "added"}
	check(t, db.Create(&old).Error)

	check(t, db.Session(&gorm.Session{Logger: log}).AutoMigrate(&company[Typed]{}))
	equalSlices(t, log.starting("CREATE", "ALTER", "DROP"), nil)
	check(t, db.Create(&added).Error)
	var all []company[Typed]
	check(t, db.Order("id").Find(&all).Error)
	equal(t, "rows", len(all), 2)
	equal(t, "the old key", plain(all[0].ID), old.ID)
	equal(t, "the new row", all[1], added)
}

func TestTypedIDsInTaggedColumns(t *testing.T) {
	type Share struct {
		ID     int64
		Public testids.OrderID  `idmint:"auto"`
		Link   *testids.LinkID  `idmint:"auto"`
		Event  *testids.EventID `idmint:"auto"`
	}
	db := migrated(t, testdb.New(t, testdb.SQLite), &Share{})
	var share, stored Share
	check(t, db.Create(&share).Error)
	check(t, db.Where("public = ? AND link = ? AND event = ?", share.Public, share.Link, share.Event).Take(&stored).Error)
	equal(t, "an ID is zero", stored.Public.IsZero() || stored.Link.IsZero() || stored.Event.IsZero(), false)
}

func TestFaultyEntityIsRefused(t *testing.T) {
	db := migrated(t, testdb.New(t, testdb.SQLite), &company[testids.BadPrefixID]{}, &pet[types.Snowflake44]{})
	wantErrorText(t, db.Create(&company[testids.BadPrefixID]{}).Error, "BadPrefix")
	wantErrorText(t, db.Create(&company[testids.NoMaskID]{}).Error, "NoMask")
	wantErrorText(t, db.Table("pets").Create(&struct {
		ID     types.Snowflake44
		UserID *testids.BadPrefixID
	}{}).Error, "BadPrefix")
	_, err := gormplugin.NewID[testids.BadPrefixID](db)
	wantErrorText(t, err, "BadPrefix")
	equal(t, "rows", count(t, db.Table("companies"))+count(t, db.Table("pets")), 0)
}

func TestForeignKeyOfAnotherEntityIsRefused(t *testing.T) {
	db := migrated(t, testdb.New(t, testdb.SQLite))
	wantErrorText(t, db.Create(&remarked[testids.UserID, testids.TeamID]{}).Error, "cannot hold the ID")
	t.Run("a plain one", testForeignKey[testids.UserID, types.Snowflake44])
	t.Run("a masked one of the same entity", testForeignKey[testids.UserID, types.Masked[testids.User]])
}

func TestNewID(t *testing.T) {
	database := testdb.New(t, testdb.SQLite)
	_, err := gormplugin.NewID[testids.UserID](database.GORM(t, gorm.Config{}))
	wantErrorText(t, err, "db.Use")

	plugin := gormplugin.New(gormplugin.WithSuidShard(2), gormplugin.WithUUIDv7(),
		gormplugin.WithSnowflake44Generator(func() (types.Snowflake44, error) { return 42, nil }))
	db := database.GORM(t, gorm.Config{Plugins: map[string]gorm.Plugin{"any name": plugin}})
	poolOf(t, db).SetMaxOpenConns(1)
	check(t, impatient(t, db).Transaction(func(tx *gorm.DB) error {
		link, err := gormplugin.NewID[testids.LinkID](tx)
		equal(t, "shard", link.Untyped().Shard(), 2)
		return err
	}))
	order, err := gormplugin.NewID[testids.OrderID](db)
	check(t, err)
	equal(t, "the stored key", order.Untyped(), 42)
	event, err := gormplugin.NewID[testids.EventID](db)
	check(t, err)
	equal(t, "origin", event.Untyped().OriginWord(), types.NewRONUUID().OriginWord())
	v7, err := gormplugin.NewID[uuid.UUID](db)
	check(t, err)
	equal(t, "version", v7.Version(), 7)

	_, err = gormplugin.NewID[testids.Status](db)
	wantErrorText(t, err, "not a generated ID")
	_, err = gormplugin.NewID[int64](db)
	wantErrorText(t, err, "not a generated ID")
}

func TestNilDatabaseIsAnError(t *testing.T) {
	plugin := gormplugin.New(gormplugin.WithSuidShard(0))
	for _, db := range []*gorm.DB{nil, {}} {
		wantErrorIs(t, plugin.Initialize(db), gorm.ErrInvalidDB)
		wantErrorIs(t, plugin.AdvanceSuidsPast(db, &company[types.Suid]{}), gorm.ErrInvalidDB)
		_, err := gormplugin.NewID[types.Suid](db)
		wantErrorIs(t, err, gorm.ErrInvalidDB)
		_, err = gormplugin.NewID[testids.UserID](db)
		wantErrorIs(t, err, gorm.ErrInvalidDB)
	}
}

func TestErrorsHideAMaskedInteger(t *testing.T) {
	const stored = 2100917226765523696
	type model = company[testids.OrderID]
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db := use(t, database.GORM(t, gorm.Config{TranslateError: true}),
			gormplugin.WithSnowflake44Generator(func() (types.Snowflake44, error) { return stored, nil }))
		check(t, db.AutoMigrate(&model{}))
		check(t, db.Create(&model{}).Error)
		for name, err := range map[string]error{
			"a collision":             db.Save(&[]model{{Name: "second"}}).Error,
			"digits in a condition":   db.Take(&model{}, fmt.Sprint(stored)).Error,
			"digits in a map":         db.Model(&model{}).Create(map[string]any{"id": fmt.Sprint(stored)}).Error,
			"another entity's column": db.Take(&company[testids.UserID]{}, orderID(t, stored)).Error,
		} {
			if err == nil || strings.Contains(fmt.Sprintf("%v %+[1]v %#[1]v", err), fmt.Sprint(stored)) {
				t.Errorf("%s: got the error %v", name, err)
			}
		}
	})
}
