package suidhttp_test

import (
	"context"
	"errors"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/idmint/idmint/suidhttp"
)

func TestNewClientRefusesBadServers(t *testing.T) {
	for _, c := range []struct {
		name    string
		urls    []string
		message string
	}{
		{"none", nil, "from 1 to 4 servers, one for each shard, not 0"},
		{"five", []string{"http://a", "http://b", "http://c", "http://d", "http://e"}, "not 5"},
		{"no scheme", []string{"http://a", "b:8080"}, "server 2: its address is not a URL"},
		{"no host", []string{"http://:8080"}, "server 1: its address is not a URL"},
		{"a database", []string{"postgres://ann:hunter2@a/ids"}, "not a URL like http://"},
		{"unescaped password", []string{"http://ann:12/hunter2@a"}, "percent-encode"},
		{"one written two ways", []string{"http://a", "http://ann:hunter2@a/suid/"}, "http://a/suid/suid.json is listed twice"},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, err := suidhttp.NewClient(c.urls)
			wantErrorWith(t, err, c.message)
		})
	}
}

func TestNewClientRefusesATokenThatCannotBeSent(t *testing.T) {
	_, err := suidhttp.NewClient([]string{"http://a"}, suidhttp.WithToken("hunter2\n"))
	wantErrorWith(t, err, "printable ASCII")
}

func TestClientIgnoresNilOptions(t *testing.T) {
	onNetwork(t, hosts{"a": {gives(`["1b"]`), isDown}}, func(t *testing.T, client *suidhttp.Client, _ *network) {
		wantBlocks(t, client, 1, "1b")
	}, nil, suidhttp.WithLogger(nil), suidhttp.WithHTTPClient(nil))
}

func TestZeroClientIsAnError(t *testing.T) {
	wantFailure(t, new(suidhttp.Client), "must come from NewClient")
}

func TestClientRefusesToReserveNoBlocks(t *testing.T) {
	onNetwork(t, hosts{"a": {isDown}}, func(t *testing.T, client *suidhttp.Client, n *network) {
		_, err := client.ReserveBlocks(t.Context(), 0)
		wantErrorWith(t, err, "cannot reserve 0 blocks")
		n.wantRequests(t, 0)
	})
}

func TestClientFindsTheBlocksUnderAURL(t *testing.T) {
	for url, want := range map[string]string{
		"http://a":                 "/suid/suid.json",
		"http://a/":                "/suid/suid.json",
		"http://a/api/ids":         "/api/ids/suid.json",
		"http://a/api/ids/":        "/api/ids/suid.json",
		"http://a/api/blocks.json": "/api/blocks.json",
	} {
		synctest.Test(t, func(t *testing.T) {
			n := &network{hosts: hosts{"a": {gives(`["1b"]`)}}}
			wantBlocks(t, newClient(t, []string{url}, n.option()), 1, "1b")
			if got := n.requests[0].URL.Path; got != want {
				t.Errorf("%s: asked for %s, want %s", url, got, want)
			}
		})
	}
}

func TestClientSendsItsTokenAndDefeatsCaches(t *testing.T) {
	onNetwork(t, hosts{"a": {gives(`["1b"]`)}}, func(t *testing.T, client *suidhttp.Client, n *network) {
		wantBlocks(t, client, 3, "1b")

		first, second := n.requests[0], n.requests[1]
		if got := first.URL.Query().Get("blocks"); got != "3" {
			t.Errorf("blocks = %q, want 3", got)
		}
		for name, want := range map[string]string{"Authorization": "Bearer secret", "Cache-Control": "no-cache, no-store"} {
			if got := first.Header.Get(name); got != want {
				t.Errorf("%s = %q, want %q", name, got, want)
			}
		}
		if first.URL.RawQuery == second.URL.RawQuery {
			t.Errorf("two requests have the query %s", first.URL.RawQuery)
		}
	}, suidhttp.WithToken("secret"))
}

func TestClientKeepsSpareBlocksForLaterCalls(t *testing.T) {
	onNetwork(t, hosts{"a": {gives(`["1b","2b","3b","4b"]`), isDown}}, func(t *testing.T, client *suidhttp.Client, n *network) {
		wantBlocks(t, client, 2, "1b", "2b")
		n.wantRequests(t, 1)
		wantBlocks(t, client, 8, "3b", "4b")
	})
}

func TestClientFetchesOneReplyAhead(t *testing.T) {
	onNetwork(t, hosts{"a": {gives(`["1b"]`), gives(`["2b"]`), hangs}}, func(t *testing.T, client *suidhttp.Client, n *network) {
		n.wantRequests(t, 0)
		wantBlocks(t, client, 1, "1b")
		n.wantRequests(t, 2)
		wantBlocks(t, client, 1, "2b")
		n.wantElapsed(t, 0)
	})
}

func TestClientStopsWaitingWhenItsContextIsCancelled(t *testing.T) {
	onNetwork(t, hosts{"a": {hangs}}, func(t *testing.T, client *suidhttp.Client, n *network) {
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Second, cancel)

		_, err := client.ReserveBlocks(ctx, 1)
		if !errors.Is(err, context.Canceled) {
			t.Errorf("error = %v, want %v", err, context.Canceled)
		}
		wantErrorWith(t, err, "http://a/suid/suid.json: no answer yet")
		n.wantElapsed(t, time.Second)
	})
}

func TestReplyToAnAbandonedCallServesTheNext(t *testing.T) {
	slow := func(r *http.Request) (*http.Response, error) {
		time.Sleep(2 * time.Second)
		if err := r.Context().Err(); err != nil {
			return nil, err
		}
		return gives(`["1b"]`)(r)
	}
	onNetwork(t, hosts{"a": {slow, isDown}}, func(t *testing.T, client *suidhttp.Client, _ *network) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := client.ReserveBlocks(ctx, 1)
		wantErrorWith(t, err, "deadline exceeded")

		wantBlocks(t, client, 1, "1b")
	})
}
