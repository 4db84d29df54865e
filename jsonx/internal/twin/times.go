package twin

import (
	"database/sql"
	"time"
)

// timestamp is the twin of time.Time, whose own formatting takes 40% of the time
// to encode a typical model.
type timestamp time.Time

// IsZero is for the omitzero option.
func (ts timestamp) IsZero() bool { return time.Time(ts).IsZero() }

// AppendText appends the same text as time.Time's method.
func (ts timestamp) AppendText(b []byte) ([]byte, error) {
	t := time.Time(ts)
	_, offset := t.Zone()
	wall := time.Unix(t.Unix()+int64(offset), 0).UTC()
	year, month, day := wall.Date()
	if year < 0 || year > 9999 || offset%60 != 0 || max(offset, -offset) >= 24*60*60 {
		return t.AppendText(b)
	}
	hour, minute, second := wall.Clock()
	b = append(b, "0000-00-00T00:00:00.000000000"...)
	text, nanos := (*[29]byte)(b[len(b)-29:]), t.Nanosecond()
	putPair(text[0:], year/100)
	putPair(text[2:], year%100)
	putPair(text[5:], int(month))
	putPair(text[8:], day)
	putPair(text[11:], hour)
	putPair(text[14:], minute)
	putPair(text[17:], second)
	putPair(text[20:], nanos/1e7)
	putPair(text[22:], nanos/1e5%100)
	putPair(text[24:], nanos/1e3%100)
	putPair(text[26:], nanos/10%100)
	text[28] += byte(nanos % 10)
	for b[len(b)-1] == '0' {
		b = b[:len(b)-1]
	}
	if nanos == 0 {
		b = b[:len(b)-len(".")]
	}
	switch {
	case offset == 0:
		return append(b, 'Z'), nil
	case offset < 0:
		b, offset = append(b, "-00:00"...), -offset
	default:
		b = append(b, "+00:00"...)
	}
	putPair(b[len(b)-5:], offset/3600)
	putPair(b[len(b)-2:], offset/60%60)
	return b, nil
}

func putPair(b []byte, n int) { b[0], b[1] = '0'+byte(n)/10, '0'+byte(n)%10 }

// deletedAt is the twin of gorm.DeletedAt, whose MarshalJSON calls encoding/json
// even to write null.
type deletedAt sql.NullTime

var null = []byte("null")

func (d deletedAt) MarshalJSON() ([]byte, error) {
	if !d.Valid {
		return null, nil
	}
	return d.Time.MarshalJSON()
}
