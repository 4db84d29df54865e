package sqlx_test

import (
	"context"
	"database/sql"
	"fmt"
	"log"
	"os"

	"github.com/mattn/go-sqlite3"

	"github.com/idmint/idmint/sqlx"
	"github.com/idmint/idmint/types"
)

func Example() {
	db, err := sql.Open("sqlite3", ":memory:")
	if err != nil {
		log.Fatal(err)
	}

	column, err := sqlx.ColumnType[types.Token](sqlx.SQLite)
	if err != nil {
		log.Fatal(err)
	}
	if _, err := db.Exec("CREATE TABLE tenants (id " + column + " NOT NULL PRIMARY KEY)"); err != nil {
		log.Fatal(err)
	}
	if _, err := db.Exec("INSERT INTO tenants VALUES (?)", types.MustParseToken("Acme")); err != nil {
		log.Fatal(err)
	}
	var id types.Token
	if err := db.QueryRow("SELECT id FROM tenants").Scan(&id); err != nil {
		log.Fatal(err)
	}
	fmt.Println(id, int64(id))
	// Output: Acme 177249
}

func ExampleColumnType() {
	for _, dialect := range []sqlx.Dialect{sqlx.Postgres, sqlx.MySQL, sqlx.SQLite} {
		column, err := sqlx.ColumnType[types.RONUUID](dialect)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(dialect, column)
	}
	// Output:
	// postgres uuid
	// mysql char(36)
	// sqlite text
}

func ExampleArray() {
	db, err := sql.Open("pgx", os.Getenv("DATABASE_URL"))
	if err != nil {
		log.Fatal(err)
	}
	ids := []types.Suid{types.MustParseSuid("1z4"), types.MustParseSuid("1z8")}
	_, err = db.Exec("DELETE FROM orders WHERE id = ANY($1)", sqlx.Array(ids))
	if err != nil {
		log.Fatal(err)
	}
}

func ExampleInstallFunctions() {
	ctx := context.Background()
	db, err := sql.Open("pgx", os.Getenv("DATABASE_URL"))
	if err != nil {
		log.Fatal(err)
	}
	if err := sqlx.InstallFunctions(ctx, db, sqlx.Postgres); err != nil {
		log.Fatal(err)
	}
}

func ExampleFunctionsStatements() {
	db, err := sql.Open("mysql", os.Getenv("DATABASE_DSN"))
	if err != nil {
		log.Fatal(err)
	}
	statements, err := sqlx.FunctionsStatements(sqlx.MySQL)
	if err != nil {
		log.Fatal(err)
	}
	for _, statement := range statements {
		if _, err := db.Exec(statement); err != nil {
			log.Fatal(err)
		}
	}
}

func ExampleRegisterFunctions() {
	sql.Register("sqlite3_idmint", &sqlite3.SQLiteDriver{
		ConnectHook: func(conn *sqlite3.SQLiteConn) error { return sqlx.RegisterFunctions(conn) },
	})
	db, err := sql.Open("sqlite3_idmint", ":memory:")
	if err != nil {
		log.Fatal(err)
	}

	var name, made string
	err = db.QueryRow("SELECT fn_DecodeToken(717078092197928), fn_Snowflake44Time(2100917226765523696)").Scan(&name, &made)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(name, made)
	// Output: HalloWelt 2026-12-25 10:00:00.123
}

func ExampleDecodeTokenSQL() {
	db, err := sql.Open("sqlite3", ":memory:")
	if err != nil {
		log.Fatal(err)
	}
	if _, err := db.Exec("CREATE TABLE tenants AS SELECT 14988417 AS id"); err != nil {
		log.Fatal(err)
	}

	name, err := sqlx.DecodeTokenSQL("tenants.id")
	if err != nil {
		log.Fatal(err)
	}
	_, err = db.Exec("CREATE VIEW readable_tenants AS SELECT " + name + " AS name, * FROM tenants")
	if err != nil {
		log.Fatal(err)
	}

	var tenant string
	if err := db.QueryRow("SELECT name FROM readable_tenants").Scan(&tenant); err != nil {
		log.Fatal(err)
	}
	fmt.Println(tenant)
	// Output: Admin
}
