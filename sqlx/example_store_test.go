package sqlx_test

import (
	"context"
	"database/sql"
	"fmt"
	"log"
	"time"

	_ "github.com/mattn/go-sqlite3"

	"github.com/idmint/idmint/sqlx"
	"github.com/idmint/idmint/types"
)

// ordersDatabase returns a new database with an empty table.
func ordersDatabase() *sql.DB {
	db, err := sql.Open("sqlite3", ":memory:")
	if err != nil {
		log.Fatal(err)
	}
	db.SetMaxOpenConns(1) // each connection to :memory: is a database of its own
	if _, err := db.Exec("CREATE TABLE orders (id bigint NOT NULL PRIMARY KEY)"); err != nil {
		log.Fatal(err)
	}
	return db
}

func ExampleCreateSuidStore() {
	ctx, db := context.Background(), ordersDatabase()

	store, err := sqlx.CreateSuidStore(ctx, db, sqlx.SQLite, 0) // shard 0
	if err != nil {
		log.Fatal(err)
	}
	id, err := store.Next(ctx)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(id)
	// Output: 1b
}

func ExampleSuidStore_FillTx() {
	ctx, db := context.Background(), ordersDatabase()
	store, err := sqlx.CreateSuidStore(ctx, db, sqlx.SQLite, 0)
	if err != nil {
		log.Fatal(err)
	}

	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		log.Fatal(err)
	}
	ids := make([]types.Suid, 2)
	if err := store.FillTx(ctx, tx, ids); err != nil {
		log.Fatal(err)
	}
	if _, err := tx.ExecContext(ctx, "INSERT INTO orders VALUES (?), (?)", ids[0], ids[1]); err != nil {
		log.Fatal(err)
	}
	fmt.Println(ids, tx.Commit())
	// Output: [1b 104] <nil>
}

func ExampleSuidStore_AdvancePastKeys() {
	ctx, db := context.Background(), ordersDatabase()
	if _, err := db.Exec("INSERT INTO orders VALUES (5000)"); err != nil {
		log.Fatal(err)
	}
	store, err := sqlx.CreateSuidStore(ctx, db, sqlx.SQLite, 0)
	if err != nil {
		log.Fatal(err)
	}

	if err := store.AdvancePastKeys(ctx, nil, "orders", "id"); err != nil {
		log.Fatal(err)
	}
	id, err := store.Next(ctx)
	fmt.Println(int64(id), err)
	// Output: 5120 <nil>
}

func ExampleWithJump() {
	ctx, db := context.Background(), ordersDatabase()

	// This application uses fewer than 1,000 blocks in the life of a backup.
	store, err := sqlx.CreateSuidStore(ctx, db, sqlx.SQLite, 1, sqlx.WithJump(1<<10, 1<<16))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(store.Next(ctx))
	// Output: 1l <nil>
}

func ExampleSuidStore_For() {
	ctx, ids, tenant := context.Background(), ordersDatabase(), ordersDatabase()
	if _, err := tenant.Exec("INSERT INTO orders VALUES (5000)"); err != nil {
		log.Fatal(err)
	}
	central, err := sqlx.CreateSuidStore(ctx, ids, sqlx.SQLite, 0)
	if err != nil {
		log.Fatal(err)
	}

	store, err := central.For(ctx, tenant, sqlx.SQLite)
	if err != nil {
		log.Fatal(err)
	}
	if err := store.AdvancePastKeys(ctx, nil, "orders", "id"); err != nil {
		log.Fatal(err)
	}
	id, err := store.Next(ctx)
	fmt.Println(int64(id), err)
	// Output: 5120 <nil>
}

type Link struct{}

func (Link) IDPrefix() string { return "lnk" }

type LinkID = types.SuidOf[Link]

// A Go conversion makes a typed ID from a store's Suid.
func ExampleSuidStore_Next_typed() {
	ctx, db := context.Background(), ordersDatabase()
	store, err := sqlx.CreateSuidStore(ctx, db, sqlx.SQLite, 0)
	if err != nil {
		log.Fatal(err)
	}

	id, err := store.Next(ctx)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(LinkID(id))
	// Output: lnk_1b
}

func ExampleCreateSnowflakeLease() {
	ctx, db := context.Background(), ordersDatabase()

	lease, err := sqlx.CreateSnowflakeLease(ctx, db, sqlx.SQLite)
	if err != nil {
		log.Fatal(err)
	}
	id, err := lease.Next(ctx)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(time.Since(id.Time()) < time.Minute)
	// Output: true
}
