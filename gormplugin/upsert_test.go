package gormplugin_test

import (
	"database/sql"
	"strings"
	"testing"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/tests/testids"
)

var (
	byEmail     = []clause.Column{{Name: "email"}}
	updateAge   = clause.AssignmentColumns([]string{"age"})
	returningID = clause.Returning{Columns: []clause.Column{{Name: "id"}}}
	neverHolds  = clause.Where{Exprs: []clause.Expression{gorm.Expr("users.age < 0 OR users.age > 200")}}
)

func (s suite[K]) userWithEmail() user[K] {
	u := s.user()
	email := u.Name + "@example.com"
	u.Email = &email
	return u
}

// twin is a new struct for a stored row, which shares only its unique column.
func (s suite[K]) twin(stored user[K]) user[K] {
	return user[K]{ID: s.key(), Name: stored.Name, Email: stored.Email, Age: 30}
}

func (s suite[K]) conflictClauses() map[string][]clause.Expression {
	clauses := map[string][]clause.Expression{
		"DoNothing":                  {clause.OnConflict{DoNothing: true}},
		"DoNothing on a column":      {clause.OnConflict{Columns: byEmail, DoNothing: true}},
		"DoNothing returning the ID": {clause.OnConflict{DoNothing: true}, returningID},
		"DoUpdates":                  {clause.OnConflict{Columns: byEmail, DoUpdates: updateAge}},
		"UpdateAll":                  {clause.OnConflict{Columns: byEmail, UpdateAll: true}},
		"DoUpdates returning rows":   {clause.OnConflict{Columns: byEmail, DoUpdates: updateAge}, clause.Returning{}},
		"Where":                      {clause.OnConflict{Columns: byEmail, DoUpdates: updateAge, Where: neverHolds}},
		"Where returning the ID":     {clause.OnConflict{Columns: byEmail, DoUpdates: updateAge, Where: neverHolds}, returningID},
	}
	switch s.database.Engine {
	case testdb.SQLite:
		clauses["OR IGNORE"] = []clause.Expression{clause.Insert{Modifier: "OR IGNORE"}}
		clauses["DoUpdates on any index"] = []clause.Expression{clause.OnConflict{DoUpdates: updateAge}}
	case testdb.MySQL, testdb.MariaDB:
		clauses["IGNORE"] = []clause.Expression{clause.Insert{Modifier: "IGNORE"}}
		clauses["UpdateAll on any index"] = []clause.Expression{clause.OnConflict{UpdateAll: true}}
	}
	return clauses
}

func (s suite[K]) upsertScenarios() []scenario {
	scenarios := []scenario{
		{"upsert updates the stored row", func(t *testing.T) {
			stored := s.create(t, s.userWithEmail())
			twin := s.twin(stored)
			twin.Pets = []pet[K]{s.pet()}
			check(t, s.db.Clauses(clause.OnConflict{Columns: byEmail, DoUpdates: updateAge}).Create(&twin).Error)
			check(t, s.db.Preload("Pets").First(&stored).Error)
			equal(t, "age", stored.Age, 30)
			equal(t, "pets of the stored row", len(stored.Pets), 1)
		}},
		{"upsert of maps", func(t *testing.T) {
			stored := s.create(t, s.userWithEmail())
			maps := []map[string]any{{"id": s.key(), "name": s.name(), "email": nil}, {"id": s.key(), "name": stored.Name, "email": *stored.Email}}
			check(t, s.db.Model(&user[K]{}).Clauses(clause.OnConflict{DoNothing: true}).Create(maps).Error)
			for _, m := range maps {
				s.wantKey(t, "users", m["name"].(string), m["id"].(K))
			}
		}},
		{"upsert of more rows than one query reads back", func(t *testing.T) {
			stored := make([]user[K], 600)
			twins := make([]user[K], len(stored))
			for i := range stored {
				stored[i] = s.userWithEmail()
				twins[i] = s.twin(stored[i])
			}
			check(t, s.db.Create(&stored).Error)
			log := newSQLLog()
			check(t, s.db.Session(&gorm.Session{Logger: log}).Clauses(clause.OnConflict{Columns: byEmail, DoNothing: true}).Create(&twins).Error)
			equalSlices(t, keysOf(twins), keysOf(stored))
			equal(t, "at most two queries for 500 rows", len(log.starting("SELECT")) <= 4, true)
		}},
		{"upsert on an index that the model does not declare", func(t *testing.T) {
			type undeclared struct {
				ID    K
				Name  string
				Email *string
			}
			stored := s.create(t, s.userWithEmail())
			one := undeclared{s.key(), s.name(), stored.Email}
			many := []undeclared{{s.key(), s.name(), stored.Email}, {s.key(), s.name(), nil}}
			db := s.db.Table("users").Clauses(clause.OnConflict{DoNothing: true}).Session(&gorm.Session{})
			check(t, db.Create(&one).Error)
			check(t, db.Create(&many).Error)
			equalSlices(t, []K{one.ID, many[0].ID}, []K{stored.ID, stored.ID})
			s.wantKey(t, "users", many[1].Name, many[1].ID)
		}},
		{"Save with RETURNING fills the structs in place", func(t *testing.T) {
			users := []user[K]{s.family(), s.family()}
			check(t, s.db.Clauses(clause.Returning{}).Save(users).Error)
			s.wantFamily(t, users[0])
			s.wantFamily(t, users[1])
		}},
		{"DoNothing with RETURNING leaves only rows that are stored", func(t *testing.T) {
			stored := s.create(t, s.userWithEmail())
			users := []user[K]{s.twin(stored), s.userWithEmail()}
			check(t, s.db.Clauses(clause.OnConflict{DoNothing: true}, clause.Returning{}).Create(&users).Error)
			s.wantUsers(t, users...)
		}},
	}
	for name, clauses := range s.conflictClauses() {
		scenarios = append(scenarios, scenario{"upsert with " + name, func(t *testing.T) { s.testUpsert(t, clauses) }})
	}
	if s.database.Dialect == "mysql" {
		scenarios = append(scenarios, scenario{"upsert by collation", s.testCollation}, scenario{"upsert past a snapshot", s.testSnapshot})
	}
	return scenarios
}

func (s suite[K]) testUpsert(t *testing.T, clauses []clause.Expression) {
	db := s.db.Clauses(clauses...).Session(&gorm.Session{})
	a, b := s.create(t, s.userWithEmail()), s.create(t, s.userWithEmail())

	twin, fresh := s.twin(a), s.userWithEmail()
	check(t, db.Create(&twin).Error)
	check(t, db.Create(&fresh).Error)

	batch := []user[K]{s.twin(a), s.userWithEmail(), s.twin(b), s.user()}
	check(t, db.Create(&batch).Error)

	mixed := []user[K]{s.twin(a), s.userWithEmail(), s.twin(b), s.userWithEmail()}
	mixed[2].ID, mixed[3].ID = s.unusedKey(t), s.unusedKey(t)
	check(t, db.Create(&mixed).Error)

	s.wantUsers(t, append(append(batch, mixed...), twin, fresh, a, b)...)
}

func (s suite[K]) testCollation(t *testing.T) {
	stored := s.create(t, s.userWithEmail())
	users, shouted := []user[K]{s.twin(stored), s.twin(stored), s.user()}, strings.ToUpper(*stored.Email)
	users[1].Email = &shouted
	check(t, s.db.Clauses(clause.OnConflict{DoNothing: true}).Create(&users).Error)
	s.wantUsers(t, users...)
}

func (s suite[K]) testSnapshot(t *testing.T) {
	var twin, same user[K]
	check(t, s.db.Transaction(func(tx *gorm.DB) error {
		count(t, tx.Table("users")) // takes the snapshot
		twin, same = s.twin(s.create(t, s.userWithEmail())), s.create(t, s.user())
		return tx.Clauses(clause.OnConflict{DoNothing: true}).Create([]*user[K]{&twin, &same}).Error
	}, &sql.TxOptions{Isolation: sql.LevelRepeatableRead}))
	s.wantUsers(t, twin, same)
}

func TestLogOfAnUpsertShowsAMaskedIDsText(t *testing.T) {
	type Parcel struct {
		ID   testids.OrderID
		Code string `gorm:"size:20;uniqueIndex"`
	}
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		log, old := newSQLLog(), Parcel{ID: storedAs[testids.OrderID](t, 4242424242), Code: "old"}
		db := migrated(t, database, &Parcel{}).Session(&gorm.Session{Logger: log})
		check(t, db.Save(&[]Parcel{old, {Code: "first"}}).Error)
		check(t, db.Clauses(clause.OnConflict{DoNothing: true}).Create(&[]Parcel{old, {Code: "second"}}).Error)
		if all := strings.Join(log.statements, "\n"); strings.Contains(all, "4242424242") || !strings.Contains(all, old.ID.String()) {
			t.Errorf("the log has:\n%s", all)
		}
	})
}
