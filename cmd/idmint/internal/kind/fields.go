package kind

import (
	"github.com/idmint/idmint/cmd/idmint/internal/table"
	"github.com/idmint/idmint/types"
)

// Every kind's columns start with text and stored, and its fields fill the rest.

var snowflake44Columns = []table.Column{
	{Name: "text", Width: 19}, {Name: "stored", Width: 19}, {Name: "time", Width: 24}, {Name: "random", Width: 6}, {Name: "guid"},
}

func snowflake44Fields(id types.Snowflake44) table.Row {
	return table.Row{table.Time(id.Time()), table.Number(id.Random()), table.Text(id.UUID().String())}
}

var tokenColumns = []table.Column{
	{Name: "text", Width: 12}, {Name: "stored", Width: 19}, {Name: "raw", Width: 12}, {Name: "places", Width: 6}, {Name: "code_page"},
}

func tokenFields[T interface {
	Raw() string
	Places() int
	CodePage() int
}](id T) table.Row {
	return table.Row{table.Text(id.Raw()), table.Number(id.Places()), table.Number(id.CodePage())}
}

var suidColumns = []table.Column{
	{Name: "text", Width: 11}, {Name: "stored", Width: 16}, {Name: "base32", Width: 11},
	{Name: "block", Width: 13}, {Name: "id", Width: 3}, {Name: "shard", Width: 5}, {Name: "is_block"},
}

func suidFields(id types.Suid) table.Row {
	return table.Row{table.Text(id.Base32()), table.Number(id.Block()), table.Number(id.ID()), table.Number(id.Shard()), table.Bool(id.IsBlock())}
}

var ronColumns = []table.Column{
	{Name: "text", Width: 23}, {Name: "stored", Width: 36}, {Name: "time", Width: 24}, {Name: "sequence", Width: 8},
	{Name: "version", Width: 7}, {Name: "variety", Width: 7}, {Name: "value", Width: 10}, {Name: "origin", Width: 10}, {Name: "meaning"},
}

func ronFields(id types.RONUUID) table.Row {
	var madeAt, sequence table.Cell
	if t, err := id.Time(); err == nil {
		madeAt = table.Time(t)
	}
	if n, err := id.Sequence(); err == nil {
		sequence = table.Number(n)
	}
	return table.Row{
		madeAt, sequence, table.Text(id.Version().String()), table.Number(int(id.Variety())),
		table.Text(id.ValueWord().String()), table.Text(id.OriginWord().String()), ronMeaning(id),
	}
}

var (
	ronNames = map[types.RONVariety]string{
		types.RONPlainName: "plain or scoped name",
		types.RONISBN:      "ISBN",
		types.RONEAN13:     "EAN-13",
		types.RONSIUnit:    "SI unit",
		types.RONZipCode:   "zip code",
		types.RONAirport:   "IATA airport",
		types.RONTicker:    "ticker",
		types.RONCurrency:  "ISO 4217 currency",
		types.RONDNSName:   "DNS name",
		types.RONPhone:     "E.164 phone number",
		types.RONCountry:   "ISO 3166 country",
	}
	ronHashes = map[types.RONVariety]string{
		types.RONSHA2:       "SHA-2",
		types.RONSHA3:       "SHA-3",
		types.RONSHA2Merkle: "SHA-2 Merkle",
		types.RONSHA3Merkle: "SHA-3 Merkle",
	}
	ronClocks  = [...]string{"calendar", "logical", "epoch", "undefined"}
	ronSchemes = [...]string{"trie-forked", "crypto-forked", "record-forked", "application-assigned"}
)

// ronMeaning says what the variety stands for in the ID's version.
func ronMeaning(id types.RONUUID) table.Cell {
	switch variety := id.Variety(); {
	case id.Version() == types.RONName && ronNames[variety] == "":
		return table.Cell{}
	case id.Version() == types.RONName:
		return table.Text(ronNames[variety])
	case id.Version() != types.RONNumber:
		return table.Text(ronClocks[variety.Clock()>>2] + " clock, " + ronSchemes[variety.Scheme()])
	case variety >= types.RONFingerprint:
		return table.Text("key fingerprint")
	case variety >= types.RONRandom:
		return table.Text("random")
	case variety >= types.RONSHA2:
		return table.Text(ronHashes[variety])
	}
	return table.Text("decimal index")
}
