package gormplugin_test

import (
	"encoding/binary"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/internal/testdb"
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

func testScopes[K gormplugin.Key](t *testing.T, db *gorm.DB, table string, keyAt func(time.Time) (K, error)) {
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
