package gormplugin_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

var backfillInstant = time.Date(2021, 3, 4, 5, 6, 7, 890e6, time.UTC)

// oldRow is a row from before its table had a PublicID.
type oldRow[K, P comparable] struct {
	ID        K `gorm:"primaryKey;autoIncrement:false;size:64"`
	PublicID  P `idmint:"auto" gorm:"size:64"`
	CreatedAt time.Time
	UpdatedAt time.Time
	DeletedAt gorm.DeletedAt
}

func (oldRow[K, P]) TableName() string { return "old_rows" }

func (oldRow[K, P]) BeforeSave(*gorm.DB) error { return errors.New("a hook ran") }

type oldSnowflakeRow = oldRow[int64, types.Snowflake44]

func openForBackfill(t testing.TB, database testdb.Database, config gorm.Config, options ...gormplugin.Option) (*gorm.DB, *gormplugin.Plugin) {
	t.Helper()
	db, plugin := database.GORM(t, config), gormplugin.New(options...)
	if err := db.Use(plugin); err != nil {
		t.Fatal(err)
	}
	return db, plugin
}

// insertOldRows stores rows with no model, so that the plugin gives them no ID.
func insertOldRows(t testing.TB, db *gorm.DB, table string, n int, row func(i int) map[string]any) {
	t.Helper()
	for first := 0; first < n; first += 1000 {
		var rows []map[string]any
		for i := first; i < min(first+1000, n); i++ {
			rows = append(rows, row(i))
		}
		if err := db.Table(table).Create(rows).Error; err != nil {
			t.Fatal(err)
		}
	}
}

func atOneInstant(i int) map[string]any {
	return map[string]any{"id": i + 1, "created_at": backfillInstant}
}

func wantBackfill(t *testing.T, plugin *gormplugin.Plugin, db *gorm.DB, model any, want int64, options ...gormplugin.BackfillOption) {
	t.Helper()
	filled, err := plugin.Backfill(db, model, "PublicID", options...)
	check(t, err)
	equal(t, "rows filled", filled, want)
}

// distinctPublicIDs fails unless every row has an ID of its own.
func distinctPublicIDs[P comparable](t *testing.T, db *gorm.DB, table string) map[P]bool {
	t.Helper()
	var ids []sql.Null[P]
	check(t, db.Table(table).Pluck("public_id", &ids).Error)
	seen := map[P]bool{}
	for _, id := range ids {
		if id.V == *new(P) || seen[id.V] {
			t.Fatalf("the ID %v is missing or repeated", id.V)
		}
		seen[id.V] = true
	}
	return seen
}

func TestBackfillFillsEveryGeneratedType(t *testing.T) {
	snowflakeTime := func(id int64) time.Time { return types.Snowflake44(id).Time() }
	ronTime := func(id types.RONUUID) time.Time { at, _ := id.Time(); return at }
	uuidTime := func(id uuid.UUID) time.Time { return time.Unix(id.Time().UnixTime()) }
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		t.Parallel()
		backfillType(t, database, types.Snowflake44.Time)
		backfillType(t, database, snowflakeTime)
		backfillType[types.Suid](t, database, nil)
		backfillType(t, database, ronTime)
		backfillType(t, database, uuidTime)
		backfillType(t, database, testids.UserID.Time)
		backfillType[testids.LinkID](t, database, nil)
		backfillType(t, database, func(id testids.EventID) time.Time { return ronTime(id.Untyped()) })
		backfillType(t, database, testids.OrderID.Time)
	})
}

func backfillType[P comparable](t *testing.T, database testdb.Database, timeOf func(P) time.Time) {
	t.Run(path.Base(fmt.Sprintf("%T", *new(P))), func(t *testing.T) {
		db, plugin := openForBackfill(t, database, gorm.Config{}, gormplugin.WithSuidShard(1), gormplugin.WithUUIDv7())
		model := &oldRow[int64, P]{}
		check(t, db.Migrator().DropTable(model))
		check(t, db.AutoMigrate(model))
		set := oldRow[int64, P]{ID: 1000}
		check(t, db.Session(&gorm.Session{SkipHooks: true}).Create(&set).Error)
		insertOldRows(t, db, "old_rows", 30, func(i int) map[string]any {
			created := backfillInstant.Add(time.Duration(i/3) * time.Hour)
			return map[string]any{
				"id": i - 5, "public_id": []any{nil, *new(P)}[i%2], "created_at": created, "updated_at": created,
				"deleted_at": []any{nil, nil, created}[i%3],
			}
		})

		wantBackfill(t, plugin, db, model, 30, gormplugin.WithBackfillBatchSize(7), nil)
		ids := distinctPublicIDs[P](t, db, "old_rows")
		wantBackfill(t, plugin, db, model, 0)

		var rows []oldRow[int64, P]
		check(t, db.Unscoped().Order("id").Find(&rows).Error)
		equal(t, "the ID that was set", rows[30].PublicID, set.PublicID)
		for _, r := range rows[:30] {
			equal(t, "kept by a second run", ids[r.PublicID], true)
			equal(t, "UpdatedAt", r.UpdatedAt.UTC(), r.CreatedAt.UTC())
			if timeOf != nil {
				equal(t, "the ID's time", timeOf(r.PublicID).UTC(), r.CreatedAt.UTC())
			}
		}
	})
}

type oldLine struct {
	Tenant    string             `gorm:"primaryKey;size:20"`
	Order     int64              `gorm:"primaryKey;autoIncrement:false"`
	Line      []byte             `gorm:"primaryKey;size:4"`
	PublicID  *types.Snowflake44 `idmint:"auto" gorm:"uniqueIndex"`
	CreatedAt int64              `gorm:"autoCreateTime:milli"`
}

func TestBackfillGoesByAnyPrimaryKey(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		t.Parallel()
		db, plugin := openForBackfill(t, database, gorm.Config{PrepareStmt: true})
		poolOf(t, db).SetMaxOpenConns(1)
		for name, c := range map[string]struct {
			model any
			key   func(i int) any
		}{
			"uuid":    {&oldRow[uuid.UUID, types.Snowflake44]{}, func(int) any { return uuid.New() }},
			"ronuuid": {&oldRow[types.RONUUID, types.Snowflake44]{}, func(int) any { return types.NewRONUUID() }},
			"text":    {&oldRow[string, types.Snowflake44]{}, func(i int) any { return fmt.Sprint([]string{"a", "B", "é'?", "10", "9"}[i%5], i) }},
		} {
			table := db.Table("by_" + name).Session(&gorm.Session{})
			check(t, table.AutoMigrate(c.model))
			insertOldRows(t, db, "by_"+name, 50, func(i int) map[string]any { return map[string]any{"id": c.key(i), "created_at": backfillInstant} })
			wantBackfill(t, plugin, table, c.model, 50, gormplugin.WithBackfillBatchSize(4))
			distinctPublicIDs[types.Snowflake44](t, db, "by_"+name)
		}

		check(t, db.AutoMigrate(&oldLine{}))
		insertOldRows(t, db, "old_lines", 600, func(i int) map[string]any {
			return map[string]any{"tenant": fmt.Sprint("t", i%3), "order": i % 4, "line": []byte{0xff, byte(i / 12)}, "created_at": backfillInstant.UnixMilli()}
		})
		wantBackfill(t, plugin, db, &oldLine{}, 600, gormplugin.WithBackfillBatchSize(500))
		for id := range distinctPublicIDs[types.Snowflake44](t, db, "old_lines") {
			equal(t, "the ID's time", id.Time(), backfillInstant)
		}
	})
}

// 4,000 random IDs in one millisecond would hold about 15 duplicates. The column has no index to stop them.
func TestBackfillKeepsIDsOfOneInstantDistinct(t *testing.T) {
	const n = 4000
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		t.Parallel()
		db, plugin := openForBackfill(t, database, gorm.Config{})
		check(t, db.AutoMigrate(&oldSnowflakeRow{}))
		first, err := types.MinSnowflake44(backfillInstant)
		check(t, err)
		insertOldRows(t, db, "old_rows", n, atOneInstant)
		insertOldRows(t, db, "old_rows", n, func(i int) map[string]any { // set, and after the rows to fill
			return map[string]any{"id": n + 1 + i, "public_id": int64(first) + int64(i)*131}
		})

		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		stopped, err := plugin.Backfill(db.WithContext(ctx), &oldSnowflakeRow{}, "PublicID", gormplugin.WithBackfillProgress(func(filled, total int64) {
			equal(t, "total", total, n)
			if filled == 1000 {
				stop()
			}
		}))
		wantErrorIs(t, err, context.Canceled)
		equal(t, "rows filled before the stop", stopped, 1000)

		var runs sync.WaitGroup
		filled := make([]int64, 3)
		for i := range filled {
			db, plugin := openForBackfill(t, database, gorm.Config{})
			runs.Go(func() {
				var err error
				if filled[i], err = plugin.Backfill(db, &oldSnowflakeRow{}, "PublicID", gormplugin.WithBackfillBatchSize(170+70*i)); err != nil {
					t.Error(err)
				}
			})
		}
		runs.Wait()
		equal(t, "rows filled", stopped+filled[0]+filled[1]+filled[2], n)
		for id := range distinctPublicIDs[types.Snowflake44](t, db, "old_rows") {
			equal(t, "the ID's time", id.Time(), backfillInstant)
		}
	})
}

// The generator runs between a batch's read and its write, which lets the test write there too.
func TestBackfillLeavesAnIDThatIsSetMeanwhile(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		other, once := database.GORM(t, gorm.Config{}), sync.Once{}
		db, plugin := openForBackfill(t, database, gorm.Config{}, gormplugin.WithSnowflake44Generator(func() (types.Snowflake44, error) {
			once.Do(func() {
				check(t, other.Exec("UPDATE old_rows SET public_id = 77 WHERE id = 2").Error)
				check(t, other.Exec("DELETE FROM old_rows WHERE id = 3").Error)
			})
			return types.NewSnowflake44(), nil
		}))
		check(t, db.AutoMigrate(&oldSnowflakeRow{}))
		insertOldRows(t, db, "old_rows", 5, func(i int) map[string]any { return map[string]any{"id": i + 1} })
		wantBackfill(t, plugin, db, &oldSnowflakeRow{}, 3)
		equal(t, "the ID that was set", distinctPublicIDs[types.Snowflake44](t, db, "old_rows")[77], true)
	})
}

func TestBackfillBesideTheApplication(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		t.Parallel()
		db, plugin := openForBackfill(t, database, gorm.Config{}, gormplugin.WithSnowflakeLease())
		check(t, db.AutoMigrate(&oldSnowflakeRow{}))
		insertOldRows(t, db, "old_rows", 1000, atOneInstant)

		var created int64
		wantBackfill(t, plugin, db, &oldSnowflakeRow{}, 1005, gormplugin.WithBackfillProgress(func(filled, _ int64) {
			if filled <= 1000 { // a new version and an old one each insert a row
				created++
				check(t, db.Session(&gorm.Session{SkipHooks: true}).Create(&oldSnowflakeRow{ID: 2000 + created}).Error)
				check(t, db.Exec("INSERT INTO old_rows (id, created_at) VALUES (?, ?)", 3000+created, time.Now()).Error)
			}
		}))
		equal(t, "rows", len(distinctPublicIDs[types.Snowflake44](t, db, "old_rows")), 1010)
	})
}

// Without the wait, about 17 of the 3,000 IDs would repeat one of the application's.
func TestBackfillWaitsForIDsThatAreNotYetCommitted(t *testing.T) {
	const n = 3000
	synctest.Test(t, func(t *testing.T) {
		db, plugin := openForBackfill(t, testdb.New(t, testdb.SQLite), gorm.Config{})
		check(t, db.AutoMigrate(&oldSnowflakeRow{}))
		now := time.Now()
		first, err := types.MinSnowflake44(now)
		check(t, err)
		insertOldRows(t, db, "old_rows", n, func(i int) map[string]any { return map[string]any{"id": i + 1, "created_at": now} })
		time.AfterFunc(500*time.Millisecond, func() {
			insertOldRows(t, db, "old_rows", n, func(i int) map[string]any {
				return map[string]any{"id": n + 1 + i, "public_id": int64(first) + int64(i)}
			})
		})

		wantBackfill(t, plugin, db, &oldSnowflakeRow{}, n)
		ids := distinctPublicIDs[types.Snowflake44](t, db, "old_rows")
		equal(t, "rows", len(ids), 2*n)
		for id := range ids {
			equal(t, "the ID's time", id.Time(), now.UTC())
		}
	})
}

func TestBackfillKeepsAMaskedIDsIntegerOutOfErrorsAndLogs(t *testing.T) {
	t.Parallel()
	log := newSQLLog()
	db, plugin := openForBackfill(t, testdb.New(t, testdb.Postgres), gorm.Config{Logger: log})
	check(t, db.Exec("CREATE TABLE old_rows (id bigint PRIMARY KEY, public_id integer, created_at timestamptz, updated_at timestamptz)").Error)
	insertOldRows(t, db, "old_rows", 1, atOneInstant)
	_, err := plugin.Backfill(db, &oldRow[int64, testids.OrderID]{}, "PublicID")
	wantErrorText(t, err, "(masked)")
	equal(t, "updates logged", len(log.starting("UPDATE")), 0)

	_, err = plugin.Backfill(db, &oldRow[int64, testids.NoMaskID]{}, "PublicID")
	wantErrorText(t, err, "mask")
}

func TestBackfillGivesANewIDWhereCreatedAtWillNotDo(t *testing.T) {
	db, plugin := openForBackfill(t, testdb.New(t, testdb.SQLite), gorm.Config{})
	check(t, db.AutoMigrate(&oldRow[int64, types.RONUUID]{}))
	times := []any{nil, time.Time{}, time.Date(2008, 1, 1, 0, 0, 0, 0, time.UTC), time.Now().Add(time.Hour)}
	insertOldRows(t, db, "old_rows", len(times), func(i int) map[string]any { return map[string]any{"id": i, "created_at": times[i]} })
	before := types.NewRONUUID()
	wantBackfill(t, plugin, db, &oldRow[int64, types.RONUUID]{}, 4)
	after := types.NewRONUUID()
	for id := range distinctPublicIDs[types.RONUUID](t, db, "old_rows") {
		equal(t, "made during the backfill", slices.Compare(before[:], id[:]) < 0 && slices.Compare(id[:], after[:]) < 0, true)
	}
}

func TestBackfillPutsNoTimeIntoARandomUUID(t *testing.T) {
	want := uuid.New()
	db, plugin := openForBackfill(t, testdb.New(t, testdb.SQLite), gorm.Config{}, gormplugin.WithUUIDGenerator(func() (uuid.UUID, error) { return want, nil }))
	model := &oldRow[int64, uuid.UUID]{}
	check(t, db.AutoMigrate(model))
	insertOldRows(t, db, "old_rows", 1, atOneInstant)
	wantBackfill(t, plugin, db, model, 1)
	equal(t, "the generator's ID", distinctPublicIDs[uuid.UUID](t, db, "old_rows")[want], true)

	check(t, db.Exec("INSERT INTO old_rows (id) VALUES (2)").Error)
	_, err := plugin.Backfill(db, model, "PublicID")
	wantErrorText(t, err, "the column already has")
}

func TestBackfillOnMySQLsOwnColumnDefaults(t *testing.T) {
	for _, engine := range []testdb.Engine{testdb.MariaDB, testdb.MySQL} {
		t.Run(string(engine), func(t *testing.T) {
			db, plugin := openForBackfill(t, testdb.New(t, engine), gorm.Config{})
			check(t, db.Exec("CREATE TABLE old_rows (id int PRIMARY KEY, created_at datetime(3), updated_at datetime(3) ON UPDATE CURRENT_TIMESTAMP(3))").Error)
			insertOldRows(t, db, "old_rows", 3, atOneInstant)
			check(t, db.Exec("ALTER TABLE old_rows ADD public_id char(36) NOT NULL").Error)
			wantBackfill(t, plugin, db, &oldRow[int64, types.RONUUID]{}, 3)
			distinctPublicIDs[types.RONUUID](t, db, "old_rows")
			equal(t, "rows with a new UpdatedAt", count(t, db.Table("old_rows").Where("updated_at IS NOT NULL")), 0)
		})
	}
}

func TestBackfillInATransactionRollsBackWithIt(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db, plugin := openForBackfill(t, database, gorm.Config{}, gormplugin.WithSuidShard(0))
		poolOf(t, db).SetMaxOpenConns(1)
		model := &oldRow[int64, types.Suid]{}
		check(t, db.AutoMigrate(model))
		insertOldRows(t, db, "old_rows", 10, atOneInstant)
		tx := db.Begin()
		wantBackfill(t, plugin, tx, model, 10, gormplugin.WithBackfillBatchSize(3))
		check(t, tx.Rollback().Error)
		wantBackfill(t, plugin, db.Session(&gorm.Session{DryRun: true}), model, 0)
		wantBackfill(t, plugin, db, model, 10)
	})
}

func TestBackfillStopsWhenItsUpdateHasNoEffect(t *testing.T) {
	t.Parallel()
	db, plugin := openForBackfill(t, testdb.New(t, testdb.SQLite), gorm.Config{})
	check(t, db.AutoMigrate(&oldSnowflakeRow{}))
	insertOldRows(t, db, "old_rows", 3, atOneInstant)
	check(t, db.Exec("CREATE TRIGGER frozen BEFORE UPDATE ON old_rows WHEN OLD.id = 2 BEGIN SELECT RAISE(IGNORE); END").Error)
	filled, err := plugin.Backfill(db, &oldSnowflakeRow{}, "PublicID")
	wantErrorText(t, err, "a trigger or a policy")
	equal(t, "rows filled", filled+count(t, db.Table("old_rows").Where("public_id IS NOT NULL")), 0)
}

func TestBackfillStopsWhenATriggerKeepsTheOldValue(t *testing.T) {
	const keep = "CREATE TRIGGER keep BEFORE UPDATE ON old_rows FOR EACH ROW "
	triggers := map[string][]string{
		"sqlite": {"CREATE TRIGGER keep AFTER UPDATE ON old_rows BEGIN UPDATE old_rows SET public_id = OLD.public_id WHERE id = OLD.id; END"},
		"mysql":  {keep + "SET NEW.public_id = OLD.public_id, NEW.updated_at = NOW()"},
		"postgres": {
			"CREATE FUNCTION keep() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.public_id = OLD.public_id; RETURN NEW; END'",
			keep + "EXECUTE FUNCTION keep()",
		},
	}
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		t.Parallel()
		db, plugin := openForBackfill(t, database, gorm.Config{})
		check(t, db.AutoMigrate(&oldSnowflakeRow{}))
		insertOldRows(t, db, "old_rows", 3, atOneInstant)
		for _, statement := range triggers[database.Dialect] {
			check(t, db.Exec(statement).Error)
		}
		filled, err := plugin.Backfill(db, &oldSnowflakeRow{}, "PublicID")
		wantErrorText(t, err, "a trigger or a policy")
		equal(t, "rows filled", filled, 0)
	})
}

func TestBackfillGoesByAKeyThatSortsByNumberAndComparesAsText(t *testing.T) {
	type visit struct {
		Source   string `gorm:"primaryKey"`
		Number   int64  `gorm:"primaryKey;autoIncrement:false"`
		PublicID types.Snowflake44
	}
	for _, engine := range []testdb.Engine{testdb.MariaDB, testdb.MySQL} {
		for _, kind := range []string{"enum", "set"} {
			t.Run(string(engine)+"/"+kind, func(t *testing.T) {
				db, plugin := openForBackfill(t, testdb.New(t, engine), gorm.Config{})
				check(t, db.Exec("CREATE TABLE visits (source "+kind+"('web','app','shop'), number bigint, public_id bigint, PRIMARY KEY (source, number))").Error)
				insertOldRows(t, db, "visits", 90, func(i int) map[string]any {
					return map[string]any{"source": []string{"web", "app", "shop"}[i%3], "number": i}
				})
				wantBackfill(t, plugin, db, &visit{}, 90, gormplugin.WithBackfillBatchSize(7))
				distinctPublicIDs[types.Snowflake44](t, db, "visits")
			})
		}
	}
}

func TestBackfillGoesByATimeThatSQLWrote(t *testing.T) {
	type reading struct {
		Taken    time.Time `gorm:"primaryKey"`
		Sensor   int64     `gorm:"primaryKey;autoIncrement:false"`
		PublicID types.Snowflake44
	}
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		t.Parallel()
		db, plugin := openForBackfill(t, database, gorm.Config{})
		check(t, db.AutoMigrate(&reading{}))
		for i, at := range []string{"2021-03-04 05:06:07", "2021-03-04T05:06:08", "2021-03-04 05:06:07.5", "2021-03-05"} {
			check(t, db.Exec(fmt.Sprintf("INSERT INTO readings (taken, sensor) VALUES ('%s', 9), ('%[1]s', %d)", at, i)).Error)
		}
		check(t, db.Create(&reading{Taken: backfillInstant, Sensor: 1}).Error)
		wantBackfill(t, plugin, db, &reading{}, 9, gormplugin.WithBackfillBatchSize(3))
		distinctPublicIDs[types.Snowflake44](t, db, "readings")
	})
}

func TestBackfillGoesByAMaskedKey(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		t.Parallel()
		db, plugin := openForBackfill(t, database, gorm.Config{})
		model := &oldRow[testids.OrderID, types.RONUUID]{}
		check(t, db.AutoMigrate(model))
		insertOldRows(t, db, "old_rows", 20, atOneInstant)
		wantBackfill(t, plugin, db, model, 20, gormplugin.WithBackfillBatchSize(3))
		distinctPublicIDs[types.RONUUID](t, db, "old_rows")
	})
}

func TestBackfillRefusals(t *testing.T) {
	type owner struct{ ID types.Snowflake44 }
	type thing struct {
		ID       types.Snowflake44
		PublicID types.Snowflake44
		Short    types.Suid
		Kind     types.Token
		Count    int64
		OwnerID  types.Snowflake44
		Owner    owner
	}
	type keyless struct{ PublicID types.Snowflake44 }
	db, plugin := openForBackfill(t, testdb.New(t, testdb.SQLite), gorm.Config{})
	check(t, db.AutoMigrate(&thing{}))
	check(t, db.Exec("INSERT INTO things (id) VALUES (1)").Error)
	filter := func(db *gorm.DB) *gorm.DB { return db.Where("id > 1") }

	for _, c := range []struct {
		db          *gorm.DB
		model       any
		field, want string
		batchSize   int
	}{
		{db, &thing{}, "Missing", "no such column", 1},
		{db, &thing{}, "Owner", "no such column", 1},
		{db, &thing{}, "ID", "primary key", 1},
		{db, &thing{}, "Kind", "chosen", 1},
		{db, &thing{}, "Count", "int64 is no ID", 1},
		{db, &thing{}, "OwnerID", "foreign key", 1},
		{db, &thing{}, "Short", "WithSuidShard", 1},
		{db, &keyless{}, "PublicID", "primary key required", 1},
		{db, nil, "PublicID", "unsupported data type", 1},
		{nil, &thing{}, "PublicID", "invalid db", 1},
		{filter(db), &thing{}, "PublicID", "no conditions", 1},
		{db.Scopes(filter), &thing{}, "PublicID", "no conditions", 1},
		{db.Limit(1), &thing{}, "PublicID", "no conditions", 1},
		{db.Table("things AS t"), &thing{}, "PublicID", "plain name", 1},
		{db.Table("absent"), &thing{}, "PublicID", "no such table", 1},
		{db, &thing{}, "PublicID", "1 to 500, not 0", 0},
		{db, &thing{}, "PublicID", "1 to 500, not 501", 501},
	} {
		_, err := plugin.Backfill(c.db, c.model, c.field, gormplugin.WithBackfillBatchSize(c.batchSize))
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%T.%s: got %v, want an error that has %q", c.model, c.field, err, c.want)
		}
	}
	equal(t, "rows changed", count(t, db.Table("things").Where("COALESCE(public_id, short, kind, count, owner_id) IS NOT NULL")), 0)
}
