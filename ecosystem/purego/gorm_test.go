package purego

import (
	"errors"
	"log"
	"os"
	"path/filepath"
	"reflect"
	"sync"
	"testing"
	"time"

	driver "github.com/glebarez/go-sqlite"
	"github.com/glebarez/sqlite"
	"gorm.io/gorm"
	"gorm.io/gorm/logger"

	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/sqlx"
	"github.com/idmint/idmint/types"
)

func TestMain(m *testing.M) {
	if err := sqlx.RegisterScalarFunctions(driver.RegisterDeterministicScalarFunction); err != nil {
		log.Fatal(err)
	}
	os.Exit(m.Run())
}

type (
	order struct {
		ID     types.Snowflake44
		Status types.Token
		Format types.ExtendedToken
		Cause  *types.RONUUID
		Items  []item
	}
	item struct {
		ID      types.Suid
		OrderID types.Snowflake44
	}
	event  struct{ ID types.RONUUID }
	tenant struct{ ID types.Token }
	format struct{ ID types.ExtendedToken }
)

func newFile(t *testing.T) string { return filepath.Join(t.TempDir(), "test.db") }

// open stands for one process: it has a pool and a plugin of its own.
func open(t *testing.T, file string) *gorm.DB {
	t.Helper()
	db, err := gorm.Open(sqlite.Open(file+"?_pragma=busy_timeout(60000)&_pragma=synchronous(off)"), &gorm.Config{Logger: logger.Discard})
	check(t, err)
	pool, err := db.DB()
	check(t, err)
	t.Cleanup(func() { pool.Close() })
	if file == ":memory:" {
		pool.SetMaxOpenConns(1)
	}
	check(t, db.Use(gormplugin.New(gormplugin.WithSuidShard(2), gormplugin.WithSnowflakeLease(sqlx.WithNodeBits(nodeBits)))))
	check(t, db.AutoMigrate(&order{}, &item{}, &event{}, &tenant{}, &format{}))
	return db
}

const nodeBits = 4

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestKeysAreAssignedAndReadBack(t *testing.T) {
	for name, file := range map[string]string{"file": newFile(t), "memory": ":memory:"} {
		t.Run(name, func(t *testing.T) {
			db := open(t, file)
			var cause event
			check(t, db.Create(&cause).Error)
			want := order{Status: types.MustParseToken("InProgress"), Format: types.MustParseExtendedToken("1e5"), Cause: &cause.ID, Items: make([]item, 300)}
			check(t, db.Create(&want).Error)
			if cause.ID.IsZero() || want.ID.IsZero() || want.Items[299].ID.Shard() != 2 {
				t.Fatalf("the keys are %v, %v and %v", cause.ID, want.ID, want.Items[299].ID)
			}

			var got order
			check(t, db.Preload("Items", func(db *gorm.DB) *gorm.DB { return db.Order("rowid") }).First(&got, want.ID).Error)
			if !reflect.DeepEqual(got, want) {
				t.Errorf("read %v, want %v", got, want)
			}
		})
	}
}

func TestKeysOfEveryType(t *testing.T) {
	db := open(t, newFile(t))
	checkKey(t, db, "orders", types.Snowflake44(1<<63-1), -1, func(id types.Snowflake44) any { return &order{ID: id} })
	checkKey(t, db, "items", types.MustParseSuid("123"), -1, func(id types.Suid) any { return &item{ID: id} })
	checkKey(t, db, "tenants", types.MustParseToken("Null"), -1, func(id types.Token) any { return &tenant{id} })
	checkKey(t, db, "formats", types.MustParseExtendedToken("0x1f"), -1, func(id types.ExtendedToken) any { return &format{id} })
	checkKey(t, db, "events", types.MustParseRONUUID("1e5"), types.RONUUID{8: 0x80}, func(id types.RONUUID) any { return &event{id} })
}

func checkKey[T types.AnyID](t *testing.T, db *gorm.DB, table string, valid, invalid T, model func(T) any) {
	t.Helper()
	check(t, db.Create(model(valid)).Error)
	if err := db.Create(model(invalid)).Error; !errors.Is(err, types.ErrRange) {
		t.Errorf("creating %v: %v", invalid, err)
	}
	var ids []T
	check(t, db.Table(table).Where("id IN ?", []T{valid}).Pluck("id", &ids).Error)
	if len(ids) != 1 || ids[0] != valid {
		t.Errorf("%s holds %v, want %v", table, ids, valid)
	}
	check(t, db.Table(table).Where("id = ?", valid).Update("id", 1.5).Error)
	if err := db.Table(table).Pluck("id", &ids).Error; !errors.Is(err, types.ErrSyntax) {
		t.Errorf("read 1.5 in %s as %v, %v", table, ids, err)
	}
}

func TestRolledBackSuidsAreNotReused(t *testing.T) {
	db := open(t, newFile(t))
	items := make([]item, 1200)
	undo := errors.New("undo")
	err := db.Transaction(func(tx *gorm.DB) error {
		check(t, tx.CreateInBatches(items[:600], 200).Error)
		return undo
	})
	if !errors.Is(err, undo) {
		t.Fatal(err)
	}
	check(t, db.CreateInBatches(items[600:], 200).Error)
	check(t, db.Create(items[:600]).Error) // with the keys that they were first given
	wantCount(t, db, &item{}, len(items))
}

func TestWritersShareOneFile(t *testing.T) {
	const writers, orders, items = 3, 10, 100
	file := newFile(t)
	var dbs [writers]*gorm.DB
	for i := range dbs {
		dbs[i] = open(t, file)
	}
	var group sync.WaitGroup
	for _, db := range dbs {
		group.Go(func() {
			for range orders {
				if err := db.Create(&order{Items: make([]item, items)}).Error; err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
	wantCount(t, dbs[0], &order{}, writers*orders)
	wantCount(t, dbs[0], &item{}, writers*orders*items)
}

func TestLeasesGiveWritersTheirOwnNodes(t *testing.T) {
	pool, err := open(t, newFile(t)).DB()
	check(t, err)
	nodes := map[int]bool{}
	for range 3 {
		lease, err := sqlx.CreateSnowflakeLease(t.Context(), pool, sqlx.SQLite, sqlx.WithNodeBits(nodeBits), sqlx.WithSpan(time.Hour))
		check(t, err)
		id, err := lease.Next(t.Context())
		check(t, err)
		nodes[id.Random()>>(19-nodeBits)] = true
	}
	if len(nodes) != 3 {
		t.Errorf("three writers have the nodes %v", nodes)
	}
}

func TestSQLFunctions(t *testing.T) {
	var name string
	check(t, open(t, ":memory:").Raw("SELECT fn_DecodeToken(?)", types.MustParseToken("ÜberMaß")).Scan(&name).Error)
	if name != "ÜberMaß" {
		t.Errorf("got %q", name)
	}
}

func wantCount(t *testing.T, db *gorm.DB, model any, want int) {
	t.Helper()
	var count int64
	check(t, db.Model(model).Count(&count).Error)
	if count != int64(want) {
		t.Errorf("there are %d of %T, want %d", count, model, want)
	}
}
