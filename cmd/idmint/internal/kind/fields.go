package kind

import (
	"cmp"
	"log/slog"
	"time"

	"github.com/idmint/idmint/types"
)

// Time returns the field "time", in RFC 3339 and UTC, to the millisecond unless t is finer.
func Time(t time.Time) slog.Attr {
	if t.Nanosecond()%1e6 != 0 {
		return slog.String("time", t.UTC().Format(time.RFC3339Nano))
	}
	return slog.String("time", t.UTC().Format("2006-01-02T15:04:05.000Z"))
}

func snowflake44Fields(id types.Snowflake44) Row {
	return Row{Time(id.Time()), slog.Any("random", id.Random()), slog.String("guid", id.UUID().String())}
}

func tokenFields[T interface {
	Raw() string
	Places() int
	CodePage() int
}](id T) Row {
	return Row{slog.String("raw", id.Raw()), slog.Int("places", id.Places()), slog.Int("code_page", id.CodePage())}
}

func suidFields(id types.Suid) Row {
	return Row{
		slog.String("base32", id.Base32()), slog.Int64("block", id.Block()), slog.Int("id", id.ID()),
		slog.Int("shard", id.Shard()), slog.Bool("is_block", id.IsBlock()),
	}
}

func ronFields(id types.RONUUID) Row {
	madeAt, sequence := slog.Attr{Key: "time"}, slog.Attr{Key: "sequence"}
	if t, err := id.Time(); err == nil {
		madeAt = Time(t)
	}
	if n, err := id.Sequence(); err == nil {
		sequence.Value = slog.IntValue(n)
	}
	return Row{
		madeAt, sequence, slog.String("version", id.Version().String()), slog.Int("variety", int(id.Variety())),
		slog.String("value", id.ValueWord().String()), slog.String("origin", id.OriginWord().String()),
		{Key: "meaning", Value: ronMeaning(id)},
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
	ronNumbers = [...]string{"decimal index", "hash", "random", "key fingerprint"} // by the variety's high two bits
	ronClocks  = [...]string{"calendar", "logical", "epoch", "undefined"}
	ronSchemes = [...]string{"trie-forked", "crypto-forked", "record-forked", "application-assigned"}
)

// ronMeaning says what the variety stands for in the ID's version.
func ronMeaning(id types.RONUUID) slog.Value {
	switch version, variety := id.Version(), id.Variety(); {
	case version == types.RONName && ronNames[variety] == "":
		return slog.Value{}
	case version == types.RONName:
		return slog.StringValue(ronNames[variety])
	case version == types.RONNumber:
		return slog.StringValue(cmp.Or(ronHashes[variety], ronNumbers[variety>>2]))
	default:
		return slog.StringValue(ronClocks[variety.Clock()>>2] + " clock, " + ronSchemes[variety.Scheme()])
	}
}
