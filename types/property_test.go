package types_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"flag"
	"math"
	"os"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

// TestMain makes the property tests repeatable. The command line overrides it.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "500", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

func integers[T types.AnyIntegerID](largest int64) *rapid.Generator[T] {
	return rapid.Map(rapid.Int64Range(0, largest), func(n int64) T { return T(n) })
}

func stringsOf(alphabet string, longest int) *rapid.Generator[string] {
	return rapid.StringOfN(rapid.RuneFrom([]rune(alphabet)), 0, longest, -1)
}

var anyExtendedToken = rapid.Custom(func(t *rapid.T) types.ExtendedToken {
	name := []rune(stringsOf(capitals+smallLetters+extendedDigits+extendedMarks, 12).Draw(t, "name"))
	for ; ; name = name[:len(name)-1] {
		if id, err := plainParseExtendedToken(string(name)); err == nil {
			return id
		}
	}
})

func ronUUIDsOf(varieties *rapid.Generator[uint8]) *rapid.Generator[types.RONUUID] {
	words := rapid.Custom(func(t *rapid.T) types.RONWord {
		return types.RONWord(plainRONWord(stringsOf(ronDigits, 10).Draw(t, "digits")))
	})
	return rapid.Custom(func(t *rapid.T) types.RONUUID {
		variety, version := types.RONVariety(varieties.Draw(t, "variety")), types.RONVersion(rapid.Uint8Max(3).Draw(t, "version"))
		return must(types.RONUUIDFromParts(variety, words.Draw(t, "value"), version, words.Draw(t, "origin")))
	})
}

func roundTripsAndSorts[T ordered[T]](c codec[T], ids *rapid.Generator[T]) func(*testing.T) {
	return rapid.MakeCheck(func(t *rapid.T) {
		a, b := ids.Draw(t, "a"), ids.Draw(t, "b")
		c.checkValue(t, a)
		value, data := must(a.Value()), must(a.MarshalBinary())
		c.checkDecode(t, "Scan", value, func(d decoder) error { return d.Scan(value) }, a, nil)
		c.checkDecode(t, "UnmarshalBinary", data, func(d decoder) error { return d.UnmarshalBinary(data) }, a, nil)
		var object map[T]T
		if err := json.Unmarshal(must(json.Marshal(map[T]T{a: b})), &object); err != nil || len(object) != 1 || object[a] != b {
			t.Fatalf("JSON gave %v, %v", object, err)
		}

		agree(t, "Compare with a copy", a, a.Compare(must(c.parse(string(must(a.MarshalText()))))), nil, 0, nil)
		order := bytes.Compare(storedBytes(a), storedBytes(b))
		if a.Compare(b) != order || b.Compare(a) != -order || (a.String() == b.String()) != (order == 0) {
			t.Fatalf("Compare is %d, and the bytes give %d", a.Compare(b), order)
		}
	})
}

func TestRoundTripsAndOrder(t *testing.T) {
	t.Run("Snowflake44", roundTripsAndSorts(snowflakes, integers[types.Snowflake44](math.MaxInt64)))
	t.Run("Token", roundTripsAndSorts(tokens, integers[types.Token](1<<60-1)))
	t.Run("ExtendedToken", roundTripsAndSorts(extendedTokens, anyExtendedToken))
	t.Run("Snowflake44Of", roundTripsAndSorts(userIDs, integers[testids.UserID](math.MaxInt64)))
	t.Run("SuidOf", roundTripsAndSorts(linkIDs, integers[testids.LinkID](1<<53-1)))
	t.Run("RONUUIDOf", roundTripsAndSorts(eventIDs, rapid.Map(ronUUIDsOf(rapid.Uint8Max(15)), convert[testids.EventID, types.RONUUID])))
	t.Run("Masked", roundTripsAndSorts(maskedIDs, rapid.Map(integers[types.Snowflake44](math.MaxInt64), plainMask)))
	t.Run("Suid", roundTripsAndSorts(suids, integers[types.Suid](1<<53-1)))
	t.Run("RONUUID", roundTripsAndSorts(ronUUIDs, ronUUIDsOf(rapid.Uint8Max(15))))
}

func TestRONUUIDFormsSortAlike(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ids := ronUUIDsOf(rapid.Uint8Max(15))
		a, b := ids.Draw(t, "a"), ids.Draw(t, "b")
		if rapid.Bool().Draw(t, "same first half") {
			copy(b[:8], a[:8])
		}
		order := a.Compare(b)
		agree(t, "the order of the bytes", a, bytes.Compare(a[:], b[:]), nil, order, nil)
		agree(t, "the order of dashed hex", a, cmp.Compare(must(a.Value()).(string), must(b.Value()).(string)), nil, order, nil)
		agree(t, "the order of Padded", a, cmp.Compare(a.Padded(), b.Padded()), nil, order, nil)
	})
}

func TestRONTextSortsWithinAVariety(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ids := ronUUIDsOf(rapid.Just(rapid.Uint8Max(15).Draw(t, "variety")))
		a, b := ids.Draw(t, "a"), ids.Draw(t, "b")
		agree(t, "the order of the text", a, strings.Compare(a.String(), b.String()), nil, a.Compare(b), nil)
	})
}

func TestNamesOfLettersAreTheSameInBothTokens(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.StringMatching(`[A-ZÄÖÜ][A-ZÄÖÜa-zäöüß]{0,5}`).Draw(t, "name")
		agree(t, "the integer", name, int64(types.MustParseExtendedToken(name)), nil, int64(types.MustParseToken(name)), nil)
	})
}

func TestParsersAgreeOnLikelyText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		snowflakes.checkText(t, rapid.StringMatching(`-?[0-9]{17,21}`).Draw(t, "decimal"))
		checkTokenText(t, stringsOf("AUZÄazoöß._\u0308", 14).Draw(t, "token"))
		checkTokenText(t, stringsOf("AZÄß._", 14).Draw(t, "raw token"))
		checkExtendedTokenText(t, stringsOf(`AÜaoß09#.\`+"\u0308", 12).Draw(t, "extended token"))
		checkExtendedTokenText(t, stringsOf("AIDß#_", 13).Draw(t, "raw extended token"))
		checkSuidText(t, stringsOf("0178azZbloqB", 13).Draw(t, "suid"))
		checkRONText(t, rapid.StringMatching(`([0-9A-G]/)?[0-9A-Gz~]{0,12}([$%+-][0-9a~]{0,11})?`).Draw(t, "RON"))
	})
}

func timesBetween(first, last string) *rapid.Generator[time.Time] {
	return rapid.Custom(func(t *rapid.T) time.Time {
		zone := time.FixedZone("", rapid.IntRange(-12*60, 14*60).Draw(t, "zone")*60)
		return time.Unix(rapid.Int64Range(at(first).Unix(), at(last).Unix()).Draw(t, "second"), rapid.Int64Range(0, 1e9-1).Draw(t, "nanosecond")).In(zone)
	})
}

func boundsKeepTime[T ordered[T]](times *rapid.Generator[time.Time], unit time.Duration, bound func(time.Time) (T, error), timeOf func(T) time.Time) func(*testing.T) {
	return rapid.MakeCheck(func(t *rapid.T) {
		a, b := times.Draw(t, "a"), times.Draw(t, "b")
		agree(t, "Time", a, timeOf(must(bound(a))), nil, a.Truncate(unit).UTC(), nil)
		agree(t, "Compare", a, must(bound(a)).Compare(must(bound(b))), nil, a.Truncate(unit).Compare(b.Truncate(unit)), nil)
	})
}

func TestIDsKeepTheirTimeAndItsOrder(t *testing.T) {
	events := func(variety types.RONVariety) func(time.Time) (types.RONUUID, error) {
		return func(t time.Time) (types.RONUUID, error) { return types.MinRONUUID(variety, t) }
	}
	eventTime := func(id types.RONUUID) time.Time { return must(id.Time()) }
	t.Run("Snowflake44", boundsKeepTime(timesBetween("1900-01-01T00:00:00Z", "2457-06-22T06:20:43Z"), time.Millisecond, types.MinSnowflake44, types.Snowflake44.Time))
	t.Run("calendar", boundsKeepTime(timesBetween("2010-01-01T00:00:00Z", "2351-04-30T23:59:59Z"), time.Millisecond, events(types.RONCalendar), eventTime))
	t.Run("epoch", boundsKeepTime(timesBetween("1582-10-15T00:00:00Z", "5236-03-31T21:20:59Z"), 100*time.Nanosecond, events(types.RONEpoch), eventTime))
}
