package types_test

import (
	"encoding/binary"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/idmint/idmint/types"
)

// seedTexts returns every string in the vector files that match, and some awkward ones.
func seedTexts(pattern string) []string {
	seeds := []string{"", "\xff", "\x00", "-", "-0", "ſuid:1", "1\u212a", "A\u0308\u0308", "e\u0308", "_u\u0308", "1\n",
		strings.Repeat("0", 64), strings.Repeat("0", 65), strings.Repeat("Ä", 33), strings.Repeat("_", 12) + "A"}
	seen := map[string]bool{}
	for _, name := range must(filepath.Glob("../conformance/vectors/" + pattern + ".json")) {
		var sections struct {
			Valid, Unset, Raw, Accepted, Invalid, InvalidIntegers, Times, NoTime []struct{ Int, UUID, Text, Input, Raw, Base32 string }
		}
		if err := json.Unmarshal(must(os.ReadFile(name)), &sections); err != nil {
			panic(err)
		}
		for _, row := range slices.Concat(sections.Valid, sections.Unset, sections.Raw, sections.Accepted, sections.Invalid, sections.InvalidIntegers, sections.Times, sections.NoTime) {
			for _, text := range []string{row.Int, row.UUID, row.Text, row.Input, row.Raw, row.Base32} {
				if !seen[text] {
					seen[text], seeds = true, append(seeds, text)
				}
			}
		}
	}
	if len(seen) == 0 {
		panic("no vectors match " + pattern)
	}
	return seeds
}

// Each of these checks all the parsers of one type.

func checkTokenText(t tester, text string) {
	tokens.checkText(t, text)
	if id, err := checkParser(t, types.ParseRawToken, plainParseRawToken, text); err == nil {
		raw := plainUnpack(int64(id), tokenSymbols)
		agree(t, "Raw", text, id.Raw(), nil, raw, nil)
		agree(t, "Places", text, id.Places(), nil, utf8.RuneCountInString(raw), nil)
		tokens.checkValue(t, id)
	}
}

func checkExtendedTokenText(t tester, text string) {
	extendedTokens.checkText(t, text)
	if id, err := checkParser(t, types.ParseRawExtendedToken, plainParseRawExtendedToken, text); err == nil {
		raw := plainUnpack(int64(id), extendedSymbols)
		agree(t, "Raw", text, id.Raw(), nil, raw, nil)
		agree(t, "Places", text, id.Places(), nil, utf8.RuneCountInString(raw), nil)
		extendedTokens.checkValue(t, id)
	}
}

func checkSuidText(t tester, text string) {
	suids.checkText(t, text)
	if id, err := types.ParseSuid(text); err == nil {
		agree(t, "Base32", text, id.Base32(), nil, plainSuidBase32(id), nil)
	}
}

func checkRONText(t tester, text string) {
	ronUUIDs.checkText(t, text)
	if id, err := types.ParseRONUUID(text); err == nil {
		variety, value, separator, origin := plainRONParts(id)
		agree(t, "Padded", text, id.Padded(), nil, variety+value+separator+origin, nil)
	}
	if w, err := checkParser(t, types.ParseRONWord, plainParseRONWord, text); err == nil {
		agree(t, "String", text, w.String(), nil, text[:1]+strings.TrimRight(text[1:], "0"), nil)
		agree(t, "Padded", text, w.Padded(), nil, (text + "000000000")[:10], nil)
	}
}

// checkMaskedText also puts the text into an ID as a conversion or a library would.
func checkMaskedText(t tester, text string) {
	maskedIDs.checkText(t, text)
	want, wantErr := plainUnmask(text)
	if wantErr == nil && want == 0 && text != "" {
		wantErr = types.ErrRange
	}
	if wantErr != nil {
		want = -1
	}
	id := maskedID(text)
	stored, err := id.Value()
	agree[any](t, "Value", text, stored, err, int64(want), wantErr)
	agree(t, "IsValid", text, id.IsValid(), nil, wantErr == nil, nil)
	written, err := id.MarshalText()
	if text == "" || maskedPattern.MatchString(text) {
		agree(t, "MarshalText", text, string(written), err, text, nil)
	} else {
		agree(t, "MarshalText", text, string(written), err, "", types.ErrSyntax)
	}
}

func fuzzText(f *testing.F, vectors string, check func(tester, string)) {
	for _, seed := range seedTexts(vectors) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) { check(t, text) })
}

func FuzzSnowflake44(f *testing.F)   { fuzzText(f, "snowflake44", snowflakes.checkText) }
func FuzzToken(f *testing.F)         { fuzzText(f, "token", checkTokenText) }
func FuzzExtendedToken(f *testing.F) { fuzzText(f, "extended_token", checkExtendedTokenText) }
func FuzzSuid(f *testing.F)          { fuzzText(f, "suid", checkSuidText) }
func FuzzRONUUID(f *testing.F)       { fuzzText(f, "ronuuid", checkRONText) }
func FuzzMasked(f *testing.F)        { fuzzText(f, "masked", checkMaskedText) }

func FuzzTyped(f *testing.F) {
	byPrefix := map[string]anyCodec{
		"usr_": userIDs, "": bareIDs, "lnk_": linkIDs, "evt_": eventIDs,
		"sub_sched_":        typedCodec[types.RONUUIDOf[twoWords]](ronUUIDs, "sub_sched_"),
		"abcdefgh_ijklmno_": typedCodec[types.Snowflake44Of[longestPrefix]](snowflakes, "abcdefgh_ijklmno_"),
	}
	fuzzText(f, "*", func(t tester, text string) {
		for prefix, codec := range byPrefix {
			codec.checkText(t, text)
			codec.checkText(t, prefix+text)
		}
	})
}

func FuzzScan(f *testing.F) {
	for _, seed := range append(seedTexts("*"), "0123456789$abcde", "0123456\x7f\x00abcdefg", "\x1f1234567 abcdefg") {
		n, _ := strconv.ParseInt(seed, 10, 64)
		f.Add(seed, n)
	}
	f.Add("", int64(math.MinInt64))
	f.Fuzz(func(t *testing.T, text string, n int64) {
		for _, codec := range codecs {
			for _, src := range []any{text, []byte(text), n, uint64(n), float64(n), nil} {
				codec.checkScan(t, src)
			}
		}
	})
}

func FuzzUnmarshalJSON(f *testing.F) {
	for _, seed := range seedTexts("*") {
		f.Add([]byte(seed))
		f.Add(must(json.Marshal(seed)))
	}
	for _, seed := range []string{"null", `"null"`, "nul", "true", "[1]", "{}", "1e3", "1.0", "01", `"`, `"1`, `1"`, `"1"1"`, `'1'`,
		`"\u00365"`, `"A\/B"`, `"A\\B"`, `"A\B"`, `"A\"`, `"\ud800"`, `"` + strings.Repeat(`\u0030`, 20) + `"`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, codec := range codecs {
			codec.checkJSON(t, data)
		}
	})
}

// FuzzUnmarshalBinary reaches every value, valid or not, and so also covers the writers.
func FuzzUnmarshalBinary(f *testing.F) {
	for _, seed := range seedTexts("*") {
		if n, err := strconv.ParseInt(seed, 10, 64); err == nil {
			f.Add(binary.BigEndian.AppendUint64(nil, uint64(n)))
		} else if raw, ok := plainDashedHex(seed); ok {
			f.Add(raw[:])
		}
	}
	for length := range 19 {
		f.Add(make([]byte, length))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, codec := range codecs {
			codec.checkBinary(t, data)
		}
	})
}
