package types_test

import (
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"reflect"
	"strings"
	"testing"

	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

// The module ecosystem tests the hooks through their libraries. These tests have the
// inputs that no library sends, and the rules that all hooks share.

type readingHooks interface {
	Bind(string) error
	Receiver() reflect.Value
	ScanRedis(string) error
	UnmarshalGQL(any) error
	UnmarshalMapstructure(any) error
	UnmarshalMsgpack([]byte) error
	UnmarshalTOML(any) error
}

func msgpackStr(text string) []byte { return append([]byte{0xd9, byte(len(text))}, text...) }

var textHooks = map[string]func(readingHooks, string) error{
	"Bind":      readingHooks.Bind,
	"ScanRedis": readingHooks.ScanRedis,
	"Receiver": func(id readingHooks, text string) error {
		return id.Receiver().Addr().Interface().(encoding.TextUnmarshaler).UnmarshalText([]byte(text))
	},
	"UnmarshalGQL":          func(id readingHooks, text string) error { return id.UnmarshalGQL(text) },
	"UnmarshalMapstructure": func(id readingHooks, text string) error { return id.UnmarshalMapstructure(text) },
	"UnmarshalMsgpack":      func(id readingHooks, text string) error { return id.UnmarshalMsgpack(msgpackStr(text)) },
	"UnmarshalTOML":         func(id readingHooks, text string) error { return id.UnmarshalTOML(text) },
}

func TestHooksReadTheTextAndKeepTheIDOnAnError(t *testing.T) {
	for _, want := range []fmt.Stringer{
		types.Snowflake44(12345678), types.MustParseToken("InReview"), types.MustParseExtendedToken("404"),
		types.MustParseSuid("123"), types.MustParseRONUUID("1CQAneD+1replica"),
		testids.UserID(1234), testids.LinkID(1091), testids.EventID(types.MustParseRONUUID("1e5")),
		masked[testids.Order](hidden), testids.BareID(7), testids.StatusInReview, testids.SubjectID("lnk_123"),
	} {
		for name, read := range textHooks {
			id, what := reflect.New(reflect.TypeOf(want)), fmt.Sprintf("%T.%s", want, name)
			wantError(t, what, read(id.Interface().(readingHooks), want.String()), nil)
			for _, wrong := range []string{"no ID at all", "xy_ 1234", "sixteen {bytes}."} {
				wantError(t, what+" of "+wrong, read(id.Interface().(readingHooks), wrong), types.ErrSyntax)
			}
			equal[any](t, what, id.Elem().Interface(), want)
		}
	}
}

func TestNoHookTakesOrShowsAMaskedInteger(t *testing.T) {
	const stored int64 = 2100917226765523696
	digits, binary := fmt.Sprint(stored), must(types.Snowflake44(stored).MarshalBinary())
	for _, id := range []readingHooks{new(testids.OrderID), new(testids.NoMaskID)} {
		errs := []error{id.UnmarshalMsgpack(append([]byte{0xd3}, binary...)), id.UnmarshalMsgpack(append([]byte{0xc4, 8}, binary...))}
		for _, read := range textHooks {
			errs = append(errs, read(id, digits), read(id, "ord_"+digits), read(id, string(binary)))
		}
		for _, value := range []any{123, stored, uint64(stored), 123.0, json.Number(digits), binary, types.Snowflake44(stored), testids.UserID(stored)} {
			errs = append(errs, id.UnmarshalGQL(value), id.UnmarshalMapstructure(value), id.UnmarshalTOML(value))
		}
		for i, err := range errs {
			if err == nil || strings.Contains(err.Error(), digits) {
				t.Errorf("input %d gave %T the error %v", i, id, err)
			}
		}
	}

	masked, converted := masked[testids.Order](stored), testids.OrderID(digits)
	var written strings.Builder
	masked.MarshalGQL(&written)
	converted.MarshalGQL(&written)
	err := new(types.Snowflake44).UnmarshalMapstructure(masked)
	wantError(t, "a masked ID read as a Snowflake44", err, types.ErrSyntax)
	if shown := fmt.Sprint(&written, masked.ValidatorValue(), converted.ValidatorValue(), err); strings.Contains(shown, digits) {
		t.Errorf("the hooks show %s", shown)
	}
}

func TestMapstructureRefusesWhatIsNotExactlyThisID(t *testing.T) {
	for _, test := range []struct {
		into  readingHooks
		value any
		want  error
	}{
		{new(types.Snowflake44), float64(1 << 53), types.ErrSyntax},
		{new(types.Snowflake44), 1.5, types.ErrSyntax},
		{new(types.Snowflake44), true, types.ErrSyntax},
		{new(types.Snowflake44), -1, types.ErrRange},
		{new(types.Snowflake44), uint64(1 << 63), types.ErrRange},
		{new(types.Snowflake44), 123, nil},
		{new(types.Suid), 123, types.ErrSyntax},
		{new(types.Suid), 123.0, types.ErrSyntax},
		{new(types.Suid), json.Number("123"), types.ErrSyntax},
		{new(types.ExtendedToken), 404, types.ErrSyntax},
		{new(testids.Status), 464399, types.ErrSyntax},
		{new(types.Suid), types.Snowflake44(1091), types.ErrSyntax},
		{new(types.RONUUID), 123, types.ErrSyntax},
		{new(types.RONUUID), make([]byte, 17), types.ErrSyntax},
		{new(types.RONUUID), [16]byte{8: 0x80}, types.ErrRange},
		{new(testids.UserID), 1, types.ErrSyntax},
		{new(testids.UserID), testids.TeamID(1), types.ErrSyntax},
		{new(testids.EventID), [16]byte{}, types.ErrSyntax},
		{new(testids.Status), "Reopened", types.ErrRange},
		{new(testids.Status), types.MustParseToken("Reopened"), types.ErrSyntax},
		{new(types.Suid), nil, nil},
		{new(types.Suid), (*string)(nil), nil},
	} {
		wantError(t, fmt.Sprintf("the %T %v into %T", test.value, test.value, test.into), test.into.UnmarshalMapstructure(test.value), test.want)
	}
	for _, value := range []any{1, "1"} {
		if new(testids.BadPrefixID).UnmarshalMapstructure(value) == nil {
			t.Errorf("a type with a bad prefix read the %T %[1]v", value)
		}
	}
}

func TestParameterHooksRefuseATextThatMayBeEscaped(t *testing.T) {
	for _, escaped := range []string{"C%2FUSD", "1CQAneD%2Bab", "4%255", "4%35"} {
		wantError(t, escaped, new(types.RONUUID).UnmarshalParam(escaped), types.ErrSyntax)
		wantError(t, escaped, new(testids.EventID).Bind("evt_"+escaped), types.ErrSyntax)
		wantError(t, escaped, new(testids.SubjectID).UnmarshalParam("evt_"+escaped), types.ErrSyntax)
		wantError(t, escaped+" in a document", new(types.RONUUID).UnmarshalText([]byte(escaped)), nil)
	}
	wantError(t, "an escaped ExtendedToken", new(types.ExtendedToken).UnmarshalParam("C%2B"), types.ErrSyntax)
	for _, text := range []string{"C/USD", "4%5", "4%FF", "8/abcdefghij%2Babcdefgh", dashedHex} {
		var id types.RONUUID
		wantError(t, text, id.UnmarshalParam(text), nil)
		equal(t, text, id, types.MustParseRONUUID(text))
	}
}

func TestMsgpackHeaders(t *testing.T) {
	const binary = "\x00\x00\x00\x00\x00\x00\x04\x43"
	for _, data := range []string{
		"\xa3123", "\xd9\x03123", "\xda\x00\x03123", "\xdb\x00\x00\x00\x03123",
		"\xc4\x08" + binary, "\xc5\x00\x08" + binary, "\xc6\x00\x00\x00\x08" + binary, "\xa8" + binary,
	} {
		var id types.Suid
		wantError(t, fmt.Sprintf("%q", data), id.UnmarshalMsgpack([]byte(data)), nil)
		for length := range len(data) {
			wantError(t, fmt.Sprintf("%q", data[:length]), id.UnmarshalMsgpack([]byte(data[:length])), types.ErrSyntax)
		}
		wantError(t, "a byte too many", id.UnmarshalMsgpack([]byte(data+"4")), types.ErrSyntax)
		equal(t, fmt.Sprintf("%q", data), id.String(), "123")
	}
	wantError(t, "text in a bin", new(types.Suid).UnmarshalMsgpack([]byte("\xc4\x03123")), types.ErrSyntax)
	wantError(t, "an integer", new(types.Suid).UnmarshalMsgpack([]byte{123}), types.ErrSyntax)
}

func TestScanRedisReadsPrintableBinaryForms(t *testing.T) {
	for _, binary := range []string{" abcdefg", ",1234567"} {
		var id types.Snowflake44
		wantError(t, binary, id.ScanRedis(binary), nil)
		equal(t, "the binary form", string(must(id.MarshalBinary())), binary)
	}
	equal(t, "the first year that can pass for text", types.Snowflake44('-'<<56).Time().Year(), 2095)
	wantError(t, "another entity's ID of 8 bytes", new(testids.UserID).ScanRedis("team_123"), types.ErrSyntax)
}

func TestStorageHooksOfAnEnumTakeANewerMember(t *testing.T) {
	newer := testids.Status(types.MustParseToken("Reopened"))
	binary := must(newer.MarshalBinary())
	var fromRedis, fromMsgpack testids.Status
	wantError(t, "reading", errors.Join(fromRedis.ScanRedis(string(binary)), fromMsgpack.UnmarshalMsgpack(append([]byte{0xc4, 8}, binary...))), nil)
	equal(t, "what was read", [2]testids.Status{fromRedis, fromMsgpack}, [2]testids.Status{newer, newer})
}

func TestWritingHooks(t *testing.T) {
	var written strings.Builder
	types.MustParseExtendedToken(`Ä\`).MarshalGQL(&written)
	types.Token(-1).MarshalGQL(&written)
	equal(t, "MarshalGQL", written.String(), `"Ä\\""Token(-1)"`)

	equal[any](t, "ValidatorValue of an invalid ID", types.Token(-1).ValidatorValue(), "")
	equal[any](t, "ValidatorValue of zero", testids.UserID(0).ValidatorValue(), "")

	equal[any](t, "ValidatorValue of a Suid", types.MustParseSuid("123").ValidatorValue(), "123")

	values := url.Values{}
	wantError(t, "EncodeValues", errors.Join(types.MustParseRONUUID("lww").EncodeValues("id", &values), types.RONUUID{}.EncodeValues("id", &values)), nil)
	wantError(t, "EncodeValues of an invalid ID", types.RONUUID{8: 0x80}.EncodeValues("id", &values), types.ErrRange)
	equal(t, "the query", values.Encode(), "id=lww&id=")
}
