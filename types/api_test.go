package types_test

import (
	"database/sql"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

var idTypes = []reflect.Type{
	reflect.TypeFor[types.Snowflake44](), reflect.TypeFor[types.Token](), reflect.TypeFor[types.ExtendedToken](),
	reflect.TypeFor[types.Suid](), reflect.TypeFor[types.RONUUID](),
	reflect.TypeFor[testids.UserID](), reflect.TypeFor[testids.LinkID](), reflect.TypeFor[testids.EventID](),
	reflect.TypeFor[testids.OrderID](), reflect.TypeFor[testids.Status](), reflect.TypeFor[testids.SubjectID](),
}

// signatures returns each method's type, with T for the ID's.
func signatures(receiver, id reflect.Type) map[string]string {
	found := map[string]string{}
	for i := range receiver.NumMethod() {
		found[receiver.Method(i).Name] = strings.ReplaceAll(receiver.Method(i).Type.String(), id.String(), "T")
	}
	return found
}

func TestTheTypesShareTheirMethods(t *testing.T) {
	readers := map[string]string{
		"String":         "func(T) string",
		"IsZero":         "func(T) bool",
		"IsValid":        "func(T) bool",
		"Compare":        "func(T, T) int",
		"Value":          "func(T) (driver.Value, error)",
		"MarshalJSON":    "func(T) ([]uint8, error)",
		"MarshalYAML":    "func(T) ([]uint8, error)",
		"MarshalGQL":     "func(T, io.Writer)",
		"MarshalText":    "func(T) ([]uint8, error)",
		"MarshalBinary":  "func(T) ([]uint8, error)",
		"AppendText":     "func(T, []uint8) ([]uint8, error)",
		"AppendBinary":   "func(T, []uint8) ([]uint8, error)",
		"IDFormat":       "func(T) idtype.Handle",
		"CreateClauses":  "func(T, *schema.Field) []clause.Interface",
		"GormDataType":   "func(T) string",
		"GormDBDataType": "func(T, *gorm.DB, *schema.Field) string",
	}
	writers := map[string]string{
		"Scan":            "func(*T, interface {}) error",
		"UnmarshalJSON":   "func(*T, []uint8) error",
		"UnmarshalText":   "func(*T, []uint8) error",
		"UnmarshalBinary": "func(*T, []uint8) error",
		"UnmarshalTOML":   "func(*T, interface {}) error",
		"UnmarshalYAML":   "func(*T, context.Context, func(interface {}) error) error",
		"UnmarshalParam":  "func(*T, string) error",

		"Bind":                  "func(*T, string) error",
		"Receiver":              "func(*T) reflect.Value",
		"ScanRedis":             "func(*T, string) error",
		"UnmarshalGQL":          "func(*T, interface {}) error",
		"UnmarshalMapstructure": "func(*T, interface {}) error",
		"UnmarshalMsgpack":      "func(*T, []uint8) error",
	}
	for _, id := range idTypes {
		onValue, onPointer := signatures(id, id), signatures(reflect.PointerTo(id), id)
		for name, want := range readers {
			equal(t, id.Name()+"."+name, onValue[name], want)
		}
		for name := range onValue {
			delete(onPointer, name)
		}
		if !reflect.DeepEqual(onPointer, writers) {
			t.Errorf("%s has pointer receivers on %v, want %v", id.Name(), onPointer, writers)
		}
		// GORM takes a struct for a model.
		equal(t, id.Name()+" is a struct", id.Kind() == reflect.Struct, false)
	}
}

func TestZeroIsStoredAndNotNull(t *testing.T) {
	for _, value := range []any{must(types.Snowflake44(0).Value()), must(types.Token(0).Value()), must(types.ExtendedToken(0).Value()), must(types.Suid(0).Value())} {
		equal(t, "Value", value, any(int64(0)))
	}
	equal[any](t, "Value", must(types.RONUUID{}.Value()), "00000000-0000-0000-0000-000000000000")
}

func TestFromInt64TakesOnlyTypesStoredAsABigint(t *testing.T) {
	equal(t, "a typed ID", must(types.FromInt64[testids.LinkID](2020)).String(), "lnk_1z4")
	equal(t, "a masked ID", must(types.FromInt64[maskedID](hidden)), hiddenText)
	equal(t, "an enum", must(types.FromInt64[testids.Status](464399)), testids.StatusOpen)
	wantError(t, "a Suid of 54 bits", errorOf(types.FromInt64[testids.LinkID](1<<53)), types.ErrRange)
	wantError(t, "a negative masked ID", errorOf(types.FromInt64[maskedID](-1)), types.ErrRange)
	wantMessage(t, errorOf(types.FromInt64[types.RONUUID](1)), "RONUUID", "bigint")
	wantMessage(t, errorOf(types.FromInt64[testids.SubjectID](1)), "OneOf", "bigint")
}

func TestNullableIDs(t *testing.T) {
	var id sql.Null[types.Suid]
	wantError(t, "Scan", id.Scan([]byte("1091")), nil)
	equal(t, "the scanned ID", id, sql.Null[types.Suid]{V: types.MustParseSuid("123"), Valid: true})
	equal[any](t, "Value", must(id.Value()), int64(1091))
	wantError(t, "Scan of NULL", id.Scan(nil), nil)
	equal(t, "Value of NULL", must(id.Value()), nil)
}

func TestScanRefusesOtherTypes(t *testing.T) {
	for _, codec := range codecs {
		for _, src := range []any{1.0, float32(1), true, time.Time{}, 1, int32(1), [16]byte{}, struct{}{}, (*string)(nil), []byte(nil)} {
			codec.checkScan(t, src)
		}
	}
}

func TestScanKeepsNoReferenceToItsInput(t *testing.T) {
	buffer := []byte("12x") // a driver reuses its buffer for the next row
	err := new(types.Suid).Scan(buffer)
	before := err.Error()
	clear(buffer)
	equal(t, "the error", err.Error(), before)
}

func TestMustPanicsWithTheError(t *testing.T) {
	for name, call := range map[string]func(){
		"Snowflake44":   func() { types.MustParseSnowflake44(" ") },
		"Token":         func() { types.MustParseToken(" ") },
		"ExtendedToken": func() { types.MustParseExtendedToken(" ") },
		"Suid":          func() { types.MustParseSuid(" ") },
		"RONUUID":       func() { types.MustParseRONUUID(" ") },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				var detail *types.Error
				if err, _ := recover().(error); !errors.As(err, &detail) || detail.Type != name || detail.Input != " " {
					t.Errorf("the panic holds %v", err)
				}
			}()
			call()
		})
	}
}

func TestInvalidValuesShowThemselves(t *testing.T) {
	ron := types.RONUUID{8: 0x80}
	for _, test := range [][2]string{
		{types.Token(-1).String(), "Token(-1)"},
		{types.Token(-1).Raw(), "Token(-1)"},
		{types.ExtendedToken(31).Raw(), "ExtendedToken(31)"},
		{types.Suid(1 << 53).Base32(), "Suid(9007199254740992)"},
		{ron.String(), "RONUUID(00000000-0000-0000-8000-000000000000)"},
		{ron.Padded(), ron.String()},
		{types.RONWord(1 << 60).String(), "RONWord(1152921504606846976)"},
		{types.RONWord(1 << 60).Padded(), "RONWord(1152921504606846976)"},
	} {
		equal(t, "the text", test[0], test[1])
	}
}

func TestGoSyntaxShowsTheText(t *testing.T) {
	for id, want := range map[any]string{
		types.MustParseToken("Open"):    `types.MustParse[types.Token]("Open")`,
		types.MustParseRONUUID("C/USD"): `types.MustParse[types.RONUUID]("C/USD")`,
		testids.LinkID(2020):            `types.MustParse[types.SuidOf[Link]]("lnk_1z4")`,
		testids.LinkID(0):               `types.SuidOf[Link](0)`,
		testids.BadPrefixID(7):          `types.Snowflake44Of[BadPrefix](7)`,
		types.Token(-1):                 `types.Token(-1)`,
		types.RONUUID{8: 0x80}:          fmt.Sprintf("types.RONUUID(%#v)", []byte{8: 0x80, 15: 0}),
		maskedID(hiddenText):            `"` + hiddenText + `"`,
		(*types.Suid)(nil):              `<nil>`,
	} {
		equal(t, "%#v", fmt.Sprintf("%#v", id), want)
	}
}

func TestCodePage(t *testing.T) {
	for page := range 8 {
		n := int64(page)<<60 | 1
		equal(t, "Token.CodePage", types.Token(n).CodePage(), page)
		equal(t, "ExtendedToken.CodePage", types.ExtendedToken(n).CodePage(), page)
		equal(t, "Places", types.Token(n).Places(), 1)
		equal(t, "FromInt64[Token] succeeds", errorOf(types.FromInt64[types.Token](n)) == nil, page == 0)
		equal(t, "FromInt64[ExtendedToken] succeeds", errorOf(types.FromInt64[types.ExtendedToken](n)) == nil, page == 0)
	}
}
