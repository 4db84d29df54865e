package types

import (
	"math/rand/v2"
	"sync"
	"time"
)

// Snowflake44Backfill makes IDs for given times, in any order, for rows that
// already exist. It never repeats an ID, and so keeps a few dozen bytes for each
// millisecond it has seen: use one for a whole backfill, then drop it. Against
// IDs from anywhere else it has the odds of [NewSnowflake44].
//
// The zero value is ready to use, and is safe for concurrent use.
type Snowflake44Backfill struct {
	mu     sync.Mutex
	millis map[Snowflake44]backfilledMilli // by the millisecond's smallest ID
}

type backfilledMilli struct{ first, used uint32 }

// At returns a new ID whose time is t, to the millisecond. It returns [ErrRange]
// if t is outside the format's years, or if all 524,288 IDs of that millisecond
// are used.
func (b *Snowflake44Backfill) At(t time.Time) (Snowflake44, error) {
	smallest, err := MinSnowflake44(t)
	if err != nil {
		return 0, err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.millis == nil {
		b.millis = make(map[Snowflake44]backfilledMilli)
	}
	milli := b.millis[smallest]
	switch milli.used {
	case 0:
		milli.first = rand.Uint32N(snowflakesPerMilli)
	case snowflakesPerMilli:
		return 0, snowflakeName.timeError(t, "all 524,288 IDs of this millisecond are used")
	}
	b.millis[smallest] = backfilledMilli{milli.first, milli.used + 1}
	return smallest + Snowflake44((milli.first+milli.used)%snowflakesPerMilli), nil
}
