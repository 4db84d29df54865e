package types_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/idmint/idmint/types"
)

const maxRunAhead = 250 * time.Millisecond

func newClock(variety types.RONVariety, now func() time.Time) *types.RONClock {
	return must(types.NewRONClock(types.RONClockConfig{Variety: variety, Origin: replica, Now: now}))
}

// runningFrom returns a clock that shows start now, and runs on.
func runningFrom(start time.Time) func() time.Time {
	started := time.Now()
	return func() time.Time { return start.Add(time.Since(started)) }
}

func nextTime(clock *types.RONClock) time.Time { return must(must(clock.Next()).Time()) }

func TestNewRONUUID(t *testing.T) {
	start := time.Now()
	ids := drawConcurrently(t, 5000, func() (types.RONUUID, error) { return types.NewRONUUID(), nil })
	for _, id := range ids {
		when := must(id.Time())
		if id.Variety() != 0 || id.Version() != types.RONEvent || id.OriginWord() != ids[0].OriginWord() ||
			when.Before(start.Add(-time.Second)) || when.After(time.Now().Add(time.Second)) {
			t.Fatalf("%v, of %v, was made with %v from %v on", id, when, ids[0], start)
		}
	}
}

func TestClocksOfEveryVarietyRiseConcurrently(t *testing.T) {
	for variety := range types.RONVariety(12) {
		clock, remote := newClock(variety, nil), newClock(variety, nil)
		ids := drawConcurrently(t, 200, func() (types.RONUUID, error) {
			seen := must(remote.Next())
			wantError(t, "Observe", clock.Observe(seen), nil)
			id, err := clock.Next()
			equal(t, "the order after an observed event", id.Compare(seen), 1)
			return id, err
		})
		equal(t, "Variety", ids[0].Variety(), variety)
		equal(t, "OriginWord", ids[0].OriginWord(), replica)
	}
}

func TestClocksDrawValidOrigins(t *testing.T) {
	seen := map[types.RONWord]bool{}
	for range 1000 {
		clock := must(types.NewRONClock(types.RONClockConfig{}))
		origin := clock.Origin()
		if seen[origin] || origin == 0 || origin >= types.RONNever || must(clock.Next()).OriginWord() != origin {
			t.Fatalf("a clock drew the origin %v", origin)
		}
		seen[origin] = true
	}
}

func TestClockConfigIsChecked(t *testing.T) {
	for _, config := range []types.RONClockConfig{{Variety: 0xC}, {Variety: 16}, {Origin: word("~a")}, {Origin: 1 << 60}, {MaxSkew: -1}} {
		wantError(t, "NewRONClock", errorOf(types.NewRONClock(config)), types.ErrRange)
	}
	var unmade types.RONClock
	if errorOf(unmade.Next()) == nil || unmade.Observe(event(types.RONCalendar, noon, 0)) == nil {
		t.Error("a clock that was not constructed works")
	}
}

func TestCalendarClockCarriesIntoARealDate(t *testing.T) {
	for _, last := range []string{
		"2026-06-15T12:00:00.500Z", "2026-06-15T12:00:00.999Z", "2026-06-15T12:59:59.999Z",
		"2026-02-28T23:59:59.999Z", "2028-02-28T23:59:59.999Z", "2026-12-31T23:59:59.999Z",
	} {
		wall := wallClock{at(last)}
		clock := newClock(types.RONCalendar, wall.now)
		for i := range 4096 + 2 {
			if got, want := must(clock.Next()), event(types.RONCalendar, wall.time.Add(time.Duration(i/4096)*time.Millisecond), i%4096); got != want {
				t.Fatalf("event %d at %s is %v, want %v", i, last, got, want)
			}
		}
	}
}

func TestEpochClockCountsTicks(t *testing.T) {
	wall := wallClock{noon.Add(150)}
	clock := newClock(types.RONEpoch, wall.now)
	equal(t, "the first time", nextTime(clock), noon.Add(100))
	equal(t, "the second", nextTime(clock), noon.Add(200))
	wall.time = noon.Add(time.Second)
	equal(t, "a later one", nextTime(clock), wall.time)
}

func TestLogicalClockCountsFromOne(t *testing.T) {
	clock := newClock(types.RONLogical, nil)
	equal(t, "the first event", must(clock.Next()).String(), "4/0000000001+X")
	equal(t, "the second", must(clock.Next()).String(), "4/0000000002+X")
}

func TestClocksKeepMovingAfterAStepBack(t *testing.T) {
	for _, variety := range []types.RONVariety{types.RONCalendar, types.RONEpoch} {
		synctest.Test(t, func(t *testing.T) {
			now := runningFrom(noon)
			clock := newClock(variety, func() time.Time { return now() })
			first, start := must(clock.Next()), time.Now()
			now = runningFrom(noon.Add(-time.Hour))
			equal(t, "the order", must(clock.Next()).Compare(first), 1)
			equal(t, "the wait", time.Since(start), 0)
			time.Sleep(time.Minute)
			equal(t, "the time a minute later", nextTime(clock), noon.Add(time.Minute))
			now = runningFrom(noon.Add(time.Hour))
			equal(t, "the time after a step forwards", nextTime(clock), noon.Add(time.Hour))
		})
	}
}

func TestCalendarClockSetBefore2010StartsThere(t *testing.T) {
	for name, now := range map[string]func() time.Time{"the system's clock": nil, "an injected clock": func() time.Time { return time.Time{} }} {
		synctest.Test(t, func(t *testing.T) { // where it is the year 2000
			clock := newClock(types.RONCalendar, now)
			equal(t, "the first event on "+name, must(clock.Next()).String(), "0+X")
			time.Sleep(time.Second)
			equal(t, "the time a second later", nextTime(clock), firstCalendarTime.Add(time.Second))
		})
	}
}

func TestClocksEndWithTheirFormats(t *testing.T) {
	wall := wallClock{lastCalendarTime}
	calendar := newClock(types.RONCalendar, wall.now)
	for range 4095 {
		must(calendar.Next())
	}
	equal(t, "the last calendar event", must(calendar.Next()).String(), "~~TNwwFc~~+X")

	epoch := newClock(types.RONEpoch, func() time.Time { return lastEpochTime })
	equal(t, "the last epoch event", must(epoch.Next()).String(), "8/~~~~~~~~~~+X")

	logical := must(types.NewRONClock(types.RONClockConfig{Variety: types.RONLogical, MaxJump: 1 << 60}))
	wantError(t, "Observe", logical.Observe(types.MustParseRONUUID("4/~~~~~~~~~~+Y")), nil)

	far := func() time.Time { return time.Unix(1<<62, 0) }
	for _, clock := range []*types.RONClock{calendar, epoch, logical, newClock(types.RONCalendar, far), newClock(types.RONEpoch, far)} {
		for range 3 {
			wantError(t, "past the end", errorOf(clock.Next()), types.ErrRange)
		}
	}
}

func TestClocksSkipNever(t *testing.T) {
	calendar := newClock(types.RONCalendar, func() time.Time { return calendarNever })
	equal(t, "a calendar event", must(calendar.Next()).String(), "~000000001+X")

	beforeNever := types.MustParseRONUUID("8/z~~~~~~~~~+X")
	epoch := newClock(types.RONEpoch, func() time.Time { return must(beforeNever.Time()) })
	equal(t, "an epoch event", must(epoch.Next()), beforeNever)
	equal(t, "the next", must(epoch.Next()).String(), "8/~000000001+X")

	logical := must(types.NewRONClock(types.RONClockConfig{Variety: types.RONLogical, Origin: replica, MaxJump: 1 << 60}))
	wantError(t, "Observe", logical.Observe(types.MustParseRONUUID("4/z~~~~~~~~~+Y")), nil)
	equal(t, "a logical event", must(logical.Next()).String(), "4/~000000001+X")
}

// burst draws as many calendar events as the format counts in span, in no time
// at all unless the clock waits. It returns the time of the last.
func burst(clock *types.RONClock, span time.Duration) time.Time {
	for range span.Milliseconds()*4096 - 1 {
		must(clock.Next())
	}
	return nextTime(clock)
}

func TestClockRunsABoundedTimeAhead(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(noon))
		clock := newClock(types.RONCalendar, nil)
		burst(clock, maxRunAhead)
		equal(t, "the wait within the bound", time.Since(noon), 0)
		last := burst(clock, 20*time.Millisecond)
		equal(t, "the wait beyond it", time.Since(noon), 20*time.Millisecond)
		equal(t, "the lead", time.Until(last), maxRunAhead-time.Millisecond)
	})
}

func TestEpochClockRunsABoundedTimeAhead(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		clock, start := newClock(types.RONEpoch, nil), time.Now()
		for range (maxRunAhead + 5*time.Millisecond) / 100 {
			must(clock.Next())
		}
		equal(t, "the wait", time.Since(start), 5*time.Millisecond)
		if lead := time.Until(nextTime(clock)); lead > maxRunAhead {
			t.Errorf("the clock is %v ahead", lead)
		}
	})
}

func TestAnOldObservationDoesNotWidenTheBound(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(noon))
		clock, observed := newClock(types.RONCalendar, nil), noon.Add(time.Minute)
		wantError(t, "Observe", clock.Observe(event(types.RONCalendar, observed, 0)), nil)
		must(clock.Next())
		equal(t, "the wait after Observe", time.Since(noon), 0)

		time.Sleep(time.Until(observed))
		if lead := time.Until(burst(clock, maxRunAhead+20*time.Millisecond)); lead > maxRunAhead {
			t.Errorf("the clock is %v ahead of both its own time and the observed event", lead)
		}
	})
}
