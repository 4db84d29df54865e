package main

import (
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"net/http/httptest"
	"time"

	"github.com/mattn/go-sqlite3"

	"github.com/idmint/idmint/conformance"
	"github.com/idmint/idmint/sqlx"
	"github.com/idmint/idmint/suidhttp"
	"github.com/idmint/idmint/types"
)

func useStoreAndLease() {
	sql.Register("sqlite3-with-functions", &sqlite3.SQLiteDriver{
		ConnectHook: func(conn *sqlite3.SQLiteConn) error { return sqlx.RegisterFunctions(conn) },
	})
	db := must(sql.Open("sqlite3-with-functions", "store.db"))
	defer db.Close()
	dialect := must(sqlx.ParseDialect("sqlite3"))
	check(conformance.TestDatabase(ctx, db, conformance.Schema{IntegerColumn: "integer", RONUUIDColumn: "text", Placeholder: "?"}))

	_, err := sqlx.OpenSuidStore(ctx, db, dialect, 1)
	fmt.Println(dialect, errors.Is(err, sqlx.ErrNoSuidStore), errors.Is(err, sqlx.ErrBlocksExhausted), errors.Is(err, sqlx.ErrNoFreeNode))
	store := must(sqlx.CreateSuidStore(ctx, db, dialect, 1))
	check(store.Ping(ctx))
	fmt.Println(must(store.Next(ctx)), must(store.ReserveBlocks(ctx, 2)))
	check(store.AdvancePast(ctx, aSuid))
	fmt.Println(must(store.ReserveBlocks(ctx, 1)))

	must(db.Exec("CREATE TABLE imported AS SELECT 5000000 AS id, ? AS status", int64(aToken)))
	check(store.AdvancePastColumn(ctx, "imported", "id"))
	fmt.Println(must(must(sqlx.OpenSuidStore(ctx, db, dialect, 1)).Next(ctx)))

	lease := must(sqlx.CreateSnowflakeLease(ctx, db, dialect, sqlx.WithNodeBits(4), sqlx.WithSpan(time.Second), sqlx.WithWallClock(time.Now)))
	first := must(lease.Next(ctx))
	flakes, suids := make([]types.Snowflake44, 2), make([]types.Suid, 2)
	tx := must(db.Begin())
	var querier sqlx.Querier = tx
	check(errors.Join(lease.FillTx(ctx, querier, flakes), store.FillTx(ctx, querier, suids), tx.Commit()))
	fmt.Println(first != flakes[0], flakes[0] < flakes[1], suids[0] < suids[1], suids[0].Shard())

	var byFunction, byExpression string
	query := "SELECT fn_DecodeToken(status), " + must(sqlx.DecodeTokenSQL("status")) + " FROM imported"
	check(db.QueryRow(query).Scan(&byFunction, &byExpression))
	fmt.Println(byFunction, byExpression, must(sqlx.FunctionsScript(sqlx.Postgres)) != "", len(must(sqlx.FunctionsStatements(sqlx.MySQL))) > 0)
}

func useBlockServer() {
	logger := slog.New(slog.DiscardHandler)
	config := suidhttp.HandlerConfig{Token: "secret", CORSOrigins: []string{"*"}, MaxBlocks: 4, Logger: logger}
	server := httptest.NewServer(must(suidhttp.NewHandler(&countingSource{}, config)))
	defer server.Close()
	options := []suidhttp.ClientOption{suidhttp.WithToken("secret"), suidhttp.WithHTTPClient(server.Client()), suidhttp.WithLogger(logger)}
	client := must(suidhttp.NewClient([]string{server.URL}, options...))
	fmt.Println(must(client.ReserveBlocks(ctx, 3)), must(types.NewSuidGenerator(client).Next(ctx)))
}
