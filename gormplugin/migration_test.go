package gormplugin_test

import (
	"fmt"
	"reflect"
	"testing"

	"gorm.io/gorm"

	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/types"
)

func (s suite[K]) migrationScenarios() []scenario {
	if isUUID[K]() {
		return nil // its column is GORM's choice
	}
	return []scenario{
		{"columns", func(t *testing.T) {
			want := "bigint"
			if reflect.TypeFor[K]().Kind() == reflect.Array {
				want = map[string]string{"postgres": "uuid", "mysql": "char(36)", "sqlite": "text"}[s.database.Dialect]
			}
			for table, columns := range map[string][]string{
				"users": {"id", "employer_id", "sponsor_id"}, "pets": {"id", "user_id"}, "toys": {"owner_id"}, "settings": {"user_id"},
				"user_tags": {"user_id", "tag_id"}, "memberships": {"team_id"}, "articles": {"id"}, "pointer_keyed": {"id"},
			} {
				for _, column := range columns {
					equal(t, table+"."+column, describeColumn(t, s.db, table, column), want)
				}
			}
		}},
		{"a second AutoMigrate issues no DDL", func(t *testing.T) {
			log := newSQLLog()
			s.migrate(t, s.open(t, gorm.Config{Logger: log}))
			equalSlices(t, log.starting("CREATE", "ALTER", "DROP"), nil)
		}},
	}
}

// describeColumn gives a column's type, and says if the database fills it.
func describeColumn(t *testing.T, db *gorm.DB, table, name string) string {
	t.Helper()
	query := map[string]string{
		"sqlite": "SELECT lower(type) FROM pragma_table_info(?) WHERE name = ?",
		"postgres": "SELECT data_type || coalesce(' ' || column_default, '') FROM information_schema.columns " +
			"WHERE table_schema = current_schema() AND table_name = ? AND column_name = ?",
		"mysql": "SELECT trim(concat(replace(column_type, 'bigint(20)', 'bigint'), ' ', extra)) FROM information_schema.columns " +
			"WHERE table_schema = database() AND table_name = ? AND column_name = ?",
	}[db.Name()]
	var description string
	check(t, db.Raw(query, table, name).Scan(&description).Error)
	return description
}

func TestTableThatWasAutoIncrement(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db, plugin := database.GORM(t, gorm.Config{}), gormplugin.New(gormplugin.WithSuidShard(0))
		check(t, db.Use(plugin))
		testFormerAutoIncrement[types.Snowflake44](t, db, "orders", func() {})
		testFormerAutoIncrement[types.Suid](t, db, "links", func() {
			_, err := gormplugin.NewID[types.Suid](db) // a block that is cached already must not be used
			check(t, err)
			check(t, plugin.AdvanceSuidsPast(db.Table("links"), &company[types.Suid]{}))
		})
		wantErrorText(t, plugin.AdvanceSuidsPast(db, &company[types.Token]{}), "no Suid key")
		wantErrorText(t, plugin.AdvanceSuidsPast(use(t, database.GORM(t, gorm.Config{}))), "WithSuidShard")
		wantErrorText(t, db.Transaction(func(tx *gorm.DB) error { return plugin.AdvanceSuidsPast(tx) }), "inside a transaction")
	})
}

func testFormerAutoIncrement[K types.Snowflake44 | types.Suid](t *testing.T, db *gorm.DB, table string, prepare func()) {
	type before struct {
		ID   int64
		Name string `gorm:"size:40"`
	}
	db = db.Table(table).Session(&gorm.Session{})
	check(t, db.AutoMigrate(&before{}))
	old := make([]before, 3000)
	for i := range old {
		old[i].Name = fmt.Sprint("old", i+1)
	}
	check(t, db.CreateInBatches(&old, 1000).Error)

	check(t, db.AutoMigrate(&company[K]{}))
	prepare()
	added := []company[K]{{Name: "first"}, {Name: "second"}}
	check(t, db.Create(&added).Error)

	var all []company[K]
	check(t, db.Order("id").Find(&all).Error)
	equal(t, "rows", len(all), 3002)
	equal(t, "an old row", all[1090], company[K]{1091, "old1091"})
	equal(t, "the new rows", [2]company[K](all[3000:]), [2]company[K](added))

	log := newSQLLog()
	check(t, db.Session(&gorm.Session{Logger: log}).AutoMigrate(&company[K]{}))
	equalSlices(t, log.starting("CREATE", "ALTER", "DROP"), nil)
}

// The manual gives these statements, as AutoMigrate never changes a key's column.
func TestWideningAKeyByHand(t *testing.T) {
	type Order struct {
		ID         types.Snowflake44
		CustomerID types.Snowflake44
	}
	type Customer struct {
		ID     types.Snowflake44
		Orders []Order
	}
	mysql := [2]string{"int unsigned AUTO_INCREMENT", "ALTER TABLE customers MODIFY id bigint NOT NULL"}
	for engine, ddl := range map[testdb.Engine][2]string{
		testdb.Postgres: {"serial", "ALTER TABLE customers ALTER id TYPE bigint, ALTER id DROP DEFAULT"},
		testdb.MySQL:    mysql,
		testdb.MariaDB:  mysql,
	} {
		t.Run(string(engine), func(t *testing.T) {
			db := use(t, testdb.New(t, engine).GORM(t, gorm.Config{}))
			check(t, db.Exec("CREATE TABLE customers (id "+ddl[0]+" PRIMARY KEY)").Error)
			check(t, db.Exec("INSERT INTO customers VALUES (DEFAULT)").Error)
			check(t, db.Exec(ddl[1]).Error)
			check(t, db.AutoMigrate(&Customer{}, &Order{}))
			equal(t, "the column", describeColumn(t, db, "customers", "id"), "bigint")

			added := Customer{Orders: []Order{{}}}
			check(t, db.Create(&added).Error)
			var ids []types.Snowflake44
			check(t, db.Model(&Customer{}).Order("id").Pluck("id", &ids).Error)
			equalSlices(t, ids, []types.Snowflake44{1, added.ID})
		})
	}
}

func TestAdvanceSuidsPastATableInAnotherSchema(t *testing.T) {
	db, plugin := testdb.New(t, testdb.SQLite).GORM(t, gorm.Config{}), gormplugin.New(gormplugin.WithSuidShard(0))
	poolOf(t, db).SetMaxOpenConns(1) // an attachment belongs to its connection
	check(t, db.Use(plugin))
	check(t, db.AutoMigrate(&company[types.Suid]{}))
	check(t, db.Exec("ATTACH ':memory:' AS acme; CREATE TABLE acme.companies AS SELECT 5000 AS id").Error)

	check(t, plugin.AdvanceSuidsPast(db.Table("acme.companies"), &company[types.Suid]{}))
	id, err := gormplugin.NewID[types.Suid](db)
	check(t, err)
	equal(t, "the next ID", id, 5120)
	wantErrorText(t, plugin.AdvanceSuidsPast(db.Table("companies AS c"), &company[types.Suid]{}), "plain name")
}

func TestIntegerColumnOfSQLiteIsNotRebuilt(t *testing.T) {
	type Order struct {
		ID         types.Snowflake44
		CustomerID types.Snowflake44
	}
	log := newSQLLog()
	db := testdb.New(t, testdb.SQLite).GORM(t, gorm.Config{})
	check(t, db.Exec("CREATE TABLE `orders` (`id` integer PRIMARY KEY AUTOINCREMENT, `customer_id` integer)").Error)
	check(t, db.Session(&gorm.Session{Logger: log}).AutoMigrate(&Order{}))
	equalSlices(t, log.starting("CREATE", "ALTER", "DROP"), nil)
}
