package main

import (
	"github.com/bwmarrin/snowflake"
	"github.com/google/uuid"
	"github.com/oklog/ulid/v2"
	"github.com/rs/xid"
	"github.com/segmentio/ksuid"

	"github.com/idmint/idmint/types"
)

// The loops below are written out, because one that took the parser as an
// argument would add an indirect call to a few nanoseconds of work.

// parser makes a contender of a loop that parses into got. Between passes it
// checks that the work was done.
func parser[T comparable](name string, want, got []T, loop func() error) *contender {
	copy(got, want)
	return &contender{
		name: name,
		prepare: func() error {
			defer clear(got)
			return checkSame(got, want)
		},
		pass: func() (int, error) { return len(want), loop() },
	}
}

func peerParsers() []*contender {
	return []*contender{parseUUID(), parseULID(), unmarshalULID(), parseXID(), unmarshalXID(), parseKSUID(), parseSnowflake()}
}

func parseSnowflake44() *contender {
	want := samples(drawSnowflake44)
	texts, got := textsOf(want), make([]types.Snowflake44, len(want))
	return parser("ParseSnowflake44", want, got, func() (err error) {
		for i, text := range texts {
			if got[i], err = types.ParseSnowflake44(text); err != nil {
				return err
			}
		}
		return nil
	})
}

func parseSuid() *contender {
	want := samples(drawSuid)
	texts, got := textsOf(want), make([]types.Suid, len(want))
	return parser("ParseSuid", want, got, func() (err error) {
		for i, text := range texts {
			if got[i], err = types.ParseSuid(text); err != nil {
				return err
			}
		}
		return nil
	})
}

func parseToken() *contender {
	want := samples(drawToken)
	texts, got := textsOf(want), make([]types.Token, len(want))
	return parser("ParseToken", want, got, func() (err error) {
		for i, text := range texts {
			if got[i], err = types.ParseToken(text); err != nil {
				return err
			}
		}
		return nil
	})
}

func parseRONUUID() *contender {
	want := samples(drawRONUUID)
	texts, got := textsOf(want), make([]types.RONUUID, len(want))
	return parser("ParseRONUUID", want, got, func() (err error) {
		for i, text := range texts {
			if got[i], err = types.ParseRONUUID(text); err != nil {
				return err
			}
		}
		return nil
	})
}

func parseUUID() *contender {
	want := samples(drawUUID)
	texts, got := textsOf(want), make([]uuid.UUID, len(want))
	return parser("uuid.Parse", want, got, func() (err error) {
		for i, text := range texts {
			if got[i], err = uuid.Parse(text); err != nil {
				return err
			}
		}
		return nil
	})
}

func parseULID() *contender {
	want := samples(drawULID)
	texts, got := textsOf(want), make([]ulid.ULID, len(want))
	return parser("ulid.Parse", want, got, func() (err error) {
		for i, text := range texts {
			if got[i], err = ulid.Parse(text); err != nil {
				return err
			}
		}
		return nil
	})
}

func unmarshalULID() *contender {
	want := samples(drawULID)
	texts, got := bytesOf(textsOf(want)), make([]ulid.ULID, len(want))
	return parser("ulid.UnmarshalText", want, got, func() (err error) {
		for i, text := range texts {
			if err = got[i].UnmarshalText(text); err != nil {
				return err
			}
		}
		return nil
	})
}

func parseXID() *contender {
	want := samples(drawXID)
	texts, got := textsOf(want), make([]xid.ID, len(want))
	return parser("xid.FromString", want, got, func() (err error) {
		for i, text := range texts {
			if got[i], err = xid.FromString(text); err != nil {
				return err
			}
		}
		return nil
	})
}

func unmarshalXID() *contender {
	want := samples(drawXID)
	texts, got := bytesOf(textsOf(want)), make([]xid.ID, len(want))
	return parser("xid.UnmarshalText", want, got, func() (err error) {
		for i, text := range texts {
			if err = got[i].UnmarshalText(text); err != nil {
				return err
			}
		}
		return nil
	})
}

func parseKSUID() *contender {
	want := samples(drawKSUID)
	texts, got := textsOf(want), make([]ksuid.KSUID, len(want))
	return parser("ksuid.Parse", want, got, func() (err error) {
		for i, text := range texts {
			if got[i], err = ksuid.Parse(text); err != nil {
				return err
			}
		}
		return nil
	})
}

func parseSnowflake() *contender {
	want := samples(drawSnowflake)
	texts, got := textsOf(want), make([]snowflake.ID, len(want))
	return parser("snowflake.ParseString", want, got, func() (err error) {
		for i, text := range texts {
			if got[i], err = snowflake.ParseString(text); err != nil {
				return err
			}
		}
		return nil
	})
}

func parseSnowflakeBase58() *contender {
	want := samples(drawSnowflake)
	texts, got := bytesOf(mapped(want, snowflake.ID.Base58)), make([]snowflake.ID, len(want))
	return parser("snowflake.ParseBase58", want, got, func() (err error) {
		for i, text := range texts {
			if got[i], err = snowflake.ParseBase58(text); err != nil {
				return err
			}
		}
		return nil
	})
}
