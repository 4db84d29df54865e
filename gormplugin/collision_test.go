package gormplugin_test

import (
	"testing"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/idmint/idmint/tests/testdb"
)

// colliding opens the database with a generator whose nth key is taken.
func (s suite[K]) colliding(t *testing.T, config gorm.Config, n int, taken K) *gorm.DB {
	keys := []K{s.unusedKey(t), s.unusedKey(t), s.unusedKey(t), s.unusedKey(t), s.unusedKey(t), s.unusedKey(t)}
	keys[n] = taken
	config.TranslateError = true
	return s.open(t, config, s.inject(func() (key K, err error) {
		key, keys = keys[0], keys[1:]
		return key, nil
	}))
}

func (s suite[K]) collisionScenarios() []scenario {
	if s.inject == nil {
		return nil
	}
	scenarios := []scenario{
		{"collision in Save", func(t *testing.T) { s.testSaveCollision(t, gorm.Config{}) }},
		{"collision in Save with no transaction", func(t *testing.T) { s.testSaveCollision(t, gorm.Config{SkipDefaultTransaction: true}) }},
		{"collision in associations", func(t *testing.T) { s.testAssociationCollisions(t, gorm.Config{}) }},
		{"collision in fully saved associations", func(t *testing.T) { s.testAssociationCollisions(t, gorm.Config{FullSaveAssociations: true}) }},
	}
	clauses := s.conflictClauses()
	clauses["the key as target"] = []clause.Expression{clause.OnConflict{Columns: []clause.Column{{Name: "id"}}, DoUpdates: updateAge}}
	if s.database.Engine == testdb.Postgres {
		clauses["the key's constraint"] = []clause.Expression{clause.OnConflict{OnConstraint: "users_pkey", DoUpdates: updateAge}}
	}
	for name, clauses := range clauses {
		scenarios = append(scenarios, scenario{"collision with " + name, func(t *testing.T) { s.testClauseCollision(t, clauses) }})
	}
	return scenarios
}

func (s suite[K]) testSaveCollision(t *testing.T, config gorm.Config) {
	victim, bystander := s.create(t, s.user()), s.create(t, s.user())
	renamed := bystander
	renamed.Name = s.name()
	for _, users := range [][]user[K]{s.users(2), append(s.users(2), renamed)} {
		db := s.colliding(t, config, 1, victim.ID)
		wantErrorIs(t, db.Save(&users).Error, gorm.ErrDuplicatedKey)
		s.wantUsers(t, victim, bystander)
		s.wantNoRow(t, "users", users[0].Name)

		check(t, db.Save(&users).Error) // a retry draws new keys
		s.wantUsers(t, append(users, victim)...)
	}
}

func (s suite[K]) testClauseCollision(t *testing.T, clauses []clause.Expression) {
	victim, bystander := s.create(t, s.user()), s.create(t, s.userWithEmail())
	intruder := func() user[K] { return user[K]{Name: s.name(), Age: 99} }
	one := intruder()
	for _, value := range []any{&one, &[]user[K]{intruder(), intruder(), s.twin(bystander)}, &[]user[K]{bystander, intruder()}} {
		db := s.colliding(t, gorm.Config{}, 0, victim.ID)
		if _, single := value.(*user[K]); !single && s.wouldFailAnyway(clauses) {
			value = &[]user[K]{intruder(), intruder()}
		}
		wantErrorIs(t, db.Clauses(clauses...).Create(value).Error, gorm.ErrDuplicatedKey)
		equal(t, "intact rows", count(t, s.db.Table("users").Where("id = ? AND name = ? AND age = 0", victim.ID, victim.Name)), 1)
	}
	equal(t, "the key that collided", one.ID, *new(K))
}

// wouldFailAnyway reports whether a duplicate email would hide the collision.
func (s suite[K]) wouldFailAnyway(clauses []clause.Expression) bool {
	conflict, _ := clauses[0].(clause.OnConflict)
	return conflict.OnConstraint != "" || len(conflict.Columns) > 0 && conflict.Columns[0].Name == "id"
}

func (s suite[K]) testAssociationCollisions(t *testing.T, config gorm.Config) {
	victims := s.create(t, s.family())
	weighted := func() *tag[K] { return &tag[K]{Name: s.name(), Weight: 5} }
	for name, c := range map[string]struct {
		taken K
		add   func(*user[K])
	}{
		"belongs to":           {victims.Employer.ID, func(u *user[K]) { u.Employer = s.company() }},
		"has one":              {victims.Profile.ID, func(u *user[K]) { u.Profile = &profile[K]{Name: s.name()} }},
		"has many":             {victims.Pets[0].ID, func(u *user[K]) { u.Pets = []pet[K]{s.pet(), s.pet()} }},
		"has many, some old":   {victims.Pets[0].ID, func(u *user[K]) { u.Pets = []pet[K]{s.create(t, s.family()).Pets[0], s.pet()} }},
		"polymorphic":          {victims.Toys[0].ID, func(u *user[K]) { u.Toys = []toy[K]{{Name: s.name()}} }},
		"many to many":         {victims.Tags[0].ID, func(u *user[K]) { u.Tags = []*tag[K]{s.tag(), s.tag()} }},
		"many to many, mixed":  {victims.Tags[0].ID, func(u *user[K]) { u.Tags = []*tag[K]{victims.Tags[1], s.tag()} }},
		"with a default given": {victims.Tags[0].ID, func(u *user[K]) { u.Tags = []*tag[K]{weighted(), weighted()} }},
	} {
		t.Run(name, func(t *testing.T) {
			u := s.user()
			c.add(&u)
			wantErrorIs(t, s.colliding(t, config, 1, c.taken).Create(&u).Error, gorm.ErrDuplicatedKey)
			s.wantNoRow(t, "users", u.Name)
			s.wantFamily(t, victims)
		})
	}
}

func TestCollisionUnderOrReplace(t *testing.T) {
	database, orReplace := testdb.New(t, testdb.SQLite), clause.Insert{Modifier: "OR REPLACE"}
	db := membersWith(t, database, uniqueEmails)
	wantErrorIs(t, collidingWithAlice(t, database).Clauses(orReplace).Create(&Member{Note: "intruder"}).Error, gorm.ErrDuplicatedKey)
	equal(t, "intact rows", count(t, db.Table("members").Where("login = 'alice'")), 1)

	members := []Member{{Email: "a@x", Note: "by email"}, {ID: 2, Email: "c@x", Note: "by key"}}
	check(t, db.Clauses(orReplace).Create(&members).Error)
	wantNoteAt(t, db, members...)
}

func TestCollisionAmongReturnedRows(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db, skip := membersWith(t, database), clause.Expression(doNothing)
		if database.Dialect == "mysql" {
			skip = clause.Insert{Modifier: "IGNORE"}
		}
		members := []Member{{ID: 9}, {}}
		wantErrorIs(t, collidingWithAlice(t, database).Clauses(skip, clause.Returning{}).Create(&members).Error, gorm.ErrDuplicatedKey)
		equal(t, "rows", count(t, db.Table("members")), 2)
	})
}
