package types

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/sha3"
	"encoding/binary"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// RONVersion is one of the four kinds of [RONUUID]. Each has its own separator
// in the text.
type RONVersion uint8

// The versions.
const (
	RONName    RONVersion = iota // $
	RONNumber                    // %, a number or a hash
	RONEvent                     // +
	RONDerived                   // -, an event that is derived from another
)

const ronSeparators = "$%+-"

// String returns "name", "number", "event" or "derived".
func (v RONVersion) String() string {
	if v > RONDerived {
		return "RONVersion(" + strconv.Itoa(int(v)) + ")"
	}
	return [...]string{"name", "number", "event", "derived"}[v]
}

func (v RONVersion) isEvent() bool { return v == RONEvent || v == RONDerived }

// RONVariety is a number from 0 to 15 whose meaning depends on the version.
// Varieties that have no constant here still parse and round-trip.
type RONVariety uint8

const maxRONVariety RONVariety = 0xF

// The varieties of a name.
const (
	RONPlainName RONVariety = 0x0 // lww, or with a scope myvar$gritzko
	RONISBN      RONVariety = 0x1 // 1/978$1400075997
	RONEAN13     RONVariety = 0x3 // 3/4006381$333931
	RONSIUnit    RONVariety = 0x4 // 4/kg
	RONZipCode   RONVariety = 0x5 // 5/2628CD$NL
	RONAirport   RONVariety = 0xA // IATA: A/LED
	RONTicker    RONVariety = 0xB // B/GOOG$NASDAQ
	RONCurrency  RONVariety = 0xC // ISO 4217: C/USD
	RONDNSName   RONVariety = 0xD // D/google$com
	RONPhone     RONVariety = 0xE // E.164: E/7999$5631415
	RONCountry   RONVariety = 0xF // ISO 3166: F/FRA
)

// The varieties of a number. RONIndex, RONRandom and RONFingerprint are each the
// first of four.
const (
	RONIndex       RONVariety = 0x0 // decimal: 4%5
	RONSHA2        RONVariety = 0x4
	RONSHA3        RONVariety = 0x5
	RONSHA2Merkle  RONVariety = 0x6 // RFC 7574
	RONSHA3Merkle  RONVariety = 0x7
	RONRandom      RONVariety = 0x8
	RONFingerprint RONVariety = 0xC // of a public key
)

// The variety of an event is a clock ORed with the way replica ids are assigned,
// as in RONEpoch | RONAppAssigned.
const (
	RONCalendar RONVariety = 0b00_00 // a UTC date to the millisecond, and a sequence
	RONLogical  RONVariety = 0b01_00 // a Lamport counter
	RONEpoch    RONVariety = 0b10_00 // ticks of 100 ns since 1582-10-15

	RONTrieForked   RONVariety = 0b00_00
	RONCryptoForked RONVariety = 0b00_01
	RONRecordForked RONVariety = 0b00_10
	RONAppAssigned  RONVariety = 0b00_11
)

// Clock returns the clock of an event's variety, such as [RONCalendar].
func (v RONVariety) Clock() RONVariety { return v & 0b11_00 }

// Scheme returns how an event's variety assigns replica ids, such as [RONAppAssigned].
func (v RONVariety) Scheme() RONVariety { return v & 0b00_11 }

// RONUUIDFromParts returns the ID with the given fields. It checks only that
// each fits its bits.
func RONUUIDFromParts(variety RONVariety, value RONWord, version RONVersion, origin RONWord) (RONUUID, error) {
	if variety > maxRONVariety || version > RONDerived || value > maxRONWord || origin > maxRONWord {
		parts := fmt.Appendf(nil, "%d, %d, %d, %d", variety, uint64(value), uint8(version), uint64(origin))
		return RONUUID{}, ronName.rangeError(parts, "the variety has 4 bits, the version 2, and each word 60")
	}
	return makeRONUUID(variety, value, version, origin), nil
}

// RONUUIDFromName returns a name of up to 10 digits, in a scope that may be empty.
//
// Trailing zeros are padding, so "user10" would be the same ID as "user1". A
// word that ends in 0 and is shorter than 10 digits is therefore [ErrRange],
// except in the numeric codes of known length: [RONISBN], [RONEAN13],
// [RONZipCode], [RONPhone], [RONCurrency] and [RONCountry].
func RONUUIDFromName(variety RONVariety, name, scope string) (RONUUID, error) {
	parse := parseDistinctWord
	switch variety {
	case RONISBN, RONEAN13, RONZipCode, RONPhone, RONCurrency, RONCountry:
		parse = func(code string) (RONWord, error) { return parseRONWord(ronName, []byte(code)) }
	}
	return ronUUIDFromWords(variety, RONName, parse, name, scope)
}

// RONUUIDFromIndex returns a decimal index, whose second dimension may be empty.
// The variety is from 0 ([RONIndex]) to 3.
//
// The indices are digits, not integers, because "4" and "40" are one word. One
// that ends in 0 and is shorter than 10 digits is [ErrRange]. Pad indices on the
// left, as in "0000000040", to keep them distinct and in order.
func RONUUIDFromIndex(variety RONVariety, first, second string) (RONUUID, error) {
	id, err := ronUUIDFromWords(variety, RONNumber, parseIndexWord, first, second)
	if err == nil && variety >= RONSHA2 {
		return RONUUID{}, varietyError(variety, "an index has a variety from 0 to 3")
	}
	return id, err
}

func ronUUIDFromWords(variety RONVariety, version RONVersion, parse func(string) (RONWord, error), first, second string) (RONUUID, error) {
	value, err := parse(first)
	var origin RONWord
	if second != "" && !errors.Is(err, ErrSyntax) {
		var originErr error
		if origin, originErr = parse(second); originErr != nil {
			return RONUUID{}, originErr
		}
	}
	if err != nil {
		return RONUUID{}, err
	}
	return RONUUIDFromParts(variety, value, version, origin)
}

func parseDistinctWord(text string) (RONWord, error) {
	word, err := parseRONWord(ronName, []byte(text))
	if err == nil && len(text) < ronWordLen && strings.HasSuffix(text, "0") {
		return 0, ronName.rangeError([]byte(text), `trailing zeros are padding, so that "1", "10" and "100" are one word: `+
			"end it in another digit, or pad it on the left to 10 digits")
	}
	return word, err
}

func parseIndexWord(text string) (RONWord, error) {
	if at := strings.IndexFunc(text, func(char rune) bool { return char < '0' || char > '9' }); at >= 0 {
		return 0, ronName.characterError([]byte(text), at, "an index has only the digits 0-9")
	}
	return parseDistinctWord(text)
}

// RONUUIDFromSHA2 returns the ID of data's SHA-256 digest.
func RONUUIDFromSHA2(data []byte) RONUUID {
	digest := sha256.Sum256(data)
	return ronNumber(RONSHA2, digest[:])
}

// RONUUIDFromSHA3 returns the ID of data's SHA3-256 digest.
func RONUUIDFromSHA3(data []byte) RONUUID {
	digest := sha3.Sum256(data)
	return ronNumber(RONSHA3, digest[:])
}

// ronNumberLen is the bytes that fill two words.
const ronNumberLen = 2 * ronWordBits / 8

// RONUUIDFromDigest returns the ID of the first 120 bits of a ready digest, such
// as a Merkle root or a key's fingerprint. The variety is [RONSHA2] or above.
func RONUUIDFromDigest(variety RONVariety, digest []byte) (RONUUID, error) {
	switch {
	case len(digest) < ronNumberLen:
		return RONUUID{}, ronName.syntaxError(fmt.Appendf(nil, "%x", digest), "a digest has at least 15 bytes")
	case variety < RONSHA2 || variety > maxRONVariety:
		return RONUUID{}, varietyError(variety, "a digest has a variety from 4 to F")
	}
	return ronNumber(variety, digest), nil
}

// NewRandomRONUUID returns a number of variety [RONRandom], with 120 bits from crypto/rand.
func NewRandomRONUUID() RONUUID {
	var random [ronNumberLen]byte
	rand.Read(random[:])
	return ronNumber(RONRandom, random[:])
}

func ronNumber(variety RONVariety, b []byte) RONUUID {
	value, origin := RONWord(binary.BigEndian.Uint64(b)>>4), RONWord(binary.BigEndian.Uint64(b[7:]))&maxRONWord
	return makeRONUUID(variety, value, RONNumber, origin)
}

func varietyError(variety RONVariety, reason string) error {
	return ronName.rangeError(fmt.Appendf(nil, "variety %X", variety), reason)
}
