package types

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/idmint/idmint/internal/ctxlock"
	"github.com/idmint/idmint/internal/suidblock"
)

// SuidSource hands out blocks of IDs. The block store in package sqlx and the
// client in package suidhttp are sources.
type SuidSource interface {
	// ReserveBlocks returns from 1 to n block suids, none of block 0. It must
	// never return one twice, even after a crash.
	ReserveBlocks(ctx context.Context, n int) ([]Suid, error)
}

// SuidGenerator makes 256 IDs from each block that it draws from a source. It is
// safe for concurrent use. IDs left unused when the process ends are lost, which
// leaves a gap and does no harm. Make one with [NewSuidGenerator].
type SuidGenerator struct {
	source SuidSource
	next   atomic.Int64 // the next ID of the open block, or zero

	mu     sync.Mutex // never held during I/O
	blocks []Suid     // reserved and not yet opened

	refilling  ctxlock.Lock // guards the fields below
	batch      int
	lastRefill time.Time
}

// A busy generator doubles its request, up to maxSuidBatch blocks. Any other asks
// for what it uses in busyRefill, so that restarts waste little and IDs stay short.
const (
	maxSuidBatch = 256
	busyRefill   = time.Second
)

// NewSuidGenerator returns a generator that draws on source when first used.
func NewSuidGenerator(source SuidSource) *SuidGenerator {
	return &SuidGenerator{source: source, refilling: ctxlock.New()}
}

// Next returns a new ID. It uses ctx only when it has to reserve more blocks.
func (g *SuidGenerator) Next(ctx context.Context) (Suid, error) {
	if id, ok := g.TryNext(); ok {
		return id, nil
	}
	return g.refill(ctx)
}

// TryNext returns a new ID from the blocks that are already reserved. It never
// calls the source, and never waits for a call in progress.
func (g *SuidGenerator) TryNext() (id Suid, ok bool) {
	for {
		id := Suid(g.next.Load())
		if id == 0 {
			if !g.openBlock() {
				return 0, false
			}
			continue
		}
		following := id + 1<<SuidShardBits
		if following.IsBlock() {
			following = 0
		}
		if g.next.CompareAndSwap(int64(id), int64(following)) {
			return id, true
		}
	}
}

func (g *SuidGenerator) openBlock() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.next.Load() != 0 {
		return true // another goroutine got here first
	}
	if len(g.blocks) == 0 {
		return false
	}
	g.next.Store(int64(g.blocks[0]))
	g.blocks = g.blocks[1:]
	return true
}

func (g *SuidGenerator) refill(ctx context.Context) (Suid, error) {
	if g.source == nil {
		return 0, errors.New("types: the SuidGenerator has no source: pass one to NewSuidGenerator")
	}
	if err := g.refilling.Lock(ctx); err != nil {
		return 0, fmt.Errorf("reserving Suid blocks: %w", err)
	}
	defer g.refilling.Unlock()
	for {
		if id, ok := g.TryNext(); ok {
			return id, nil
		}
		blocks, err := g.source.ReserveBlocks(ctx, g.nextBatch())
		if err != nil {
			return 0, fmt.Errorf("reserving Suid blocks: %w", err)
		}
		if err := suidblock.Check(blocks); err != nil {
			return 0, suidName.rangeError(fmt.Append(nil, blocks), "a source must return distinct block suids, but "+err.Error())
		}
		g.lastRefill = time.Now()
		g.mu.Lock()
		g.blocks = append(g.blocks, blocks...)
		g.mu.Unlock()
	}
}

func (g *SuidGenerator) nextBatch() int {
	if lasted := time.Since(g.lastRefill); lasted < busyRefill {
		g.batch = min(2*g.batch, maxSuidBatch)
	} else {
		g.batch = max(1, int(time.Duration(g.batch)*busyRefill/lasted))
	}
	return g.batch
}
