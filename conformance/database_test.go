package conformance_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"gorm.io/gorm"

	"github.com/idmint/idmint/conformance"
	"github.com/idmint/idmint/jsonx"
	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/types"
)

var schemas = map[testdb.Engine]conformance.Schema{
	testdb.SQLite:   {RONUUIDColumn: "text"},
	testdb.Postgres: {RONUUIDColumn: "uuid", Placeholder: "$1"},
}

func TestDatabases(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		t.Parallel()
		pass(t, conformance.TestDatabase(t.Context(), database.Open(t), schemas[database.Engine]))
		wantNoTables(t, database)
	})
}

func wantNoTables(t *testing.T, database testdb.Database) {
	t.Helper()
	if tables, err := database.GORM(t, gorm.Config{}).Migrator().GetTables(); err != nil || len(tables) > 0 {
		t.Errorf("tables left behind: %v, %v", tables, err)
	}
}

func TestDatabaseDefaultsSuitSQLite(t *testing.T) {
	pass(t, conformance.TestDatabase(t.Context(), testdb.New(t, testdb.SQLite).Open(t), conformance.Schema{}))
}

func TestDatabaseCatchesWrongColumns(t *testing.T) {
	for _, test := range []struct {
		name   string
		engine testdb.Engine
		schema conformance.Schema
		want   string
	}{
		{"float", testdb.SQLite, conformance.Schema{IntegerColumn: "real"}, `Snowflake44: selecting "9007199254740993"`},
		{"digits sorted as text", testdb.SQLite, conformance.Schema{IntegerColumn: "text"}, `Suid: counting the IDs that sort after "z"`},
		{"32 bits", testdb.Postgres, conformance.Schema{IntegerColumn: "integer", Placeholder: "$1"}, `Token: inserting "HalloWelt"`},
		{"MariaDB's uuid", testdb.MariaDB, conformance.Schema{RONUUIDColumn: "uuid"}, "RONUUID: inserting"},
		{"no such type", testdb.Postgres, conformance.Schema{RONUUIDColumn: "guid", Placeholder: "$1"}, "RONUUID: creating a table"},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			database := testdb.New(t, test.engine)
			wantFailure(t, conformance.TestDatabase(t.Context(), database.Open(t), test.schema), test.want)
			wantNoTables(t, database)
		})
	}
}

func TestDatabaseStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	err := conformance.TestDatabase(ctx, testdb.New(t, testdb.SQLite).Open(t), conformance.Schema{})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want context.Canceled", err)
	}
}

type record[T types.AnyID] struct {
	ID       T `gorm:"primaryKey" idmint:"-"` // the zero ID is among the vectors
	Optional *T
}

func (record[T]) TableName() string { return "records" }

// viaGORM stores an ID as a key and in a nullable column, and finds it by both.
func viaGORM[T types.AnyID](db *gorm.DB) func(T) (T, error) {
	return func(id T) (T, error) {
		if err := db.Create(&record[T]{ID: id, Optional: &id}).Error; err != nil {
			return id, err
		}
		var found record[T]
		if err := db.Take(&found, "id = ? AND optional IN ?", id, []T{id}).Error; err != nil {
			return id, err
		}
		if found.Optional == nil || *found.Optional != found.ID {
			return id, fmt.Errorf("the columns differ: %+v", found)
		}
		return found.ID, db.Delete(&record[T]{}, "id = ?", id).Error
	}
}

func viaSQL[T types.AnyID](db *gorm.DB) func(T) (T, error) {
	placeholder, ctx := "?", db.Statement.Context
	if db.Name() == "postgres" {
		placeholder = "$1"
	}
	pool := db.Statement.ConnPool
	return func(id T) (back T, err error) {
		if _, err := pool.ExecContext(ctx, "INSERT INTO records (id) VALUES ("+placeholder+")", id); err != nil {
			return back, err
		}
		if err := pool.QueryRowContext(ctx, "SELECT id FROM records").Scan(&back); err != nil {
			return back, err
		}
		_, err = pool.ExecContext(ctx, "DELETE FROM records")
		return back, err
	}
}

func testStored[T types.AnyID](db *gorm.DB) func(*testing.T) {
	return func(t *testing.T) {
		if err := db.AutoMigrate(&record[T]{}); err != nil {
			t.Fatal(err)
		}
		defer func() { pass(t, db.Migrator().DropTable(&record[T]{})) }()
		tx := db.Begin() // spares the server a flush for each row
		defer tx.Rollback()

		t.Run("GORM", func(t *testing.T) { testThrough(t, viaGORM[T](tx)) })
		t.Run("database/sql", func(t *testing.T) { testThrough(t, viaSQL[T](tx)) })
		t.Run("chained", func(t *testing.T) {
			testThrough(t, viaJSON[T](json.Marshal, jsonx.Unmarshal), viaGORM[T](tx), viaBinary[T], viaMapKey[T],
				viaSQL[T](tx), viaJSON[T](jsonx.Marshal, json.Unmarshal))
		})
	}
}

func TestFormatsInDatabases(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		t.Parallel()
		// Each type has a pool of its own, as pgx remembers a statement's types.
		open := func() *gorm.DB { return database.GORM(t, gorm.Config{SkipDefaultTransaction: true}) }
		t.Run("Snowflake44", testStored[types.Snowflake44](open()))
		t.Run("Token", testStored[types.Token](open()))
		t.Run("ExtendedToken", testStored[types.ExtendedToken](open()))
		t.Run("Suid", testStored[types.Suid](open()))
		t.Run("RONUUID", testStored[types.RONUUID](open()))
	})
}

func wantFailure(t *testing.T, err error, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("no failure holds %q in:\n%v", want, err)
		}
	}
}
