package types

import (
	"strconv"
	"time"
)

// RONUUIDFromEvent returns the event that the replica origin made at the time
// word value. A replica id is not zero and does not start with "~".
func RONUUIDFromEvent(variety RONVariety, value, origin RONWord) (RONUUID, error) {
	if err := checkReplica(origin); err != nil {
		return RONUUID{}, err
	}
	return RONUUIDFromParts(variety, value, RONEvent, origin)
}

func checkReplica(origin RONWord) error {
	if origin == 0 || origin >= RONNever {
		return ronName.rangeError([]byte(origin.String()), `a replica id is a word that is not zero and does not start with "~"`)
	}
	return nil
}

// RONUUIDFromTime returns the calendar or epoch event that the replica origin
// made at t. Equal arguments give equal IDs: sequence, from 0 to 4095, tells
// apart the calendar events of one millisecond, and is 0 in an epoch event.
func RONUUIDFromTime(variety RONVariety, t time.Time, sequence int, origin RONWord) (RONUUID, error) {
	value, err := timeWord(variety, t)
	if err != nil {
		return RONUUID{}, err
	}
	if sequence < 0 || sequence > maxSequence || sequence > 0 && variety.Clock() != RONCalendar {
		return RONUUID{}, ronName.rangeError([]byte("sequence "+strconv.Itoa(sequence)), "it is from 0 to 4095 in a calendar event, and 0 in an epoch event")
	}
	if value += RONWord(sequence); value == RONNever {
		return RONUUID{}, ronName.timeError(t, `the word for this instant means "never"`)
	}
	return RONUUIDFromEvent(variety, value, origin)
}

// MinRONUUID returns a bound below every event of the variety that was made at
// t or later, and above every earlier one. A calendar bound is truncated to the
// millisecond. The events of [NewRONUUID] have the variety [RONCalendar].
func MinRONUUID(variety RONVariety, t time.Time) (RONUUID, error) {
	value, err := timeWord(variety, t)
	if err != nil {
		return RONUUID{}, err
	}
	return RONUUIDFromParts(variety, value, RONEvent, 0)
}

// RONUUIDRange returns the bounds of the variety's events that were made in
// [from, before): they are those from low up to, and not including, high.
func RONUUIDRange(variety RONVariety, from, before time.Time) (low, high RONUUID, err error) {
	return timeRange(ronName, func(t time.Time) (RONUUID, error) { return MinRONUUID(variety, t) }, from, before)
}

// Derived returns the derived event that has the same time and origin as the event id.
func (id RONUUID) Derived() (RONUUID, error) {
	if err := id.checkEvent(); err != nil {
		return RONUUID{}, err
	}
	return makeRONUUID(id.Variety(), id.ValueWord(), RONDerived, id.OriginWord()), nil
}

// Time returns the time of a calendar or epoch event, derived or not, in UTC.
// Anything else, "never" and an impossible date are [ErrRange].
func (id RONUUID) Time() (time.Time, error) {
	if err := id.checkTimedEvent(); err != nil {
		return time.Time{}, err
	}
	switch id.Variety().Clock() {
	case RONCalendar:
		second, ok := calendarSecond(id.ValueWord())
		if !ok {
			return time.Time{}, id.rangeError(impossibleDate)
		}
		milli := id.ValueWord() % (1 << secondShift) >> sequenceBits // can exceed 999: other RON libraries keep ticks in these bits
		return second.Add(time.Duration(min(milli, 999)) * time.Millisecond), nil
	case RONEpoch:
		return timeOf(gregorianEpochTicks + int64(id.ValueWord())), nil
	}
	return time.Time{}, id.rangeError(noWallTime)
}

// Sequence returns the place of a calendar event among its replica's events of
// the same millisecond. Anything else is [ErrRange].
func (id RONUUID) Sequence() (int, error) {
	if _, err := id.Time(); err != nil {
		return 0, err
	}
	if id.Variety().Clock() != RONCalendar {
		return 0, id.rangeError("only a calendar event has a sequence")
	}
	return int(id.ValueWord() & maxSequence), nil
}

func (id RONUUID) checkEvent() error {
	switch {
	case !id.IsValid():
		return id.variantError()
	case !id.Version().isEvent():
		return id.rangeError("it is a " + id.Version().String() + ", not an event")
	}
	return nil
}

func (id RONUUID) checkTimedEvent() error {
	err := id.checkEvent()
	if err == nil && id.ValueWord() == RONNever {
		return id.rangeError(`its time is "never"`)
	}
	return err
}

func (id RONUUID) rangeError(reason string) error {
	return ronName.rangeError([]byte(id.String()), reason)
}

// A calendar word is months since 2010 (12 bits), day from 0 (6), hour (6),
// minute (6), second (6), millisecond (12) and sequence (12).
const (
	sequenceBits = 12
	maxSequence  = 1<<sequenceBits - 1
	secondShift  = 24

	calendarEpochYear  = 2010
	calendarEpochTicks = 1_262_304_000 * ticksPerSecond  // 2010-01-01
	calendarEndTicks   = 12_033_532_800 * ticksPerSecond // 2351-05-01, 4096 months later

	gregorianEpochTicks = -12_219_292_800 * ticksPerSecond // 1582-10-15, where an epoch word counts from

	noWallTime     = "only calendar and epoch events have a wall time"
	impossibleDate = "its date or time of day does not exist"
)

// timeWord returns the value of the first event at t.
func timeWord(variety RONVariety, t time.Time) (RONWord, error) {
	switch ticks := ticksOf(t); variety.Clock() {
	case RONCalendar:
		if ticks < calendarEpochTicks || ticks >= calendarEndTicks {
			return 0, ronName.timeError(t, "a calendar event's time must be from 2010-01-01 to 2351-04-30")
		}
		return calendarSecondWord(t) | RONWord(t.Nanosecond()/1e6)<<sequenceBits, nil
	case RONEpoch:
		if ticks < gregorianEpochTicks || RONWord(ticks-gregorianEpochTicks) > maxRONWord {
			return 0, ronName.timeError(t, "an epoch event's time must be from 1582-10-15 to 5236-03-31T21:21:00Z")
		}
		return RONWord(ticks - gregorianEpochTicks), nil
	}
	return 0, varietyError(variety, noWallTime)
}

// calendarSecondWord returns the calendar word for the start of t's second.
func calendarSecondWord(t time.Time) RONWord {
	year, month, day := t.UTC().Date()
	hour, minute, second := t.UTC().Clock()
	word := RONWord((year-calendarEpochYear)*12 + int(month) - 1)
	for _, field := range [...]int{day - 1, hour, minute, second} {
		word = word<<ronDigitBits | RONWord(field)
	}
	return word << secondShift
}

// calendarSecond is the inverse of calendarSecondWord.
func calendarSecond(word RONWord) (t time.Time, ok bool) {
	digit := func(shift int) int { return int(word >> shift % 64) }
	t = time.Date(calendarEpochYear, time.Month(word>>48+1), digit(42)+1, digit(36), digit(30), digit(secondShift), 0, time.UTC)
	// time.Date carries 30 February into March, which changes the word.
	return t, calendarSecondWord(t)>>secondShift == word>>secondShift
}
