package types

import "strconv"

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
