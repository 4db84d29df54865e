package gormplugin_test

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

// TestAssociationsMatchInt64Keys runs the same random operations on auto-increment
// int64 keys and on each type of ID. After each one, the error, the structs and the
// tables must be the same, with every key replaced by the name of its row.
func TestAssociationsMatchInt64Keys(t *testing.T) {
	for i, engine := range testdb.Engines {
		t.Run(string(engine), func(t *testing.T) {
			t.Parallel()
			seed, steps := uint64(i), 80
			if engine == testdb.SQLite {
				steps = 400
			}
			want := playAssociations[int64](t, engine, seed, steps)
			for name, play := range map[string]func(*testing.T, testdb.Engine, uint64, int) []string{
				"Snowflake44": playAssociations[types.Snowflake44],
				"RONUUID":     playAssociations[types.RONUUID],
				"SuidOf":      playAssociations[testids.LinkID],
				"Masked":      playAssociations[testids.OrderID],
			} {
				for step, got := range play(t, engine, seed, steps) {
					if got != want[step] {
						t.Fatalf("%s, step %d:\n got %s\nwant %s\nafter %s", name, step, got, want[step], want[max(step-1, 0)])
					}
				}
			}
		})
	}
}

type crew[K gormplugin.AnyKey] = struct {
	UsersTable
	ID     K
	Name   string
	BossID *K
	Boss   *company[K] `gorm:"foreignKey:BossID"`
	Locker *item[K]    `gorm:"foreignKey:LockerID"`
	Tools  []*item[K]  `gorm:"foreignKey:HolderID"`
	Teams  []*team[K]  `gorm:"many2many:memberships;joinForeignKey:UserID;joinReferences:TeamID"`
}

type item[K gormplugin.AnyKey] struct {
	ID       K
	Name     string
	LockerID *K
	HolderID *K
}

func (item[K]) TableName() string { return "items" }

// world is the structs that a program holds, and their database.
type world[K gormplugin.AnyKey] struct {
	db     *gorm.DB
	random *rand.Rand
	named  int
	crews  []*crew[K]
	bosses []*company[K]
	items  []*item[K]
	teams  []*team[K]
}

func playAssociations[K gormplugin.AnyKey](t *testing.T, engine testdb.Engine, seed uint64, steps int) (states []string) {
	db := testdb.New(t, engine).GORM(t, gorm.Config{DisableForeignKeyConstraintWhenMigrating: true})
	check(t, use(t, db, gormplugin.WithSuidShard(0)).AutoMigrate(&company[K]{}, &crew[K]{}, &item[K]{}))
	w := &world[K]{db: db, random: rand.New(rand.NewPCG(seed, 1))}
	for range 3 {
		w.crews = append(w.crews, &crew[K]{Name: w.name()})
	}
	check(t, db.Create(w.crews).Error)
	for range steps {
		operation, err := w.step()
		states = append(states, fmt.Sprintf("%s: %v\n%s", operation, err, w.describe(t)))
	}
	return states
}

func (w *world[K]) name() string {
	w.named++
	return fmt.Sprint("n", w.named)
}

// pick returns one of a few structs, which is new and has no key the first time.
func pick[T any](random *rand.Rand, held *[]*T, made *T) *T {
	if i := random.IntN(5); i < len(*held) {
		return (*held)[i]
	}
	*held = append(*held, made)
	return made
}

func (w *world[K]) step() (string, error) {
	c := w.crews[w.random.IntN(len(w.crews))]
	relation := []string{"Boss", "Locker", "Tools", "Teams"}[w.random.IntN(4)]
	var other any
	switch relation {
	case "Boss":
		other = pick(w.random, &w.bosses, &company[K]{Name: w.name()})
	case "Teams":
		other = pick(w.random, &w.teams, &team[K]{Name: w.name()})
	default:
		other = pick(w.random, &w.items, &item[K]{Name: w.name()})
	}
	model := func() *gorm.DB { return w.db.Model(c).Omit(clause.Associations) }
	association := w.db.Model(c).Association(relation)
	operations := []struct {
		name string
		run  func() error
	}{
		{"Append", func() error { return association.Append(other) }},
		{"Append", func() error { return association.Append(other) }},
		{"Replace", func() error { return association.Replace(other) }},
		{"Delete", func() error { return association.Delete(other) }},
		{"Clear", association.Clear},
		{"Save", func() error { return w.db.Save(c).Error }},
		{"Save all", func() error { return w.db.Session(&gorm.Session{FullSaveAssociations: true}).Save(c).Error }},
		{"Save the other", func() error { return w.db.Save(other).Error }},
		{"nil", func() error { return model().Update("boss_id", nil).Error }},
		{"a typed nil", func() error { return model().Update("boss_id", (*K)(nil)).Error }},
		{"sql.Null", func() error { return model().Update("boss_id", sql.Null[K]{}).Error }},
		{"an expression", func() error { return model().Update("boss_id", gorm.Expr("NULL")).Error }},
		{"a selected nil", func() error { return model().Select("BossID").Updates(&crew[K]{}).Error }},
		{"NULL behind its back", func() error { return w.db.Exec("UPDATE users SET boss_id = NULL WHERE name = ?", c.Name).Error }},
		{"reload", func() error { return w.db.Take(c).Error }},
		{"Joins", func() error { return w.db.Joins("Boss").Take(c).Error }},
		{"Preload", func() error {
			return w.db.Preload(relation, func(db *gorm.DB) *gorm.DB { return db.Order("name") }).Take(c).Error
		}},
	}
	operation := operations[w.random.IntN(len(operations))]
	return fmt.Sprint(operation.name, " ", c.Name, ".", relation), operation.run()
}

func (w *world[K]) describe(t *testing.T) string {
	var crews []*crew[K]
	var bosses []*company[K]
	var items []*item[K]
	var memberships []string
	for _, rows := range []any{&crews, &bosses, &items} {
		check(t, w.db.Order("name").Find(rows).Error)
	}
	check(t, w.db.Raw("SELECT concat(u.name, '/', t.name) FROM memberships m LEFT JOIN users u ON u.id = m.user_id "+
		"LEFT JOIN teams t ON t.id = m.team_id ORDER BY 1").Scan(&memberships).Error)

	crewNames, bossNames, itemNames := map[K]string{}, map[K]string{}, map[K]string{}
	for _, c := range crews {
		crewNames[c.ID] = c.Name
	}
	for _, boss := range bosses {
		bossNames[boss.ID] = boss.Name
	}
	for _, i := range items {
		itemNames[i.ID] = i.Name
	}
	name := func(names map[K]string, key *K) string {
		if key == nil {
			return "nil"
		}
		return "&" + names[*key]
	}
	var text strings.Builder
	for _, c := range append(crews, w.crews...) {
		fmt.Fprintln(&text, c.Name, name(bossNames, c.BossID), c.Boss != nil, c.Locker != nil, len(c.Tools), len(c.Teams))
	}
	for _, i := range append(items, w.items...) {
		fmt.Fprintln(&text, i.Name, name(itemNames, &i.ID), name(crewNames, i.LockerID), name(crewNames, i.HolderID))
	}
	return fmt.Sprint(&text, len(bosses), memberships)
}
