package sqlx_test

import (
	"database/sql/driver"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/idmint/idmint/types"
)

// A functionCase is an argument and the result that it must give. Either may be nil.
type functionCase struct{ input, want driver.Value }

const functionTimeLayout = "2006-01-02 15:04:05.000"

// functionCases returns, for each function, NULL, every vector, its edge cases, and
// n seeded random values with the answers that package types gives.
func functionCases(t *testing.T, n int) map[string][]functionCase {
	t.Helper()
	cases := functionVectorCases(t)
	add := func(function string, input driver.Value, want driver.Value, err error) {
		if err != nil {
			want = nil
		}
		cases[function] = append(cases[function], functionCase{input, want})
	}
	addIntegers := func(token, suid, snowflake int64) {
		plain, err := types.FromInt64[types.Token](token)
		add("fn_DecodeToken", token, plain.String(), err)
		extended, err := types.FromInt64[types.ExtendedToken](token)
		add("fn_DecodeExtendedToken", token, extended.String(), err)
		counted, err := types.FromInt64[types.Suid](suid)
		add("fn_SuidText", suid, counted.String(), err)
		timed, err := types.FromInt64[types.Snowflake44](snowflake)
		add("fn_Snowflake44Time", snowflake, timed.Time().Format(functionTimeLayout), err)
	}
	addText := func(text string) {
		token, err := types.ParseToken(text)
		add("fn_EncodeToken", text, int64(token), err)
	}

	for function := range cases {
		add(function, nil, nil, nil)
	}
	for _, edge := range []int64{0, 1<<53 - 1, 1 << 53, 1<<60 - 1, 1 << 60, math.MaxInt64, -1, math.MinInt64} {
		addIntegers(edge, edge, edge)
	}
	// The end of February in years with and without a leap day, the ends of Unix
	// time, and hours that Berlin's clocks skipped and repeated.
	for _, edge := range []string{
		"1900-03-01 00", "2000-03-01 00", "2100-03-01 00", "2400-03-01 00", "1970-01-01 00",
		"2038-01-19 04", "2457-01-01 00", "2026-03-29 01", "2026-03-29 03", "2026-10-25 01",
	} {
		id := functionSnowflakeAt(t, "2006-01-02 15", edge)
		addIntegers(0, 0, id)
		addIntegers(0, 0, id-1)
	}
	for _, text := range []string{
		" ", "Admin ", " Admin", "Admin\n", "\nAdmin", "Admin\r\n", "_ADMIN\n", "Admin\t", "Admin\u00a0", "Abcdefghijkl ",
		"_", "_.", "ß", "\u0308", "E\u0308", "A\u0308\u0308", "Ä\u0308", "A1", `\303\204`, "A\u0104", "A\u0120", "A😀",
		strings.Repeat("A\u0308", 6), "A\u0308" + strings.Repeat("u\u0308", 11), "A" + strings.Repeat("u\u0308", 12),
		"Admin" + strings.Repeat(" ", 300), "A" + strings.Repeat("a", 70_000),
	} {
		addText(text)
	}

	random := rand.New(rand.NewPCG(44, 53))
	for range n {
		addIntegers(randomTokenInteger(random), randomSuidInteger(random), int64(random.Uint64())>>random.IntN(3))
		addText(randomTokenText(random))
		stored := randomRONBits(random)
		id, err := types.RONUUIDFromUUID(stored)
		add("fn_RONText", stored.String(), id.String(), err)
	}
	return cases
}

// functionVectorCases takes its answers from the vectors, not from Go.
func functionVectorCases(t *testing.T) map[string][]functionCase {
	t.Helper()
	cases := make(map[string][]functionCase)
	add := func(function string, input, want driver.Value) {
		cases[function] = append(cases[function], functionCase{input, want})
	}
	for function, file := range map[string]string{
		"fn_DecodeToken": "token", "fn_DecodeExtendedToken": "extended_token", "fn_SuidText": "suid",
	} {
		vectors := readFunctionVectors(t, file)
		for _, row := range vectors.Valid {
			add(function, row.Int, row.Text)
		}
		for _, row := range vectors.InvalidIntegers {
			add(function, row.Int, nil)
		}
	}

	tokens := readFunctionVectors(t, "token")
	for _, row := range tokens.Valid {
		add("fn_EncodeToken", row.Text, row.Int)
	}
	for _, row := range tokens.Accepted {
		add("fn_EncodeToken", row.Input, int64(types.MustParseToken(row.Text)))
	}
	for _, row := range tokens.Invalid {
		add("fn_EncodeToken", row.Input, nil)
	}

	for _, row := range readFunctionVectors(t, "snowflake44").Valid {
		add("fn_Snowflake44Time", row.Int, row.Time.Format(functionTimeLayout))
	}

	rons := readFunctionVectors(t, "ronuuid")
	for _, row := range rons.Valid {
		add("fn_RONText", row.UUID, row.Text)
		add("fn_RONText", strings.ToUpper(row.UUID), row.Text)
	}
	for _, row := range rons.Invalid {
		if uuid.Validate(row.Input) == nil {
			add("fn_RONText", row.Input, nil)
		}
	}
	return cases
}

type functionVectors struct {
	Valid, Accepted, Invalid, InvalidIntegers []struct {
		Int               int64 `json:",string"`
		Input, Text, UUID string
		Time              time.Time
	}
}

func readFunctionVectors(t *testing.T, name string) (vectors functionVectors) {
	t.Helper()
	data, err := os.ReadFile("../conformance/vectors/" + name + ".json")
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(data, &vectors); err != nil || len(vectors.Valid) == 0 {
		t.Fatalf("%s has %d valid vectors: %v", name, len(vectors.Valid), err)
	}
	return vectors
}

func functionSnowflakeAt(t *testing.T, layout, text string) int64 {
	t.Helper()
	at, err := time.Parse(layout, text)
	if err != nil {
		t.Fatal(err)
	}
	id, err := types.MinSnowflake44(at)
	if err != nil {
		t.Fatal(err)
	}
	return int64(id)
}

// randomTokenInteger favours the symbols that steer a decoder: the gap, sharp s,
// the dot or escape, and one that an escape makes a digit.
func randomTokenInteger(random *rand.Rand) (id int64) {
	if random.IntN(20) == 0 {
		return int64(random.Uint64())
	}
	for range 1 + random.IntN(types.TokenPlaces) {
		symbols := []int64{0, 0, 31, 30, 9, random.Int64N(32), random.Int64N(32), random.Int64N(32), random.Int64N(32)}
		id = id<<5 | symbols[random.IntN(len(symbols))]
	}
	return id
}

// randomTokenText returns a text or a raw form, often with a slip in it.
func randomTokenText(random *rand.Rand) string {
	token := types.Token(randomTokenInteger(random) & (1<<60 - 1))
	text := token.String()
	switch random.IntN(6) {
	case 0:
		text = token.Raw()
	case 1, 2:
		slips := []rune("AZazÄÖÜäöüß._ \n1[`{\\'%é×ẞıİſ\u0308\u212a")
		chars := []rune(text)
		at := random.IntN(len(chars) + 1)
		text = string(chars[:at]) + string(slips[random.IntN(len(slips))]) + string(chars[at:])
	}
	if random.IntN(3) == 0 {
		return decomposeUmlauts.Replace(text)
	}
	return text
}

var decomposeUmlauts = strings.NewReplacer("Ä", "A\u0308", "Ö", "O\u0308", "Ü", "U\u0308", "ä", "a\u0308", "ö", "o\u0308", "ü", "u\u0308")

// randomSuidInteger has any length, and is a block suid one time in four.
func randomSuidInteger(random *rand.Rand) int64 {
	id := int64(random.Uint64() >> random.IntN(64))
	if random.IntN(4) == 0 {
		id &^= 255 << 2
	}
	return id
}

// randomRONBits has words of any length, and another variant one time in ten.
func randomRONBits(random *rand.Rand) (u uuid.UUID) {
	high, low := random.Uint64()<<(6*random.IntN(11)), random.Uint64()<<(6*random.IntN(11))
	if random.IntN(2) == 0 {
		high &= 1<<60 - 1
	}
	if random.IntN(10) > 0 {
		low &= 1<<62 - 1
	}
	binary.BigEndian.PutUint64(u[:8], high)
	binary.BigEndian.PutUint64(u[8:], low)
	return u
}

// describeResult makes the results of all drivers comparable.
func describeResult(result driver.Value) string {
	switch result := result.(type) {
	case int64:
		return strconv.FormatInt(result, 10)
	case string:
		return strconv.Quote(result)
	case []byte:
		return strconv.Quote(string(result))
	case time.Time:
		if result.Equal(result.Truncate(time.Millisecond)) {
			return strconv.Quote(result.UTC().Format(functionTimeLayout))
		}
	}
	return fmt.Sprint(result)
}
