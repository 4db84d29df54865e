package types

import (
	"testing"
	"testing/synctest"
	"time"
)

// No test can set the system's clock, so these move the steady clock's offset
// instead, which looks the same from inside.

func TestSteadyClockCatchesUpAfterASuspend(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var clock steadyClock
		clock.start(nil, 0)
		clock.ticks()
		clock.offset.Add(-3600 * ticksPerSecond) // the monotonic clock missed an hour
		time.Sleep(anchorInterval)
		if got := timeOf(clock.ticks()); !got.Equal(time.Now()) {
			t.Errorf("the clock reads %v at %v", got, time.Now())
		}
	})
}

func TestSteadyClockKeepsMovingAfterAStepBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var clock steadyClock
		clock.start(nil, 0)
		clock.offset.Add(3600 * ticksPerSecond) // the wall clock is now an hour behind
		for _, pause := range []time.Duration{0, tick, anchorInterval, time.Minute} {
			time.Sleep(pause)
			if got, want := timeOf(clock.ticks()), time.Now().Add(time.Hour); !got.Equal(want) {
				t.Errorf("the clock reads %v, want %v", got, want)
			}
		}
	})
}
