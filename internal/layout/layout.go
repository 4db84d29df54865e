// Package layout holds the bit layout of a Snowflake44, which generators, leases and SQL all need.
package layout

// A Snowflake44 is milliseconds since the epoch, and then the low bits.
const (
	SnowflakeLowBits    = 19
	SnowflakeMaxMillis  = 1<<44 - 1
	SnowflakeEpochMilli = -2_208_988_800_000 // 1900-01-01T00:00:00Z, as Unix time
)
