package main

import (
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/bwmarrin/snowflake"
	"github.com/google/uuid"
	"github.com/oklog/ulid/v2"
	"github.com/rs/xid"
	"github.com/segmentio/ksuid"

	"github.com/idmint/idmint/types"
)

// sampleCount IDs are too many for a branch predictor to learn, and few enough
// to stay in the processor's cache.
const sampleCount = 4096

// samples returns the same different IDs on every run.
func samples[T any](draw func(*rand.Rand) T) []T {
	random := rand.New(rand.NewPCG(1, 2))
	ids := make([]T, sampleCount)
	for i := range ids {
		ids[i] = draw(random)
	}
	return ids
}

func textsOf[T fmt.Stringer](ids []T) []string { return mapped(ids, T.String) }

func bytesOf(texts []string) [][]byte {
	return mapped(texts, func(text string) []byte { return []byte(text) })
}

func mapped[From, To any](all []From, change func(From) To) []To {
	changed := make([]To, len(all))
	for i, one := range all {
		changed[i] = change(one)
	}
	return changed
}

func drawTime(r *rand.Rand) time.Time {
	const tenYears = 10 * 365 * 24 * time.Hour
	return time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(r.Int64N(int64(tenYears))))
}

func fill(r *rand.Rand, b []byte) []byte {
	for i := range b {
		b[i] = byte(r.Uint32())
	}
	return b
}

// drawSnowflake44 gives 19 digits.
func drawSnowflake44(r *rand.Rand) types.Snowflake44 {
	return must(types.MinSnowflake44(drawTime(r))) + types.Snowflake44(r.Int64N(1<<19))
}

// drawSuid gives 11 digits, or 10 for the one ID in 256 that is a block suid.
func drawSuid(r *rand.Rand) types.Suid {
	const least = 1 << 50
	return least + types.Suid(r.Int64N(int64(types.MaxSuid-least)))
}

// drawToken gives names of one to three words that fill all 12 places.
func drawToken(r *rand.Rand) types.Token {
	raw := make([]byte, types.TokenPlaces)
	for i := range raw {
		raw[i] = 'A' + byte(r.IntN(26))
	}
	for _, boundary := range []int{2 + r.IntN(3), 7 + r.IntN(3)} {
		if r.IntN(2) == 0 {
			raw[boundary] = '_'
		}
	}
	return must(types.ParseRawToken(string(raw)))
}

// drawRONUUID gives calendar events with all 10 digits in both words.
func drawRONUUID(r *rand.Rand) types.RONUUID {
	origin := types.RONWord(r.Uint64N(uint64(types.RONNever))) | 1
	return must(types.RONUUIDFromTime(types.RONCalendar, drawTime(r), r.IntN(ronEventsPerMilli)|1, origin))
}

func drawUUID(r *rand.Rand) uuid.UUID {
	id := uuid.UUID(fill(r, make([]byte, 16)))
	id[6], id[8] = id[6]&0x0f|0x40, id[8]&0x3f|0x80 // version 4
	return id
}

func drawUUIDv7(r *rand.Rand) uuid.UUID {
	id := uuid.UUID(drawULID(r))
	id[6], id[8] = id[6]&0x0f|0x70, id[8]&0x3f|0x80
	return id
}

func drawInt64(r *rand.Rand) int64 { return int64(drawSnowflake44(r)) }

func drawULID(r *rand.Rand) ulid.ULID {
	id := ulid.MustNew(ulid.Timestamp(drawTime(r)), nil)
	fill(r, id[6:])
	return id
}

func drawXID(r *rand.Rand) xid.ID {
	id := xid.NewWithTime(drawTime(r))
	fill(r, id[4:])
	return id
}

func drawKSUID(r *rand.Rand) ksuid.KSUID {
	return must(ksuid.FromParts(drawTime(r), fill(r, make([]byte, 16))))
}

func drawSnowflake(r *rand.Rand) snowflake.ID {
	return snowflake.ID((drawTime(r).UnixMilli()-snowflake.Epoch)<<22 | r.Int64N(1<<22))
}
