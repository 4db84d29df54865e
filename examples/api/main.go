// Api is a small REST service on GORM, with a TypeScript client in the folder client.
//
// Package ids declares the IDs and enums. The packages accounts and orders refer to
// each other's IDs, and audit logs what happens in both.
//
//	export IDMINT_MASK_SECRET=$(go run ./cmd/idmint new secret)
//	go run ./examples/api
//	curl localhost:8080/tenants -d '{"id":"Acme"}'
//	curl localhost:8080/users -d '{"tenantId":"Acme","name":"first user"}'
//	curl localhost:8080/products -d '{"name":"tea"}'
//	curl localhost:8080/orders -d '{"userId":"usr_...","productId":"prd_..."}'
//	curl localhost:8080/orders/ord_.../status -X PUT -d '{"status":"in_review"}'
//	curl localhost:8080/history/ord_...
//
// Each of /tenants, /users, /products and /orders has POST, GET /{id}, and a list that
// takes limit and after. The list of products also takes from and before.
package main

import (
	"flag"
	"log"
	"net"
	"net/http"
	"os"
	"time"

	"gorm.io/driver/mysql"
	"gorm.io/driver/postgres"
	"gorm.io/driver/sqlite"
	"gorm.io/gorm"
	"gorm.io/gorm/logger"

	"github.com/idmint/idmint/examples/api/accounts"
	"github.com/idmint/idmint/examples/api/audit"
	"github.com/idmint/idmint/examples/api/ids"
	"github.com/idmint/idmint/examples/api/orders"
	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/types"
)

var dialectors = map[string]func(dsn string) gorm.Dialector{
	"postgres": postgres.Open,
	"mysql":    mysql.Open,
	"sqlite":   func(file string) gorm.Dialector { return sqlite.Open(file + "?_foreign_keys=on") },
}

func main() {
	address := flag.String("listen", "127.0.0.1:8080", "the address to listen on")
	driver := flag.String("driver", "sqlite", "sqlite, postgres or mysql")
	dsn := flag.String("db", ":memory:", "the SQLite file, or the driver's DSN")
	flag.Parse()

	var err error
	if ids.Mask, err = types.NewMask([]byte(os.Getenv("IDMINT_MASK_SECRET"))); err != nil {
		log.Fatalf(`set IDMINT_MASK_SECRET to the output of "idmint new secret": %v`, err)
	}
	open, ok := dialectors[*driver]
	if !ok {
		log.Fatalf("-driver is sqlite, postgres or mysql, not %q", *driver)
	}
	db, err := openDatabase(open(*dsn))
	if err != nil {
		log.Fatal(err)
	}
	if *dsn == ":memory:" {
		pool, _ := db.DB()
		pool.SetMaxOpenConns(1) // each connection would be a database of its own
	}
	listener, err := net.Listen("tcp", *address)
	if err != nil {
		log.Fatal(err)
	}
	log.Printf("listening on http://%s", listener.Addr())
	server := http.Server{Handler: newAPI(db), ReadTimeout: 10 * time.Second, WriteTimeout: 30 * time.Second}
	log.Fatal(server.Serve(listener))
}

func openDatabase(dialector gorm.Dialector) (*gorm.DB, error) {
	db, err := gorm.Open(dialector, &gorm.Config{TranslateError: true, Logger: logger.Discard})
	if err != nil {
		return nil, err
	}
	if err := db.Use(gormplugin.New()); err != nil {
		return nil, err
	}
	return db, db.AutoMigrate(&accounts.Tenant{}, &accounts.User{}, &orders.Product{}, &orders.Order{}, &audit.Event{})
}
