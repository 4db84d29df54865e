package types_test

import (
	"math"
	"sync"
	"testing"
	"time"

	"github.com/idmint/idmint/types"
)

const idsPerMilli = 1 << 19

var (
	firstSnowflakeTime = at("1900-01-01T00:00:00Z")
	lastSnowflakeTime  = at("2457-06-22T06:20:44.415Z")

	// Among these are times whose milliseconds or nanoseconds wrap round an int64.
	timesOfNoFormat = []time.Time{{}, at("9999-12-31T00:00:00Z"), time.Unix(1<<62, 0), time.Unix(-1<<62, 0), time.Unix(1<<61+noon.Unix(), 0), time.Unix(1<<57+noon.Unix(), 0)}
)

func TestMinSnowflake44AtTheEnds(t *testing.T) {
	equal(t, "the first", must(types.MinSnowflake44(firstSnowflakeTime)), 0)
	equal(t, "the last", must(types.MinSnowflake44(lastSnowflakeTime.Add(time.Millisecond-1))), math.MaxInt64-(idsPerMilli-1))
	equal(t, "just before 1970", must(types.MinSnowflake44(time.Unix(0, -1))).Time(), at("1969-12-31T23:59:59.999Z"))
	for _, outside := range append(timesOfNoFormat, firstSnowflakeTime.Add(-1), lastSnowflakeTime.Add(time.Millisecond)) {
		wantError(t, outside.String(), errorOf(types.MinSnowflake44(outside)), types.ErrRange)
	}
}

func TestSnowflake44Range(t *testing.T) {
	before := noon.Add(time.Hour)
	low, high, err := types.Snowflake44Range(noon.Add(999*time.Microsecond), before)
	wantError(t, "an hour", err, nil)
	equal(t, "the time below low", (low - 1).Time(), noon.Add(-time.Millisecond))
	equal(t, "the time of low", low.Time(), noon)
	equal(t, "the time below high", (high - 1).Time(), before.Add(-time.Millisecond))
	equal(t, "the time of high", high.Time(), before)

	low, high, err = types.Snowflake44Range(noon, noon)
	equal(t, "an empty period is empty", err == nil && low == high, true)
	for _, period := range [][2]time.Time{{before, noon}, {{}, noon}, {noon, lastSnowflakeTime.Add(time.Second)}} {
		_, _, err := types.Snowflake44Range(period[0], period[1])
		wantError(t, "a bad period", err, types.ErrRange)
	}
}

func TestBackfillUsesEveryIDOfAMillisecondAndThenFails(t *testing.T) {
	t.Parallel()
	var backfill types.Snowflake44Backfill
	seen := make([]bool, idsPerMilli)
	for i := range idsPerMilli {
		id, err := backfill.At(noon.Add(time.Duration(i)))
		if err != nil || id.Time() != noon || seen[id.Random()] {
			t.Fatalf("ID %d is %v, %v", i, id, err)
		}
		seen[id.Random()] = true
	}
	for range 2 {
		wantError(t, "one more", errorOf(backfill.At(noon)), types.ErrRange)
	}
	wantError(t, "the next millisecond", errorOf(backfill.At(noon.Add(time.Millisecond))), nil)
}

func TestBackfillInAnyOrderAndConcurrently(t *testing.T) {
	var backfill types.Snowflake44Backfill
	var seen sync.Map
	var group sync.WaitGroup
	times := []time.Time{noon, lastSnowflakeTime, firstSnowflakeTime, noon.In(time.FixedZone("", 3600))}
	for range 8 {
		group.Go(func() {
			for i := range 1000 {
				when := times[i%len(times)]
				id, err := backfill.At(when)
				if _, repeated := seen.LoadOrStore(id, true); repeated || err != nil || !id.Time().Equal(when) {
					t.Errorf("At(%v) = %v, %v (repeated: %t)", when, id, err, repeated)
				}
			}
		})
	}
	group.Wait()
	wantError(t, "before 1900", errorOf(backfill.At(firstSnowflakeTime.Add(-1))), types.ErrRange)
}

func TestBackfillsStartAtRandom(t *testing.T) {
	distinct := map[types.Snowflake44]bool{}
	for range 20 {
		distinct[must(new(types.Snowflake44Backfill).At(noon))] = true
	}
	if len(distinct) < 15 {
		t.Errorf("20 backfills made %d distinct first IDs", len(distinct))
	}
}
