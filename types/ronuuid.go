package types

import (
	"bytes"
	"database/sql/driver"
	"encoding/binary"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/idmint/idmint/internal/idtype"
)

// RONUUID is a 128-bit ID of the Replicated Object Notation: an event such as
// "1CQAneD+replica", a name such as "C/USD", a number or a hash.
//
//	first 64 bits:  variety (4) | value (60)
//	second 64 bits: 00 | version (2) | origin (60)
//
// The text drops the trailing zeros of both words, so "user1" and "user10" are
// one ID. Build names with [RONUUIDFromName], which guards against that.
//
// The zero value has the text "0", means unset, and is stored as the all-zero UUID.
type RONUUID [16]byte

const ronName typeName = "RONUUID"

// ParseRONUUID reads RON text, abridged or not, or dashed hex.
func ParseRONUUID(s string) (RONUUID, error) { return parseRONUUID([]byte(s)) }

// MustParseRONUUID is like [ParseRONUUID], but panics on an error.
func MustParseRONUUID(s string) RONUUID { return must(ParseRONUUID(s)) }

// RONUUIDFromUUID is the inverse of [RONUUID.UUID]. An ordinary UUID, such as a
// version 4 or 7, has other variant bits and is [ErrRange].
func RONUUIDFromUUID(u uuid.UUID) (RONUUID, error) {
	if !RONUUID(u).IsValid() {
		return RONUUID{}, RONUUID(u).variantError()
	}
	return RONUUID(u), nil
}

func (id RONUUID) variantError() error {
	return ronName.rangeError([]byte(id.UUID().String()), "it is a UUID of another variant: the top two bits of byte 8 must be 00")
}

func makeRONUUID(variety RONVariety, value RONWord, version RONVersion, origin RONWord) (id RONUUID) {
	binary.BigEndian.PutUint64(id[:8], uint64(variety)<<ronWordBits|uint64(value))
	binary.BigEndian.PutUint64(id[8:], uint64(version)<<ronWordBits|uint64(origin))
	return id
}

// Variety returns what kind of name, number or event the ID is.
func (id RONUUID) Variety() RONVariety { return RONVariety(id[0] >> 4) }

// Version returns whether the ID is a name, a number, an event or a derived event.
func (id RONUUID) Version() RONVersion { return RONVersion(id[8] >> 4 & 3) }

// ValueWord returns the first word. In an event it is the time.
func (id RONUUID) ValueWord() RONWord { return RONWord(binary.BigEndian.Uint64(id[:8])) & maxRONWord }

// OriginWord returns the second word. In an event it is the replica, and in a
// name the scope.
func (id RONUUID) OriginWord() RONWord { return RONWord(binary.BigEndian.Uint64(id[8:])) & maxRONWord }

// UUID returns the same 128 bits. Their dashed hex is safe in any URL, where
// the +, / and % of RON text need escaping.
func (id RONUUID) UUID() uuid.UUID { return uuid.UUID(id) }

// Padded returns the unabridged text, such as "A/LED0000000$0000000000". It
// keeps the trailing zeros of a code, and all IDs sort by it as their bytes do.
func (id RONUUID) Padded() string {
	if !id.IsValid() {
		return id.String()
	}
	text := append(make([]byte, 0, maxRONLen), ronDigits[id.Variety()], '/')
	text = id.ValueWord().appendDigits(text, ronWordLen)
	text = append(text, ronSeparators[id.Version()])
	return string(id.OriginWord().appendDigits(text, ronWordLen))
}

// IsValid reports whether the top two bits of byte 8 are 00.
func (id RONUUID) IsValid() bool { return id[8]>>6 == 0 }

// Compare returns -1, 0 or +1 as id sorts before, with or after other in a
// database, which for events of one variety is by time.
func (id RONUUID) Compare(other RONUUID) int { return bytes.Compare(id[:], other[:]) }

// AppendBinary appends the 16 bytes to b.
func (id RONUUID) AppendBinary(b []byte) ([]byte, error) {
	if !id.IsValid() {
		return b, id.variantError()
	}
	return append(b, id[:]...), nil
}

// UnmarshalBinary reads 16 bytes.
func (id *RONUUID) UnmarshalBinary(data []byte) error {
	if len(data) != len(id) {
		return binaryLengthError(idtype.For[RONUUID](), data, len(id))
	}
	return shared(id).Set(RONUUIDFromUUID(uuid.UUID(data)))
}

// Value returns the dashed hex that a database stores. RON text would be no key
// where a collation equates "1a" and "1A", and GORM expands bytes into a list.
func (id RONUUID) Value() (driver.Value, error) {
	if !id.IsValid() {
		return uuid.Max.String(), id.variantError() // no row has it: see noRow
	}
	return id.UUID().String(), nil
}

// Scan reads dashed hex, RON text or 16 raw bytes. NULL is zero. It refuses 16
// bytes that are all printable ASCII, as they could be either text or raw.
func (id *RONUUID) Scan(src any) error {
	switch src := src.(type) {
	case nil:
		*id = RONUUID{}
		return nil
	case string:
		return shared(id).Set(ParseRONUUID(src))
	case []byte:
		if len(src) != len(id) {
			return id.UnmarshalText(src)
		}
		if !slices.ContainsFunc(src, func(c byte) bool { return c < ' ' || c > '~' }) {
			return ronName.syntaxError(src, "16 printable bytes could be RON text or a raw UUID: store dashed hex")
		}
		return id.UnmarshalBinary(src)
	}
	return ronName.scanTypeError(src, "uuid, char(36) or text")
}

// IDFormat describes the type to the other packages of idmint.
func (RONUUID) IDFormat() Format {
	const (
		nonzero = `[0-9A-Z_a-z~]{0,9}[1-9A-Z_a-z~]`
		word    = `(0|` + nonzero + `)`
		origin  = `[$%+-]` + word
	)
	return idtype.UUID(idtype.Description{
		Name: string(ronName), Vectors: "ronuuid.json", ZeroIsUnset: true,
		Schema: idtype.Schema{
			Description: "A 128-bit ID of the Replicated Object Notation.",
			Pattern:     `0|0([%+-]0|[$%+-]` + nonzero + `)|([1-9A-F]/` + word + `|` + nonzero + `)(` + origin + `)?`,
			MinLength:   1, MaxLength: maxRONLen, Example: "1CQAneD+replica",
		},
		Timeline: &idtype.Timeline{Bound: ronBound, VersionDigits: "23", VersionPlace: 20, At: ronAt},
	}, Parse[RONUUID])
}

func ronBound(t time.Time) driver.Valuer {
	id, err := MinRONUUID(RONCalendar, t)
	if err != nil && isTooLate(t) {
		return RONUUID{0x10} // the first ID of the next variety
	}
	return id
}

const ronReplicas = uint64(RONNever - 1)

func ronAt(t time.Time, n uint64) (driver.Valuer, error) {
	return RONUUIDFromTime(RONCalendar, t, 0, RONWord(1+n%ronReplicas))
}
