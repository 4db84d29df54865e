package gormplugin_test

import (
	"encoding/binary"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

var noon = time.Date(2025, time.March, 9, 12, 0, 0, 0, time.UTC)

func afterNoon(millis int) time.Time { return noon.Add(time.Duration(millis) * time.Millisecond) }

func TestScopesUseOnlyThePrimaryKey(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db := use(t, database.GORM(t, gorm.Config{}), gormplugin.WithUUIDv7())
		testScopes(t, db, "snowflakes", new(types.Snowflake44Backfill).At)
		testScopes(t, db, "events", func(at time.Time) (types.RONUUID, error) {
			return types.RONUUIDFromTime(types.RONCalendar, at, 4095, 1)
		})
		testScopes(t, db, "uuids", func(at time.Time) (uuid.UUID, error) {
			id, err := uuid.NewV7()
			binary.BigEndian.PutUint64(id[:], uint64(at.UnixMilli())<<16|0x7fff)
			return id, err
		})
	})
}

func testScopes[K gormplugin.AnyKey](t *testing.T, db *gorm.DB, table string, keyAt func(time.Time) (K, error)) {
	articles := db.Table(table).Session(&gorm.Session{})
	check(t, articles.AutoMigrate(&article[K]{}))
	rows := make([]article[K], 3000) // one for each millisecond
	for i := range rows {
		var err error
		rows[i].ID, err = keyAt(afterNoon(i))
		check(t, err)
	}
	check(t, articles.CreateInBatches(&rows, 1000).Error)
	check(t, db.Exec(map[bool]string{true: "ANALYZE TABLE ", false: "ANALYZE "}[db.Name() == "mysql"]+table).Error)

	type scopes = []func(*gorm.DB) *gorm.DB
	between := gormplugin.CreatedBetween(afterNoon(990).In(time.FixedZone("", 3600)), afterNoon(1010))
	for _, c := range []struct {
		name        string
		scopes      scopes
		first, last int
	}{
		{"period", scopes{between, gormplugin.PageAfter(*new(K), 100)}, 990, 1009},
		{"page in a period", scopes{between, gormplugin.PageAfter(rows[999].ID, 5)}, 1000, 1004},
		{"open start", scopes{gormplugin.CreatedBetween(time.Time{}, afterNoon(3)), gormplugin.PageAfter(*new(K), 9)}, 0, 2},
		{"open end", scopes{gormplugin.CreatedBetween(afterNoon(2998), noon.AddDate(20000, 0, 0)), gormplugin.PageAfter(*new(K), 9)}, 2998, 2999},
		{"page after", scopes{gormplugin.PageAfter(rows[2000].ID, 10)}, 2001, 2010},
		{"page before", scopes{gormplugin.PageBefore(rows[2000].ID, 10)}, 1999, 1990},
	} {
		var found []article[K]
		check(t, articles.Scopes(c.scopes...).Find(&found).Error)
		equal(t, table+" "+c.name, [2]K{found[0].ID, found[len(found)-1].ID}, [2]K{rows[c.first].ID, rows[c.last].ID})
		wantKeyScan(t, db, articles.Scopes(c.scopes...).Session(&gorm.Session{DryRun: true}).Find(&found).Statement)
	}
	wantKeyScan(t, db, articles.Scopes(between).Session(&gorm.Session{DryRun: true}).Find(&[]article[K]{}).Statement)
	equal(t, "deleted rows", articles.Scopes(between).Delete(&article[K]{}).RowsAffected, 20)
}

// wantKeyScan checks with EXPLAIN that a query reads a range of the key's index, and sorts nothing.
func wantKeyScan(t *testing.T, db *gorm.DB, query *gorm.Statement) {
	t.Helper()
	explain := map[string]struct {
		prefix          string
		want, forbidden []string
	}{
		"sqlite":   {"EXPLAIN QUERY PLAN ", []string{"SEARCH", "sqlite_autoindex"}, []string{"SCAN", "TEMP B-TREE"}},
		"postgres": {"EXPLAIN ", []string{"_pkey", "Index Cond"}, []string{"Seq Scan", "Sort"}},
		"mysql":    {"EXPLAIN FORMAT=TRADITIONAL ", []string{"type:range", "key:PRIMARY"}, []string{"filesort"}},
	}[db.Name()]
	var steps []map[string]any
	check(t, db.Raw(explain.prefix+db.Explain(query.SQL.String(), query.Vars...)).Scan(&steps).Error)
	var plan string
	for _, step := range steps {
		for column, value := range step {
			if pointer, ok := value.(*any); ok {
				value = *pointer
			}
			plan += fmt.Sprintf("%s:%s ", column, value)
		}
	}
	for _, want := range explain.want {
		equal(t, fmt.Sprintf("%q in the plan %s", want, plan), strings.Contains(plan, want), true)
	}
	for _, forbidden := range explain.forbidden {
		equal(t, fmt.Sprintf("%q in the plan %s", forbidden, plan), strings.Contains(plan, forbidden), false)
	}
}

func TestCreatedBetweenNeedsAKeyWithATime(t *testing.T) {
	db := migrated(t, testdb.New(t, testdb.SQLite), &company[types.Suid]{})
	check(t, db.Create(&company[types.Suid]{}).Error)
	always := gormplugin.CreatedBetween(time.Time{}, noon.AddDate(100, 0, 0))
	wantErrorText(t, db.Scopes(always).Find(&[]company[types.Suid]{}).Error, "holds no time")
	wantErrorText(t, db.Scopes(always).Find(&[]company[uuid.UUID]{}).Error, "holds no time")
	wantErrorText(t, db.Scopes(always).Delete(&company[types.Suid]{}).Error, "holds no time")
	wantErrorText(t, db.Table("companies").Scopes(always).Find(&[]map[string]any{}).Error, "needs a model")
	equal(t, "rows", count(t, db.Table("companies")), 1)
}

func TestScopesRestrictEveryPartOfAnOr(t *testing.T) {
	type order = company[types.Snowflake44]
	db := migrated(t, testdb.New(t, testdb.SQLite), &order{})
	rows := []order{{Name: "a"}, {Name: "b"}, {Name: "c"}, {Name: "a"}}
	check(t, db.Create(&rows).Error)
	either := db.Where("name = ?", "a").Or("name = ?", "b").Session(&gorm.Session{})

	var page []order
	check(t, either.Scopes(gormplugin.PageAfter(rows[0].ID, 9)).Find(&page).Error)
	equalSlices(t, page, []order{rows[1], rows[3]})
	check(t, either.Scopes(gormplugin.PageBefore(rows[3].ID, 9)).Find(&page).Error)
	equalSlices(t, page, []order{rows[1], rows[0]})
	equal(t, "deleted rows", either.Scopes(gormplugin.CreatedBetween(time.Time{}, noon)).Delete(&order{}).RowsAffected, 0)
	equal(t, "rows of the shared condition", count(t, either.Model(&order{})), 3)
}

func TestPagesNeedOneColumnToOrderBy(t *testing.T) {
	db := migrated(t, testdb.New(t, testdb.SQLite), &seat[types.Suid]{})
	wantErrorText(t, db.Scopes(gormplugin.PageAfter(types.Suid(0), 2)).Find(&[]seat[types.Suid]{}).Error, "one column")
	wantErrorText(t, db.Scopes(gormplugin.PageBefore(types.Suid(0), 2)).Find(&[]seat[types.Suid]{}).Error, "one column")
}

func TestPagesRefuseACursorOfAnotherType(t *testing.T) {
	db := migrated(t, testdb.New(t, testdb.SQLite), &company[types.Suid]{})
	wantErrorText(t, db.Scopes(gormplugin.PageAfter(types.Snowflake44(1), 2)).Find(&[]company[types.Suid]{}).Error, "the cursor is a types.Snowflake44")
}

func TestScopesInTheGenericAPI(t *testing.T) {
	type Order struct{ ID types.Snowflake44 }
	db, ctx, last := migrated(t, testdb.New(t, testdb.SQLite), &Order{}), t.Context(), types.Snowflake44(1)
	check(t, db.Create(&[]Order{{4}, {3}, {2}, {1}}).Error)

	nextPage := func(stmt *gorm.Statement) { gormplugin.PageAfter(last, 2)(stmt.DB) }
	page, err := gorm.G[Order](db).Scopes(nextPage).Find(ctx)

	check(t, err)
	equalSlices(t, page, []Order{{2}, {3}})
}

type Task struct {
	ID   types.Snowflake44
	Prio int
}

// sixTasks has the keys 1 to 6.
func sixTasks(t *testing.T, database testdb.Database) *gorm.DB {
	t.Helper()
	db := migrated(t, database, &Task{})
	check(t, db.Create(&[]Task{{1, 1}, {2, 2}, {3, 1}, {4, 2}, {5, 1}, {6, 3}}).Error)
	return db
}

func wantTasks(t *testing.T, query *gorm.DB, want ...types.Snowflake44) {
	t.Helper()
	var ids []types.Snowflake44
	check(t, query.Model(&Task{}).Pluck("id", &ids).Error)
	equalSlices(t, ids, want)
}

func TestUpdateAndDeleteChangeOnlyThePage(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db := sixTasks(t, database)
		check(t, db.Model(&Task{}).Scopes(gormplugin.PageBefore(types.Snowflake44(0), 2)).Update("prio", 9).Error)
		wantTasks(t, db.Where("prio = 9").Order("id"), 5, 6)
		check(t, db.Scopes(gormplugin.PageAfter(types.Snowflake44(0), 2)).Delete(&Task{}).Error)
		wantTasks(t, db.Order("id"), 3, 4, 5, 6)

		_, err := gorm.G[Task](db).Scopes(func(stmt *gorm.Statement) { gormplugin.PageAfter(types.Snowflake44(3), 2)(stmt.DB) }).Delete(t.Context())
		check(t, err)
		wantTasks(t, db.Order("id"), 3, 6)
	})
}

func TestNoOrEscapesAScope(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db := migrated(t, database, &Task{})
		check(t, db.Create(&[]Task{{Prio: 1}, {Prio: 2}, {Prio: 1}}).Error)
		old := gormplugin.CreatedBetween(time.Time{}, time.Now().Add(-time.Hour))
		for name, query := range map[string]*gorm.DB{
			"a line break":  db.Where("prio = 1\n\tOR prio = 2").Scopes(old),
			"no spaces":     db.Where("(prio = 1)OR(prio = 2)").Scopes(old),
			"a later scope": db.Scopes(old, func(db *gorm.DB) *gorm.DB { return db.Or("prio = 1") }),
			"a later call":  old(db).Or("prio = 1"),
			"in a group":    db.Where(old(db.Where("prio = 1\nOR prio = 2"))),
		} {
			deleted := query.Delete(&Task{})
			check(t, deleted.Error)
			equal(t, "rows deleted with "+name, deleted.RowsAffected, 0)
		}
	})
}

func TestPagesOfACompositeKeyMissNoRow(t *testing.T) {
	type Bill struct {
		Tenant types.Token `gorm:"primaryKey"`
		ID     types.Suid  `gorm:"primaryKey"`
	}
	acme, bolt := types.MustParseToken("Acme"), types.MustParseToken("Bolt")
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db := migrated(t, database, &Bill{})
		check(t, db.Create(&[]Bill{{acme, 4}, {acme, 8}, {bolt, 8}, {bolt, 12}}).Error)
		var first, second, ofOne []Bill
		check(t, db.Scopes(gormplugin.PageAfter(types.Suid(0), 2)).Find(&first).Error)
		check(t, db.Scopes(gormplugin.PageAfter(first[len(first)-1].ID, 2)).Find(&second).Error)
		equal(t, "rows in the first page", len(first), 3)
		equalSlices(t, second, []Bill{{bolt, 12}})

		locked := db.Clauses(clause.Locking{Strength: clause.LockingStrengthUpdate, Options: clause.LockingOptionsSkipLocked})
		check(t, locked.Where("tenant = ?", bolt).Scopes(gormplugin.PageAfter(types.Suid(0), 1)).Find(&ofOne).Error)
		equalSlices(t, ofOne, []Bill{{bolt, 8}})
	})
}

func TestFinishersOfAPage(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db := sixTasks(t, database)
		after, before := gormplugin.PageAfter(types.Snowflake44(1), 2), gormplugin.PageBefore(types.Snowflake44(6), 2)
		equal(t, "rows after the cursor", count(t, db.Model(&Task{}).Scopes(after)), 5)
		equal(t, "priorities before the cursor", count(t, db.Model(&Task{}).Distinct("prio").Scopes(before)), 2)

		var first, last, created Task
		check(t, db.Scopes(after).First(&first).Error)
		check(t, db.Scopes(before).Last(&last).Error)
		equalSlices(t, []Task{first, last}, []Task{{2, 2}, {5, 1}})
		check(t, db.Where(Task{Prio: 7}).Scopes(after).FirstOrInit(&created).Error)
		equal(t, "the condition's value", created.Prio, 7)

		ignore := func(*gorm.DB, int) error { return nil }
		equal(t, "rows in batches of the page's size", db.Scopes(after).FindInBatches(&[]Task{}, 2, ignore).RowsAffected, 5)
		wantErrorText(t, db.Scopes(after).FindInBatches(&[]Task{}, 1, ignore).Error, "pages of its own")
		wantErrorText(t, db.Scopes(before).FindInBatches(&[]Task{}, 2, ignore).Error, "pages of its own")
		wantErrorText(t, db.Scopes(after).Last(&Task{}).Error, "first row of the page")
		joined := db.Model(&Task{}).Clauses(clause.From{Tables: []clause.Table{{Name: "tasks", Alias: "other"}}})
		wantErrorText(t, joined.Scopes(after).Update("prio", 0).Error, "FROM clause")
	})
}

func TestFaultyScopeInASubqueryStopsTheStatement(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db := sixTasks(t, database)
		for _, faulty := range []func(*gorm.DB) *gorm.DB{gormplugin.PageAfter(types.Suid(1), 2), gormplugin.PageAfter(types.Snowflake44(1), 0)} {
			kept := db.Table("(?) AS kept", db.Model(&Task{}).Scopes(faulty)).Select("id")
			wantErrorText(t, db.Where("id NOT IN (?)", kept).Delete(&Task{}).Error, "PageAfter")
			wantErrorText(t, database.GORM(t, gorm.Config{}).Where("id NOT IN (?)", kept).Delete(&Task{}).Error, "PageAfter")
		}
		wantTasks(t, db.Order("id"), 1, 2, 3, 4, 5, 6)
	})
}

func TestCreatedBetweenLeavesOutKeysWithNoTime(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db := use(t, database.GORM(t, gorm.Config{}), gormplugin.WithUUIDGenerator(uuid.NewV7))
		wantOnlyNewRow(t, db, "snowflakes", types.Snowflake44(42))
		wantOnlyNewRow(t, db, "masked", storedAs[testids.OrderID](t, 42))
		wantOnlyNewRow(t, db, "events", types.MustParseRONUUID("3Com"))
		wantOnlyNewRow(t, db, "typed_events", testids.EventID(types.MustParseRONUUID("3Com")))
		wantOnlyNewRow(t, db, "uuids", uuid.MustParse("01000000-0000-4000-8000-000000000000"))

		random := use(t, database.GORM(t, gorm.Config{}), gormplugin.WithUUIDGenerator(uuid.NewRandom))
		wantErrorText(t, random.Scopes(gormplugin.CreatedBetween(noon, noon)).Find(&[]chore[uuid.UUID]{}).Error, "version 7")
	})
}

func wantOnlyNewRow[K gormplugin.AnyKey](t *testing.T, db *gorm.DB, table string, timeless K) {
	t.Helper()
	db = db.Table(table).Session(&gorm.Session{})
	check(t, db.AutoMigrate(&chore[K]{}))
	rows := []chore[K]{{ID: timeless}, {}}
	check(t, db.Create(&rows).Error)
	var found []chore[K]
	check(t, db.Scopes(gormplugin.CreatedBetween(time.Time{}, noon.AddDate(200, 0, 0))).Find(&found).Error)
	equalSlices(t, found, rows[1:])
}

func TestPagesOfAnEnum(t *testing.T) {
	type Stage struct{ ID testids.Status }
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db := migrated(t, database, &Stage{})
		check(t, db.Create(&[]Stage{{testids.StatusInReview}, {testids.StatusOpen}, {testids.StatusClosed}}).Error)
		var page []Stage
		check(t, db.Scopes(gormplugin.PageAfter(testids.Status(0), 2)).Find(&page).Error)
		equalSlices(t, page, []Stage{{testids.StatusOpen}, {testids.StatusClosed}}) // in the order of the stored integers
	})
}

func TestPagesRefuseACursorOfAnotherEntity(t *testing.T) {
	db := migrated(t, testdb.New(t, testdb.SQLite))
	for cursor, page := range map[string]func(*gorm.DB) *gorm.DB{
		"testids.Team]":     gormplugin.PageAfter(testids.TeamID(1), 2),
		"types.Masked[":     gormplugin.PageBefore(storedAs[types.Masked[testids.User]](t, 1), 2),
		"types.Snowflake44": gormplugin.PageAfter(types.Snowflake44(1), 2),
		"int64":             gormplugin.PageAfter(int64(1), 2),
	} {
		err := db.Scopes(page).Find(&[]chore[testids.UserID]{}).Error
		wantErrorText(t, err, "the cursor is a")
		wantErrorText(t, err, cursor)
	}
}

func TestPageNeverOverridesAnOrder(t *testing.T) {
	db := sixTasks(t, testdb.New(t, testdb.SQLite))
	after, before := gormplugin.PageAfter(types.Snowflake44(1), 2), gormplugin.PageBefore(types.Snowflake44(6), 2)
	for _, order := range []any{
		"prio", "id DESC", "id, prio", "prio, id",
		clause.OrderByColumn{Column: clause.PrimaryColumn, Desc: true},
		clause.OrderBy{Expression: gorm.Expr("prio = ?", 1)},
	} {
		later := func(db *gorm.DB) *gorm.DB { return db.Order(order) }
		wantErrorText(t, db.Order(order).Scopes(after).Find(&[]Task{}).Error, "docs/paging.md")
		wantErrorText(t, db.Scopes(after, later).Find(&[]Task{}).Error, "another order")
		wantErrorText(t, db.Order(order).Scopes(after).Delete(&Task{}).Error, "another order")
	}
	wantErrorText(t, db.Order("prio").Scopes(after).First(&Task{}).Error, "another order")
	wantErrorText(t, db.Order("id").Scopes(before).Find(&[]Task{}).Error, "another order")
	wantTasks(t, db.Order("tasks.id ASC").Scopes(after), 2, 3)
	wantTasks(t, db.Order("`id` desc").Scopes(before), 5, 4)
	check(t, db.Scopes(before).FirstOrInit(&Task{}).Error)
}

func TestOrderByEnum(t *testing.T) {
	type Job struct {
		ID     types.Snowflake44
		Team   int
		Status *testids.Status
		Owner  testids.UserID
	}
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db := migrated(t, database, &Job{})
		statuses := []testids.Status{testids.StatusClosed, testids.Status(types.MustParseToken("Newer")), testids.StatusInReview, testids.StatusOpen}
		jobs := []Job{{ID: 5}}
		for i := range statuses {
			jobs = append(jobs, Job{ID: types.Snowflake44(i + 1), Team: i % 2, Status: &statuses[i]})
		}
		check(t, db.Create(&jobs).Error)
		want := func(query *gorm.DB, want ...types.Snowflake44) {
			t.Helper()
			var ids []types.Snowflake44
			check(t, query.Model(&Job{}).Pluck("id", &ids).Error)
			equalSlices(t, ids, want)
		}
		up, down := gormplugin.OrderByEnum[testids.Status]("Status", false), gormplugin.OrderByEnum[testids.Status]("jobs.status", true)
		want(db.Scopes(up), 5, 4, 3, 1, 2)
		want(db.Scopes(down).Order("id"), 2, 1, 3, 4, 5)
		want(db.Order("team").Scopes(up), 5, 3, 1, 4, 2)
		want(db.Order(clause.OrderBy{Expression: gorm.Expr("team + ?", 1)}).Scopes(up), 5, 3, 1, 4, 2)
		want(down(db).Order("team"), 2, 1, 3, 4, 5)

		var first Job
		check(t, db.Scopes(down).First(&first).Error)
		equal(t, "the first job", first.ID, 2)
		equal(t, "jobs", count(t, db.Model(&Job{}).Scopes(up)), 5)
		found, err := gorm.G[Job](db).Scopes(func(stmt *gorm.Statement) { down(stmt.DB) }).Find(t.Context())
		check(t, err)
		equal(t, "the first job through gorm.G", found[0].ID, 2)

		var total int64
		all := db.Model(&Job{}).Session(&gorm.Session{})
		byTeam := func(db *gorm.DB) *gorm.DB { return db.Order("team") }
		want(all.Scopes(up).Count(&total), 5, 4, 3, 1, 2)
		want(all.Scopes(down, byTeam).Count(&total).Count(&total), 2, 1, 3, 4, 5)
		want(all.Order("team").Scopes(up).Count(&total).Count(&total), 5, 3, 1, 4, 2)
		want(all.Order("id").Scopes(up, down).Count(&total), 5, 4, 3, 1, 2)
		equal(t, "the total", total, 5)

		for _, query := range []*gorm.DB{all.Scopes(up), up(all), all.Scopes(up).Count(&total), all.Order("team").Scopes(up).Count(&total)} {
			wantErrorText(t, query.FindInBatches(&jobs, 2, func(*gorm.DB, int) error { return nil }).Error, "would skip rows")
		}
		wantErrorText(t, db.Scopes(up, gormplugin.PageAfter(types.Snowflake44(0), 2)).Find(&jobs).Error, "another order")
		wantErrorText(t, db.Scopes(gormplugin.OrderByEnum[testids.Status]("owner", false)).Find(&jobs).Error, "not a testids.Status")
		wantErrorText(t, db.Scopes(gormplugin.OrderByEnum[testids.Status]("id, 0) WHEN 0 THEN 0 END --", false)).Find(&jobs).Error, "WHEN 0")
	})
}

func TestAutoIncrementKeysHavePagesAndNoPeriods(t *testing.T) {
	type Counted struct {
		ID   testids.OrderID `gorm:"primaryKey;autoIncrement"`
		Rank int
	}
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db, rows := migrated(t, database, &Counted{}), make([]Counted, 12)
		check(t, db.Create(&rows).Error)
		var page []Counted
		check(t, db.Scopes(gormplugin.PageAfter(rows[7].ID, 3)).Find(&page).Error)
		equalSlices(t, page, rows[8:11])
		check(t, db.Scopes(gormplugin.PageBefore(testids.OrderID(""), 2)).Find(&page).Error)
		equalSlices(t, page, []Counted{rows[11], rows[10]})
		wantErrorIs(t, db.Scopes(gormplugin.PageAfter(testids.OrderID("7"), 3)).Find(&page).Error, types.ErrSyntax)
		wantErrorText(t, db.Scopes(gormplugin.CreatedBetween(time.Time{}, noon)).Find(&page).Error, "auto-increment")
	})
}
