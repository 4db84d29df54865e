package kind

import (
	"testing"

	"github.com/idmint/idmint/cmd/idmint/internal/table"
	"github.com/idmint/idmint/types"
)

func TestRONMeaningDependsOnVersionAndVariety(t *testing.T) {
	for text, want := range map[string]table.Cell{
		"lww":   table.Text("plain or scoped name"),
		"A/LED": table.Text("IATA airport"),
		"F/DE":  table.Text("ISO 3166 country"),
		"2/x":   {}, // not a listed variety
		"3/1%2": table.Text("decimal index"),
		"4/1%2": table.Text("SHA-2"),
		"7/1%2": table.Text("SHA-3 Merkle"),
		"8/1%2": table.Text("random"),
		"B/1%2": table.Text("random"),
		"C/1%2": table.Text("key fingerprint"),
		"1+X":   table.Text("calendar clock, trie-forked"),
		"5/1+X": table.Text("logical clock, crypto-forked"),
		"A/1-X": table.Text("epoch clock, record-forked"),
		"F/1+X": table.Text("undefined clock, application-assigned"),
	} {
		if got := ronMeaning(types.MustParseRONUUID(text)); got != want {
			t.Errorf("%s means %v, want %v", text, got, want)
		}
	}
}
