package mustparse

import (
	"strings"

	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

const tooLong = "ThisNameIsFarTooLong"

var _ = []any{
	types.MustParseSnowflake44("-7"),    // want `MustParseSnowflake44 panics, because this is no types.Snowflake44: it is negative`
	types.MustParseToken(tooLong),       // want `this is no types.Token`
	types.MustParseExtendedToken("a\n"), // want `this is no types.ExtendedToken`
	types.MustParseSuid("1Z!"),          // want `this is no types.Suid`
	types.MustParseRONUUID("a b"),       // want `this is no types.RONUUID`
	types.MustParse[types.Suid](""),     // want `MustParse panics`

	types.MustParse[testids.UserID]("7"),          // want `it must start with "usr_"`
	types.MustParse[testids.LinkID]("lnk_!"),      // want `after the prefix, unexpected '!'`
	types.MustParse[testids.BareID]("usr_7"),      // want `MustParse panics`
	types.MustParse[testids.BadPrefixID]("Bad_7"), // want `a prefix is 1 to 16 of the letters a to z`
	types.MustParse[testids.OrderID]("ord_7"),     // want `26`
	types.MustParse[testids.Status]("Draft"),      // want `it must be one of Closed, InReview, Open`
	types.MustParse[testids.Status]("open?"),      // want `it must be one of`
}

type computed struct{}

func (computed) IDPrefix() string { return strings.ToLower("X") }

func _[T types.AnyID](text string) []any {
	return []any{
		types.MustParseSuid(text),
		types.MustParse[T]("?"),
		types.MustParseToken("InReview"),
		types.MustParse[testids.EventID]("evt_1CQAneD+replica"),
		types.MustParse[testids.BareID]("7"),
		types.MustParse[testids.OrderID]("ord_0cp06jtd172c94wvn9jmvzvd8s"),
		types.MustParse[testids.Status]("Open"),
		types.MustParse[testids.Status](""),
		types.MustParse[types.SuidOf[computed]]("x_1"),
	}
}
