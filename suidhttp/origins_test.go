package suidhttp_test

import (
	"net/http"
	"testing"

	"github.com/idmint/idmint/suidhttp"
)

const app = "https://app.test"

func TestOnlyListedOriginsMayReadReplies(t *testing.T) {
	for _, c := range []struct {
		name    string
		origins []string
		want    string
	}{
		{"none", nil, ""},
		{"listed", []string{"https://other.test", app}, app},
		{"written loosely", []string{"https://App.test:443/"}, app},
		{"all", []string{"*"}, "*"},
		{"another scheme", []string{"http://app.test"}, ""},
		{"another port", []string{"https://app.test:8443"}, ""},
		{"a prefix", []string{"https://app.te"}, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			handler := newHandler(t, new(memoryStore), suidhttp.HandlerConfig{CORSOrigins: c.origins})
			send(handler, http.MethodGet, "/suid.json", http.Header{"Origin": {app}}).wantHeader(t, "Access-Control-Allow-Origin", c.want)
		})
	}
}

func TestPreflightNeedsNoTokenAndAllowsOne(t *testing.T) {
	handler := newHandler(t, new(memoryStore), suidhttp.HandlerConfig{Token: "secret", CORSOrigins: []string{app}})

	got := send(handler, http.MethodOptions, "/suid.json", http.Header{"Origin": {app}})
	got.want(t, http.StatusNoContent, "")
	got.wantHeader(t, "Access-Control-Allow-Origin", app)
	got.wantHeader(t, "Access-Control-Allow-Methods", "GET, HEAD, OPTIONS")
	got.wantHeader(t, "Access-Control-Allow-Headers", "Authorization, Cache-Control, Content-Type, Pragma, X-Requested-With")
}

func TestPagesCanReadAFailureAndItsRetryAfter(t *testing.T) {
	handler := newHandler(t, &pingedStore{err: http.ErrServerClosed}, suidhttp.HandlerConfig{CORSOrigins: []string{app}})

	got := send(handler, http.MethodGet, "/healthz", http.Header{"Origin": {app}})
	got.want(t, http.StatusServiceUnavailable, unavailable)
	got.wantHeader(t, "Access-Control-Allow-Origin", app)
	got.wantHeader(t, "Access-Control-Expose-Headers", "Retry-After")
	got.wantHeader(t, "Vary", "Origin")
}

func TestOriginThatCouldNeverMatchIsRefused(t *testing.T) {
	for _, origin := range []string{"", "app.test", "null", "https://app.test/shop", "https://*.app.test"} {
		_, err := suidhttp.NewHandler(new(memoryStore), suidhttp.HandlerConfig{CORSOrigins: []string{origin}})
		wantErrorWith(t, err, `"`+origin+`" is not an origin`)
	}
}
