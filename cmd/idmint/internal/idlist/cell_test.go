package idlist_test

import (
	"testing"

	"github.com/idmint/idmint/cmd/idmint/internal/idlist"
)

func TestTrimRemovesWhatCannotBeSeenFromBothEnds(t *testing.T) {
	for text, want := range map[string]string{
		" \t1z4 ":         "1z4",
		"\u00a01z4\u200b": "1z4",
		"\ufeff1z4\x1a":   "1z4",
		" 1 z4 ":          "1 z4",
	} {
		if got := idlist.Trim(text); got != want {
			t.Errorf("Trim(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestUnquoteRemovesOnePair(t *testing.T) {
	for text, want := range map[string]string{
		`"1z4"`: "1z4", `'1z4'`: "1z4", "`1z4`": "1z4", `“1z4”`: "1z4", `„1z4“`: "1z4", `« 1z4 »`: "1z4",
		`="123"`:  "123",
		`""`:      "",
		`"'1z4'"`: "'1z4'",
	} {
		if got := idlist.Unquote(text); got != want {
			t.Errorf("Unquote(%s) = %s, want %s", text, got, want)
		}
	}
}

func TestUnquoteKeepsQuotesThatAreNotAPair(t *testing.T) {
	for _, text := range []string{`1z4`, `"1z4`, `1z4'`, `"1z4'`, `'`} {
		if got := idlist.Unquote(text); got != text {
			t.Errorf("Unquote(%s) = %s, want no change", text, got)
		}
	}
}

func TestNumbersWithExponents(t *testing.T) {
	for _, c := range []struct {
		text                    string
		scientific, spreadsheet bool
	}{
		{"2.10092E+18", true, true},
		{"2,10092E+18", true, true},
		{"2E+11", true, true},
		{"2E+10", true, false}, // short enough to be shown in full
		{"2E+19", true, false}, // longer than any ID
		{"1e18", true, false},  // also a suid
		{"2100917226765523696", false, false},
		{"2E+replica", false, false},
	} {
		if got := idlist.IsScientific(c.text); got != c.scientific {
			t.Errorf("IsScientific(%q) = %t", c.text, got)
		}
		if got := idlist.IsSpreadsheetNumber(c.text); got != c.spreadsheet {
			t.Errorf("IsSpreadsheetNumber(%q) = %t", c.text, got)
		}
	}
}
