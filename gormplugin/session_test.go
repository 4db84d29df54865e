package gormplugin_test

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"
	"time"

	"gorm.io/gorm"

	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/internal/idtype"
	"github.com/idmint/idmint/tests/testdb"
)

var errRollBack = errors.New("roll back")

func (s suite[K]) sessionScenarios() []scenario {
	scenarios := []scenario{
		{"SkipHooks", func(t *testing.T) { s.exercise(t, s.db.Session(&gorm.Session{SkipHooks: true})) }},
		{"SkipDefaultTransaction", func(t *testing.T) { s.exercise(t, s.reopen(t, gorm.Config{SkipDefaultTransaction: true})) }},
		{"PrepareStmt", func(t *testing.T) { s.exercise(t, s.reopen(t, gorm.Config{PrepareStmt: true})) }},
		{"CreateBatchSize", func(t *testing.T) { s.exercise(t, s.reopen(t, gorm.Config{CreateBatchSize: 1})) }},
		{"a pool of one connection", func(t *testing.T) {
			for _, config := range []gorm.Config{{}, {PrepareStmt: true}} {
				db := s.reopen(t, config)
				poolOf(t, db).SetMaxOpenConns(1)
				s.exercise(t, db)
			}
		}},
		{"Connection", func(t *testing.T) {
			db, u := s.reopen(t, gorm.Config{}), s.family()
			poolOf(t, db).SetMaxOpenConns(1)
			check(t, impatient(t, db).Connection(func(conn *gorm.DB) error { return conn.Session(&gorm.Session{NewDB: true}).Create(&u).Error }))
			s.wantFamily(t, u)
		}},
		{"nested transactions with rollback", s.testRollbacks},
		{"DryRun", s.testDryRun},
		{"goroutines", func(t *testing.T) {
			db, users := s.reopen(t, gorm.Config{}), s.users(16)
			poolOf(t, db).SetMaxOpenConns(4)
			check(t, db.First(&user[K]{}).Error) // GORM's parsing of a model is racy
			var wg sync.WaitGroup
			for i := range users {
				wg.Go(func() {
					if err := db.Transaction(func(tx *gorm.DB) error { return tx.Create(&users[i]).Error }); err != nil {
						t.Error(err)
					}
				})
			}
			wg.Wait()
			s.wantUsers(t, users...)
		}},
	}
	if s.database.Engine == testdb.SQLite {
		scenarios = append(scenarios, scenario{":memory:", func(t *testing.T) {
			inMemory := s
			inMemory.database.DSN = ":memory:"
			inMemory.db = inMemory.open(t, gorm.Config{}, s.option)
			inMemory.migrate(t, inMemory.db)
			inMemory.exercise(t, inMemory.db)
		}})
	}
	return scenarios
}

// reopen is a new process on the same database: it has reserved nothing yet.
func (s suite[K]) reopen(t *testing.T, config gorm.Config) *gorm.DB {
	t.Helper()
	db := s.open(t, config, s.option)
	check(t, db.SetupJoinTable(&user[K]{}, "Teams", &membership[K]{}))
	return db
}

// impatient turns a hang into an error.
func impatient(t *testing.T, db *gorm.DB) *gorm.DB {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	return db.WithContext(ctx)
}

// exercise inserts inside a transaction first, while nothing is reserved, and then outside.
func (s suite[K]) exercise(t *testing.T, db *gorm.DB) {
	t.Helper()
	db = impatient(t, db)
	inside, outside, batched := s.family(), s.family(), s.users(3)
	check(t, db.Transaction(func(tx *gorm.DB) error { return tx.Create(&inside).Error }))
	check(t, db.CreateInBatches(&batched, 2).Error)
	check(t, db.Create(&outside).Error)
	saved := append(s.users(2), batched...)
	check(t, db.Save(&saved).Error)
	s.wantFamily(t, inside)
	s.wantFamily(t, outside)
	s.wantUsers(t, saved...)
}

func (s suite[K]) testRollbacks(t *testing.T) {
	db := s.reopen(t, gorm.Config{})
	poolOf(t, db).SetMaxOpenConns(1)
	db = impatient(t, db)
	users := s.users(5)
	createAndRollBack := func(u *user[K]) func(*gorm.DB) error {
		return func(tx *gorm.DB) error { return errors.Join(tx.Create(u).Error, errRollBack) }
	}
	wantErrorIs(t, db.Transaction(createAndRollBack(&users[0])), errRollBack)
	check(t, db.Transaction(func(tx *gorm.DB) error {
		wantErrorIs(t, tx.Transaction(createAndRollBack(&users[1])), errRollBack)
		return tx.Create(&users[2]).Error
	}))
	check(t, db.Create(&users[3]).Error)
	check(t, s.reopen(t, gorm.Config{}).Create(&users[4]).Error)
	s.wantNoRow(t, "users", users[0].Name)
	s.wantNoRow(t, "users", users[1].Name)

	// The IDs that were rolled back are still in their structs, and still free.
	first, second := users[0].ID, users[1].ID
	check(t, db.Create(users[:2]).Error)
	s.wantUsers(t, users...)
	equal(t, "retried keys", [2]K{users[0].ID, users[1].ID}, [2]K{first, second})
}

func (s suite[K]) testDryRun(t *testing.T) {
	db := s.reopen(t, gorm.Config{})
	neverOpened := s.database.GORM(t, gorm.Config{DryRun: true, SkipDefaultTransaction: true})
	check(t, poolOf(t, db).Close()) // so that any use of the database fails
	check(t, poolOf(t, neverOpened).Close())
	check(t, neverOpened.Use(gormplugin.New(s.option)))

	for _, dry := range []*gorm.DB{db.Session(&gorm.Session{DryRun: true, SkipDefaultTransaction: true}), neverOpened} {
		u, users := s.user(), s.users(2)
		check(t, dry.Create(&u).Error)
		check(t, dry.Save(&users).Error)
		equal(t, "the key is zero", u.ID == *new(K), idtype.For[K]() != nil && idtype.For[K]().Counted)
	}
	query := db.ToSQL(func(tx *gorm.DB) *gorm.DB { return tx.Create(s.company()) })
	equal(t, "ToSQL gives an INSERT", strings.HasPrefix(query, "INSERT INTO"), true)
}
