package suidhttp_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"sync/atomic"

	"github.com/idmint/idmint/suidhttp"
	"github.com/idmint/idmint/types"
)

// memoryStore stands in for the durable store of package sqlx.
type memoryStore struct {
	shard       int
	last, calls atomic.Int64
	before      func() error
}

func (s *memoryStore) ReserveBlocks(_ context.Context, n int) (blocks []types.Suid, _ error) {
	s.calls.Add(1)
	if s.before != nil {
		if err := s.before(); err != nil {
			return nil, err
		}
	}
	for range n {
		blocks = append(blocks, types.Suid(s.last.Add(1)<<10|int64(s.shard)))
	}
	return blocks, nil
}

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
	id, err := types.NewSuidGenerator(client).Next(ctx)

	fmt.Println(id, err)
	server.Close()
	// Output: 1b <nil>
}
