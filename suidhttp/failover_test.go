package suidhttp_test

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/idmint/idmint/suidhttp"
)

// Every duration in this file is on the fake clock of onNetwork.

func TestClientAsksServersInTurn(t *testing.T) {
	servers := hosts{
		"a": {gives(`["1b"]`), gives(`["2b"]`)},
		"b": {gives(`["1l"]`), gives(`["2l"]`)},
	}
	onNetwork(t, servers, func(t *testing.T, client *suidhttp.Client, _ *network) {
		for _, block := range []string{"1b", "1l", "2b", "2l"} {
			wantBlocks(t, client, 1, block)
		}
	})
}

func TestClientFailsOverAtOnce(t *testing.T) {
	servers := hosts{
		"a": {isDown},
		"b": {fails(http.StatusServiceUnavailable)},
		"c": {gives("<html>")},
		"d": {gives(`["1q"]`)},
	}
	onNetwork(t, servers, func(t *testing.T, client *suidhttp.Client, n *network) {
		wantBlocks(t, client, 1, "1q")
		n.wantElapsed(t, 0)
	})
}

func TestClientGivesEachSilentServerAQuarterOfASecond(t *testing.T) {
	onNetwork(t, hosts{"a": {hangs}, "b": {hangs}, "c": {gives(`["1o"]`)}}, func(t *testing.T, client *suidhttp.Client, n *network) {
		wantBlocks(t, client, 1, "1o")
		n.wantElapsed(t, 500*time.Millisecond)
	})
}

func TestClientRetriesAPassingFailure(t *testing.T) {
	cutOff := func(*http.Request) (*http.Response, error) {
		body := io.MultiReader(strings.NewReader(`["1b"`), iotest.ErrReader(io.ErrUnexpectedEOF))
		return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(body)}, nil
	}
	for name, failure := range map[string]answer{
		"down": isDown, "hanging": hangs, "cut off": cutOff,
		"408": fails(408), "429": fails(429), "500": fails(500), "502": fails(502), "503": fails(503), "504": fails(504),
	} {
		t.Run(name, func(t *testing.T) {
			onNetwork(t, hosts{"a": {failure, gives(`["2b"]`)}}, func(t *testing.T, client *suidhttp.Client, _ *network) {
				wantBlocks(t, client, 1, "2b")
			})
		})
	}
}

func TestBackoffDoublesUpToTwoSeconds(t *testing.T) {
	onNetwork(t, hosts{"a": {isDown}}, func(t *testing.T, client *suidhttp.Client, n *network) {
		wantFailure(t, client, "connection refused")
		n.wantElapsed(t, 30*time.Second)

		for i, milliseconds := range []time.Duration{100, 200, 400, 800, 1600, 2000, 2000} {
			longest := milliseconds * time.Millisecond
			if pause := n.times[i+1].Sub(n.times[i]); pause < longest/2 || pause > longest {
				t.Errorf("pause %d is %v, want from %v to %v", i+1, pause, longest/2, longest)
			}
		}
	})
}

func TestClientWaitsOutAnyOutage(t *testing.T) {
	servers := hosts{"a": append(slices.Repeat([]answer{hangs}, 100), gives(`["1b"]`))}
	onNetwork(t, servers, func(t *testing.T, client *suidhttp.Client, _ *network) {
		if _, err := client.ReserveBlocks(t.Context(), 1); err != nil {
			t.Error(err)
		}
	})
}

func TestClientHonoursRetryAfter(t *testing.T) {
	for _, c := range []struct {
		name   string
		header http.Header
		want   time.Duration
	}{
		{"seconds", http.Header{"Retry-After": {"7"}}, 7 * time.Second},
		{"date", http.Header{"Retry-After": {"Sat, 01 Jan 2000 00:00:09 GMT"}}, 9 * time.Second}, // the fake clock starts in 2000
		{"date on the server's clock", http.Header{"Retry-After": {"Thu, 01 Jan 2026 00:00:04 GMT"}, "Date": {"Thu, 01 Jan 2026 00:00:00 GMT"}}, 4 * time.Second},
		{"absurdly long", http.Header{"Retry-After": {"99999999999999"}}, 5 * time.Minute},
	} {
		t.Run(c.name, func(t *testing.T) {
			servers := hosts{"a": {respond(http.StatusServiceUnavailable, c.header, ""), gives(`["1b"]`)}}
			onNetwork(t, servers, func(t *testing.T, client *suidhttp.Client, n *network) {
				ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
				defer cancel()
				if _, err := client.ReserveBlocks(ctx, 1); err != nil {
					t.Fatal(err)
				}
				n.wantElapsed(t, c.want)
			})
		})
	}
}

func TestErrorSaysWhatEachServerDid(t *testing.T) {
	onNetwork(t, hosts{"a": {isDown}, "b": {fails(http.StatusNotFound)}}, func(t *testing.T, client *suidhttp.Client, _ *network) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		_, err := client.ReserveBlocks(ctx, 1)
		wantErrorWith(t, err, "http://a/suid/suid.json: connection refused")
		wantErrorWith(t, err, "http://b/suid/suid.json: status 404 Not Found")
		for _, cause := range []error{context.DeadlineExceeded, errRefused} {
			if !errors.Is(err, cause) {
				t.Errorf("%q does not wrap %q", err, cause)
			}
		}
	})
}

func TestClientWarnsOnceForAnOutage(t *testing.T) {
	var log strings.Builder
	logger := suidhttp.WithLogger(slog.New(slog.NewTextHandler(&log, nil)))
	onNetwork(t, hosts{"a": {isDown, isDown, isDown, gives(`["1b","2b"]`)}}, func(t *testing.T, client *suidhttp.Client, _ *network) {
		wantBlocks(t, client, 1, "1b")
	}, logger)

	const want = `level=WARN msg="a Suid block server is failing" server=http://a/suid/suid.json error="connection refused"` + "\n"
	if _, afterTime, _ := strings.Cut(log.String(), " "); afterTime != want {
		t.Errorf("the log is:\n%s\nwant:\n%s", &log, want)
	}
}
