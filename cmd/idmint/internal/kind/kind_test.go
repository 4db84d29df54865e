package kind_test

import (
	"log/slog"
	"slices"
	"strings"
	"testing"

	"github.com/idmint/idmint/cmd/idmint/internal/kind"
)

func TestLookupKnowsNamesAndGoTypesInAnyCase(t *testing.T) {
	for name, want := range map[string]*kind.Kind{
		"snowflake44": kind.Snowflake44, "Token": kind.Token, "SUID": kind.Suid,
		"extended-token": kind.ExtendedToken, "ExtendedToken": kind.ExtendedToken,
		"ron": kind.RON, "RONUUID": kind.RON,
	} {
		got, err := kind.Lookup(name)
		if err != nil {
			t.Error(err)
		} else if got != want {
			t.Errorf("%s is %s, want %s", name, got.Name, want.Name)
		}
	}
}

func TestLookupDoesNotGuess(t *testing.T) {
	for _, name := range []string{"", "snowflake", "uuid"} {
		if got, err := kind.Lookup(name); err == nil {
			t.Errorf("%q is taken for %s", name, got.Name)
		}
	}
}

func TestTextAndStoredValueGiveTheSameFullRow(t *testing.T) {
	for _, c := range []struct {
		kind         *kind.Kind
		text, stored string
	}{
		{kind.Snowflake44, "524288", "524288"},
		{kind.Token, "Admin", "14988417"},
		{kind.ExtendedToken, "Utf8", "3119765"},
		{kind.Suid, "123", "1091"},
		{kind.RON, "lww", "0c3bec00-0000-0000-0000-000000000000"},
		{kind.RON, "lww", "{0C3BEC00-0000-0000-0000-000000000000}"},
		{kind.RON, "lww", "0c3bec00000000000000000000000000"},
	} {
		t.Run(c.stored, func(t *testing.T) {
			fromText, err := c.kind.Read("", c.text, false)
			if err != nil {
				t.Fatal(err)
			}
			fromStored, err := c.kind.Read("", c.stored, true)
			if err != nil {
				t.Fatal(err)
			}
			if !slices.EqualFunc(fromText, fromStored, slog.Attr.Equal) {
				t.Errorf("the text gives %v, and the stored value %v", fromText, fromStored)
			}
		})
	}
}

func TestStoredRONMustBeOneOfItsUUIDs(t *testing.T) {
	for why, stored := range map[string]string{
		"text":            "lww",
		"digits":          "12345",
		"stray ends":      "x0c3bec00-0000-0000-0000-000000000000y",
		"another variant": "f47ac10b-58cc-4372-a567-0e02b2c3d479",
	} {
		if row, err := kind.RON.Read("", stored, true); err == nil {
			t.Errorf("%s: %s is read as %v", why, stored, row)
		}
	}
}

func TestErrorQuotesOnlyTheStartOfALongStoredRON(t *testing.T) {
	want := `invalid RONUUID "` + strings.Repeat("a", 64) + `...": the stored value is a UUID in hex`
	if _, err := kind.RON.Read("", strings.Repeat("a", 1000), true); err == nil || err.Error() != want {
		t.Errorf("error = %v, want %s", err, want)
	}
}
