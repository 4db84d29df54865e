package types_test

import (
	"testing"
	"time"

	"github.com/idmint/idmint/types"
)

func atNoon() time.Time { return noon }

func TestNextFollowsAnObservedEvent(t *testing.T) {
	for _, test := range []struct {
		variety        types.RONVariety
		observed, want string
	}{
		{types.RONCalendar, "1CQAneD+z", "1CQAneD001+X"},
		{types.RONCalendar, "1CQAneD-z", "1CQAneD001+X"},
		{types.RONCalendar, "1CQAneD0~~+z", "1CQAneD1+X"},
		{types.RONCalendar, "1CQAneFc~~+z", "1CQAnf+X"},
		{types.RONCalendar, "1CQAneFd+z", "1CQAnf+X"}, // millisecond 1000
		{types.RONCalendar, "1CQAne~~~~+z", "1CQAnf+X"},
		{types.RONCalendar, "1CQAn+z", "1CQAn00001+X"},
		{types.RONCalendar, "1C+z", "1CQAn+X"}, // in the past
		{types.RONLogical, "4/00000000A~+z", "4/00000000B+X"},
	} {
		clock := newClock(test.variety, func() time.Time { return at("2016-05-27T10:50:00Z") })
		wantError(t, "Observe", clock.Observe(types.MustParseRONUUID(test.observed)), nil)
		equal(t, "the event after "+test.observed, must(clock.Next()).String(), test.want)
	}
}

func TestObserveNeverMovesAClockBack(t *testing.T) {
	for _, variety := range []types.RONVariety{types.RONCalendar, types.RONLogical, types.RONEpoch} {
		clock := newClock(variety, atNoon)
		first, second := must(clock.Next()), must(clock.Next())
		wantError(t, "Observe", clock.Observe(first), nil)
		equal(t, "the next word", must(clock.Next()).ValueWord(), second.ValueWord()+1)
	}
}

func TestObserveRefusesTheFarFuture(t *testing.T) {
	for _, variety := range []types.RONVariety{types.RONCalendar, types.RONEpoch} {
		for configured, limit := range map[time.Duration]time.Duration{0: time.Minute, time.Second: time.Second, 24 * time.Hour: 24 * time.Hour} {
			clock := must(types.NewRONClock(types.RONClockConfig{Variety: variety, Now: atNoon, MaxSkew: configured}))
			tooFar := event(variety, noon.Add(limit+time.Millisecond), 0)
			wantError(t, "beyond the limit", clock.Observe(tooFar), types.ErrRange)
			equal(t, "the time after a refusal", nextTime(clock), noon)
			wantError(t, "at the limit", clock.Observe(event(variety, noon.Add(limit), 0)), nil)
			wantError(t, "a second step, which would add up", clock.Observe(tooFar), types.ErrRange)
		}
	}
}

func TestObserveRefusesALongJump(t *testing.T) {
	for configured, limit := range map[uint64]types.RONWord{0: 1 << 40, 100: 100} {
		clock := must(types.NewRONClock(types.RONClockConfig{Variety: types.RONLogical, MaxJump: configured}))
		wantError(t, "beyond the limit", clock.Observe(must(types.RONUUIDFromEvent(types.RONLogical, limit+1, replica))), types.ErrRange)
		wantError(t, "at the limit", clock.Observe(must(types.RONUUIDFromEvent(types.RONLogical, limit, replica))), nil)
		equal(t, "the next word", must(clock.Next()).ValueWord(), limit+1)
	}
}

func TestObserveRefusesWhatItCannotOrder(t *testing.T) {
	clock := newClock(types.RONCalendar, atNoon)
	for _, text := range []string{"lww", "4%5", "~+X", "01T+X", "1/1CQAn+X", "4/0000000001+X", "8/1+X"} {
		wantError(t, text, clock.Observe(types.MustParseRONUUID(text)), types.ErrRange)
	}
	wantError(t, "an invalid value", clock.Observe(types.RONUUID{8: 0xa0}), types.ErrRange)
	equal(t, "the next event", must(clock.Next()), event(types.RONCalendar, noon, 0))
}
