package types

import (
	"fmt"

	"github.com/idmint/idmint/internal/idtype"
)

// Suid is a short ID that is counted out of reserved blocks: 43 bits of block,
// 8 of id and 2 of shard. Its text is base 32, such as "1z4". This is the format
// of Suid 0.9 up to 0.9.8; later releases of that project use another.
//
// The zero value means unset, and is stored as 0.
type Suid int64

// The layout of a [Suid].
const (
	SuidShardBits = 2
	SuidsPerBlock = 1 << suidIDBits
	SuidShards    = 1 << SuidShardBits

	MaxSuidBlock int64 = 1<<suidBlockBits - 1
	MaxSuid      Suid  = 1<<(suidBlockBits+suidBlockShift) - 1
)

const (
	suidName typeName = "Suid"

	suidBlockBits  = 43
	suidIDBits     = 8
	suidBlockShift = suidIDBits + SuidShardBits
)

// ParseSuid reads base-32 text, compressed or not, in either case, with or
// without the prefix "Suid:".
func ParseSuid(s string) (Suid, error) { return parseSuid([]byte(s)) }

// MustParseSuid is like [ParseSuid], but panics on an error.
func MustParseSuid(s string) Suid { return must(ParseSuid(s)) }

// SuidFromParts returns the ID with the given fields.
func SuidFromParts(block int64, id, shard int) (Suid, error) {
	if block < 0 || block > MaxSuidBlock || id < 0 || id >= SuidsPerBlock || shard < 0 || shard >= SuidShards {
		parts := fmt.Appendf(nil, "block %d, id %d, shard %d", block, id, shard)
		return 0, suidName.rangeError(parts, "the block is from 0 to 2^43-1, the id from 0 to 255, and the shard from 0 to 3")
	}
	return Suid(block<<suidBlockShift | int64(id<<SuidShardBits|shard)), nil
}

// Block returns the number of the block that the ID came from.
func (id Suid) Block() int64 { return int64(id>>suidBlockShift) & MaxSuidBlock }

// ID returns the ID's place in its block, from 0 to 255.
func (id Suid) ID() int { return int(id >> SuidShardBits & (SuidsPerBlock - 1)) }

// Shard returns the number of the store that handed out the block, from 0 to 3.
func (id Suid) Shard() int { return int(id & (SuidShards - 1)) }

// IsBlock reports whether id is a block suid: the first ID of its block.
func (id Suid) IsBlock() bool { return id.ID() == 0 }

// Base32 returns the uncompressed text: "100" where String returns "1b".
func (id Suid) Base32() string {
	if !id.IsValid() {
		return id.String()
	}
	return string(appendBase32(make([]byte, 0, maxSuidLen), uint64(id)))
}

// IsValid reports whether id is from 0 to [MaxSuid].
func (id Suid) IsValid() bool { return 0 <= id && id <= MaxSuid }

// IDFormat describes the type to the other packages of idmint.
func (Suid) IDFormat() Format {
	return idtype.Integer(idtype.Description{
		Name: string(suidName), Vectors: "suid.json", ZeroIsUnset: true, Counted: true,
		Schema: idtype.Schema{
			Description: "A 53-bit ID, in base 32.",
			Pattern:     `0|[1-9ac-kmnpr-z][0-9ac-kmnpr-z]{0,9}[0-9a-z]?`, MinLength: 1, MaxLength: maxSuidLen, Example: "1z4",
		},
	}, Parse[Suid])
}
