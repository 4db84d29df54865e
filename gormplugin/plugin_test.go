package gormplugin_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/sqlx"
	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/types"
)

// hooked runs a test's own BeforeCreate.
type hooked[K gormplugin.AnyKey] struct {
	ID   K
	Name string
	hook func(*hooked[K], *gorm.DB) error
}

func (hooked[K]) TableName() string { return "hooked" }

func (h *hooked[K]) BeforeCreate(tx *gorm.DB) error { return h.hook(h, tx) }

func TestHooksSeeTheKeyAndMayReplaceIt(t *testing.T) {
	type model = hooked[types.Snowflake44]
	for _, config := range []gorm.Config{{}, {SkipDefaultTransaction: true}} {
		db := use(t, testdb.New(t, testdb.SQLite).GORM(t, config))
		check(t, db.AutoMigrate(&model{}))
		replace := func(m *model, _ *gorm.DB) error {
			equal(t, "the hook sees a zero key", m.ID.IsZero(), false)
			m.ID = 7
			return nil
		}
		check(t, db.Create(&model{Name: "first", hook: replace}).Error)
		// A hook's key is not the plugin's, so Save may update that row.
		check(t, db.Save(&[]model{{Name: "second", hook: replace}}).Error)
		equal(t, "rows", count(t, db.Table("hooked").Where("id = 7 AND name = 'second'")), 1)

		refused := model{hook: func(*model, *gorm.DB) error { return errRollBack }}
		wantErrorIs(t, db.Create(&refused).Error, errRollBack)
		equal(t, "the key of a refused row", refused.ID, 0)
	}
}

func TestAConflictClauseFromAHookIsGuarded(t *testing.T) {
	type model = hooked[types.Snowflake44]
	db := testdb.New(t, testdb.SQLite).GORM(t, gorm.Config{TranslateError: true})
	use(t, db, gormplugin.WithSnowflake44Generator(func() (types.Snowflake44, error) { return 5, nil }))
	check(t, db.AutoMigrate(&model{}))
	upsert := func(_ *model, tx *gorm.DB) error {
		tx.Statement.AddClause(clause.OnConflict{UpdateAll: true})
		return nil
	}
	check(t, db.Create(&model{Name: "first", hook: upsert}).Error)
	wantErrorIs(t, db.Create(&model{Name: "second", hook: upsert}).Error, gorm.ErrDuplicatedKey)
}

func TestCollisionIsFoundWhateverOtherCallbacksDoToTheStatement(t *testing.T) {
	database := testdb.New(t, testdb.SQLite)
	plain, db := membersWith(t, database), collidingWithAlice(t, database)
	check(t, db.Callback().Create().Before("gorm:create").Register("meddle", func(db *gorm.DB) {
		db.Statement.AddVar(new(strings.Builder), 1)
		db.Statement.Vars, db.Statement.Context = db.Statement.Vars[:0], t.Context()
	}))
	wantErrorText(t, db.Save(&[]Member{{Note: "intruder"}}).Error, "UNIQUE")
	equal(t, "intact rows", count(t, plain.Table("members").Where("login = 'alice'")), 1)
}

func TestNewKeysAreKnownInManyUnfinishedInserts(t *testing.T) {
	type model = hooked[types.Snowflake44]
	db := migrated(t, testdb.New(t, testdb.SQLite), &model{})
	models, depth := make([]model, 200), 0
	for i := range models {
		models[i].hook = func(_ *model, tx *gorm.DB) error {
			if depth++; depth == len(models) {
				return errRollBack
			}
			return tx.Create(&models[depth]).Error
		}
	}
	wantErrorIs(t, db.Create(&models[0]).Error, errRollBack)
	for _, m := range models {
		equal(t, "the key of a refused row", m.ID, 0)
	}
}

func TestTokenKeyMayComeFromAHook(t *testing.T) {
	type model = hooked[types.Token]
	db := migrated(t, testdb.New(t, testdb.SQLite), &model{})
	fromName := func(m *model, _ *gorm.DB) (err error) {
		m.ID, err = types.ParseToken(m.Name)
		return err
	}
	check(t, db.Create(&model{Name: "Admin", hook: fromName}).Error)
	err := db.Create(&[]model{{Name: "Guest", hook: fromName}, {Name: "", hook: fromName}}).Error
	wantErrorIs(t, err, gorm.ErrPrimaryKeyRequired)
	wantErrorText(t, err, "a Token is chosen")
	equal(t, "rows", count(t, db.Table("hooked")), 1)
}

func TestInvalidKeyIsNotStored(t *testing.T) {
	db := migrated(t, testdb.New(t, testdb.SQLite), &company[types.Token]{})
	wantErrorIs(t, db.Create(&company[types.Token]{ID: -1}).Error, types.ErrRange)
}

func TestSuidKeyNeedsASource(t *testing.T) {
	db := use(t, testdb.New(t, testdb.SQLite).GORM(t, gorm.Config{}))
	check(t, db.AutoMigrate(&company[types.Suid]{}))
	wantErrorText(t, db.Create(&company[types.Suid]{}).Error, "WithSuidShard")
	check(t, db.Create(&company[types.Suid]{ID: 1091}).Error)
}

func TestSuidSourceInAnotherDatabase(t *testing.T) {
	store, err := sqlx.CreateSuidStore(t.Context(), testdb.New(t, testdb.SQLite).Open(t), sqlx.SQLite, 2)
	check(t, err)
	db := use(t, testdb.New(t, testdb.SQLite).GORM(t, gorm.Config{}), gormplugin.WithSuidSource(store))
	check(t, db.AutoMigrate(&company[types.Suid]{}))
	var row company[types.Suid]
	check(t, db.Transaction(func(tx *gorm.DB) error { return tx.Create(&row).Error }))
	equal(t, "shard", row.ID.Shard(), 2)
	wantStored(t, db, row)
}

func TestFailingGeneratorStoresNothing(t *testing.T) {
	errOutOfIDs := errors.New("out of IDs")
	for want, generatorErr := range map[string]error{"out of IDs": errOutOfIDs, "returned a zero": nil} {
		next := func() (types.RONUUID, error) { return types.RONUUID{}, generatorErr }
		db := use(t, testdb.New(t, testdb.SQLite).GORM(t, gorm.Config{}), gormplugin.WithRONUUIDGenerator(next))
		check(t, db.AutoMigrate(&company[types.RONUUID]{}))
		wantErrorText(t, db.Create(&company[types.RONUUID]{}).Error, want)
		equal(t, "rows", count(t, db.Table("companies")), 0)
	}
}

func TestUseReportsBadOptions(t *testing.T) {
	next := func() (types.Snowflake44, error) { return 1, nil }
	for want, options := range map[string][]gormplugin.Option{
		"shard":                               {gormplugin.WithSuidShard(4)},
		"keep one":                            {gormplugin.WithSnowflakeLease(), gormplugin.WithSnowflake44Generator(next)},
		"WithoutLease and WithSnowflakeLease": {gormplugin.WithoutLease(), gormplugin.WithSnowflakeLease()},
		"WithIDDatabase is nil":               {gormplugin.WithIDDatabase(nil, sqlx.SQLite)},
		"unsupported dialect":                 {gormplugin.WithIDDatabase(testdb.New(t, testdb.SQLite).Open(t), "oracle")},
		"dialect given to WithIDDatabase":     {gormplugin.WithIDDatabase(testdb.New(t, testdb.SQLite).Open(t), sqlx.Postgres)},
		"WithSuidSource is nil":               {gormplugin.WithSuidSource(nil)},
		"WithRONUUIDGenerator is nil":         {gormplugin.WithRONUUIDGenerator(nil)},
	} {
		wantErrorText(t, testdb.New(t, testdb.SQLite).GORM(t, gorm.Config{}).Use(gormplugin.New(options...)), want)
	}
}

func TestPluginOnASecondDatabase(t *testing.T) {
	open := func() *gorm.DB { return testdb.New(t, testdb.SQLite).GORM(t, gorm.Config{}) }
	stateless, stateful, db := gormplugin.New(), gormplugin.New(gormplugin.WithSuidShard(0)), open()
	check(t, db.Use(stateless))
	check(t, open().Use(stateless))
	wantErrorIs(t, stateless.Initialize(db), gorm.ErrRegistered)
	check(t, open().Use(stateful))
	wantErrorText(t, open().Use(stateful), "call New for each database")
}

// dbresolver opens its replicas in this way.
func TestPluginInACopiedConfigUsesTheOriginalsDatabase(t *testing.T) {
	first := use(t, testdb.New(t, testdb.SQLite).GORM(t, gorm.Config{}), gormplugin.WithSuidShard(0))
	second := testdb.New(t, testdb.SQLite).GORM(t, *first.Config)
	var here, there company[types.Suid]
	check(t, errors.Join(first.AutoMigrate(&here), second.AutoMigrate(&there)))
	check(t, first.Create(&here).Error)
	check(t, second.Transaction(func(tx *gorm.DB) error { return tx.Create(&there).Error }))
	equal(t, "the second ID follows", there.ID > here.ID, true)
	equalSlices(t, idmintTables(t, second), nil)
}

func TestConfigThatOpensADatabaseAgain(t *testing.T) {
	config := &gorm.Config{Plugins: map[string]gorm.Plugin{"ids": gormplugin.New()}}
	for range 2 {
		database, row := testdb.New(t, testdb.SQLite), leased{}
		db, err := gorm.Open(database.Dialector(database.Open(t)), config)
		check(t, err)
		check(t, db.AutoMigrate(&row))
		check(t, db.Create(&row).Error)
		wantLeased(t, db, row.ID)
		check(t, poolOf(t, db).Close())
	}
}

func TestPluginUnderAnotherKey(t *testing.T) {
	plugins := map[string]gorm.Plugin{"any name": gormplugin.New(gormplugin.WithUUIDv7())}
	db := testdb.New(t, testdb.SQLite).GORM(t, gorm.Config{Plugins: plugins})
	check(t, db.AutoMigrate(&company[uuid.UUID]{}))
	check(t, db.Create(&company[uuid.UUID]{}).Error)
	recent := gormplugin.CreatedBetween(time.Now().Add(-time.Hour), time.Now().Add(time.Hour))
	equal(t, "recent rows", count(t, db.Model(&company[uuid.UUID]{}).Scopes(recent)), 1)
}

func TestIDsAheadOfAnInsert(t *testing.T) {
	type Ticket struct {
		ID   types.Snowflake44
		Code types.Suid `idmint:"auto"`
	}
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db := database.GORM(t, gorm.Config{})
		plugin := gormplugin.New(gormplugin.WithSuidShard(3), gormplugin.WithUUIDv7())
		_, err := gormplugin.NewID[types.Suid](db)
		wantErrorText(t, err, "db.Use")
		_, err = gormplugin.NewID[types.RONUUID](nil)
		wantErrorIs(t, err, gorm.ErrInvalidDB)
		check(t, db.Use(plugin))
		check(t, db.AutoMigrate(&Ticket{}))
		poolOf(t, db).SetMaxOpenConns(1)

		var ahead, filled Ticket
		check(t, impatient(t, db).Transaction(func(tx *gorm.DB) error {
			var idErr, codeErr error
			ahead.ID, idErr = gormplugin.NewID[types.Snowflake44](tx)
			ahead.Code, codeErr = gormplugin.NewID[types.Suid](tx)
			return errors.Join(idErr, codeErr, tx.Create(&filled).Error)
		}))
		equal(t, "the insert's ID follows", filled.ID > ahead.ID && filled.Code > ahead.Code, true)
		equal(t, "shard", ahead.Code.Shard(), 3)

		event, err := gormplugin.NewID[types.RONUUID](db)
		check(t, err)
		equal(t, "origin", event.OriginWord(), types.NewRONUUID().OriginWord())
		v7, err := gormplugin.NewID[uuid.UUID](db)
		check(t, err)
		equal(t, "version", v7.Version(), 7)
		_, err = gormplugin.NewID[types.Suid](db.Session(&gorm.Session{DryRun: true}))
		wantErrorIs(t, err, gorm.ErrDryRunModeUnsupported)
	})
}

func TestUsualInsertNeedsNoReservation(t *testing.T) {
	database := testdb.New(t, testdb.SQLite)
	db := use(t, database.GORM(t, gorm.Config{}), gormplugin.WithSuidShard(0))
	check(t, db.AutoMigrate(&company[types.Suid]{}))
	check(t, db.Create(&company[types.Suid]{}).Error)
	tables, err := db.Migrator().GetTables()
	check(t, err)
	for _, table := range tables {
		if table != "companies" {
			check(t, db.Migrator().DropTable(table)) // any query of the store now fails
		}
	}
	rest := make([]company[types.Suid], types.SuidsPerBlock-1)
	check(t, db.Create(&rest).Error)
	wantErrorText(t, db.Create(&company[types.Suid]{}).Error, "no such table")
}
