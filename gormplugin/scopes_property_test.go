package gormplugin_test

import (
	"database/sql"
	"encoding/binary"
	"flag"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"pgregory.net/rapid"

	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

// The three shapes of table. Each row has a number N, by which the test knows it.
type (
	chore[K gormplugin.AnyKey] struct {
		ID            K
		N, Prio, Mark int
	}
	softChore[K gormplugin.AnyKey] struct {
		ID            K
		N, Prio, Mark int
		DeletedAt     gorm.DeletedAt
	}
	tenantChore[K gormplugin.AnyKey] struct {
		N          int `gorm:"primaryKey;autoIncrement:false"`
		ID         K   `gorm:"primaryKey"`
		Prio, Mark int
	}
)

// choreKeys is the number of keys. Key i was made i milliseconds after noon.
const choreKeys = 12

func TestRandomChainsMatchAModel(t *testing.T) {
	seedRapid(t)
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		t.Parallel()
		db := use(t, database.GORM(t, gorm.Config{}), gormplugin.WithUUIDv7())
		testChains(t, db, "snowflakes", true, snowflakeAt[types.Snowflake44])
		testChains(t, db, "masked", true, snowflakeAt[testids.OrderID])
		testChains(t, db, "events", true, eventAt[testids.EventID])
		testChains(t, db, "uuids", true, uuidAt)
		testChains(t, db, "links", false, func(at time.Time) (testids.LinkID, error) { return testids.LinkID(at.UnixMilli()), nil })
	})
}

func snowflakeAt[K types.AnyID](at time.Time) (K, error) {
	id, _ := types.MinSnowflake44(at)
	return types.FromInt64[K](int64(id))
}

func eventAt[K ~[16]byte](at time.Time) (K, error) {
	id, err := types.RONUUIDFromTime(types.RONCalendar, at, 0, 1)
	return K(id), err
}

func uuidAt(at time.Time) (uuid.UUID, error) {
	id, err := uuid.NewV7()
	binary.BigEndian.PutUint64(id[:], uint64(at.UnixMilli())<<16|0x7000)
	return id, err
}

func testChains[K gormplugin.AnyKey](t *testing.T, db *gorm.DB, name string, timed bool, keyAt func(time.Time) (K, error)) {
	keys := make([]K, choreKeys)
	for i := range keys {
		var err error
		keys[i], err = keyAt(afterNoon(i))
		check(t, err)
	}
	choreTable[K, chore[K]]{name: name, keys: keys, timed: timed}.test(t, db)
	choreTable[K, softChore[K]]{name: "soft_" + name, keys: keys, timed: timed, softDeletes: true}.test(t, db)
	choreTable[K, tenantChore[K]]{name: "tenant_" + name, keys: keys, timed: timed, sharesIDs: true}.test(t, db)
}

type choreTable[K gormplugin.AnyKey, M any] struct {
	name                          string
	keys                          []K
	timed, softDeletes, sharesIDs bool
}

// choreRow is a row of the model in memory.
type choreRow struct {
	n, key, prio int
	deleted      bool
}

func (c choreTable[K, M]) test(t *testing.T, db *gorm.DB) {
	t.Run(c.name, func(t *testing.T) {
		check(t, db.Table(c.name).AutoMigrate(new(M)))
		var rows []choreRow
		var values []map[string]any
		for n := range choreKeys {
			row := choreRow{n: n, key: n * 5 % choreKeys, prio: n % 4, deleted: c.softDeletes && n%5 == 2}
			if c.sharesIDs {
				row.key %= 7
			}
			rows = append(rows, row)
			values = append(values, map[string]any{"id": c.keys[row.key], "n": n, "prio": row.prio, "mark": 0})
			if c.softDeletes {
				values[n]["deleted_at"] = sql.NullTime{Time: noon, Valid: row.deleted}
			}
		}
		check(t, db.Table(c.name).Create(values).Error)

		rapid.Check(t, func(t *rapid.T) {
			tx := db.Begin()
			defer tx.Rollback()
			query, model := c.drawChain(t, tx.Table(c.name).Model(new(M)))
			c.finish(t, tx, query, model, rows)
		})
	})
}

type rowTest = func(choreRow) bool

// chainModel is what a chain of calls means.
type chainModel struct {
	alternatives [][]rowTest // a row must pass every test of one of them
	scopes       []rowTest
	size         int // of the page; 0 for none
	descending   bool
}

func (m *chainModel) add(test rowTest, or bool) {
	if or || len(m.alternatives) == 0 {
		m.alternatives = append(m.alternatives, nil)
	}
	last := &m.alternatives[len(m.alternatives)-1]
	*last = append(*last, test)
}

// restrict also makes one condition of those before it.
func (m *chainModel) restrict(test rowTest) {
	if earlier := (chainModel{alternatives: m.alternatives}); len(m.alternatives) > 0 {
		m.alternatives = [][]rowTest{{earlier.matches}}
	}
	m.scopes = append(m.scopes, test)
}

func (m *chainModel) matches(row choreRow) bool {
	passes := func(tests []rowTest) bool {
		return !slices.ContainsFunc(tests, func(test rowTest) bool { return !test(row) })
	}
	return !row.deleted && passes(m.scopes) && (len(m.alternatives) == 0 || slices.ContainsFunc(m.alternatives, passes))
}

// read returns the matching rows in the page's order, and how many are in the page.
func (m *chainModel) read(rows []choreRow) (matching []choreRow, inPage int) {
	matching = slices.DeleteFunc(slices.Clone(rows), func(row choreRow) bool { return !m.matches(row) })
	slices.SortFunc(matching, func(a, b choreRow) int { return a.key - b.key })
	if m.descending {
		slices.Reverse(matching)
	}
	for inPage < len(matching) && (m.size == 0 || inPage < m.size || matching[inPage].key == matching[inPage-1].key) {
		inPage++
	}
	return matching, inPage
}

type chainStep = func(*gorm.DB) *gorm.DB

// drawChain calls some steps directly, and passes the rest to Scopes, which runs them last.
func (c choreTable[K, M]) drawChain(t *rapid.T, query *gorm.DB) (*gorm.DB, *chainModel) {
	model, length := new(chainModel), rapid.IntRange(1, 6).Draw(t, "length")
	direct, surelyAScope := rapid.IntRange(0, length).Draw(t, "direct"), rapid.IntRange(0, length-1).Draw(t, "scope at")
	for i := range length {
		var step chainStep
		if i == surelyAScope || rapid.IntRange(0, 3).Draw(t, "is a scope") == 3 {
			step = c.drawScope(t, model)
		} else {
			step = drawCondition(t, model, i > 0 && rapid.Bool().Draw(t, "or"))
		}
		if i < direct {
			query = step(query)
		} else {
			query = query.Scopes(step)
		}
	}
	if model.size > 0 { // the page's own order may come before it or after it
		order := func(db *gorm.DB) *gorm.DB {
			return db.Order(map[bool]string{false: "id", true: "id DESC"}[model.descending])
		}
		query = rapid.SampledFrom([]chainStep{
			func(db *gorm.DB) *gorm.DB { return db },
			func(db *gorm.DB) *gorm.DB { return db.Scopes(order) },
			order,
		}).Draw(t, "order")(query)
	}
	return query, model
}

func (c choreTable[K, M]) drawScope(t *rapid.T, model *chainModel) chainStep {
	a, b := rapid.IntRange(-1, choreKeys-1).Draw(t, "key"), rapid.IntRange(0, choreKeys).Draw(t, "end")
	if c.timed && rapid.Bool().Draw(t, "period") {
		model.restrict(func(row choreRow) bool { return a <= row.key && row.key < b })
		return gormplugin.CreatedBetween(afterNoon(a), afterNoon(b))
	}
	var cursor K
	if a >= 0 {
		cursor = c.keys[a]
	}
	model.size, model.descending = rapid.IntRange(1, 5).Draw(t, "size"), rapid.Bool().Draw(t, "descending")
	if model.descending {
		model.restrict(func(row choreRow) bool { return a < 0 || row.key < a })
		return gormplugin.PageBefore(cursor, model.size)
	}
	model.restrict(func(row choreRow) bool { return row.key > a })
	return gormplugin.PageAfter(cursor, model.size)
}

func drawCondition(t *rapid.T, model *chainModel, or bool) chainStep {
	a, b := rapid.IntRange(0, 3).Draw(t, "prio"), rapid.IntRange(0, 3).Draw(t, "other prio")
	form := rapid.IntRange(0, 8).Draw(t, "form")
	negated := form == 8 && !or
	model.add(func(row choreRow) bool { return (row.prio == a || row.prio == b) != negated }, or)
	return func(db *gorm.DB) *gorm.DB {
		fresh := db.Session(&gorm.Session{NewDB: true})
		args := [][]any{
			{"prio = ? OR prio = ?", a, b},
			{"prio = ?\n\tOR prio = ?", a, b},
			{fmt.Sprintf("(prio = %d)or(prio = %d)", a, b)},
			{"prio = @a\nOR prio = @b", sql.Named("a", a), sql.Named("b", b)},
			{gorm.Expr("prio = ?/**/OR/**/prio = ?", a, b)},
			{fresh.Where("prio = ?", a).Or("prio = ?", b)},
			{clause.Or(clause.Eq{Column: "prio", Value: a}, clause.Eq{Column: "prio", Value: b})},
			{"prio IN ?", []int{a, b}},
			{map[string]any{"prio": []int{a, b}}},
		}[form]
		switch {
		case negated:
			return db.Not(args[0])
		case or:
			return db.Or(args[0], args[1:]...)
		}
		return db.Where(args[0], args[1:]...)
	}
}

func (c choreTable[K, M]) finish(t *rapid.T, tx, query *gorm.DB, model *chainModel, rows []choreRow) {
	must := func(db *gorm.DB) {
		if db.Error != nil {
			t.Fatal(db.Error)
		}
	}
	matching, inPage := model.read(rows)
	var want, got []int
	for _, row := range matching[:inPage] {
		want = append(want, row.n)
	}
	everyRow := tx.Table(c.name).Session(&gorm.Session{})
	switch rapid.SampledFrom([]string{"Find", "Count and Find", "subquery", "Update", "Delete"}).Draw(t, "finisher") {
	case "Count and Find": // on one statement
		var total int64
		if must(query.Count(&total)); total != int64(len(matching)) {
			t.Fatalf("counted %d rows, want %d", total, len(matching))
		}
		fallthrough
	case "Find":
		var found []struct {
			ID K
			N  int
		}
		must(query.Find(&found))
		for i, row := range found {
			if got = append(got, row.N); model.size > 0 && i < inPage && row.ID != c.keys[matching[i].key] {
				t.Fatalf("row %d of the page has the key %v, want %v", i, row.ID, c.keys[matching[i].key])
			}
		}
	case "subquery":
		must(tx.Table("(?) AS found", query.Select("n")).Pluck("n", &got))
	case "Update":
		must(query.Update("mark", 1))
		must(everyRow.Where("mark = 1").Pluck("n", &got))
	case "Delete":
		must(query.Delete(new(M)))
		var left []int
		must(everyRow.Model(new(M)).Pluck("n", &left))
		for _, row := range rows {
			if !row.deleted && !slices.Contains(left, row.n) {
				got = append(got, row.n)
			}
		}
	}
	slices.Sort(want)
	if slices.Sort(got); !slices.Equal(got, want) {
		t.Fatalf("got the rows %v, want %v", got, want)
	}
}

// seedRapid makes a run repeatable, unless the command line sets these flags.
func seedRapid(t *testing.T) {
	given := make(map[string]bool)
	flag.Visit(func(f *flag.Flag) { given[f.Name] = true })
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.nofailfile": "true"} {
		if !given[name] {
			check(t, flag.Set(name, value))
		}
	}
}
