package types_test

import (
	"encoding/hex"
	"fmt"
	"testing"

	"github.com/google/uuid"

	"github.com/idmint/idmint/types"
)

func TestRONNames(t *testing.T) {
	for _, test := range []struct {
		variety           types.RONVariety
		name, scope, want string
	}{
		{types.RONPlainName, "lww", "", "lww"},
		{types.RONPlainName, "myvar", "gritzko", "myvar$gritzko"},
		{types.RONPlainName, "user000010", "", "user00001"},
		{types.RONISBN, "978", "1400075997", "1/978$1400075997"},
		{types.RONISBN, "978", "140007590", "1/978$14000759"},
		{types.RONEAN13, "4006381", "333930", "3/4006381$33393"},
		{types.RONSIUnit, "kg", "", "4/kg"},
		{types.RONZipCode, "620070", "RU", "5/62007$RU"},
		{types.RONAirport, "LED", "", "A/LED"},
		{types.RONTicker, "GOOG", "NASDAQ", "B/GOOG$NASDAQ"},
		{types.RONCurrency, "USD", "", "C/USD"},
		{types.RONCurrency, "840", "", "C/84"},
		{types.RONDNSName, "google", "com", "D/google$com"},
		{types.RONPhone, "7999", "5631410", "E/7999$563141"},
		{types.RONCountry, "250", "", "F/25"},
		{9, "unlisted", "", "9/unlisted"},
	} {
		equal(t, "RONUUIDFromName", must(types.RONUUIDFromName(test.variety, test.name, test.scope)).String(), test.want)
	}
	for _, test := range []struct {
		name, scope string
		want        error
	}{
		{"user10", "", types.ErrRange}, {"user", "team10", types.ErrRange}, {"0", "", types.ErrRange},
		{"Description", "", types.ErrRange}, {"a", "Description", types.ErrRange},
		{"", "", types.ErrSyntax}, {"a$b", "", types.ErrSyntax}, {"a", "b c", types.ErrSyntax}, {"a-0", "", types.ErrSyntax},
		{"user10", "b c", types.ErrSyntax},
	} {
		wantError(t, fmt.Sprintf("the name %q in %q", test.name, test.scope), errorOf(types.RONUUIDFromName(types.RONPlainName, test.name, test.scope)), test.want)
	}
	wantError(t, "variety 16", errorOf(types.RONUUIDFromName(16, "a", "")), types.ErrRange)
}

func TestRONIndices(t *testing.T) {
	equal(t, "two dimensions", must(types.RONUUIDFromIndex(types.RONIndex, "4", "5")).String(), "4%5")
	equal(t, "one dimension", must(types.RONUUIDFromIndex(3, "41", "")).String(), "3/41%0")

	var previous types.RONUUID
	for n := range 200 {
		digits := fmt.Sprintf("%010d", n)
		id := must(types.RONUUIDFromIndex(types.RONIndex, digits, ""))
		equal(t, "a padded index sorts after the one before", id.Compare(previous), 1)
		equal(t, "its digits", id.ValueWord().Padded(), digits)
		previous = id
	}

	for _, digits := range [][2]string{{"40", ""}, {"4", "50"}, {"12345678901", ""}} {
		wantError(t, fmt.Sprint(digits), errorOf(types.RONUUIDFromIndex(types.RONIndex, digits[0], digits[1])), types.ErrRange)
	}
	for _, digits := range [][2]string{{"", ""}, {"4a", ""}, {"-4", ""}, {"4", "٤"}, {"40", "x"}} {
		wantError(t, fmt.Sprint(digits), errorOf(types.RONUUIDFromIndex(types.RONIndex, digits[0], digits[1])), types.ErrSyntax)
	}
	wantError(t, "the variety of a hash", errorOf(types.RONUUIDFromIndex(types.RONSHA2, "4", "")), types.ErrRange)
}

// The digests are those of "abc" in FIPS 180 and FIPS 202.
func TestRONHashesHoldTheFirst120Bits(t *testing.T) {
	equal(t, "SHA-2", types.RONUUIDFromSHA2([]byte("abc")).UUID().String(), "4ba7816b-f8f0-1cfe-1a41-4140de5dae22")
	equal(t, "SHA-3", types.RONUUIDFromSHA3([]byte("abc")).UUID().String(), "53a985da-74fe-225b-1204-5c172d6bd390")

	digest := must(hex.DecodeString("0123456789abcdeffedcba9876543210"))
	for variety, digit := range map[types.RONVariety]string{
		types.RONSHA2Merkle: "6", types.RONSHA3Merkle: "7", types.RONRandom: "8", types.RONFingerprint: "c", types.RONFingerprint + 3: "f",
	} {
		for _, length := range []int{15, 16} {
			equal(t, "RONUUIDFromDigest", must(types.RONUUIDFromDigest(variety, digest[:length])).UUID().String(), digit+"0123456-789a-bcde-1ffe-dcba98765432")
		}
	}
	wantError(t, "14 bytes", errorOf(types.RONUUIDFromDigest(types.RONSHA2, digest[:14])), types.ErrSyntax)
	wantError(t, "the variety of an index", errorOf(types.RONUUIDFromDigest(3, digest)), types.ErrRange)
	wantError(t, "variety 16", errorOf(types.RONUUIDFromDigest(16, digest)), types.ErrRange)
}

func TestRandomRONUUIDsVaryIn120Bits(t *testing.T) {
	first, varied := types.NewRandomRONUUID(), uuid.UUID{}
	for range 200 {
		for i, b := range types.NewRandomRONUUID() {
			varied[i] |= b ^ first[i]
		}
	}
	equal(t, "the bits that vary", varied.String(), "0fffffff-ffff-ffff-0fff-ffffffffffff")
	equal(t, "Variety", first.Variety(), types.RONRandom)
	equal(t, "Version", first.Version(), types.RONNumber)
}

func TestRONPartsMustFit(t *testing.T) {
	wantError(t, "variety", errorOf(types.RONUUIDFromParts(16, 0, 0, 0)), types.ErrRange)
	wantError(t, "value", errorOf(types.RONUUIDFromParts(0, 1<<60, 0, 0)), types.ErrRange)
	wantError(t, "version", errorOf(types.RONUUIDFromParts(0, 0, 4, 0)), types.ErrRange)
	wantError(t, "origin", errorOf(types.RONUUIDFromParts(0, 0, 0, 1<<60)), types.ErrRange)
	for _, b := range []byte{0x40, 0x80, 0xc0} {
		wantError(t, "another variant", errorOf(types.RONUUIDFromUUID(uuid.UUID{8: b})), types.ErrRange)
	}
}

func TestRONKinds(t *testing.T) {
	equal(t, "the versions", fmt.Sprint(types.RONName, types.RONNumber, types.RONEvent, types.RONDerived), "name number event derived")
	equal(t, "an undefined version", types.RONVersion(4).String(), "RONVersion(4)")
	for c, clock := range []types.RONVariety{types.RONCalendar, types.RONLogical, types.RONEpoch} {
		for s, scheme := range []types.RONVariety{types.RONTrieForked, types.RONCryptoForked, types.RONRecordForked, types.RONAppAssigned} {
			variety := clock | scheme
			equal(t, "the variety", int(variety), c<<2|s)
			equal(t, "Clock", variety.Clock(), clock)
			equal(t, "Scheme", variety.Scheme(), scheme)
		}
	}
}
