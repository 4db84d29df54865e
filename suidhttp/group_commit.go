package suidhttp

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync"

	"github.com/idmint/idmint/internal/suidblock"
	"github.com/idmint/idmint/types"
)

// groupCommit lets concurrent requests share one durable reservation. Its
// goroutine runs only while a request waits, and under a context of its own, so
// that a request that is cancelled does not fail the others.
type groupCommit struct {
	source types.SuidSource
	logger *slog.Logger

	mu      sync.Mutex // never held during I/O
	queue   []*order
	running bool
}

// order is one request that waits for blocks.
type order struct {
	missing int
	blocks  []types.Suid
	done    chan struct{}
}

// reserve returns n blocks. It returns fewer, or none, if the source fails or ctx ends.
func (g *groupCommit) reserve(ctx context.Context, n int) []types.Suid {
	mine := &order{missing: n, done: make(chan struct{})}
	g.mu.Lock()
	g.queue = append(g.queue, mine)
	if !g.running {
		g.running = true
		go g.drain()
	}
	g.mu.Unlock()

	select {
	case <-mine.done:
	case <-ctx.Done():
		g.mu.Lock()
		defer g.mu.Unlock()
		g.queue = slices.DeleteFunc(g.queue, func(o *order) bool { return o == mine })
	}
	return mine.blocks
}

func (g *groupCommit) drain() {
	for {
		orders, n := g.nextGroup()
		if n == 0 {
			return
		}
		if blocks, err := g.callSource(n); err != nil {
			g.logger.Error("reserving Suid blocks failed", "blocks", n, "error", err)
			g.fail(orders)
		} else {
			g.share(blocks)
		}
	}
}

// nextGroup returns the oldest orders and the blocks that they miss. If there are
// none, the goroutine must end.
func (g *groupCommit) nextGroup() (orders []*order, n int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, o := range g.queue {
		if n+o.missing > suidblock.MaxPerRequest {
			break
		}
		orders, n = append(orders, o), n+o.missing
	}
	g.running = n > 0
	return orders, n
}

func (g *groupCommit) callSource(n int) (blocks []types.Suid, err error) {
	// net/http recovers panics only in its own goroutines.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the source panicked: %v", cause)
		}
	}()
	ctx, cancel := context.WithTimeout(context.Background(), sourceTimeout)
	defer cancel()
	if blocks, err = g.source.ReserveBlocks(ctx, n); err != nil {
		return nil, err
	}
	if err := suidblock.Check(blocks); err != nil {
		return nil, fmt.Errorf("the source returned a bad list: %w", err)
	}
	return blocks, nil
}

// share fills the oldest orders. A source may give fewer blocks than it was asked
// for, and then the rest stay in the queue.
func (g *groupCommit) share(blocks []types.Suid) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for len(blocks) > 0 && len(g.queue) > 0 {
		o := g.queue[0]
		n := min(o.missing, len(blocks))
		o.blocks, blocks = append(o.blocks, blocks[:n]...), blocks[n:]
		if o.missing -= n; o.missing == 0 {
			close(o.done)
			g.queue = g.queue[1:]
		}
	}
}

func (g *groupCommit) fail(orders []*order) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, o := range orders {
		close(o.done)
		if len(g.queue) > 0 && g.queue[0] == o { // unless it was cancelled
			g.queue = g.queue[1:]
		}
	}
}
