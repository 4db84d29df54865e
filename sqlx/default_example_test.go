package sqlx_test

import (
	"context"
	"database/sql"
	"log"
	"os"

	"github.com/idmint/idmint/sqlx"
)

func ExampleSnowflakeLease_InstallDefault() {
	ctx := context.Background()
	db, err := sql.Open("pgx", os.Getenv("DATABASE_URL"))
	if err != nil {
		log.Fatal(err)
	}
	lease, err := sqlx.CreateSnowflakeLease(ctx, db, sqlx.Postgres)
	if err != nil {
		log.Fatal(err)
	}
	if err := lease.InstallDefault(ctx, "orders", "id"); err != nil {
		log.Fatal(err)
	}
	if _, err := db.Exec("INSERT INTO orders (item) VALUES ('tea')"); err != nil {
		log.Fatal(err)
	}
}
