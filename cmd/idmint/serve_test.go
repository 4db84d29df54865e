package main

import (
	"context"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"testing"
)

func TestServeListensOnLoopbackByDefault(t *testing.T) {
	if got := serveCommand().Flag("listen").DefValue; got != "127.0.0.1:8080" {
		t.Errorf("--listen defaults to %q, want 127.0.0.1:8080", got)
	}
}

func TestServeThatCannotStartCreatesNoStore(t *testing.T) {
	taken := listenOnLoopback(t).Addr().String()
	for _, c := range []struct{ name, flags, message string }{
		{"no blocks", "--max-blocks 0", "--max-blocks must not be 0"},
		{"too many blocks", "--max-blocks 1025", "from 1 to 1024, not 1025"},
		{"empty token", "--token=", "--token is set, but empty"},
		{"unsendable token", "--token größe", "a bearer token must be printable ASCII"},
		{"origin without a scheme", "--cors-origin app.test", `"app.test" is not an origin`},
		{"empty address", "--listen=", "--listen is set, but empty"},
		{"address without a port", "--listen 127.0.0.1", "--listen needs a free HOST:PORT"},
		{"address in use", "--listen " + taken, "--listen needs a free HOST:PORT"},
	} {
		t.Run(c.name, func(t *testing.T) {
			forbidNewFiles(t)
			idmint(strings.Fields("serve --db ids.db --shard 0 --init --listen 127.0.0.1:0 "+c.flags)...).wantErrorWith(t, c.message)
		})
	}
}

// closeSignal says when a server has stopped taking connections.
type closeSignal struct {
	net.Listener
	closed chan struct{}
}

func (l closeSignal) Close() error {
	close(l.closed)
	return l.Listener.Close()
}

func TestShutdownFinishesTheRequestUnderWay(t *testing.T) {
	ctx, shutDown := context.WithCancel(t.Context())
	defer shutDown()
	listener := closeSignal{listenOnLoopback(t), make(chan struct{})}
	outlastListener := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		shutDown()
		<-listener.closed
		_, _ = io.WriteString(w, "finished")
	})
	stopped := make(chan error, 1)
	go func() { stopped <- serveUntilDone(ctx, listener, outlastListener, slog.New(slog.DiscardHandler)) }()

	get(t, "http://"+listener.Addr().String(), nil).want(t, http.StatusOK, "finished")
	if err := <-stopped; err != nil {
		t.Error(err)
	}
}

type reply struct {
	status int
	header http.Header
	body   string
}

func get(t *testing.T, url string, header http.Header) reply {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	if err != nil {
		t.Fatal(err)
	}
	request.Header = header
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return reply{response.StatusCode, response.Header, string(body)}
}

func (got reply) want(t *testing.T, status int, body string) {
	t.Helper()
	if got.status != status {
		t.Errorf("status = %d, want %d", got.status, status)
	}
	if got.body != body {
		t.Errorf("body = %q, want %q", got.body, body)
	}
}
