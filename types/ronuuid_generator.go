package types

import (
	"cmp"
	"crypto/rand"
	"encoding/binary"
	"fmt"
	"sync"
	"time"
)

// Next draws this clock's origin at first use, so that copies of a process that were made
// before then, as from a VM snapshot, get different ones. sync.OnceValue is 8% slower.
var defaultRONClock = newRONClock(RONClockConfig{})

// NewRONUUID returns a calendar event of variety 0 that is greater than every
// earlier one from this function. Its origin is random, and is drawn at the
// first call. It is safe for concurrent use.
//
// It returns zero if the system's clock is set past the year 2351.
func NewRONUUID() RONUUID {
	id, _ := defaultRONClock.Next()
	return id
}

// RONClockConfig configures a [RONClock]. The zero value gives one like that
// behind [NewRONUUID].
type RONClockConfig struct {
	// Variety is RONCalendar, RONLogical or RONEpoch, ORed with a replica scheme.
	Variety RONVariety

	// Origin is the replica id. If it is zero, the clock draws a random one. A
	// replica that restarts under the same id must Observe its last event.
	Origin RONWord

	// Now replaces the system's clock. It is called under a lock.
	Now func() time.Time

	// MaxSkew is how far ahead of a calendar or epoch clock's own time an
	// observed event may be. The default is one minute.
	MaxSkew time.Duration

	// MaxJump is how far ahead of a logical clock an observed event may be. The
	// default is 2^40.
	MaxJump uint64
}

// RONClock makes events, each greater than all that it has made or observed. It
// is safe for concurrent use. Make one with [NewRONClock].
//
// Its own time moves with the monotonic clock and only jumps forwards, so a wall
// clock that steps back never blocks it. The formats count 4,096 calendar events
// or 10,000 epoch events in a millisecond. Asked for more, the clock runs at most
// 250 ms ahead of its own time, or of an observed event, and then waits.
// A calendar clock that is set before 2010 starts at 2010.
type RONClock struct {
	config RONClockConfig
	wall   steadyClock
	scale  eventScale

	// Times below are positions on the scale, which has no gaps.
	mu       sync.Mutex
	now      int64 // the clock's own time
	last     int64 // the latest event made or observed
	headroom int64 // how far an observed event put last ahead of now; it shrinks as now catches up
}

const maxMillisAhead = 250

// NewRONClock returns a clock, or [ErrRange] for an undefined variety, an
// invalid replica id or a negative MaxSkew.
func NewRONClock(config RONClockConfig) (*RONClock, error) {
	switch {
	case config.Variety > RONEpoch|RONAppAssigned:
		return nil, varietyError(config.Variety, "a clock is calendar, logical or epoch, with a variety from 0 to B")
	case config.MaxSkew < 0:
		return nil, ronName.rangeError([]byte("MaxSkew "+config.MaxSkew.String()), "it is negative")
	}
	config.Origin = cmp.Or(config.Origin, randomOrigin())
	if err := checkReplica(config.Origin); err != nil {
		return nil, err
	}
	return newRONClock(config), nil
}

func randomOrigin() RONWord { return RONWord(1 + systemRandom()%ronReplicas) }

// systemRandom asks the operating system. math/rand keeps its state in the
// process, so two copies of one process would draw the same numbers.
func systemRandom() uint64 {
	var b [8]byte
	rand.Read(b[:])
	return binary.LittleEndian.Uint64(b[:])
}

func newRONClock(config RONClockConfig) *RONClock {
	config.MaxSkew = cmp.Or(config.MaxSkew, time.Minute)
	config.MaxJump = cmp.Or(config.MaxJump, 1<<40)
	c := &RONClock{config: config, scale: newEventScale(config.Variety.Clock()), last: -1}
	if c.isLogical() {
		c.last = 0 // a Lamport clock's first event is 1
	}
	c.wall.start(config.Now, c.scale.epochTicks)
	return c
}

func (c *RONClock) isLogical() bool { return c.config.Variety.Clock() == RONLogical }

// Origin returns the replica id in the clock's events.
func (c *RONClock) Origin() RONWord { return c.config.Origin }

// Next returns the next event, or [ErrRange] once the format has no later one.
func (c *RONClock) Next() (RONUUID, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.config.Origin == 0 {
		if c != defaultRONClock {
			return RONUUID{}, errNotConstructed("RONClock")
		}
		c.config.Origin = randomOrigin()
	}
	if c.isLogical() {
		c.last++
	} else {
		c.advance()
	}
	if c.last == c.scale.never {
		c.last++
	}
	if c.last > c.scale.end {
		return RONUUID{}, varietyError(c.config.Variety, "the clock is past the last event that its format can count")
	}
	return makeRONUUID(c.config.Variety, c.scale.word(c.last), RONEvent, c.config.Origin), nil
}

func (c *RONClock) advance() {
	c.readTime()
	if c.now > c.last {
		c.last, c.headroom = c.now, 0
		return
	}
	c.headroom = min(c.headroom, c.last-c.now)
	c.last++
	if c.last >= c.now+c.headroom+maxMillisAhead*c.scale.perMilli {
		time.Sleep(time.Millisecond)
		c.now += c.scale.perMilli // counts the wait even if an injected clock stands still
	}
}

func (c *RONClock) readTime() { c.now = max(c.now, c.scale.at(c.wall.ticks())) }

// Observe makes every later event of the clock greater than a remote event or
// derived event. It returns [ErrRange], and changes nothing, if the event is too
// far in the future, or has another variety: IDs sort by variety first.
func (c *RONClock) Observe(event RONUUID) error {
	if c.config.Origin == 0 {
		return errNotConstructed("RONClock")
	}
	if err := event.checkTimedEvent(); err != nil {
		return err
	}
	if event.Variety() != c.config.Variety {
		return event.rangeError(fmt.Sprintf("it has variety %X, and the clock has %X", event.Variety(), c.config.Variety))
	}
	position, ok := c.scale.position(event.ValueWord())
	if !ok {
		return event.rangeError(impossibleDate)
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	if position <= c.last {
		return nil
	}
	if c.isLogical() {
		if jump := uint64(position - c.last); jump > c.config.MaxJump {
			return event.rangeError(fmt.Sprintf("it is %d ahead of the clock, and MaxJump is %d", jump, c.config.MaxJump))
		}
	} else {
		c.readTime()
		if position/c.scale.perMilli-c.now/c.scale.perMilli > c.config.MaxSkew.Milliseconds() {
			return event.rangeError(fmt.Sprintf("it is more than MaxSkew (%v) in the future", c.config.MaxSkew))
		}
		c.headroom = max(c.headroom, position-c.now)
	}
	c.last = position
	return nil
}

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
