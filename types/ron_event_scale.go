package types

// eventScale numbers the possible events of one kind of clock without gaps, so
// that adding 1 to a calendar event carries into a real date. For logical and
// epoch clocks, an event's position is its word.
type eventScale struct {
	calendar   bool
	epochTicks int64 // the time of position 0
	perMilli   int64 // positions in a millisecond
	never, end int64 // the position of RONNever, and the last one

	// The date is worked out once for each second.
	second     int64
	secondWord RONWord
}

const calendarEventsPerSecond = 1000 << sequenceBits

func newEventScale(clock RONVariety) eventScale {
	if clock != RONCalendar {
		return eventScale{epochTicks: gregorianEpochTicks, perMilli: ticksPerMilli, never: int64(RONNever), end: int64(maxRONWord)}
	}
	s := eventScale{calendar: true, epochTicks: calendarEpochTicks, perMilli: 1 << sequenceBits}
	s.never, _ = s.position(RONNever)
	s.end = s.at(calendarEndTicks) - 1
	return s
}

// at returns the first position at a time that is not before the scale's epoch.
func (s *eventScale) at(ticks int64) int64 {
	if s.calendar {
		return (ticks - s.epochTicks) / ticksPerMilli << sequenceBits
	}
	return ticks - s.epochTicks
}

func (s *eventScale) word(position int64) RONWord {
	if !s.calendar {
		return RONWord(position)
	}
	if second := position / calendarEventsPerSecond; second != s.second {
		s.second, s.secondWord = second, calendarSecondWord(timeOf(s.epochTicks+second*ticksPerSecond))
	}
	return s.secondWord | RONWord(position-s.second*calendarEventsPerSecond)
}

// position is the inverse of word. A millisecond above 999 has the last
// position in its second.
func (s *eventScale) position(word RONWord) (_ int64, ok bool) {
	if !s.calendar {
		return int64(word), true
	}
	second, ok := calendarSecond(word)
	return s.at(ticksOf(second)) + min(int64(word%(1<<secondShift)), calendarEventsPerSecond-1), ok
}
