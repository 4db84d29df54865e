package jsonx_test

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"testing"

	"github.com/idmint/idmint/jsonx"
	"github.com/idmint/idmint/types"
)

type vector struct{ Int, Text, UUID, Input, Error string }

type vectors struct{ Valid, Accepted, Invalid, InvalidIntegers []vector }

func loadVectors[T types.AnyID](t *testing.T) vectors {
	t.Helper()
	file := map[string]string{
		"Snowflake44": "snowflake44", "Suid": "suid", "Token": "token", "ExtendedToken": "extended_token", "RONUUID": "ronuuid",
	}[reflect.TypeFor[T]().Name()]
	data, err := os.ReadFile(filepath.Join("..", "conformance", "vectors", file+".json"))
	check(t, err)
	var all vectors
	check(t, json.Unmarshal(data, &all))
	if len(all.Valid) == 0 || len(all.Invalid) == 0 {
		t.Fatalf("%s has no vectors", file)
	}
	if file == "snowflake44" {
		for i := range all.Valid {
			all.Valid[i].Text = all.Valid[i].Int
		}
	}
	return all
}

func (v vector) wantError() error {
	if v.Error == "range" {
		return types.ErrRange
	}
	return types.ErrSyntax
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func quote(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

// roundTrip checks both directions, in this package and in encoding/json.
func roundTrip[T any](t *testing.T, value T, want string) {
	t.Helper()
	for name, marshal := range map[string]func(any) ([]byte, error){"jsonx": jsonx.Marshal, "encoding/json": json.Marshal} {
		if got, err := marshal(value); err != nil || string(got) != want {
			t.Errorf("%s wrote %s, %v; want %s", name, got, err, want)
		}
	}
	for name, unmarshal := range map[string]func([]byte, any) error{"jsonx": jsonx.Unmarshal, "encoding/json": json.Unmarshal} {
		var got T
		if err := unmarshal([]byte(want), &got); err != nil || !reflect.DeepEqual(got, value) {
			t.Errorf("%s read %s as %v, %v; want %v", name, want, got, err, value)
		}
	}
}

func TestVectors(t *testing.T) {
	t.Run("Snowflake44", func(t *testing.T) { testVectors(t, types.ParseSnowflake44) })
	t.Run("Suid", func(t *testing.T) { testVectors(t, types.ParseSuid) })
	t.Run("Token", func(t *testing.T) { testVectors(t, types.ParseToken) })
	t.Run("ExtendedToken", func(t *testing.T) { testVectors(t, types.ParseExtendedToken) })
	t.Run("RONUUID", func(t *testing.T) { testVectors(t, types.ParseRONUUID) })
}

func testVectors[T types.AnyID](t *testing.T, parse func(string) (T, error)) {
	all := loadVectors[T](t)
	for _, v := range all.Valid {
		id, err := parse(v.Text)
		check(t, err)
		roundTrip(t, []T{id}, "["+quote(v.Text)+"]")
		roundTrip(t, map[T]T{id: id}, "{"+quote(v.Text)+":"+quote(v.Text)+"}")
	}
	for _, v := range all.Accepted {
		var id T
		if err := jsonx.Unmarshal([]byte(quote(v.Input)), &id); err != nil || id.String() != v.Text {
			t.Errorf("%q was read as %v, %v; want %s", v.Input, id, err, v.Text)
		}
	}
	for _, v := range all.Invalid {
		err := jsonx.Unmarshal([]byte(`{"ids":[null,`+quote(v.Input)+`]}`), new(struct{ IDs []T }))
		wantPath(t, err, "ids[1]", v.wantError())
		err = jsonx.Unmarshal([]byte(`{`+quote(v.Input)+`:1}`), new(map[T]int))
		if !errors.Is(err, v.wantError()) || !errors.As(err, new(*jsonx.PathError)) {
			t.Errorf("the key %q gave %v", v.Input, err)
		}
	}
}

func TestNumber(t *testing.T) {
	t.Run("Snowflake44", testNumber[types.Snowflake44])
	t.Run("Suid", testNumber[types.Suid])
	t.Run("Token", testNumber[types.Token])
	t.Run("ExtendedToken", testNumber[types.ExtendedToken])
}

func testNumber[T types.AnyIntegerID](t *testing.T) {
	all := loadVectors[T](t)
	for _, v := range all.Valid {
		n, err := strconv.ParseInt(v.Int, 10, 64)
		check(t, err)
		roundTrip(t, jsonx.Number[T]{ID: T(n)}, v.Int)
	}
	refused := map[string]error{"null": nil, "9223372036854775808": types.ErrRange}
	for _, input := range []string{`"1"`, `""`, "1.0", "1e3", "true", "[1]", `{"ID":1}`} {
		refused[input] = types.ErrSyntax
	}
	for _, v := range append(all.InvalidIntegers, vector{Int: "-1"}) {
		refused[v.Int] = types.ErrRange
		n, err := strconv.ParseInt(v.Int, 10, 64)
		check(t, err)
		for _, value := range []any{jsonx.Number[T]{ID: T(n)}, []T{T(n)}, map[T]int{T(n): 1}} {
			if data, err := jsonx.Marshal(value); !errors.Is(err, types.ErrRange) {
				t.Errorf("%#v was written as %s, %v", value, data, err)
			}
		}
	}
	for input, want := range refused {
		number := jsonx.Number[T]{ID: 1}
		if err := jsonx.Unmarshal([]byte(input), &number); !errors.Is(err, want) || number.ID != 1 {
			t.Errorf("%s gave %d, %v; want no change and %v", input, number.ID, err, want)
		}
	}
}

func TestGUID(t *testing.T) {
	for _, v := range loadVectors[types.Snowflake44](t).Valid {
		guid := jsonx.GUID[types.Snowflake44]{ID: types.MustParseSnowflake44(v.Text)}
		roundTrip(t, guid, quote(v.UUID))
		roundTrip(t, map[jsonx.GUID[types.Snowflake44]]int{guid: 1}, "{"+quote(v.UUID)+":1}")
	}
	for _, v := range loadVectors[types.RONUUID](t).Valid {
		roundTrip(t, jsonx.GUID[types.RONUUID]{ID: types.MustParseRONUUID(v.Text)}, quote(v.UUID))
	}
	for input, want := range map[string]error{
		`null`: nil,
		`"00000000-0000-0000-0000-0000000000A\u0042"`: nil,
		`"f47ac10b-58cc-4372-a567-0e02b2c3d479"`:      types.ErrRange,
		`"{00000000-0000-0000-0000-000000000001}"`:    types.ErrSyntax,
		`"000000000000000000000000000000000001"`:      types.ErrSyntax,
		`"1"`:                                         types.ErrSyntax,
	} {
		guid := jsonx.GUID[types.Snowflake44]{ID: 0xab}
		if err := jsonx.Unmarshal([]byte(input), &guid); !errors.Is(err, want) || guid.ID != 0xab {
			t.Errorf("%s gave %d, %v; want 171 and %v", input, guid.ID, err, want)
		}
	}
	if err := jsonx.Unmarshal([]byte(`1`), new(jsonx.GUID[types.Snowflake44])); !errors.As(err, new(*json.UnmarshalTypeError)) {
		t.Errorf("a number gave %v", err)
	}
	if data, err := jsonx.Marshal(jsonx.GUID[types.RONUUID]{ID: types.RONUUID{8: 0x80}}); !errors.Is(err, types.ErrRange) {
		t.Errorf("an invalid ID was written as %s, %v", data, err)
	}
}
