// In Go 1.25, all HTTP/2 servers share a pool of channels, which synctest forbids.
//go:build go1.26

package suidhttp_test

import (
	"context"
	"net"
	"net/http"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/idmint/idmint/suidhttp"
)

// pipeListener connects in memory, so that a fake clock can drive real HTTP/2.
type pipeListener struct {
	net.Listener
	accepted chan net.Conn
	newest   *mutableConn
}

// mutableConn is a server's end, which drops what is written once it is muted.
type mutableConn struct {
	net.Conn
	muted atomic.Bool
}

func (c *mutableConn) Write(data []byte) (int, error) {
	if c.muted.Load() {
		return len(data), nil
	}
	return c.Conn.Write(data)
}

func (l *pipeListener) dial(context.Context, string, string) (net.Conn, error) {
	client, server := net.Pipe()
	l.newest = &mutableConn{Conn: server}
	l.accepted <- l.newest
	return client, nil
}

func (l *pipeListener) Accept() (net.Conn, error) {
	if conn, open := <-l.accepted; open {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (l *pipeListener) Close() error {
	close(l.accepted)
	return nil
}

// wrappedTransport hides CloseIdleConnections, as tracing middleware does.
type wrappedTransport struct{ http.RoundTripper }

func TestClientLeavesAnHTTP2ConnectionThatStopsAnswering(t *testing.T) {
	for name, test := range map[string]struct {
		wrapped bool
		within  time.Duration
	}{
		"a plain transport":   {false, 11 * time.Second},
		"a wrapped transport": {true, 21 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var onlyHTTP2 http.Protocols
				onlyHTTP2.SetUnencryptedHTTP2(true)
				listener := &pipeListener{accepted: make(chan net.Conn)}
				server := &http.Server{Handler: newHandler(t, new(memoryStore), suidhttp.HandlerConfig{}), Protocols: &onlyHTTP2}
				go server.Serve(listener) //nolint:errcheck // it ends with ErrServerClosed
				defer time.Sleep(time.Minute)
				defer server.Close()

				var transport http.RoundTripper = &http.Transport{DialContext: listener.dial, Protocols: &onlyHTTP2}
				if test.wrapped {
					transport = wrappedTransport{transport}
				}
				client := newClient(t, []string{"http://ids.test"}, suidhttp.WithHTTPClient(&http.Client{Transport: transport}))
				wantBlocks(t, client, 1, "1b")
				listener.newest.muted.Store(true)
				wantBlocks(t, client, 1, "2b") // fetched ahead

				ctx, cancel := context.WithTimeout(t.Context(), test.within)
				defer cancel()
				if _, err := client.ReserveBlocks(ctx, 1); err != nil {
					t.Error(err)
				}
				synctest.Wait()
			})
		})
	}
}
