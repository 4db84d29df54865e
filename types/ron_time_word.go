package types

import "time"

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

	calendarTimeRange = "a calendar event's time must be from 2010-01-01 to 2351-04-30"
	epochTimeRange    = "an epoch event's time must be from 1582-10-15 to 5236-03-31T21:21:00Z"
	noWallTime        = "only calendar and epoch events have a wall time"
	impossibleDate    = "its date or time of day does not exist"
)

// timeWord returns the value of the first event at t.
func timeWord(variety RONVariety, t time.Time) (RONWord, error) {
	switch ticks := ticksOf(t); variety.Clock() {
	case RONCalendar:
		if ticks < calendarEpochTicks || ticks >= calendarEndTicks {
			return 0, ronName.timeError(t, calendarTimeRange)
		}
		return calendarSecondWord(t) | RONWord(t.Nanosecond()/1e6)<<sequenceBits, nil
	case RONEpoch:
		if ticks < gregorianEpochTicks || RONWord(ticks-gregorianEpochTicks) > maxRONWord {
			return 0, ronName.timeError(t, epochTimeRange)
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

// calendarMilli can exceed 999: other RON libraries keep ticks in these bits.
func calendarMilli(word RONWord) int64 { return int64(word % (1 << secondShift) >> sequenceBits) }
