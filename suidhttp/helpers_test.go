package suidhttp_test

import (
	"context"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/idmint/idmint/suidhttp"
	"github.com/idmint/idmint/types"
)

var quiet = slog.New(slog.DiscardHandler)

// memoryStore stands in for the durable store of package sqlx, as shard 0.
type memoryStore struct {
	mu    sync.Mutex
	last  types.Suid
	asked []int
}

func (s *memoryStore) ReserveBlocks(_ context.Context, n int) (blocks []types.Suid, _ error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.asked = append(s.asked, n)
	for range n {
		s.last += 1 << 10
		blocks = append(blocks, s.last)
	}
	return blocks, nil
}

// wantAsked checks the size of every reservation so far.
func (s *memoryStore) wantAsked(t *testing.T, want ...int) {
	t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.Equal(s.asked, want) {
		t.Errorf("the store was asked for %v blocks, want %v", s.asked, want)
	}
}

type sourceFunc func(ctx context.Context, n int) ([]types.Suid, error)

func (f sourceFunc) ReserveBlocks(ctx context.Context, n int) ([]types.Suid, error) { return f(ctx, n) }

func newHandler(t *testing.T, source types.SuidSource, config suidhttp.HandlerConfig) http.Handler {
	t.Helper()
	if config.Logger == nil {
		config.Logger = quiet
	}
	handler, err := suidhttp.NewHandler(source, config)
	if err != nil {
		t.Fatal(err)
	}
	return handler
}

func newClient(t *testing.T, urls []string, options ...suidhttp.ClientOption) *suidhttp.Client {
	t.Helper()
	client, err := suidhttp.NewClient(urls, append([]suidhttp.ClientOption{suidhttp.WithLogger(quiet)}, options...)...)
	if err != nil {
		t.Fatal(err)
	}
	return client
}

// wantErrorWith also checks that the error hides hunter2, these tests' password.
func wantErrorWith(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want one that says %q", part)
	}
	if !strings.Contains(err.Error(), part) {
		t.Errorf("error = %q, want it to say %q", err, part)
	}
	if strings.Contains(err.Error(), "hunter2") {
		t.Errorf("the password shows in %q", err)
	}
}
