package suidhttp_test

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/idmint/idmint/suidhttp"
)

var quiet = slog.New(slog.DiscardHandler)

func newHandler(t *testing.T, store *memoryStore, config suidhttp.HandlerConfig) http.Handler {
	t.Helper()
	config.Logger = quiet
	handler, err := suidhttp.NewHandler(store, config)
	if err != nil {
		t.Fatal(err)
	}
	return handler
}

func TestHandlerRoutes(t *testing.T) {
	for _, c := range []struct {
		method, path, token string
		status              int
		reserved            int64
	}{
		{"GET", "suid.json", "t", 200, 1},
		{"GET", "suid.json?blocks=x", "t", 200, 1},
		{"GET", "suid.json?blocks=-2", "t", 200, 1},
		{"GET", "suid.json?blocks=3", "t", 200, 3},
		{"GET", "suid.json?blocks=99", "t", 200, 8},
		{"GET", "suid.json", "wrong", 401, 0},
		{"HEAD", "suid.json", "t", 200, 0},
		{"OPTIONS", "suid.json", "", 204, 0},
		{"POST", "suid.json", "t", 405, 0},
		{"GET", "healthz", "", 200, 0},
		{"GET", "other", "t", 404, 0},
	} {
		store, w := new(memoryStore), httptest.NewRecorder()
		r := httptest.NewRequest(c.method, "/suid/"+c.path, nil)
		r.Header = http.Header{"Authorization": {"Bearer " + c.token}, "Origin": {"https://app.test"}}
		newHandler(t, store, suidhttp.HandlerConfig{Token: "t", Origins: []string{"https://App.test:443/"}}).ServeHTTP(w, r)
		if w.Code != c.status || store.last.Load() != c.reserved || w.Header().Get("Cache-Control") != "no-store" ||
			w.Header().Get("Access-Control-Allow-Origin") != "https://app.test" {
			t.Errorf("%v: status %d, %d blocks, %v", c, w.Code, store.last.Load(), w.Header())
		}
	}
}

func TestHandlerHidesFailures(t *testing.T) {
	for _, before := range []func() error{func() error { return errors.New("hunter2") }, func() error { panic("hunter2") }} {
		w := httptest.NewRecorder()
		newHandler(t, &memoryStore{before: before}, suidhttp.HandlerConfig{}).ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/suid.json", nil))
		if w.Code != 503 || w.Header().Get("Retry-After") != "1" || strings.Contains(w.Body.String(), "hunter2") {
			t.Errorf("got %d %q", w.Code, w.Body)
		}
	}
}

func TestRequestsShareAReservationAndOutliveACancelledOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		gate := make(chan error)
		store := &memoryStore{before: func() error { return <-gate }}
		handler := newHandler(t, store, suidhttp.HandlerConfig{})
		start := func(ctx context.Context) *httptest.ResponseRecorder {
			w := httptest.NewRecorder()
			go handler.ServeHTTP(w, httptest.NewRequestWithContext(ctx, http.MethodGet, "/suid.json", nil))
			synctest.Wait()
			return w
		}
		ctx, cancel := context.WithCancel(t.Context())
		start(ctx)
		var replies []*httptest.ResponseRecorder
		for range 64 {
			replies = append(replies, start(t.Context()))
		}
		cancel()
		synctest.Wait()
		close(gate)
		synctest.Wait()
		distinct := map[string]bool{}
		for _, w := range replies {
			distinct[w.Body.String()] = true
		}
		if len(distinct) != 64 || !distinct[`["1b"]`] || store.calls.Load() != 2 {
			t.Errorf("%d distinct replies from %d reservations", len(distinct), store.calls.Load())
		}
	})
}
