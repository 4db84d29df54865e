package suidhttp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/idmint/idmint/internal/suidblock"
	"github.com/idmint/idmint/types"
)

const (
	requestTimeout = 2 * sourceTimeout      // longer than a handler takes to answer 503
	hedgeDelay     = 250 * time.Millisecond // how long a request runs before the next server is asked too
)

// Client is a [types.SuidSource] that draws on block servers in turn. It is safe
// for concurrent use, and needs no closing. Make one with [NewClient].
//
// It never returns a block twice, whatever the servers send: it refuses a block
// that is not above all earlier ones of its shard, and a second server for a shard.
type Client struct {
	clientConfig

	mu       sync.Mutex // never held during I/O
	servers  []*server  // the next to ask comes first
	shards   [types.SuidShards]shard
	stock    []types.Suid
	finished uint64        // counts the requests that have ended
	changed  chan struct{} // closed and replaced when one ends
}

// shard is enough to refuse any repeat, because a store counts upwards and gets one request at a time.
type shard struct {
	owner   *server
	highest types.Suid
}

// ClientOption configures [NewClient].
type ClientOption func(*clientConfig)

type clientConfig struct {
	http   http.Client
	token  string
	logger *slog.Logger
}

// WithToken sends a bearer token with every request.
func WithToken(token string) ClientOption {
	return func(c *clientConfig) { c.token = token }
}

// WithHTTPClient makes requests through a copy of client, for its TLS settings or
// proxy. The copy follows no redirects.
func WithHTTPClient(client *http.Client) ClientOption {
	return func(c *clientConfig) { c.http = *cmp.Or(client, &c.http) }
}

// WithLogger sets where the client warns that a server has begun to fail, which
// callers do not notice while another is up. The default is [slog.Default].
func WithLogger(logger *slog.Logger) ClientOption {
	return func(c *clientConfig) { c.logger = cmp.Or(logger, c.logger) }
}

// NewClient returns a client of one to four servers, each with a shard of its own.
// It makes no request yet.
//
// A URL without a path, such as "https://ids.example.com", means /suid/suid.json
// on that host. A path is where the handler is mounted, or that of suid.json itself.
func NewClient(urls []string, opts ...ClientOption) (*Client, error) {
	if len(urls) < 1 || len(urls) > types.SuidShards {
		return nil, fmt.Errorf("suidhttp: a client takes from 1 to %d servers, one for each shard, not %d", types.SuidShards, len(urls))
	}
	c := &Client{clientConfig: clientConfig{logger: slog.Default()}, changed: make(chan struct{})}
	for i, address := range urls {
		s, err := newServer(address)
		if err != nil {
			return nil, fmt.Errorf("suidhttp: server %d: %w", i+1, err)
		}
		if slices.ContainsFunc(c.servers, func(other *server) bool { return other.name == s.name }) {
			return nil, fmt.Errorf("suidhttp: %s is listed twice", s.name)
		}
		c.servers = append(c.servers, s)
	}
	for _, opt := range opts {
		if opt != nil {
			opt(&c.clientConfig)
		}
	}
	// A redirect could take the token to another host or port, or to plain HTTP.
	c.http.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	if err := checkToken(c.token); err != nil {
		return nil, err
	}
	return c, nil
}

// ReserveBlocks returns from 1 to n blocks, and fetches ahead for the next call
// in a goroutine that ends with its request.
//
// When it has none in stock, it tries the servers until ctx ends. It returns sooner if every
// server gives an answer that a retry will not change, such as a 401 or a malformed reply.
func (c *Client) ReserveBlocks(ctx context.Context, n int) ([]types.Suid, error) {
	if c.logger == nil {
		return nil, errors.New("suidhttp: a Client must come from NewClient")
	}
	if n < 1 {
		return nil, fmt.Errorf("suidhttp: cannot reserve %d blocks", n)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for start := c.finished; ctx.Err() == nil; {
		if len(c.stock) > 0 {
			blocks := slices.Clone(c.stock[:min(n, len(c.stock))])
			if c.stock = c.stock[len(blocks):]; len(c.stock) < n {
				c.ask(ctx, n)
			}
			return blocks, nil
		}
		// Refusals before start do not count, so that every call asks each server again.
		if !slices.ContainsFunc(c.servers, func(s *server) bool { return !isRefusal(s.failure) || s.finished <= start }) {
			return nil, c.addFailures(errors.New("suidhttp: no server gives blocks"))
		}
		c.sleep(ctx, c.ask(ctx, n))
	}
	return nil, c.addFailures(fmt.Errorf("suidhttp: waiting for blocks: %w", ctx.Err()))
}

// ask starts a request, unless a recent one is under way or no server is ready.
// It returns how soon it is worth calling again.
func (c *Client) ask(ctx context.Context, n int) time.Duration {
	now := time.Now()
	for _, s := range c.servers {
		if age := now.Sub(s.askedAt); s.busy && age < hedgeDelay {
			return hedgeDelay - age
		}
	}
	wait := requestTimeout
	for i, s := range c.servers {
		switch {
		case s.busy:
		case now.Before(s.readyAt):
			wait = min(wait, s.readyAt.Sub(now))
		default:
			s.busy, s.askedAt = true, now
			c.servers = append(slices.Delete(c.servers, i, i+1), s)
			// Other calls may come to wait for this request, so it outlives ctx.
			go c.fetch(context.WithoutCancel(ctx), s, min(n, suidblock.MaxPerRequest))
			return hedgeDelay
		}
	}
	return wait
}

// sleep releases the lock until a request ends, ctx ends, or the time has passed.
func (c *Client) sleep(ctx context.Context, atMost time.Duration) {
	changed := c.changed
	c.mu.Unlock()
	defer c.mu.Lock()
	select {
	case <-changed:
	case <-ctx.Done():
	case <-time.After(atMost):
	}
}

func (c *Client) fetch(ctx context.Context, s *server, n int) {
	blocks, err := s.request(ctx, &c.http, c.token, n)

	c.mu.Lock()
	if err == nil {
		err = c.addToStock(s, blocks)
	}
	c.finished++
	isNewFailure := s.finish(c.finished, err)
	close(c.changed)
	c.changed = make(chan struct{})
	c.mu.Unlock()

	if isNewFailure {
		c.logger.WarnContext(ctx, "a Suid block server is failing", "server", s.name, "error", err)
	}
}

// addToStock takes all the blocks of a reply, or none.
func (c *Client) addToStock(from *server, blocks []types.Suid) error {
	for _, block := range blocks {
		switch known := c.shards[block.Shard()]; {
		case known.owner != nil && known.owner != from:
			return refuse("it serves shard %d, as %s does: give each server a shard of its own", block.Shard(), known.owner.name)
		case block <= known.highest:
			return refuse("block %s is not above %s, which came earlier: a cache has replayed a reply, or the store has gone back to an old backup", block, known.highest)
		}
	}
	for _, block := range blocks {
		c.shards[block.Shard()] = shard{from, max(c.shards[block.Shard()].highest, block)}
	}
	c.stock = append(c.stock, blocks...)
	return nil
}

// addFailures ends err with what each server did.
func (c *Client) addFailures(err error) error {
	for _, s := range c.servers {
		switch {
		case s.failure != nil:
			err = fmt.Errorf("%w; %s: %w", err, s.name, s.failure)
		case s.busy:
			err = fmt.Errorf("%w; %s: no answer yet", err, s.name)
		}
	}
	return err
}
