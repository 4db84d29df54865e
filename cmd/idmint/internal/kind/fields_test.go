package kind

import (
	"testing"

	"github.com/idmint/idmint/types"
)

func TestRONMeaningDependsOnVersionAndVariety(t *testing.T) {
	for text, want := range map[string]string{
		"lww":   "plain or scoped name",
		"A/LED": "IATA airport",
		"F/DE":  "ISO 3166 country",
		"2/x":   "<nil>", // not a listed variety
		"3/1%2": "decimal index",
		"4/1%2": "SHA-2",
		"7/1%2": "SHA-3 Merkle",
		"8/1%2": "random",
		"B/1%2": "random",
		"C/1%2": "key fingerprint",
		"1+X":   "calendar clock, trie-forked",
		"5/1+X": "logical clock, crypto-forked",
		"A/1-X": "epoch clock, record-forked",
		"F/1+X": "undefined clock, application-assigned",
	} {
		if got := ronMeaning(types.MustParseRONUUID(text)).String(); got != want {
			t.Errorf("%s means %v, want %v", text, got, want)
		}
	}
}
