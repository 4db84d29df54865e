package gormplugin_test

import (
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strings"
	"testing"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"pgregory.net/rapid"

	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

type Parcel struct {
	ID       types.Snowflake44
	Mark     int
	ParentID *types.Snowflake44
	Parent   *Parcel
	Children []Parcel `gorm:"foreignKey:ParentID"`

	Masked  testids.OrderID
	Typed   testids.UserID
	Link    testids.LinkID
	Event   testids.EventID
	Token   types.Token
	Status  testids.Status
	Subject testids.SubjectID
}

// TestEveryClauseChecksItsIDs puts a value for an ID column into a random clause of a random statement.
// An ID's text must act as its stored value does without the plugin. Anything else must fail, and change no row.
func TestEveryClauseChecksItsIDs(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		t.Parallel()
		db := database.GORM(t, gorm.Config{DisableForeignKeyConstraintWhenMigrating: true})
		check(t, use(t, db).AutoMigrate(&Parcel{}))
		bare, parcels := database.GORM(t, gorm.Config{}), make([]Parcel, 3)
		for i := range parcels {
			n := int64(i + 40)
			masked := storedAs[testids.OrderID](t, n)
			parcels[i] = Parcel{ID: types.Snowflake44(i + 1), ParentID: &parcels[(i+1)%3].ID, Masked: masked, Typed: testids.UserID(n), Link: testids.LinkID(n),
				Event: testids.EventID(types.NewRONUUID()), Token: types.Token(n), Status: testids.StatusValues()[i], Subject: subjectOf(t, masked)}
		}
		check(t, db.Create(&parcels).Error)
		p := parcels[1]
		ids := map[string]storedID{"masked": p.Masked, "typed": p.Typed, "link": p.Link, "event": p.Event, "token": p.Token, "status": p.Status, "subject": p.Subject}
		before := outcomeOf(bare, func(*gorm.DB) (any, error) { return nil, nil })

		for name, place := range places(db.Name()) {
			statements := rapid.Custom(func(t *rapid.T) valueCase { return drawValueCase(t, ids) })
			for i := range 6 {
				c := statements.Example(int(crc32.ChecksumIEEE([]byte(name))>>8) + i)
				given := func(db *gorm.DB, value any) outcome {
					return outcomeOf(db, func(tx *gorm.DB) (any, error) { return place(tx, valueUse{c, value}) })
				}
				stored, err := ids[c.column].Value()
				check(t, err)
				want, good, bad := given(bare, stored), given(db, c.good), given(db, c.bad)
				if want.err != nil || good != want {
					t.Errorf("%s, %+v:\n got %v\nwant %v", name, c, good, want)
				}
				if !errors.As(bad.err, new(*types.Error)) || bad.rows != before.rows {
					t.Errorf("%s, %+v: the bad value gave %v", name, c, bad)
				}
			}
		}
	})
}

type storedID interface {
	fmt.Stringer
	driver.Valuer
}

// valueCase is a column, two values for it, and the form of a condition on it.
type valueCase struct {
	column     string
	good, bad  any
	comparison string
	wrappers   []int
}

func drawValueCase(t *rapid.T, ids map[string]storedID) valueCase {
	c := valueCase{column: rapid.SampledFrom(slices.Sorted(maps.Keys(ids))).Draw(t, "column")}
	text := ids[c.column].String()
	c.good = rapid.SampledFrom([]any{text, &text, sql.NullString{String: text, Valid: true}, ids[c.column]}).Draw(t, "good")
	c.bad = rapid.SampledFrom([]any{"no such ID", "41", testids.TeamID(41), true, 1.5}).Filter(func(bad any) bool {
		return c.column != "token" || bad != "41" // its digits are the stored integer
	}).Draw(t, "bad")
	c.comparison = rapid.SampledFrom(slices.Sorted(maps.Keys(comparisons))).Filter(func(name string) bool {
		return c.column != "status" || !strings.HasPrefix(name, "range")
	}).Filter(func(name string) bool { return name != "Like" || c.column == "subject" }).Draw(t, "comparison")
	c.wrappers = rapid.SliceOfN(rapid.IntRange(0, len(wrappers)-1), 0, 3).Draw(t, "wrappers")
	return c
}

// valueUse is one value in the place that a case describes.
type valueUse struct {
	valueCase
	value any
}

func (u valueUse) condition(table string) clause.Expression {
	e := comparisons[u.comparison](clause.Column{Table: table, Name: u.column}, u.value)
	for _, i := range u.wrappers {
		e = wrappers[i](e)
	}
	return e
}

func (u valueUse) where() clause.Where {
	return clause.Where{Exprs: []clause.Expression{u.condition("parcels")}}
}

// opaque is an expression that shows nothing but the SQL that it writes, as those of gorm.io/gen.
type opaque struct{ inner clause.Expression }

func (o opaque) Build(builder clause.Builder) { o.inner.Build(builder.(*gorm.Statement)) }

var comparisons = map[string]func(c clause.Column, v any) clause.Expression{
	"Eq":            func(c clause.Column, v any) clause.Expression { return clause.Eq{Column: c, Value: v} },
	"Eq of a list":  func(c clause.Column, v any) clause.Expression { return clause.Eq{Column: c, Value: []any{v, v}} },
	"Neq":           func(c clause.Column, v any) clause.Expression { return clause.Neq{Column: c, Value: v} },
	"IN":            func(c clause.Column, v any) clause.Expression { return clause.IN{Column: c, Values: []any{v, v}} },
	"Like":          func(c clause.Column, v any) clause.Expression { return clause.Like{Column: c, Value: v} },
	"range Gt":      func(c clause.Column, v any) clause.Expression { return clause.Gt{Column: c, Value: v} },
	"range Gte":     func(c clause.Column, v any) clause.Expression { return clause.Gte{Column: c, Value: v} },
	"range Lt":      func(c clause.Column, v any) clause.Expression { return clause.Lt{Column: c, Value: v} },
	"range Lte":     func(c clause.Column, v any) clause.Expression { return clause.Lte{Column: c, Value: v} },
	"range BETWEEN": func(c clause.Column, v any) clause.Expression { return gorm.Expr("? BETWEEN ? AND ?", c, v, v) },
	"Expr":          func(c clause.Column, v any) clause.Expression { return gorm.Expr("?=?", v, c) },
	"COALESCE":      func(c clause.Column, v any) clause.Expression { return gorm.Expr("COALESCE(?, NULL) = (?)", c, v) },
	"CASE": func(c clause.Column, v any) clause.Expression {
		return gorm.Expr("CASE ? WHEN ? THEN 1 ELSE 0 END = 1", c, v)
	},
	"NamedExpr": func(c clause.Column, v any) clause.Expression {
		return clause.NamedExpr{SQL: "@c NOT IN @v", Vars: []any{map[string]any{"c": c, "v": []any{v}}}}
	},
	"IN of rows": func(c clause.Column, v any) clause.Expression {
		return clause.IN{Column: []clause.Column{{Table: c.Table, Name: "mark"}, c}, Values: []any{[]any{0, v}, []any{1, v}}}
	},
}

var wrappers = []func(clause.Expression) clause.Expression{
	func(e clause.Expression) clause.Expression { return clause.And(gorm.Expr("'it''s' <> ?", "x"), e) },
	func(e clause.Expression) clause.Expression { return clause.Or(e, gorm.Expr("1 = 0")) },
	func(e clause.Expression) clause.Expression { return clause.Not(e) },
	func(e clause.Expression) clause.Expression { return gorm.Expr("(?)", e) },
	func(e clause.Expression) clause.Expression { return opaque{e} },
}

// place runs a statement that has the value in one of GORM's clauses, and returns what it read.
type place func(tx *gorm.DB, u valueUse) (any, error)

func places(dialect string) map[string]place {
	keys := func(query *gorm.DB) (any, error) {
		var ids []types.Snowflake44
		err := query.Model(&Parcel{}).Order("parcels.id").Pluck("parcels.id", &ids).Error
		return ids, err
	}
	upsert := func(tx *gorm.DB, c clause.OnConflict) (any, error) {
		c.Columns = []clause.Column{{Name: "id"}}
		return nil, tx.Clauses(c).Create(&[]Parcel{{ID: 1}, {ID: 2}}).Error
	}
	mark := clause.Assignments(map[string]any{"mark": 1})
	all := map[string]place{
		"Where": func(tx *gorm.DB, u valueUse) (any, error) { return keys(tx.Where(u.condition(""))) },
		"Or": func(tx *gorm.DB, u valueUse) (any, error) {
			return keys(tx.Where("id = ?", 3).Or(u.condition(clause.CurrentTable)))
		},
		"a map": func(tx *gorm.DB, u valueUse) (any, error) { return keys(tx.Not(map[string]any{u.column: u.value})) },
		"a scope": func(tx *gorm.DB, u valueUse) (any, error) {
			return keys(tx.Where(u.condition("")).Scopes(gormplugin.PageAfter(types.Snowflake44(0), 2)))
		},
		"Having": func(tx *gorm.DB, u valueUse) (any, error) {
			return keys(tx.Group("id, mark, " + u.column).Having(u.condition("parcels")))
		},
		"OrderBy": func(tx *gorm.DB, u valueUse) (any, error) {
			var ids []types.Snowflake44
			err := tx.Model(&Parcel{}).Order(clause.OrderBy{Expression: gorm.Expr("?, id", u.condition(""))}).Pluck("id", &ids).Error
			return ids, err
		},
		"Select": func(tx *gorm.DB, u valueUse) (any, error) {
			var n int
			err := tx.Model(&Parcel{}).Select("sum(CASE WHEN ? THEN 1 ELSE 0 END)", u.condition("")).Scan(&n).Error
			return n, err
		},
		"Row": func(tx *gorm.DB, u valueUse) (any, error) {
			var n int
			err := tx.Model(&Parcel{}).Select("count(*)").Where(u.condition("")).Row().Scan(&n)
			return n, err
		},
		"Joins": func(tx *gorm.DB, u valueUse) (any, error) {
			return keys(tx.InnerJoins("Parent", tx.Omit("*").Where(u.condition(clause.CurrentTable))))
		},
		"Joins with SQL": func(tx *gorm.DB, u valueUse) (any, error) {
			return keys(tx.Joins("JOIN parcels AS other ON other.id = parcels.parent_id AND ?", u.condition("other")))
		},
		"WITH": func(tx *gorm.DB, u valueUse) (any, error) {
			var found []Parcel
			err := tx.Raw("WITH w AS (SELECT * FROM parcels WHERE ?) SELECT * FROM w WHERE ?", u.condition(""), u.condition("w")).Find(&found).Error
			return len(found), err
		},
		"Set with CASE": func(tx *gorm.DB, u valueUse) (any, error) {
			either := gorm.Expr("CASE id WHEN ? THEN ? ELSE ? END", 1, u.value, clause.Column{Name: u.column})
			return nil, tx.Model(&Parcel{}).Where("mark", 0).Update(u.column, either).Error
		},
		"Values with SQL": func(tx *gorm.DB, u valueUse) (any, error) {
			return nil, tx.Model(&Parcel{}).Create(map[string]any{"id": 9, u.column: gorm.Expr("(?)", u.value)}).Error
		},
		"From": func(tx *gorm.DB, u valueUse) (any, error) {
			on := clause.Where{Exprs: []clause.Expression{u.condition("other")}}
			return keys(tx.Clauses(clause.From{Joins: []clause.Join{{Table: clause.Table{Name: "parcels", Alias: "other"}, ON: on}}}))
		},
		"a join through gorm.G": func(tx *gorm.DB, u valueUse) (any, error) {
			found, err := gorm.G[Parcel](tx).Joins(clause.InnerJoin.AssociationFrom("Parent", gorm.G[Parcel](tx)).As("p"),
				func(on gorm.JoinBuilder, joined, _ clause.Table) error {
					on.Where(u.condition(joined.Name))
					return nil
				}).Find(tx.Statement.Context)
			return len(found), err
		},
		"Preload": func(tx *gorm.DB, u valueUse) (any, error) {
			var found Parcel
			err := tx.Preload("Children", u.condition("")).Take(&found, 3).Error
			return len(found.Children), err
		},
		"Association": func(tx *gorm.DB, u valueUse) (any, error) {
			var found []Parcel
			err := tx.Model(&Parcel{ID: 3}).Where(u.condition("")).Association("Children").Find(&found)
			return len(found), err
		},
		"a subquery": func(tx *gorm.DB, u valueUse) (any, error) {
			return keys(tx.Where("mark = ? AND id NOT IN (?)", 0, tx.Model(&Parcel{}).Select("id").Where(u.condition(""))))
		},
		"a subquery as a table": func(tx *gorm.DB, u valueUse) (any, error) {
			return keys(tx.Table("(?) AS parcels", tx.Model(&Parcel{})).Where(u.condition("parcels")))
		},
		"Locking": func(tx *gorm.DB, u valueUse) (any, error) {
			return keys(tx.Clauses(clause.Locking{Strength: clause.LockingStrengthUpdate}, u.where()).Limit(2).Offset(1))
		},
		"Raw": func(tx *gorm.DB, u valueUse) (any, error) {
			var found []Parcel
			err := tx.Raw("SELECT p.* FROM parcels p WHERE ? UNION SELECT * FROM parcels WHERE ?", u.condition("p"), u.condition("")).Find(&found).Error
			return len(found), err
		},
		"Delete": func(tx *gorm.DB, u valueUse) (any, error) { return nil, tx.Clauses(u.where()).Delete(&Parcel{}).Error },
		"Update": func(tx *gorm.DB, u valueUse) (any, error) {
			return nil, tx.Model(&Parcel{}).Where(u.condition("")).Update("mark", 1).Error
		},
		"Updates": func(tx *gorm.DB, u valueUse) (any, error) {
			return nil, tx.Model(&Parcel{}).Where("id", 1).Updates(map[string]any{"mark": 1, u.column: u.value}).Error
		},
		"Set": func(tx *gorm.DB, u valueUse) (any, error) {
			set := clause.Assignment{Column: clause.Column{Name: u.column}, Value: gorm.Expr("COALESCE(?, ?)", u.value, clause.Column{Name: u.column})}
			return gorm.G[Parcel](tx).Where("id", 1).Set(set).Update(tx.Statement.Context)
		},
		"Values": func(tx *gorm.DB, u valueUse) (any, error) {
			return nil, tx.Model(&Parcel{}).Create(map[string]any{"id": 9, u.column: u.value}).Error
		},
		"OnConflict.DoUpdates": func(tx *gorm.DB, u valueUse) (any, error) {
			return upsert(tx, clause.OnConflict{DoUpdates: clause.Assignments(map[string]any{u.column: u.value})})
		},
	}
	if dialect != "mysql" {
		all["Returning"] = func(tx *gorm.DB, u valueUse) (any, error) {
			var changed []Parcel
			err := tx.Model(&changed).Clauses(clause.Returning{}).Where(u.condition("")).Update("mark", 1).Error
			return len(changed), err
		}
		all["OnConflict.Where"] = func(tx *gorm.DB, u valueUse) (any, error) {
			return upsert(tx, clause.OnConflict{DoUpdates: mark, Where: u.where()})
		}
	}
	return all
}

type outcome struct {
	result, rows string
	err          error
}

// outcomeOf runs a statement in a transaction that it rolls back.
func outcomeOf(db *gorm.DB, statement func(*gorm.DB) (any, error)) outcome {
	tx := db.Begin()
	defer tx.Rollback()
	result, err := statement(tx)
	var rows []map[string]any
	err = errors.Join(err, tx.Table("parcels").Order("id").Find(&rows).Error)
	return outcome{fmt.Sprint(result), fmt.Sprint(rows), err}
}
