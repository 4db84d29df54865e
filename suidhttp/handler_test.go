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
	"github.com/idmint/idmint/types"
)

const unavailable = "the block store is unavailable\n"

type reply struct{ *httptest.ResponseRecorder }

func send(handler http.Handler, method, target string, header http.Header) reply {
	request := httptest.NewRequest(method, target, nil)
	request.Header = header
	got := reply{httptest.NewRecorder()}
	handler.ServeHTTP(got, request)
	return got
}

func get(handler http.Handler, target string) reply {
	return send(handler, http.MethodGet, target, nil)
}

// want also checks what holds for every reply: that no cache may keep it.
func (got reply) want(t *testing.T, status int, body string) {
	t.Helper()
	if got.Code != status {
		t.Errorf("status = %d, want %d", got.Code, status)
	}
	if got.Body.String() != body {
		t.Errorf("body = %q, want %q", got.Body, body)
	}
	got.wantHeader(t, "Cache-Control", "no-store")
}

func (got reply) wantHeader(t *testing.T, name, want string) {
	t.Helper()
	if value := got.Header().Get(name); value != want {
		t.Errorf("%s = %q, want %q", name, value, want)
	}
}

func TestHandlerSpeaksTheBlockProtocol(t *testing.T) {
	handler := newHandler(t, new(memoryStore), suidhttp.HandlerConfig{})

	got := get(handler, "/suid/suid.json?blocks=2")
	got.want(t, http.StatusOK, `["1b","2b"]`)
	got.wantHeader(t, "Content-Type", "application/json")
	get(handler, "/suid/suid.json").want(t, http.StatusOK, `["3b"]`)
}

func TestHandlerCanBeMountedAnywhere(t *testing.T) {
	handler := newHandler(t, new(memoryStore), suidhttp.HandlerConfig{})
	get(handler, "/api/v2/ids/suid.json").want(t, http.StatusOK, `["1b"]`)
}

func TestHandlerClampsTheNumberOfBlocks(t *testing.T) {
	for _, c := range []struct {
		name, blocks    string
		maxBlocks, want int
	}{
		{name: "empty", blocks: "", want: 1},
		{name: "unreadable", blocks: "two", want: 1},
		{name: "zero", blocks: "0", want: 1},
		{name: "negative", blocks: "-2", want: 1},
		{name: "at the default cap", blocks: "8", want: 8},
		{name: "over the default cap", blocks: "9", want: 8},
		{name: "too big for an int", blocks: "99999999999999999999", want: 8},
		{name: "lower cap", blocks: "8", maxBlocks: 2, want: 2},
		{name: "highest cap", blocks: "5000", maxBlocks: 1024, want: 1024},
	} {
		t.Run(c.name, func(t *testing.T) {
			handler := newHandler(t, new(memoryStore), suidhttp.HandlerConfig{MaxBlocks: c.maxBlocks})
			body := get(handler, "/suid.json?blocks="+c.blocks).Body.String()
			if got := strings.Count(body, `b"`); got != c.want {
				t.Errorf("got %d blocks, want %d", got, c.want)
			}
		})
	}
}

func TestOnlyAGetOfBlocksReservesAny(t *testing.T) {
	store := new(memoryStore)
	handler := newHandler(t, store, suidhttp.HandlerConfig{})

	send(handler, http.MethodHead, "/suid.json", nil).want(t, http.StatusOK, "")
	send(handler, http.MethodOptions, "/suid.json", nil).want(t, http.StatusNoContent, "")
	get(handler, "/healthz").want(t, http.StatusOK, "ok\n")
	get(handler, "/favicon.ico").want(t, http.StatusNotFound, "404 page not found\n")
	post := send(handler, http.MethodPost, "/suid.json", nil)
	post.want(t, http.StatusMethodNotAllowed, "use GET\n")
	post.wantHeader(t, "Allow", "GET, HEAD, OPTIONS")

	store.wantAsked(t)
}

func TestHandlerAcceptsItsToken(t *testing.T) {
	for _, authorization := range []string{"Bearer secret", "bearer  secret"} {
		handler := newHandler(t, new(memoryStore), suidhttp.HandlerConfig{Token: "secret"})
		send(handler, http.MethodGet, "/suid.json", http.Header{"Authorization": {authorization}}).want(t, http.StatusOK, `["1b"]`)
	}
}

func TestHandlerRefusesAnyOtherToken(t *testing.T) {
	store := new(memoryStore)
	handler := newHandler(t, store, suidhttp.HandlerConfig{Token: "secret"})
	for _, authorization := range []string{"", "Bearer", "Bearer secre", "Bearer secrets", "Bearer SECRET", "Basic secret", "secret"} {
		t.Run(authorization, func(t *testing.T) {
			got := send(handler, http.MethodGet, "/suid.json", http.Header{"Authorization": {authorization}})
			got.want(t, http.StatusUnauthorized, "the bearer token is missing or wrong\n")
			got.wantHeader(t, "WWW-Authenticate", "Bearer")
		})
	}
	store.wantAsked(t)
}

type pingedStore struct {
	memoryStore
	err error
}

func (s *pingedStore) Ping(context.Context) error { return s.err }

func TestHealthFollowsPingAndNeedsNoToken(t *testing.T) {
	store := new(pingedStore)
	handler := newHandler(t, store, suidhttp.HandlerConfig{Token: "secret"})
	get(handler, "/healthz").want(t, http.StatusOK, "ok\n")

	store.err = errors.New("the database is down")
	got := get(handler, "/healthz")
	got.want(t, http.StatusServiceUnavailable, unavailable)
	got.wantHeader(t, "Retry-After", "1")
}

func TestFailingSourceIsA503WhoseCauseIsOnlyLogged(t *testing.T) {
	for cause, source := range map[string]sourceFunc{
		"the disk is full":          func(context.Context, int) ([]types.Suid, error) { return nil, errors.New("the disk is full") },
		"the source panicked: oops": func(context.Context, int) ([]types.Suid, error) { panic("oops") },
		"it is empty":               func(context.Context, int) ([]types.Suid, error) { return nil, nil },
		"it has 1b twice":           func(context.Context, int) ([]types.Suid, error) { return []types.Suid{1024, 1024}, nil },
		"1z4 is not a block suid":   func(context.Context, int) ([]types.Suid, error) { return []types.Suid{2020}, nil },
	} {
		t.Run(cause, func(t *testing.T) {
			var log strings.Builder
			handler := newHandler(t, source, suidhttp.HandlerConfig{Logger: slog.New(slog.NewTextHandler(&log, nil))})

			got := get(handler, "/suid.json?blocks=2")
			got.want(t, http.StatusServiceUnavailable, unavailable)
			got.wantHeader(t, "Retry-After", "1")
			if !strings.Contains(log.String(), cause) {
				t.Errorf("the cause is missing from the log:\n%s", &log)
			}
		})
	}
}

func TestHangingSourceIsA503(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		hanging := sourceFunc(func(ctx context.Context, _ int) ([]types.Suid, error) {
			<-ctx.Done()
			return nil, ctx.Err()
		})
		get(newHandler(t, hanging, suidhttp.HandlerConfig{}), "/suid.json").want(t, http.StatusServiceUnavailable, unavailable)
	})
}

func TestNewHandlerNeedsASource(t *testing.T) {
	_, err := suidhttp.NewHandler(nil, suidhttp.HandlerConfig{})
	wantErrorWith(t, err, "needs a source")
}

func TestNewHandlerRefusesABadConfig(t *testing.T) {
	for message, config := range map[string]suidhttp.HandlerConfig{
		"from 1 to 1024, not -1":   {MaxBlocks: -1},
		"from 1 to 1024, not 1025": {MaxBlocks: 1025},
		"printable ASCII":          {Token: "hunter2\n"},
	} {
		_, err := suidhttp.NewHandler(new(memoryStore), config)
		wantErrorWith(t, err, message)
	}
}
