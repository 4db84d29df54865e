// Api is a small REST service on GORM and SQLite, with a model for each ID type.
//
//	go run ./examples/api
//	curl localhost:8080/tenants -d '{"id":"Acme"}'
//	curl localhost:8080/users -d '{"tenantId":"Acme","name":"Ada"}'
//	curl localhost:8080/orders -d '{"userId":"1b","item":"tea"}'
//	curl 'localhost:8080/orders?limit=10&from=2020-01-01T00:00:00Z'
//
// Each of /tenants, /users, /orders and /events has POST, GET /{id}, and a list
// that takes limit and after. Orders and events also take from and before.
package main

import (
	"flag"
	"log"
	"net"
	"net/http"
	"time"
)

func main() {
	address := flag.String("listen", "127.0.0.1:8080", "the address to listen on")
	file := flag.String("db", ":memory:", "the SQLite file")
	flag.Parse()

	db, err := openDatabase(*file)
	if err != nil {
		log.Fatal(err)
	}
	listener, err := net.Listen("tcp", *address)
	if err != nil {
		log.Fatal(err)
	}
	log.Printf("listening on http://%s", listener.Addr())
	server := http.Server{Handler: newAPI(db), ReadTimeout: 10 * time.Second, WriteTimeout: 30 * time.Second}
	log.Fatal(server.Serve(listener))
}
