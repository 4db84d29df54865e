package gormplugin_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"
	"gorm.io/driver/mysql"
	"gorm.io/gorm"
	"gorm.io/gorm/logger"

	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

// TestSuite runs every scenario for every type of key on every database.
func TestSuite(t *testing.T) {
	for _, engine := range testdb.Engines {
		t.Run(string(engine), func(t *testing.T) {
			t.Parallel()
			runSuite(t, engine, "UnleasedSnowflake44", keyKind[types.Snowflake44]{option: gormplugin.WithoutLease(), inject: gormplugin.WithSnowflake44Generator})
			runSuite(t, engine, "Snowflake44", keyKind[types.Snowflake44]{reserves: true})
			runSuite(t, engine, "Suid", keyKind[types.Suid]{option: gormplugin.WithSuidShard(1), reserves: true})
			runSuite(t, engine, "RONUUID", keyKind[types.RONUUID]{inject: gormplugin.WithRONUUIDGenerator})
			runSuite(t, engine, "UUID", keyKind[uuid.UUID]{option: gormplugin.WithUUIDv7(), inject: gormplugin.WithUUIDGenerator})
			runSuite(t, engine, "Token", keyKind[types.Token]{choose: func(n int64) types.Token { return types.Token(n<<5 | 1) }})
			runSuite(t, engine, "ExtendedToken", keyKind[types.ExtendedToken]{choose: func(n int64) types.ExtendedToken {
				return types.MustParseExtendedToken(fmt.Sprint("K", n))
			}})
			runSuite(t, engine, "Snowflake44Of", keyKind[testids.UserID]{reserves: true})
			runSuite(t, engine, "Masked", keyKind[testids.OrderID]{inject: func(next func() (testids.OrderID, error)) gormplugin.Option {
				return gormplugin.WithSnowflake44Generator(untyped(next, testids.OrderID.Untyped))
			}})
			runSuite(t, engine, "SuidOf", keyKind[testids.LinkID]{option: gormplugin.WithSuidShard(2), reserves: true})
			runSuite(t, engine, "RONUUIDOf", keyKind[testids.EventID]{inject: func(next func() (testids.EventID, error)) gormplugin.Option {
				return gormplugin.WithRONUUIDGenerator(untyped(next, testids.EventID.Untyped))
			}})
			runSuite(t, engine, "enum", keyKind[testids.Status]{choose: func(n int64) testids.Status { return testids.Status(n<<5 | 1) }})
		})
	}
}

func untyped[Typed, Plain any](next func() (Typed, error), convert func(Typed) Plain) func() (Plain, error) {
	return func() (Plain, error) {
		id, err := next()
		return convert(id), err
	}
}

type keyKind[K gormplugin.AnyKey] struct {
	option   gormplugin.Option
	reserves bool                                      // IDs come from the database
	choose   func(n int64) K                           // set for tokens
	inject   func(func() (K, error)) gormplugin.Option // set if the generator can be replaced
}

// oneBlock is a faulty source, which returns the same block each time.
type oneBlock types.Suid

func (b oneBlock) ReserveBlocks(context.Context, int) ([]types.Suid, error) {
	return []types.Suid{types.Suid(b)}, nil
}

type suite[K gormplugin.AnyKey] struct {
	keyKind[K]
	database testdb.Database
	db       *gorm.DB
	counter  *atomic.Int64
}

type scenario struct {
	name string
	run  func(*testing.T)
}

func runSuite[K gormplugin.AnyKey](t *testing.T, engine testdb.Engine, name string, kind keyKind[K]) {
	t.Run(name, func(t *testing.T) {
		if testing.Short() && !kind.reserves {
			t.Skip("-short runs only the keys whose generators share state with the database")
		}
		s := suite[K]{keyKind: kind, database: testdb.New(t, engine), counter: new(atomic.Int64)}
		s.db = s.open(t, gorm.Config{}, s.option)
		s.migrate(t, s.db)
		for _, group := range [][]scenario{
			s.createScenarios(), s.associationScenarios(), s.sessionScenarios(),
			s.queryScenarios(), s.valueScenarios(), s.upsertScenarios(), s.collisionScenarios(), s.migrationScenarios(),
		} {
			for _, scenario := range group {
				t.Run(scenario.name, scenario.run)
			}
		}
	})
}

func (s suite[K]) open(t *testing.T, config gorm.Config, options ...gormplugin.Option) *gorm.DB {
	t.Helper()
	db := s.database.GORM(t, config)
	if dialector, ok := db.Dialector.(*mysql.Dialector); ok && isUUID[K]() {
		dialector.DefaultStringSize = 36 // or GORM makes a uuid.UUID foreign key a longtext
	}
	return use(t, db, options...)
}

func use(t *testing.T, db *gorm.DB, options ...gormplugin.Option) *gorm.DB {
	t.Helper()
	check(t, db.Use(gormplugin.New(options...)))
	return db
}

func (s suite[K]) migrate(t *testing.T, db *gorm.DB) {
	t.Helper()
	check(t, db.SetupJoinTable(&user[K]{}, "Teams", &membership[K]{}))
	check(t, db.AutoMigrate(&company[K]{}, &user[K]{}, &profile[K]{}, &settings[K]{}, &pet[K]{}, &toy[K]{},
		&tag[K]{}, &team[K]{}, &folder[K]{}, &article[K]{}, &pointerKeyed[K]{}, &seat[K]{}))
}

func (s suite[K]) generated() bool { return s.choose == nil }

// key is what a new model starts with: zero, or a token that is not in use.
func (s suite[K]) key() (key K) {
	if s.generated() {
		return key
	}
	return s.choose(s.counter.Add(1))
}

// unusedKey is a key that the caller sets, and that no row has.
func (s suite[K]) unusedKey(t *testing.T) K {
	t.Helper()
	u := s.create(t, s.user())
	check(t, s.db.Delete(&u).Error)
	return u.ID
}

func (s suite[K]) name() string { return fmt.Sprint("name", s.counter.Add(1)) }

func (s suite[K]) user() user[K] { return user[K]{ID: s.key(), Name: s.name()} }

func (s suite[K]) users(n int) []user[K] {
	users := make([]user[K], n)
	for i := range users {
		users[i] = s.user()
	}
	return users
}

func (s suite[K]) create(t *testing.T, u user[K]) user[K] {
	t.Helper()
	check(t, s.db.Create(&u).Error)
	return u
}

// wantKey checks that the one row with this name has this key, and that it is not zero.
func (s suite[K]) wantKey(t *testing.T, table, name string, key K) {
	t.Helper()
	var stored []K
	check(t, s.db.Table(table).Where("name = ?", name).Pluck("id", &stored).Error)
	if len(stored) != 1 || stored[0] != key || key == *new(K) {
		t.Errorf("%s %q has the key %v in Go, and %v in the table", table, name, key, stored)
	}
}

func (s suite[K]) wantUsers(t *testing.T, users ...user[K]) {
	t.Helper()
	for _, u := range users {
		s.wantKey(t, "users", u.Name, u.ID)
	}
}

func (s suite[K]) wantNoRow(t *testing.T, table, name string) {
	t.Helper()
	equal(t, "rows of "+table+" named "+name, count(t, s.db.Table(table).Where("name = ?", name)), 0)
}

func count(t *testing.T, query *gorm.DB) (n int64) {
	t.Helper()
	check(t, query.Count(&n).Error)
	return n
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func wantErrorIs(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got the error %v, want %v", err, want)
	}
}

func wantErrorText(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want one that says %q", err, want)
	}
}

func poolOf(t *testing.T, db *gorm.DB) *sql.DB {
	t.Helper()
	pool, err := db.DB()
	check(t, err)
	return pool
}

// sqlLog keeps the statements that GORM logs.
type sqlLog struct {
	logger.Interface
	mu         sync.Mutex
	statements []string
}

func newSQLLog() *sqlLog { return &sqlLog{Interface: logger.Discard} }

func (l *sqlLog) Trace(_ context.Context, _ time.Time, statement func() (string, int64), _ error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	text, _ := statement()
	l.statements = append(l.statements, text)
}

func (l *sqlLog) starting(verbs ...string) (statements []string) {
	for _, statement := range l.statements {
		for _, verb := range verbs {
			if strings.HasPrefix(strings.ToUpper(strings.TrimSpace(statement)), verb) {
				statements = append(statements, statement)
			}
		}
	}
	return statements
}
