package main

import (
	"strconv"
	"strings"

	"github.com/oklog/ulid/v2"
)

// appender makes a contender of a loop that writes its IDs one after another
// into a buffer that has room. Between passes it checks that the work was done.
func appender(name string, texts []string, loop func([]byte) ([]byte, error)) *contender {
	want := []byte(strings.Join(texts, ""))
	got := append(make([]byte, 0, 2*len(want)), want...)
	return &contender{
		name:    name,
		prepare: func() error { return checkSame(got, want) },
		pass: func() (_ int, err error) {
			got, err = loop(got[:0])
			return len(texts), err
		},
	}
}

func peerAppenders() []*contender {
	return []*contender{appendUUID(), appendULID(), appendXID(), appendKSUID(), appendSnowflake()}
}

func appendSnowflake44() *contender {
	ids := samples(drawSnowflake44)
	return appender("Snowflake44.AppendText", textsOf(ids), func(b []byte) (_ []byte, err error) {
		for _, id := range ids {
			if b, err = id.AppendText(b); err != nil {
				return nil, err
			}
		}
		return b, nil
	})
}

func appendSuid() *contender {
	ids := samples(drawSuid)
	return appender("Suid.AppendText", textsOf(ids), func(b []byte) (_ []byte, err error) {
		for _, id := range ids {
			if b, err = id.AppendText(b); err != nil {
				return nil, err
			}
		}
		return b, nil
	})
}

func appendToken() *contender {
	ids := samples(drawToken)
	return appender("Token.AppendText", textsOf(ids), func(b []byte) (_ []byte, err error) {
		for _, id := range ids {
			if b, err = id.AppendText(b); err != nil {
				return nil, err
			}
		}
		return b, nil
	})
}

func appendRONUUID() *contender {
	ids := samples(drawRONUUID)
	return appender("RONUUID.AppendText", textsOf(ids), func(b []byte) (_ []byte, err error) {
		for _, id := range ids {
			if b, err = id.AppendText(b); err != nil {
				return nil, err
			}
		}
		return b, nil
	})
}

func appendUUID() *contender {
	ids := samples(drawUUID)
	return appender("uuid.MarshalText", textsOf(ids), func(b []byte) (_ []byte, err error) {
		for _, id := range ids {
			var text []byte
			if text, err = id.MarshalText(); err != nil {
				return nil, err
			}
			b = append(b, text...)
		}
		return b, nil
	})
}

func appendULID() *contender {
	ids := samples(drawULID)
	return appender("ulid.MarshalTextTo", textsOf(ids), func(b []byte) (_ []byte, err error) {
		for _, id := range ids {
			start := len(b)
			b = b[:start+ulid.EncodedSize]
			if err = id.MarshalTextTo(b[start:]); err != nil {
				return nil, err
			}
		}
		return b, nil
	})
}

func appendXID() *contender {
	ids := samples(drawXID)
	return appender("xid.Encode", textsOf(ids), func(b []byte) (_ []byte, err error) {
		for _, id := range ids {
			const encodedSize = 20
			start := len(b)
			b = b[:start+encodedSize]
			id.Encode(b[start:])
		}
		return b, nil
	})
}

func appendKSUID() *contender {
	ids := samples(drawKSUID)
	return appender("ksuid.Append", textsOf(ids), func(b []byte) (_ []byte, err error) {
		for _, id := range ids {
			b = id.Append(b)
		}
		return b, nil
	})
}

func appendSnowflake() *contender {
	ids := samples(drawSnowflake)
	return appender("snowflake by strconv.AppendInt", textsOf(ids), func(b []byte) (_ []byte, err error) {
		for _, id := range ids {
			b = strconv.AppendInt(b, id.Int64(), 10)
		}
		return b, nil
	})
}
