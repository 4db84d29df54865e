package suidhttp_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"

	"github.com/idmint/idmint/suidhttp"
	"github.com/idmint/idmint/types"
)

// gatedHandler serves a store whose commits wait for the test.
type gatedHandler struct {
	http.Handler
	store    memoryStore
	outcomes chan error
}

func newGatedHandler(t *testing.T) *gatedHandler {
	h := &gatedHandler{outcomes: make(chan error)}
	h.Handler = newHandler(t, sourceFunc(func(ctx context.Context, n int) ([]types.Suid, error) {
		if err := errors.Join(<-h.outcomes, ctx.Err()); err != nil {
			return nil, err
		}
		return h.store.ReserveBlocks(ctx, n)
	}), suidhttp.HandlerConfig{MaxBlocks: 1024})
	return h
}

// start returns once the request waits for its blocks.
func (h *gatedHandler) start(ctx context.Context, blocks string) reply {
	got := reply{httptest.NewRecorder()}
	go h.ServeHTTP(got, httptest.NewRequestWithContext(ctx, http.MethodGet, "/suid.json?blocks="+blocks, nil))
	synctest.Wait()
	return got
}

// commit ends the commit under way, and lets its requests finish.
func (h *gatedHandler) commit(outcome error) {
	h.outcomes <- outcome
	synctest.Wait()
}

func TestNoBlockIsSentBeforeItIsCommitted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		handler := newGatedHandler(t)
		got := handler.start(t.Context(), "1")
		if got.Body.Len() > 0 {
			t.Errorf("sent %s before the commit", got.Body)
		}
		handler.commit(nil)
		got.want(t, http.StatusOK, `["1b"]`)
	})
}

func TestRequestsThatArriveDuringACommitShareTheNext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		handler := newGatedHandler(t)
		first := handler.start(t.Context(), "1")
		second := handler.start(t.Context(), "2")
		third := handler.start(t.Context(), "1")
		handler.commit(nil)
		handler.commit(nil)

		first.want(t, http.StatusOK, `["1b"]`)
		second.want(t, http.StatusOK, `["2b","3b"]`)
		third.want(t, http.StatusOK, `["4b"]`)
		handler.store.wantAsked(t, 1, 3)
	})
}

func TestSharedCommitHasAtMost1024Blocks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		handler := newGatedHandler(t)
		for _, blocks := range []string{"1", "1000", "24", "1"} {
			handler.start(t.Context(), blocks)
		}
		for range 3 {
			handler.commit(nil)
		}
		handler.store.wantAsked(t, 1, 1024, 1)
	})
}

func TestCancelledRequestDoesNotFailTheOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		handler := newGatedHandler(t)
		ctx, cancel := context.WithCancel(t.Context())
		cancelled := handler.start(ctx, "1")
		waiting := handler.start(t.Context(), "1")
		cancel()
		synctest.Wait()
		handler.commit(nil)
		handler.commit(nil)

		cancelled.want(t, http.StatusServiceUnavailable, unavailable)
		waiting.want(t, http.StatusOK, `["2b"]`)
	})
}

func TestFailedCommitFailsOnlyItsOwnRequests(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		handler := newGatedHandler(t)
		failed := handler.start(t.Context(), "1")
		later := handler.start(t.Context(), "1")
		handler.commit(errors.New("deadlock"))
		handler.commit(nil)

		failed.want(t, http.StatusServiceUnavailable, unavailable)
		later.want(t, http.StatusOK, `["1b"]`)
	})
}

func TestSourceThatGivesTooFewBlocksIsAskedAgain(t *testing.T) {
	store := new(memoryStore)
	oneAtATime := sourceFunc(func(ctx context.Context, _ int) ([]types.Suid, error) { return store.ReserveBlocks(ctx, 1) })
	get(newHandler(t, oneAtATime, suidhttp.HandlerConfig{}), "/suid.json?blocks=3").want(t, http.StatusOK, `["1b","2b","3b"]`)
}
