package types

import (
	"database/sql/driver"
	"encoding/binary"
	"math"
	"time"

	"github.com/google/uuid"

	"github.com/idmint/idmint/internal/idtype"
	"github.com/idmint/idmint/internal/layout"
)

// Snowflake44 is an ID that sorts by the time it was made: 44 bits of
// milliseconds since 1900, then 19 random bits. Its text is decimal.
//
// The zero value means unset, and is stored as 0.
type Snowflake44 int64

const (
	snowflakeName typeName = "Snowflake44"

	snowflakeRandomBits = layout.SnowflakeLowBits
	snowflakesPerMilli  = 1 << snowflakeRandomBits
	maxSnowflakeMillis  = layout.SnowflakeMaxMillis
	snowflakeEpochMilli = layout.SnowflakeEpochMilli

	snowflakeTimeRange = "the time must be from 1900-01-01T00:00:00Z to 2457-06-22T06:20:44.415Z"
)

// ParseSnowflake44 reads decimal digits, or the GUID form in dashed hex.
func ParseSnowflake44(s string) (Snowflake44, error) { return parseSnowflake44([]byte(s)) }

// MustParseSnowflake44 is like [ParseSnowflake44], but panics on an error.
func MustParseSnowflake44(s string) Snowflake44 { return must(ParseSnowflake44(s)) }

// Snowflake44FromUUID is the inverse of [Snowflake44.UUID].
func Snowflake44FromUUID(u uuid.UUID) (Snowflake44, error) {
	id := Snowflake44(binary.BigEndian.Uint64(u[8:]))
	if binary.BigEndian.Uint64(u[:8]) != 0 || !id.IsValid() {
		return 0, snowflakeName.rangeError([]byte(u.String()), "the first 65 bits of the GUID form must be zero")
	}
	return id, nil
}

// MinSnowflake44 returns the smallest ID of the millisecond that holds t.
func MinSnowflake44(t time.Time) (Snowflake44, error) {
	if t.Before(time.UnixMilli(snowflakeEpochMilli)) || !t.Before(time.UnixMilli(snowflakeEpochMilli+maxSnowflakeMillis+1)) {
		return 0, snowflakeName.timeError(t, snowflakeTimeRange)
	}
	return Snowflake44((t.UnixMilli() - snowflakeEpochMilli) << snowflakeRandomBits), nil
}

// Snowflake44Range returns the bounds of the IDs made in [from, before), to the
// millisecond: they are those with low <= id && id < high.
func Snowflake44Range(from, before time.Time) (low, high Snowflake44, err error) {
	return timeRange(snowflakeName, MinSnowflake44, from, before)
}

// Time returns the millisecond in which the ID was made, in UTC.
func (id Snowflake44) Time() time.Time {
	return time.UnixMilli(int64(id>>snowflakeRandomBits) + snowflakeEpochMilli).UTC()
}

// Random returns the low 19 bits, which include the generator's node if it had one.
func (id Snowflake44) Random() int { return int(id & (snowflakesPerMilli - 1)) }

// UUID returns the GUID form: 8 zero bytes, then the integer, big-endian.
func (id Snowflake44) UUID() uuid.UUID {
	var u uuid.UUID
	binary.BigEndian.PutUint64(u[8:], uint64(id))
	return u
}

// IsValid reports whether id is not negative.
func (id Snowflake44) IsValid() bool { return id >= 0 }

// IDFormat describes the type to the other packages of idmint.
func (Snowflake44) IDFormat() Format {
	return idtype.Integer(idtype.Description{
		Name: string(snowflakeName), Vectors: "snowflake44.json", ZeroIsUnset: true, ReadsNumbers: true,
		Schema: idtype.Schema{
			Description: "A 63-bit ID that sorts by time, in decimal.",
			Pattern:     `0|[1-9][0-9]{0,18}`, MinLength: 1, MaxLength: maxDecimalLen, Example: "2100917226765523696",
		},
		Timeline: &idtype.Timeline{Bound: snowflakeBound, At: snowflakeAt},
	}, Parse[Snowflake44])
}

// The IDs of the epoch's first day hold no time: they are old auto-increment keys.
const firstTimedSnowflake Snowflake44 = 24 * 60 * 60 * 1000 << snowflakeRandomBits

func snowflakeBound(t time.Time) driver.Valuer {
	id, err := MinSnowflake44(t)
	if err != nil && isTooLate(t) {
		return Snowflake44(math.MaxInt64)
	}
	return max(id, firstTimedSnowflake)
}

func snowflakeAt(t time.Time, n uint64) (driver.Valuer, error) {
	smallest, err := MinSnowflake44(t)
	return smallest + Snowflake44(n%snowflakesPerMilli), err
}
