package types_test

import (
	"math"
	"strings"
	"testing"

	"github.com/idmint/idmint/types"
)

// The sweeps are aimed at code that handles several bytes at a time, whose
// faults hide at one length, in one lane or in a carry between lanes.

const dashedHex = "00000000-0000-0000-1d27-F5162bdfffff"

// sweep puts every byte at every position of each text.
func sweep(texts []string, check func(string)) {
	for _, text := range texts {
		changed := []byte(text)
		for i := range changed {
			for c := range 256 {
				changed[i] = byte(c)
				check(string(changed))
			}
			changed[i] = text[i]
		}
	}
}

// prefixes returns the starts of text, of every length.
func prefixes(text string) (starts []string) {
	for end := range len(text) + 1 {
		starts = append(starts, text[:end])
	}
	return starts
}

func sweepParser[V comparable](parse, plain func(string) (V, error), texts ...string) func(*testing.T) {
	return func(t *testing.T) {
		t.Parallel()
		sweep(texts, func(text string) { _, _ = checkParser(t, parse, plain, text) })
	}
}

func TestEveryByteAtEveryPosition(t *testing.T) {
	decimals := append(prefixes("12345678901234567890"), "9223372036854775807", "0000000000000000000", "0999999999999999999")
	t.Run("Snowflake44", sweepParser(types.ParseSnowflake44, plainParseSnowflake44, append(decimals, dashedHex)...))
	t.Run("Token", sweepParser(types.ParseToken, plainParseToken,
		append(prefixes("Azbycxdwevfug"), "ABCDEFg", "ZzZz.Zz.Z", "_A__BCDEFGHI", "ÄößÜa\u0308")...))
	t.Run("raw Token", sweepParser(types.ParseRawToken, plainParseRawToken, "A", "AZ_.BYCXDWEV", "ÄßO\u0308"))
	t.Run("ExtendedToken", sweepParser(types.ParseExtendedToken, plainParseExtendedToken,
		append(prefixes("Azbycxdwevfug"), "12345678901", "a1.B+c", "ÄößÜa\u0308")...))
	t.Run("raw ExtendedToken", sweepParser(types.ParseRawExtendedToken, plainParseRawExtendedToken, "A", "_A#ID__B#A_C"))
	t.Run("Suid", sweepParser(types.ParseSuid, plainParseSuid,
		append(prefixes("1acdefghijkmn"), "7zzzzzzzzzz", "7ZZZZZZZZq", "00000000000", "4bbbbb", "Suid:7zzzzzzzzzz")...))
	t.Run("RONUUID", sweepParser(types.ParseRONUUID, plainParseRONUUID,
		append(prefixes("1CQAneD~_z+replica09Z"), "F/~~~~~~~~~~-~~~~~~~~~~", "A/LED$0", "40000000001", "4000000000z+X", dashedHex)...))
	t.Run("RONWord", sweepParser(types.ParseRONWord, plainParseRONWord, prefixes("09AZ_az~123")...))

	t.Run("Scan and JSON", func(t *testing.T) {
		t.Parallel()
		sweep([]string{"2100917226765523696", "77", "0123456789$abcde"}, func(text string) {
			snowflakes.checkScan(t, []byte(text))
			ronUUIDs.checkScan(t, []byte(text))
		})
		sweep([]string{`"2100917226765523696"`, "2100917226765523696", "null"}, func(text string) { snowflakes.checkJSON(t, []byte(text)) })
		sweep([]string{`"HalloWelt"`, `"A\\B"`, `"1z4"`, `"1CQAneD+X"`}, func(text string) {
			for _, codec := range codecs {
				codec.checkJSON(t, []byte(text))
			}
		})
	})
}

func TestEveryLength(t *testing.T) {
	t.Parallel()
	for length := range maxTextBytes + 3 {
		for _, fill := range []string{"0", "9", "a", "z", "A", "_", "~", "b", ".", "ä", "\xff"} {
			run := strings.Repeat(fill, length)
			for _, text := range []string{run, run + "1", "1" + run, "-" + run, "A" + run, run + " ", "Suid:" + run, "A/" + run, "1+" + run} {
				snowflakes.checkText(t, text)
				checkTokenText(t, text)
				checkExtendedTokenText(t, text)
				checkSuidText(t, text)
				checkRONText(t, text)
				suids.checkScan(t, text)
			}
		}
	}
}

func TestEveryPairOfRONWordLengths(t *testing.T) {
	t.Parallel()
	for _, variety := range []string{"", "0/", "F/"} {
		for _, value := range append(prefixes("1234567890123"), prefixes("Az~_09aZ1Bcd")...) {
			for _, separator := range strings.Split(ronSeparators, "") {
				for _, origin := range prefixes("z0A~19_aZb2c") {
					checkRONText(t, variety+value+separator+origin)
				}
			}
		}
	}
}

func TestEveryDigitAtEveryPlace(t *testing.T) {
	t.Parallel()
	for place, unit := 0, int64(1); place < 19; place, unit = place+1, unit*10 {
		for digit := range int64(10) {
			for _, base := range []int64{-1, 0, 1e18 - 1, 1e18, 1111111111111111111} {
				snowflakes.checkValue(t, types.Snowflake44(base+digit*unit))
			}
			snowflakes.checkValue(t, types.Snowflake44(math.MaxInt64-digit*unit))
		}
	}
	for shift := 0; shift < 64; shift += 5 {
		for digit := range int64(32) {
			for _, base := range []int64{0, 1, 1024, 0x0084210842108421, 1<<53 - 1, 1<<60 - 1} {
				n := base&^(31<<shift) | digit<<shift
				tokens.checkValue(t, types.Token(n))
				extendedTokens.checkValue(t, types.ExtendedToken(n))
				suids.checkValue(t, types.Suid(n))
			}
		}
	}
	for i := range len(types.RONUUID{}) {
		for c := range 256 {
			for _, id := range []types.RONUUID{{}, types.MustParseRONUUID("F/~~~~~~~~~~-~~~~~~~~~~")} {
				id[i] = byte(c)
				ronUUIDs.checkValue(t, id)
			}
		}
	}
}

// checkTextOnly is a quick checkValue, for long sweeps.
func (c codec[T]) checkTextOnly(t tester, id T) {
	text, valid := c.plainText(id)
	agree(t, "IsValid", text, id.IsValid(), nil, valid, nil)
	if valid {
		agree(t, "String", text, id.String(), nil, text, nil)
		back, err := c.parse(text)
		agree(t, "Parse", text, back, err, id, nil)
	}
}

func TestEveryFourDigitsInEveryLane(t *testing.T) {
	t.Parallel()
	for digits := range types.Snowflake44(10_000) {
		for _, unit := range []types.Snowflake44{1, 1e4, 1e8, 1e12, 1_0001_0001_0001} {
			snowflakes.checkTextOnly(t, digits%822*1e16+1e18+digits*unit)
		}
	}
}

func TestEveryValueOfThreeSymbols(t *testing.T) {
	t.Parallel()
	for n := range int64(1 << 15) {
		tokens.checkTextOnly(t, types.Token(n))
		extendedTokens.checkTextOnly(t, types.ExtendedToken(n))
		suids.checkTextOnly(t, types.Suid(n))
	}
}

// These symbols are one of each kind: the gap, a digit, a mark, ß and the escape.
func TestEveryShapeOfSixSymbols(t *testing.T) {
	t.Parallel()
	var extend func(n int64, places int)
	extend = func(n int64, places int) {
		if places == 6 {
			tokens.checkTextOnly(t, types.Token(n))
			extendedTokens.checkTextOnly(t, types.ExtendedToken(n))
			return
		}
		for _, symbol := range []int64{0, 9, 4, 30, 31} {
			extend(n<<5|symbol, places+1)
		}
	}
	extend(0, 0)
}
