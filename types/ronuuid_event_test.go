package types_test

import (
	"testing"
	"time"

	"github.com/idmint/idmint/types"
)

var (
	replica = word("X")

	firstCalendarTime = at("2010-01-01T00:00:00Z")
	lastCalendarTime  = at("2351-04-30T23:59:59.999Z")
	firstEpochTime    = at("1582-10-15T00:00:00Z")
	lastEpochTime     = at("5236-03-31T21:21:00.6846975Z")

	calendarNever = at("2346-01-01T00:00:00Z") // its word would be "~"
)

func event(variety types.RONVariety, when time.Time, sequence int) types.RONUUID {
	return must(types.RONUUIDFromTime(variety, when, sequence, replica))
}

func TestRONEventsNeedAReplica(t *testing.T) {
	equal(t, "an event", must(types.RONUUIDFromEvent(types.RONLogical, 1, word("z~"))).String(), "4/0000000001+z~")
	equal(t, "never", must(types.RONUUIDFromEvent(types.RONCalendar, types.RONNever, replica)).String(), "~+X")
	for _, origin := range []types.RONWord{0, word("~"), word("~a"), 1 << 60} {
		wantError(t, "RONUUIDFromEvent", errorOf(types.RONUUIDFromEvent(types.RONCalendar, 1, origin)), types.ErrRange)
		wantError(t, "RONUUIDFromTime", errorOf(types.RONUUIDFromTime(types.RONCalendar, noon, 0, origin)), types.ErrRange)
	}
}

func TestDerivedEvents(t *testing.T) {
	derived := must(types.MustParseRONUUID("3/1CQAneD+X").Derived())
	equal(t, "Derived", derived.String(), "3/1CQAneD-X")
	equal(t, "Time", must(derived.Time()), at("2016-05-27T10:50:41.832Z"))
	for _, id := range []types.RONUUID{types.MustParseRONUUID("lww"), types.MustParseRONUUID("4%5"), {8: 0xa0}} {
		wantError(t, "Derived of "+id.String(), errorOf(id.Derived()), types.ErrRange)
		wantError(t, "Time of "+id.String(), errorOf(id.Time()), types.ErrRange)
	}
}

func TestRONTimesAtTheEnds(t *testing.T) {
	equal(t, "the first calendar event", event(types.RONCalendar, firstCalendarTime, 0).String(), "0+X")
	equal(t, "the last calendar event", event(types.RONCalendar, lastCalendarTime.Add(time.Millisecond-1), 4095).String(), "~~TNwwFc~~+X")
	equal(t, "the first epoch event", event(types.RONEpoch, firstEpochTime, 0).String(), "8/0+X")
	equal(t, "the last epoch event", event(types.RONEpoch, lastEpochTime, 0).String(), "8/~~~~~~~~~~+X")
	for variety, outside := range map[types.RONVariety][]time.Time{
		types.RONCalendar: append(timesOfNoFormat, firstCalendarTime.Add(-1), lastCalendarTime.Add(time.Millisecond)),
		types.RONEpoch:    append(timesOfNoFormat, firstEpochTime.Add(-1), lastEpochTime.Add(100)),
		types.RONLogical:  {noon},
		0xC:               {noon},
		16:                {noon},
	} {
		for _, when := range outside {
			wantError(t, "RONUUIDFromTime at "+when.String(), errorOf(types.RONUUIDFromTime(variety, when, 0, replica)), types.ErrRange)
			wantError(t, "MinRONUUID at "+when.String(), errorOf(types.MinRONUUID(variety, when)), types.ErrRange)
		}
	}
}

func TestRONSequence(t *testing.T) {
	equal(t, "Sequence", must(event(types.RONCalendar|types.RONAppAssigned, noon, 4095).Sequence()), 4095)
	wantError(t, "Sequence of an epoch event", errorOf(event(types.RONEpoch, noon, 0).Sequence()), types.ErrRange)
	wantError(t, "Sequence of a name", errorOf(types.RONUUID{}.Sequence()), types.ErrRange)
	for _, sequence := range []int{-1, 4096} {
		wantError(t, "a calendar sequence", errorOf(types.RONUUIDFromTime(types.RONCalendar, noon, sequence, replica)), types.ErrRange)
	}
	wantError(t, "an epoch sequence", errorOf(types.RONUUIDFromTime(types.RONEpoch, noon, 1, replica)), types.ErrRange)
}

func TestOnlyABareTildeIsNever(t *testing.T) {
	wantError(t, "its instant", errorOf(types.RONUUIDFromTime(types.RONCalendar, calendarNever, 0, replica)), types.ErrRange)
	wantError(t, "an epoch never", errorOf(types.MustParseRONUUID("8/~+X").Time()), types.ErrRange)
	equal(t, "the time of the next event", must(types.MustParseRONUUID("~000000001+X").Time()), calendarNever)
}

func TestOnlyWallClocksHaveATime(t *testing.T) {
	wantError(t, "a logical event", errorOf(types.MustParseRONUUID("4/0000000001+X").Time()), types.ErrRange)
	wantError(t, "an undefined clock", errorOf(types.MustParseRONUUID("C/1+X").Time()), types.ErrRange)
}

func TestImpossibleDatesHaveNoTime(t *testing.T) {
	for text, why := range map[string]string{
		"01S+X": "29 February 2010", "03U+X": "31 April", "00V+X": "32 January", "00~+X": "64 January",
		"000O+X": "hour 24", "0000x+X": "minute 60", "00000x+X": "second 60", "~~~~~~~~~~+X": "all of them",
	} {
		wantError(t, why, errorOf(types.MustParseRONUUID(text).Time()), types.ErrRange)
	}
	equal(t, "a leap day", must(types.MustParseRONUUID("0PS+X").Time()), at("2012-02-29T00:00:00Z"))
}

// Other RON libraries keep 100 ns ticks where the millisecond is.
func TestAMillisecondAbove999ReadsAs999(t *testing.T) {
	for _, text := range []string{"1CQAneFc+X", "1CQAneFd+X", "1CQAne~~~~+X"} {
		equal(t, text, must(types.MustParseRONUUID(text).Time()), at("2016-05-27T10:50:41.999Z"))
	}
}

func TestRONUUIDRange(t *testing.T) {
	before := noon.Add(time.Hour)
	for variety, unit := range map[types.RONVariety]time.Duration{types.RONCalendar: time.Millisecond, types.RONEpoch | types.RONAppAssigned: 100} {
		low, high, err := types.RONUUIDRange(variety, noon, before)
		wantError(t, "an hour", err, nil)
		for when, inside := range map[time.Time]bool{noon.Add(-unit): false, noon: true, before.Add(-unit): true, before: false} {
			for _, origin := range []types.RONWord{1, types.RONNever - 1} {
				id := must(types.RONUUIDFromTime(variety, when, 0, origin))
				for _, id := range []types.RONUUID{id, must(id.Derived())} {
					equal(t, id.String()+" is inside", low.Compare(id) <= 0 && id.Compare(high) < 0, inside)
				}
			}
		}
		_, _, err = types.RONUUIDRange(variety, before, noon)
		wantError(t, "a period that runs backwards", err, types.ErrRange)
	}
}
