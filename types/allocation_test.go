//go:build !race

// The race detector turns off optimizations that these counts rely on.

package types_test

import (
	"context"
	"strings"
	"testing"

	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

var keptString string // makes a result escape, as it would in a caller

func wantAllocations(t *testing.T, what string, most float64, call func()) {
	t.Helper()
	if got := testing.AllocsPerRun(200, call); got > most {
		t.Errorf("%s allocates %v times, want at most %v", what, got, most)
	}
}

func checkAllocations[T ordered[T]](t *testing.T, parse func(string) (T, error), texts ...string) {
	t.Helper()
	buffer := make([]byte, 0, 64)
	for _, text := range texts {
		id, textBytes := must(parse(text)), []byte(text)
		quoted, data, receiver := []byte(`"`+text+`"`), must(id.MarshalBinary()), any(new(T)).(decoder)
		for name, call := range map[string]func(){
			"Parse":           func() { _, _ = parse(text) },
			"UnmarshalText":   func() { _ = receiver.UnmarshalText(textBytes) },
			"UnmarshalJSON":   func() { _ = receiver.UnmarshalJSON(quoted) },
			"UnmarshalBinary": func() { _ = receiver.UnmarshalBinary(data) },
			"AppendText":      func() { _, _ = id.AppendText(buffer) },
			"AppendBinary":    func() { _, _ = id.AppendBinary(buffer) },
			"Compare":         func() { _ = id.Compare(*new(T)) },
			"IsValid":         func() { _ = id.IsValid() },
		} {
			wantAllocations(t, name+" of "+text, 0, call)
		}
		wantAllocations(t, "String of "+text, 1, func() { keptString = id.String() })
		wantAllocations(t, "MarshalText of "+text, 1, func() { _, _ = id.MarshalText() })
		wantAllocations(t, "MarshalJSON of "+text, 1, func() { _, _ = id.MarshalJSON() })
	}
}

func TestCodecAllocations(t *testing.T) {
	padded, umlauts := strings.Repeat("0", 63)+"1", "A\u0308"+strings.Repeat("o\u0308", 11)
	checkAllocations(t, types.ParseSnowflake44, "0", "524288", "2100917226765523696", dashedHex, padded)
	checkAllocations(t, types.ParseToken, "", "HalloWelt", "Abcdefghijkl", "_HALLO", "ÜberMaß", umlauts, "_"+strings.Repeat("U\u0308", 11))
	checkAllocations(t, types.ParseExtendedToken, "", "Utf8", "V1.2.3", "Größe2", umlauts)
	checkAllocations(t, types.ParseSuid, "0", "1z4", "1b", "7zzzzzzzzzz", "Suid:4bbbbb", padded, "SUID:"+padded[5:])
	checkAllocations(t, types.ParseRONUUID, "0", "1CQAneD+replica", "F/~~~~~~~~~~-~~~~~~~~~~", "40000000001", dashedHex)
	checkAllocations(t, types.Parse[types.Suid], "1z4")
	checkAllocations(t, types.Parse[testids.UserID], "usr_2100917226765523696", "usr_"+dashedHex)
	checkAllocations(t, types.Parse[testids.LinkID], "lnk_1z4")
	checkAllocations(t, types.Parse[testids.EventID], "evt_1CQAneD+replica", "evt_"+dashedHex)
	checkAllocations(t, types.Parse[CustomerID], "cus_2100917226765523696")

	buffer := make([]byte, 0, 64)
	wantAllocations(t, "a masked Parse", 1, func() { _, _ = types.Parse[maskedID](hiddenText) })
	wantAllocations(t, "a masked FromInt64", 1, func() { _, _ = types.FromInt64[maskedID](hidden) })
	wantAllocations(t, "a typed FromInt64", 0, func() { _, _ = types.FromInt64[testids.UserID](hidden) })
	wantAllocations(t, "a masked AppendText", 0, func() { _, _ = maskedID(hiddenText).AppendText(buffer) })
}

func TestScanAllocations(t *testing.T) {
	for _, test := range []struct {
		receiver decoder
		sources  []any
	}{
		{new(types.Snowflake44), []any{int64(2100917226765523696), []byte("2100917226765523696")}},
		{new(types.Token), []any{int64(16134184), []byte("16134184")}},
		{new(types.ExtendedToken), []any{int64(3119765), []byte("3119765")}},
		{new(types.Suid), []any{int64(2020), []byte("2020")}},
		{new(types.RONUUID), []any{dashedHex, []byte(dashedHex), make([]byte, 16)}},
	} {
		for _, src := range test.sources {
			wantAllocations(t, "Scan", 0, func() { wantError(t, "Scan", test.receiver.Scan(src), nil) })
		}
	}
}

func TestGeneratorAllocations(t *testing.T) {
	wantAllocations(t, "NewSnowflake44", 0, func() { types.NewSnowflake44() })
	wantAllocations(t, "NewRONUUID", 0, func() { types.NewRONUUID() })
	wantAllocations(t, "NewRandomRONUUID", 0, func() { types.NewRandomRONUUID() })

	overflowing := must(types.NewSnowflake44Generator(types.Snowflake44Config{NodeBits: 19}))
	wantAllocations(t, "a Snowflake44 in a new millisecond", 0, func() { must(overflowing.Next()) })
	for _, variety := range []types.RONVariety{types.RONCalendar, types.RONLogical, types.RONEpoch} {
		clock := must(types.NewRONClock(types.RONClockConfig{Variety: variety}))
		wantAllocations(t, "RONClock.Next and Observe", 0, func() { _ = clock.Observe(must(clock.Next())) })
	}
	generator := types.NewSuidGenerator(&countingSource{})
	wantAllocations(t, "SuidGenerator.Next", 0, func() { must(generator.Next(context.Background())) })
}
