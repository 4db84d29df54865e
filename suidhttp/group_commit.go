package suidhttp

import (
	"context"
	"fmt"
	"log/slog"
	"sync"

	"github.com/idmint/idmint/internal/ctxlock"
	"github.com/idmint/idmint/internal/suidblock"
	"github.com/idmint/idmint/types"
)

// groupCommit lets concurrent requests share one durable reservation. Each runs in a
// goroutine of its own, so that a request that is cancelled does not fail the others.
type groupCommit struct {
	source types.SuidSource
	logger *slog.Logger
	turn   ctxlock.Lock

	mu   sync.Mutex // never held during I/O
	open *group     // waits for its turn, and takes more requests
}

type group struct {
	wanted int
	blocks []types.Suid
	done   chan struct{}
}

// reserve returns n blocks, or none if the source fails or ctx ends.
func (c *groupCommit) reserve(ctx context.Context, n int) []types.Suid {
	c.mu.Lock()
	if c.open == nil || c.open.wanted+n > suidblock.MaxPerRequest {
		c.open = &group{done: make(chan struct{})}
		go c.commit(c.open)
	}
	g, first := c.open, c.open.wanted
	g.wanted += n
	c.mu.Unlock()

	select {
	case <-g.done:
		if len(g.blocks) >= first+n {
			return g.blocks[first : first+n]
		}
	case <-ctx.Done():
	}
	return nil
}

func (c *groupCommit) commit(g *group) {
	defer close(g.done)
	ctx, cancel := context.WithTimeout(context.Background(), sourceTimeout)
	defer cancel()
	err := c.turn.Lock(ctx)
	if err == nil {
		defer c.turn.Unlock()
	}
	c.mu.Lock()
	if c.open == g {
		c.open = nil
	}
	c.mu.Unlock()
	for err == nil && len(g.blocks) < g.wanted { // a source may give fewer than it is asked for
		err = c.callSource(ctx, g)
	}
	if err != nil {
		c.logger.Error("reserving Suid blocks failed", "blocks", g.wanted, "error", err)
	}
}

func (c *groupCommit) callSource(ctx context.Context, g *group) (err error) {
	defer func() { // net/http recovers panics only in its own goroutines
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the source panicked: %v", cause)
		}
	}()
	blocks, err := c.source.ReserveBlocks(ctx, g.wanted-len(g.blocks))
	if err != nil {
		return err
	}
	if err := suidblock.Check(blocks); err != nil {
		return fmt.Errorf("the source returned a bad list: %w", err)
	}
	g.blocks = append(g.blocks, blocks...)
	return nil
}
