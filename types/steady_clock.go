package types

import (
	"sync"
	"sync/atomic"
	"time"
)

// Clocks count ticks of 100 ns since the Unix epoch. That is the finest unit of
// any format and, unlike nanoseconds, spans all their years in an int64.
const (
	tick           = 100 * time.Nanosecond
	ticksPerMilli  = int64(time.Millisecond / tick)
	ticksPerSecond = int64(time.Second / tick)

	// farSeconds is beyond the years of every format, and within those of ticks.
	farSeconds = 1 << 39
)

func ticksOf(t time.Time) int64 {
	return min(max(t.Unix(), -farSeconds), farSeconds)*ticksPerSecond + int64(t.Nanosecond())/int64(tick)
}

func timeOf(ticks int64) time.Time {
	return time.Unix(ticks/ticksPerSecond, ticks%ticksPerSecond*int64(tick)).UTC()
}

// steadyClock is wall time that never goes back. It moves with the monotonic
// clock, and jumps forwards to the wall clock whenever that is ahead. Standing
// still after a step back would crowd every process into one millisecond.
type steadyClock struct {
	started    time.Time
	offset     atomic.Int64 // the clock's ticks, less those elapsed since started
	nextAnchor atomic.Int64 // the elapsed time at which to read the wall clock again
	injected   *injectedClock
}

// anchorInterval keeps time.Now, which costs twice as much as time.Since, out of
// most readings, yet notices a suspend, during which the monotonic clock stops.
const anchorInterval = time.Millisecond

// start makes the clock follow now, or the system's clock if now is nil.
func (c *steadyClock) start(now func() time.Time, notBefore int64) {
	c.started = time.Now()
	c.offset.Store(max(ticksOf(c.started), notBefore))
	if now != nil {
		c.injected = &injectedClock{now: now, ticks: notBefore}
	}
}

func (c *steadyClock) ticks() int64 {
	if c.injected != nil {
		return c.injected.read()
	}
	elapsed := time.Since(c.started)
	if int64(elapsed) >= c.nextAnchor.Load() {
		now := time.Now()
		elapsed = now.Sub(c.started)
		c.anchor(now, elapsed)
	}
	return c.offset.Load() + int64(elapsed/tick)
}

func (c *steadyClock) anchor(wall time.Time, elapsed time.Duration) {
	offset := ticksOf(wall) - int64(elapsed/tick)
	for old := c.offset.Load(); old < offset && !c.offset.CompareAndSwap(old, offset); {
		old = c.offset.Load()
	}
	c.nextAnchor.Store(int64(elapsed + anchorInterval))
}

// injectedClock follows a caller's clock exactly, so that a fixed clock gives a
// fixed time. Only while that clock is behind does the monotonic one take over.
type injectedClock struct {
	mu     sync.Mutex
	now    func() time.Time
	ticks  int64
	readAt time.Time
}

func (c *injectedClock) read() int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch wall := ticksOf(c.now()); {
	case wall >= c.ticks:
		c.ticks, c.readAt = wall, time.Now()
	case c.readAt.IsZero():
		c.readAt = time.Now()
	default:
		passed := time.Since(c.readAt) / tick
		c.ticks, c.readAt = c.ticks+int64(passed), c.readAt.Add(passed*tick)
	}
	return c.ticks
}
