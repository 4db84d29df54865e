package types_test

import (
	"errors"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/idmint/idmint/types"
)

func TestErrorsSayWhatToChange(t *testing.T) {
	syntax, outOfRange := types.ErrSyntax, types.ErrRange
	for _, test := range []struct {
		err, class error
		want       string
	}{
		{errorOf(types.ParseSnowflake44("")), syntax, `invalid Snowflake44 "": it has no digits`},
		{errorOf(types.ParseSnowflake44("-1")), outOfRange, `invalid Snowflake44 "-1": it is negative`},
		{errorOf(types.ParseSnowflake44("2.10092E+18")), syntax, `unexpected '.' at position 2: expected the decimal digits`},
		{errorOf(types.ParseSnowflake44("9223372036854775808")), outOfRange, "more than 63 bits"},
		{errorOf(types.ParseSnowflake44("1\xff")), syntax, "unexpected byte 0xff at position 2"},
		{errorOf(types.MinSnowflake44(at("1899-12-31T00:00:00Z"))), outOfRange, `"1899-12-31T00:00:00Z": the time must be from 1900-01-01T00:00:00Z to 2457-06-22T06:20:44.415Z`},

		{errorOf(types.ParseToken("ExampleTenant")), outOfRange, `invalid Token "ExampleTenant": it needs 14 places, and there are 12: shorten it, or use fewer capitals`},
		{new(types.Token).Scan("Open"), syntax, "the stored integer, as a bigint column holds it, and not the ID's text"},
		{errorOf(types.ParseToken("admin")), syntax, `write "Admin"`},
		{errorOf(types.ParseToken("übung")), syntax, `write "Übung"`},
		{errorOf(types.ParseToken("HALLO_WELT")), syntax, `it is the raw form of a name: write "HalloWelt"`},
		{errorOf(types.ParseToken("in_progress")), syntax, `write "InProgress"`},
		{errorOf(types.ParseToken("example_tenant")), syntax, `"ExampleTenant" would need more than 12 places`},
		{errorOf(types.ParseToken("_HALLO_")), syntax, "does not end in an underscore"},
		{errorOf(types.ParseToken("Utf8")), syntax, "ExtendedToken also has digits and punctuation"},
		{errorOf(types.ParseToken("Äbcé")), syntax, `unexpected 'é' at position 4`},
		{errorOf(types.ParseRawToken("Hallo")), syntax, `unexpected 'a' at position 2: a raw form has only A-Z`},
		{errorOf(types.ParseRawToken("HALLO________")), outOfRange, "it needs 13 places"},
		{errorOf(types.FromInt64[types.Token](1 << 60)), outOfRange, "it has code page 1, and only 0 is defined"},

		{errorOf(types.ParseExtendedToken("123456789012")), outOfRange, `invalid ExtendedToken "123456789012": it needs 13 places`},
		{errorOf(types.ParseExtendedToken("A_B")), syntax, `the marks #+,.?()-&@:'\/=*!][%^`},
		{errorOf(types.FromInt64[types.ExtendedToken](31)), outOfRange, "no name encodes to it"},
		{new(types.ExtendedToken).UnmarshalJSON([]byte("123")), syntax, "jsonx.Number"},

		{errorOf(types.ParseSuid("80000000000")), outOfRange, `invalid Suid "80000000000": it needs more than 53 bits`},
		{errorOf(types.ParseSuid("Suid:")), syntax, "it has no digits"},
		{new(types.Suid).UnmarshalJSON([]byte("123")), syntax, "jsonx.Number"},
		{new(types.Suid).UnmarshalJSON([]byte("123")), syntax, `no ",string" tag`},
		{new(types.Suid).UnmarshalJSON([]byte("1z4")), syntax, `no ",string" tag`},
		{new(types.Suid).UnmarshalJSON([]byte("true")), syntax, "it must be a JSON string"},
		{new(types.Suid).Scan(1.5), syntax, "cannot scan a float64: the column must be bigint"},
		{new(types.Suid).Scan("1z4"), syntax, "expected the decimal digits"},
		{new(types.Suid).UnmarshalBinary([]byte{1}), syntax, "the binary form has 8 bytes, not 1"},

		{errorOf(types.ParseRONUUID("1CQAn replica")), syntax, "a URL turns + into a space: escape it as %2B, or use dashed hex"},
		{errorOf(types.ParseRONUUID("a/LED")), syntax, "a variety is one of 0-9 and A-F"},
		{errorOf(types.ParseRONUUID("AB/LED")), syntax, "a variety is one digit"},
		{errorOf(types.ParseRONUUID("a$b$c")), syntax, "one separator"},
		{errorOf(types.ParseRONUUID("Description")), outOfRange, `invalid RONUUID "Description": a word has at most 10 digits`},
		{errorOf(types.ParseRONUUID("f47ac10b-58cc-4372-a567-0e02b2c3d479")), outOfRange, "a UUID of another variant"},
		{errorOf(types.RONUUIDFromName(types.RONPlainName, "user10", "")), outOfRange, "end it in another digit, or pad it on the left"},
		{new(types.RONUUID).Scan([]byte("1CQAneD+replica1")), syntax, "store dashed hex"},
		{errorOf(types.MustParseRONUUID("lww").Time()), outOfRange, "it is a name, not an event"},
		{errorOf(types.MustParseRONUUID("~+X").Time()), outOfRange, `"never"`},
	} {
		if !errors.Is(test.err, test.class) || !strings.Contains(test.err.Error(), test.want) {
			t.Errorf("got %v\nwant %q, holding: %s", test.err, test.class, test.want)
		}
	}
}

func TestSuggestedNamesAreTokens(t *testing.T) {
	for _, input := range append(seedTexts("token"), "ßa", ".net", "a.b", "A._B", "a_ß", "a__b", "o\u0308l", "exampleTenant", "EXAMPLE_TENANT") {
		if _, err := types.ParseToken(input); err != nil {
			if _, advice, ok := strings.Cut(err.Error(), `: write "`); ok {
				wantError(t, "the advice for "+input, errorOf(types.ParseToken(strings.TrimSuffix(advice, `"`))), nil)
			}
		}
	}
}

func TestErrorsQuoteOnlyTheStartOfLongInput(t *testing.T) {
	for _, long := range []string{strings.Repeat("1", 1<<20), "A" + strings.Repeat("ä", 1000)} {
		errs := []error{errorOf(types.ParseRawToken(long)), errorOf(types.ParseRawExtendedToken(long)), errorOf(types.ParseRONWord(long))}
		for _, id := range []decoder{new(types.Snowflake44), new(types.Token), new(types.ExtendedToken), new(types.Suid), new(types.RONUUID)} {
			errs = append(errs, id.UnmarshalText([]byte(long)), id.UnmarshalJSON([]byte(`"`+long+`"`)), id.UnmarshalJSON([]byte(long)),
				id.UnmarshalBinary([]byte(long)), id.UnmarshalParam(long), id.Scan(long))
		}
		for _, err := range errs {
			var detail *types.Error
			if !errors.As(err, &detail) || !errors.Is(err, types.ErrSyntax) {
				t.Fatalf("got %v, want ErrSyntax", err)
			}
			start, cut := strings.CutSuffix(detail.Input, "...")
			if !cut || len(start) > maxTextBytes || !strings.HasPrefix(long, start) || !utf8.ValidString(start) || len(err.Error()) > 300 {
				t.Errorf("the error is %.400s", err)
			}
		}
	}
}

func TestErrorsEscapeControlCharacters(t *testing.T) {
	if text := errorOf(types.ParseToken("A\n\x1b[2J")).Error(); strings.ContainsAny(text, "\n\x1b") {
		t.Errorf("the error is %q", text)
	}
}
