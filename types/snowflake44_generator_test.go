package types_test

import (
	"math"
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"

	"github.com/idmint/idmint/types"
)

// draws is entropy that gives its numbers in turn, and then zeros.
type draws []uint64

func (d *draws) Uint64() (n uint64) {
	if len(*d) > 0 {
		n, *d = (*d)[0], (*d)[1:]
	}
	return n
}

func newSnowflakes(config types.Snowflake44Config) *types.Snowflake44Generator {
	return must(types.NewSnowflake44Generator(config))
}

func wantSnowflake(t *testing.T, g *types.Snowflake44Generator, when time.Time, random int) {
	t.Helper()
	if id, err := g.Next(); err != nil || id.Time() != when || id.Random() != random {
		t.Errorf("Next has time %v and random part %d, %v; want %v and %d", id.Time(), id.Random(), err, when, random)
	}
}

func TestNewSnowflake44(t *testing.T) {
	start := time.Now()
	ids := drawConcurrently(t, 20_000, func() (types.Snowflake44, error) { return types.NewSnowflake44(), nil })
	if first, last := ids[0].Time(), ids[len(ids)-1].Time(); first.Before(start.Add(-time.Second)) || last.After(time.Now().Add(time.Second)) {
		t.Errorf("IDs made from %v on have times from %v to %v", start, first, last)
	}
}

func TestSnowflakesDrawOnceAMillisecondAndCountUp(t *testing.T) {
	wall := wallClock{noon}
	g := newSnowflakes(types.Snowflake44Config{Now: wall.now, Entropy: &draws{500, 1<<19 | 7}})
	wantSnowflake(t, g, noon, 500)
	wall.time = noon.Add(time.Millisecond - 1)
	wantSnowflake(t, g, noon, 501)
	wall.time = noon.Add(time.Millisecond)
	wantSnowflake(t, g, wall.time, 7)
	wantSnowflake(t, g, wall.time, 8)
}

// Two processes that both restarted at 0 would always collide.
func TestSnowflakesDrawAgainAfterAnOverflow(t *testing.T) {
	wall := wallClock{noon}
	g := newSnowflakes(types.Snowflake44Config{Now: wall.now, Entropy: &draws{idsPerMilli - 2, 1234, 99}})
	wantSnowflake(t, g, noon, idsPerMilli-2)
	wantSnowflake(t, g, noon, idsPerMilli-1)
	wantSnowflake(t, g, noon.Add(time.Millisecond), 1234)
	wall.time = noon.Add(time.Millisecond)
	wantSnowflake(t, g, wall.time, 1235)
}

// Standing still would crowd every process into one millisecond.
func TestSnowflakeTimeKeepsMovingAfterAStepBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		offset := time.Until(noon)
		g := newSnowflakes(types.Snowflake44Config{Now: func() time.Time { return time.Now().Add(offset) }, Entropy: &draws{10, 20, 30, 40}})
		wantSnowflake(t, g, noon, 10)
		offset -= time.Hour
		wantSnowflake(t, g, noon, 11)
		time.Sleep(5 * time.Millisecond)
		wantSnowflake(t, g, noon.Add(5*time.Millisecond), 20)
		time.Sleep(time.Minute)
		wantSnowflake(t, g, noon.Add(time.Minute+5*time.Millisecond), 30)
		offset += 2 * time.Hour
		wantSnowflake(t, g, noon.Add(time.Hour+time.Minute+5*time.Millisecond), 40)
	})
}

func TestSnowflakesFollowTheSystemClock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newSnowflakes(types.Snowflake44Config{Entropy: &draws{}})
		for _, pause := range []time.Duration{0, time.Millisecond, 1500 * time.Microsecond, 500 * time.Microsecond, 1000 * time.Hour} {
			time.Sleep(pause)
			wantSnowflake(t, g, time.Now().UTC().Truncate(time.Millisecond), 0)
		}
	})
}

func TestSnowflakesAtTheEndsOfTime(t *testing.T) {
	for _, outside := range append(timesOfNoFormat, firstSnowflakeTime.Add(-1), lastSnowflakeTime.Add(time.Millisecond)) {
		wall := wallClock{outside}
		wantError(t, outside.String(), errorOf(newSnowflakes(types.Snowflake44Config{Now: wall.now}).Next()), types.ErrRange)
	}

	wall := wallClock{firstSnowflakeTime}
	if id := must(newSnowflakes(types.Snowflake44Config{Now: wall.now}).Next()); id.IsZero() || id.Time() != firstSnowflakeTime {
		t.Errorf("the first ID of 1900 is %v", id)
	}

	wall.time = lastSnowflakeTime
	g := newSnowflakes(types.Snowflake44Config{Now: wall.now, Entropy: &draws{idsPerMilli - 2}})
	equal(t, "the last but one", must(g.Next()), math.MaxInt64-1)
	equal(t, "the last", must(g.Next()), math.MaxInt64)
	for i := range idsPerMilli + 2 { // enough failures to carry out of a count
		if id, err := g.Next(); err == nil {
			t.Fatalf("call %d after the last ID gave %v", i, id)
		}
	}
}

func TestSnowflakeNodes(t *testing.T) {
	for _, bits := range []int{1, 10, 18, 19} {
		for _, node := range []int{0, 1, 1<<bits - 1} {
			wall := wallClock{noon}
			g := newSnowflakes(types.Snowflake44Config{Node: node, NodeBits: bits, Now: wall.now, Entropy: rand.NewPCG(1, 2)})
			for _, id := range drawConcurrently(t, 500, g.Next) {
				if got := id.Random() >> (19 - bits); got != node {
					t.Fatalf("node %d of %d bits made %v, of node %d", node, bits, id, got)
				}
			}
		}
	}
}

func TestSnowflakeNodeOverflowsInItsOwnBits(t *testing.T) {
	wall := wallClock{noon}
	g := newSnowflakes(types.Snowflake44Config{Node: 5, NodeBits: 10, Now: wall.now, Entropy: &draws{math.MaxUint64, 3}})
	wantSnowflake(t, g, noon, 5<<9|511)
	wantSnowflake(t, g, noon.Add(time.Millisecond), 5<<9|3)
}

func TestSnowflakesOverflowConcurrently(t *testing.T) {
	drawConcurrently(t, 20_000, newSnowflakes(types.Snowflake44Config{NodeBits: 14}).Next)
}

func TestSnowflakesRiseUnderAWildClock(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4)) // not safe for concurrent use, as the config allows
	now := func() time.Time { return noon.Add(time.Duration(random.Int64N(int64(time.Second)))) }
	drawConcurrently(t, 2000, newSnowflakes(types.Snowflake44Config{Now: now}).Next)
}

func TestSnowflakeEntropyFillsAll19Bits(t *testing.T) {
	wall := wallClock{noon}
	g := newSnowflakes(types.Snowflake44Config{Now: wall.now})
	ones, zeros := 0, 0
	for range 200 {
		wall.time = wall.time.Add(time.Millisecond)
		random := must(g.Next()).Random()
		ones, zeros = ones|random, zeros|^random&(idsPerMilli-1)
	}
	equal(t, "the bits seen as both 0 and 1", ones&zeros, idsPerMilli-1)
}

func TestSnowflakeConfigIsChecked(t *testing.T) {
	for _, config := range []types.Snowflake44Config{{Node: 1}, {Node: -1, NodeBits: 4}, {Node: 16, NodeBits: 4}, {NodeBits: -1}, {NodeBits: 20}} {
		wantError(t, "NewSnowflake44Generator", errorOf(types.NewSnowflake44Generator(config)), types.ErrRange)
	}
	if id, err := new(types.Snowflake44Generator).Next(); err == nil {
		t.Errorf("a generator that was not constructed made %v", id)
	}
}

func TestSnowflake44FollowsTheSystemClockAcrossEachMillisecond(t *testing.T) {
	madeOutside := must(types.NewSnowflake44Generator(types.Snowflake44Config{Entropy: rand.NewPCG(1, 2)}))
	synctest.Test(t, func(t *testing.T) {
		madeInside := must(types.NewSnowflake44Generator(types.Snowflake44Config{Entropy: rand.NewPCG(1, 2)}))
		for range 3000 {
			for _, generator := range []*types.Snowflake44Generator{madeInside, madeOutside} {
				// A clock's anchor is rounded to 100 ns, so only the edge itself may go either way.
				now := time.Now()
				earliest, latest := now.Add(-200*time.Nanosecond).Truncate(time.Millisecond), now.Add(200*time.Nanosecond)
				if got := must(generator.Next()).Time(); got.Before(earliest) || got.After(latest) {
					t.Fatalf("at %v, the ID's time is %v", now, got)
				}
			}
			time.Sleep(1750 * time.Nanosecond)
		}
	})
}
