package suidhttp_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/idmint/idmint/suidhttp"
	"github.com/idmint/idmint/types"
)

func Example() {
	store, token, ctx := new(memoryStore), "secret", context.Background()

	handler, err := suidhttp.NewHandler(store, suidhttp.HandlerConfig{Token: token})
	if err != nil {
		log.Fatal(err)
	}
	mux := http.NewServeMux()
	mux.Handle("/suid/", handler)

	server := httptest.NewServer(mux)
	urls := []string{server.URL}

	client, err := suidhttp.NewClient(urls, suidhttp.WithToken(token))
	if err != nil {
		log.Fatal(err)
	}
	generator := types.NewSuidGenerator(client) // keep it: each new one starts a block
	id, err := generator.Next(ctx)

	fmt.Println(id, err)
	server.Close()
	// Output: 1b <nil>
}
