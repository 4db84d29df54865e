package sqlx

import (
	"math/rand/v2"

	"github.com/idmint/idmint/types"
)

// The lease and its tables count milliseconds since 1970. An ID counts from 1900.
const (
	snowflakeLowBits   = 19
	snowflakeUnixEpoch = 2_208_988_800_000
	endSnowflakeMilli  = 1<<44 - snowflakeUnixEpoch
)

// layout divides the low bits of a Snowflake44 into a node and, below it, a count.
type layout struct{ countBits int }

// perMilli is how many IDs a node has in each millisecond.
func (l layout) perMilli() int64 { return 1 << l.countBits }

// sharedNode is the highest node. No writer leases it: all of them draw single
// IDs from it, in transactions that cannot wait for a span.
func (l layout) sharedNode() int64 { return 1<<(snowflakeLowBits-l.countBits) - 1 }

func (l layout) id(milli, node, count int64) types.Snowflake44 {
	return types.Snowflake44((milli+snowflakeUnixEpoch)<<snowflakeLowBits | node<<l.countBits | count)
}

func (l layout) split(id types.Snowflake44) (milli, node, count int64) {
	low := int64(id.Random())
	return milliOf(id), low >> l.countBits, low & (l.perMilli() - 1)
}

func milliOf(id types.Snowflake44) int64 { return int64(id)>>snowflakeLowBits - snowflakeUnixEpoch }

// after returns a node's next ID at the time now: one that is greater than last.
func (l layout) after(last types.Snowflake44, now, node int64) (milli, count int64) {
	lastMilli, lastNode, lastCount := l.split(last)
	switch {
	case now > lastMilli:
		// Starting at zero would put a quiet table's rows all in one "id % n" partition.
		return now, rand.Int64N(l.perMilli() / 2)
	case node > lastNode:
		return lastMilli, 0
	case node == lastNode && lastCount+1 < l.perMilli():
		return lastMilli, lastCount + 1
	}
	return lastMilli + 1, 0
}
