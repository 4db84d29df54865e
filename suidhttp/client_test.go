package suidhttp

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// network reaches handlers by host without sockets, so that tests can use a fake clock.
type network []http.HandlerFunc

func (n network) RoundTrip(r *http.Request) (*http.Response, error) {
	host, _ := strconv.Atoi(r.URL.Host)
	w := httptest.NewRecorder()
	n[host](w, r)
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	return w.Result(), nil
}

func reply(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) }
}

func status(code int, header, value string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set(header, value)
		w.WriteHeader(code)
	}
}

func hang(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

func inTurn(handlers ...http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		handlers[0](w, r)
		handlers = handlers[min(1, len(handlers)-1):]
	}
}

type clientCase struct {
	servers network
	blocks  string        // what calls return before one fails
	first   time.Duration // how long the first call takes
	err     string
}

func TestClient(t *testing.T) {
	gone := status(404, "Age", "0")
	cases := map[string]clientCase{
		"hanging servers":     {network{hang, hang, status(502, "Age", "0"), inTurn(reply(`["1q"]`), gone)}, "1q", 2 * hedgeDelay, "deadline"},
		"Retry-After seconds": {network{inTurn(status(503, "Retry-After", "7"), reply(`["1b"]`), gone)}, "1b", 7 * time.Second, "404"},
		"Retry-After date":    {network{inTurn(status(503, "Retry-After", "Sat, 01 Jan 2000 00:00:09 GMT"), reply(`["1b"]`), gone)}, "1b", 9 * time.Second, "404"},
		"gives up":            {network{status(500, "Age", "0")}, "", patience, "status 500"},
		"replay":              {network{reply(`["1b","2b"]`)}, "1b2b", 0, "replayed"},
		"cache":               {network{status(200, "Age", "3")}, "", 0, "cache"},
		"redirect":            {network{status(307, "Location", "http://1/")}, "", 0, "redirects"},
		"one shard twice":     {network{inTurn(reply(`["1b"]`), gone), reply(`["2b"]`)}, "1b", 0, "serves shard 0"},
		"long reply":          {network{reply(`["1b"]` + strings.Repeat(" ", maxReplyBytes))}, "", 0, "longer than"},
	}
	for _, body := range badReplies {
		cases["reply "+body] = clientCase{network{reply(body)}, "", 0, "not a list"}
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				client, start := c.servers.client(t), time.Now()
				got := ""
				blocks, err := client.ReserveBlocks(t.Context(), 1)
				first := time.Since(start)
				for ; err == nil; blocks, err = client.ReserveBlocks(t.Context(), 1) {
					got += blocks[0].String()
				}
				if got != c.blocks || first != c.first || !strings.Contains(err.Error(), c.err) || strings.Contains(err.Error(), "hunter2") {
					t.Errorf("got %q after %v, then %v", got, first, err)
				}
				time.Sleep(requestTimeout) // the bubble fails if a goroutine lasts longer
			})
		})
	}
}

func TestClientFetchesAheadAndHonoursTheContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client := network{inTurn(reply(`["1b"]`), reply(`["2b"]`), hang)}.client(t)
		_, err := client.ReserveBlocks(t.Context(), 1)
		synctest.Wait()
		if err != nil || len(client.stock) != 1 {
			t.Fatalf("stock %v, %v", client.stock, err)
		}
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Second, cancel)
		for err == nil {
			_, err = client.ReserveBlocks(ctx, 1)
		}
		if !errors.Is(err, context.Canceled) {
			t.Error(err)
		}
		time.Sleep(requestTimeout)
	})
}

func (n network) client(t *testing.T) *Client {
	var urls []string
	for host := range n {
		urls = append(urls, "http://user:hunter2@"+strconv.Itoa(host))
	}
	client, err := NewClient(urls, WithHTTPClient(&http.Client{Transport: n}), WithLogger(slog.New(slog.DiscardHandler)))
	if err != nil {
		t.Fatal(err)
	}
	return client
}
