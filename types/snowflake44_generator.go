package types

import (
	"fmt"
	"math"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"
)

var defaultSnowflakes, _ = NewSnowflake44Generator(Snowflake44Config{}) // only a node can be refused

// NewSnowflake44 returns an ID that is greater than every earlier one from this
// function. It is safe for concurrent use.
//
// Two processes that each make one ID in the same millisecond collide 1 time in
// 524,288. To rule that out, take IDs from the GORM plugin's NewID or from a lease,
// or give every writer a node.
//
// It returns zero if the system's clock is set past the year 2457.
func NewSnowflake44() Snowflake44 {
	id, _ := defaultSnowflakes.Next()
	return id
}

// Snowflake44Config configures a [Snowflake44Generator]. The zero value gives
// one like that behind [NewSnowflake44].
type Snowflake44Config struct {
	// Node fills the top NodeBits of the 19 random bits. Generators with equal
	// NodeBits and different nodes never collide. A node can repeat itself if it
	// restarts before the clock has passed its last ID: because the clock was set
	// back, or because the node outran it. On average, a millisecond holds
	// 2^(18-NodeBits) IDs of one node.
	Node, NodeBits int

	// Now replaces the system's clock, and Entropy its random numbers. The
	// generator calls them under a lock, so they need none of their own.
	Now     func() time.Time
	Entropy rand.Source
}

// Snowflake44Generator makes strictly increasing IDs, even when the wall clock
// steps back. It is safe for concurrent use, and lock-free unless it was given a
// clock or entropy.
//
// It draws a random number for the first ID of each millisecond and counts up
// from there. When the count overflows, it moves on to the next millisecond.
// Make one with [NewSnowflake44Generator].
type Snowflake44Generator struct {
	clock    steadyClock
	entropy  func() uint64
	node     uint64 // already shifted into place
	capacity uint64 // the IDs in one millisecond

	// Until this much time has elapsed on the clock, state's millisecond is current.
	// Most calls then need no arithmetic on the time.
	currentUntil atomic.Int64

	_     [64]byte      // keeps the fields above off the cache line that every call writes
	state atomic.Uint64 // the millisecond and count of the last ID
	_     [56]byte
}

// The count has a spare bit, so that overflow is seen and not carried.
const (
	countBits = snowflakeRandomBits + 1
	countMask = 1<<countBits - 1
)

// NewSnowflake44Generator returns a generator, or [ErrRange] if the node does
// not fit its bits.
func NewSnowflake44Generator(config Snowflake44Config) (*Snowflake44Generator, error) {
	if config.NodeBits < 0 || config.NodeBits > snowflakeRandomBits || config.Node>>config.NodeBits != 0 {
		return nil, snowflakeName.rangeError(fmt.Appendf(nil, "Node %d, NodeBits %d", config.Node, config.NodeBits),
			"NodeBits must be from 0 to 19, and Node must fit in that many bits")
	}
	capacity := uint64(snowflakesPerMilli) >> config.NodeBits
	g := &Snowflake44Generator{entropy: systemRandom, node: uint64(config.Node) * capacity, capacity: capacity}
	g.clock.start(config.Now, math.MinInt64)
	if config.Entropy != nil {
		var mu sync.Mutex
		g.entropy = func() uint64 {
			mu.Lock()
			defer mu.Unlock()
			return config.Entropy.Uint64()
		}
	}
	return g, nil
}

// Next returns the next ID, or [ErrRange] if the time is outside the format's years.
func (g *Snowflake44Generator) Next() (Snowflake44, error) {
	elapsed := time.Since(g.clock.started)
	if elapsed >= 0 && int64(elapsed) < g.currentUntil.Load() { // it is negative under testing/synctest
		if state := g.state.Add(1); state&countMask < g.capacity {
			return g.id(state), nil
		}
	}
	return g.nextByClock(elapsed)
}

func (g *Snowflake44Generator) nextByClock(elapsed time.Duration) (Snowflake44, error) {
	ticks := g.clock.ticks()
	sinceEpoch := uint64(ticks - snowflakeEpochMilli*ticksPerMilli)
	now := sinceEpoch / uint64(ticksPerMilli)
	if now > maxSnowflakeMillis { // a time before 1900 wraps round to here as well
		return 0, snowflakeName.timeError(timeOf(ticks), snowflakeTimeRange)
	}
	id, err := g.nextFrom(now)
	if err == nil && g.clock.injected == nil {
		ticksLeft := ticksPerMilli - 1 - int64(sinceEpoch%uint64(ticksPerMilli))
		g.currentUntil.Store(int64(elapsed) + ticksLeft*int64(tick))
	}
	return id, err
}

// nextFrom returns an ID whose millisecond is now or later.
func (g *Snowflake44Generator) nextFrom(now uint64) (Snowflake44, error) {
	if g.capacity == 0 {
		return 0, errNotConstructed("Snowflake44Generator")
	}
	for {
		last := g.state.Load()
		state := last + 1
		if state>>countBits < now || state&countMask >= g.capacity {
			millis := max(now, last>>countBits+1)
			if millis > maxSnowflakeMillis {
				// Reset the count, so that failed calls cannot overflow into the timestamp.
				g.state.CompareAndSwap(last, maxSnowflakeMillis<<countBits|g.capacity)
				return 0, snowflakeName.timeError(time.UnixMilli(snowflakeEpochMilli+int64(millis)), snowflakeTimeRange)
			}
			state = millis<<countBits | g.entropy()&(g.capacity-1)
		}
		if g.state.CompareAndSwap(last, state) {
			return g.id(state), nil
		}
	}
}

func (g *Snowflake44Generator) id(state uint64) Snowflake44 {
	return Snowflake44(state>>countBits<<snowflakeRandomBits | g.node | state&countMask)
}

// Snowflake44Backfill makes IDs for given times, in any order, for rows that
// already exist. It never repeats an ID, and so keeps a few dozen bytes for each
// millisecond it has seen: use one for a whole backfill, then drop it. Against
// IDs from anywhere else it has the odds of [NewSnowflake44].
//
// The zero value is ready to use, and is safe for concurrent use.
type Snowflake44Backfill struct {
	mu     sync.Mutex
	millis map[Snowflake44]backfilledMilli // by the millisecond's smallest ID
}

type backfilledMilli struct{ first, used uint32 }

// At returns a new ID whose time is t, to the millisecond. It returns [ErrRange]
// if t is outside the format's years, or if all 524,288 IDs of that millisecond
// are used.
func (b *Snowflake44Backfill) At(t time.Time) (Snowflake44, error) {
	smallest, err := MinSnowflake44(t)
	if err != nil {
		return 0, err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.millis == nil {
		b.millis = make(map[Snowflake44]backfilledMilli)
	}
	milli := b.millis[smallest]
	switch milli.used {
	case 0:
		milli.first = rand.Uint32N(snowflakesPerMilli)
	case snowflakesPerMilli:
		return 0, snowflakeName.timeError(t, "all 524,288 IDs of this millisecond are used")
	}
	b.millis[smallest] = backfilledMilli{milli.first, milli.used + 1}
	return smallest + Snowflake44((milli.first+milli.used)%snowflakesPerMilli), nil
}
