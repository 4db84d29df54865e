package suidhttp_test

import (
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/idmint/idmint/suidhttp"
)

// answer is what a fake server does with one request.
type answer func(*http.Request) (*http.Response, error)

func respond(code int, header http.Header, body string) answer {
	return func(*http.Request) (*http.Response, error) {
		return &http.Response{StatusCode: code, Header: header, Body: io.NopCloser(strings.NewReader(body))}, nil
	}
}

func gives(body string) answer { return respond(http.StatusOK, nil, body) }

func fails(code int) answer { return respond(code, nil, "") }

var errRefused = errors.New("connection refused")

func isDown(*http.Request) (*http.Response, error) { return nil, errRefused }

func hangs(r *http.Request) (*http.Response, error) {
	<-r.Context().Done()
	return nil, r.Context().Err()
}

// hosts gives each server's answers in order. The last one repeats.
type hosts map[string][]answer

// network reaches hosts without sockets, so that tests can run on a fake clock.
type network struct {
	mu       sync.Mutex
	hosts    hosts
	requests []*http.Request
	times    []time.Time // of each request
}

func (n *network) RoundTrip(r *http.Request) (*http.Response, error) {
	n.mu.Lock()
	n.requests, n.times = append(n.requests, r), append(n.times, time.Now())
	answers := n.hosts[r.URL.Host]
	if len(answers) > 1 {
		n.hosts[r.URL.Host] = answers[1:]
	}
	n.mu.Unlock()
	return answers[0](r)
}

func (n *network) option() suidhttp.ClientOption {
	return suidhttp.WithHTTPClient(&http.Client{Transport: n})
}

// onNetwork runs test on a fake clock, with a client that lists the hosts in
// alphabetical order. It fails if a goroutine outlasts the longest request.
func onNetwork(t *testing.T, servers hosts, test func(*testing.T, *suidhttp.Client, *network), options ...suidhttp.ClientOption) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		var urls []string
		for _, host := range slices.Sorted(maps.Keys(servers)) {
			urls = append(urls, "http://ann:hunter2@"+host)
		}
		n := &network{hosts: servers}
		defer time.Sleep(10 * time.Second)
		test(t, newClient(t, urls, append(options, n.option())...), n)
	})
}

// wantBlocks reserves n blocks, and then lets the client finish fetching ahead.
func wantBlocks(t *testing.T, client *suidhttp.Client, n int, want ...string) {
	t.Helper()
	blocks, err := client.ReserveBlocks(t.Context(), n)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, block := range blocks {
		got = append(got, block.String())
	}
	if !slices.Equal(got, want) {
		t.Errorf("got the blocks %v, want %v", got, want)
	}
	synctest.Wait()
}

func wantFailure(t *testing.T, client *suidhttp.Client, part string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	_, err := client.ReserveBlocks(ctx, 1)
	wantErrorWith(t, err, part)
}

// wantElapsed checks the fake clock, from the first request until now.
func (n *network) wantElapsed(t *testing.T, want time.Duration) {
	t.Helper()
	synctest.Wait()
	if got := time.Since(n.times[0]); got != want {
		t.Errorf("it took %v on the fake clock, want %v", got, want)
	}
}

func (n *network) wantRequests(t *testing.T, want int) {
	t.Helper()
	synctest.Wait()
	if got := len(n.requests); got != want {
		t.Errorf("made %d requests, want %d", got, want)
	}
}
