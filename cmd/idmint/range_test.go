package main

import (
	"testing"
	"time"
)

const (
	rangeHeadings = "KIND         BOUND  TEXT                 STORED                                TIME"
	snowflakeLow  = "snowflake44  low    2084681495347200000  2084681495347200000                   2026-01-01T00:00:00.000Z"
	snowflakeHigh = "snowflake44  high   2086085748326400000  2086085748326400000                   2026-02-01T00:00:00.000Z"
	ronLow        = "ron          low    3+0                  00c00000-0000-0000-2000-000000000000  2026-01-01T00:00:00.000Z"
	ronHigh       = "ron          high   31+0                 00c10000-0000-0000-2000-000000000000  2026-02-01T00:00:00.000Z"
)

func TestRangePrintsTheBoundsOfBothKinds(t *testing.T) {
	idmint("range", "2026-01-01", "2026-02-01").wantOutput(t, joinLines(rangeHeadings, snowflakeLow, snowflakeHigh, ronLow, ronHigh))
}

func TestRangePrintsOneKind(t *testing.T) {
	idmint("range", "2026-01-01", "2026-02-01", "--kind", "snowflake44").wantOutput(t, joinLines(rangeHeadings, snowflakeLow, snowflakeHigh))
	idmint("range", "2026-01-01", "2026-02-01", "--kind", "ron").wantOutput(t, joinLines(rangeHeadings, ronLow, ronHigh))
}

func TestRangeCutsTimesToTheMillisecond(t *testing.T) {
	idmint("range", "1900-01-01T00:00:00.0009", "1900-01-01T00:00:00.0019", "--kind", "snowflake44", "--json").wantOutput(t, joinLines(
		`{"kind":"snowflake44","bound":"low","text":"0","stored":"0","time":"1900-01-01T00:00:00.000Z"}`,
		`{"kind":"snowflake44","bound":"high","text":"524288","stored":"524288","time":"1900-01-01T00:00:00.001Z"}`,
	))
}

func TestRangeLeavesOutRONBeforeItsCalendarStarts(t *testing.T) {
	got := idmint("range", "2000-01-01", "2026-02-01")
	snowflakes := idmint("range", "2000-01-01", "2026-02-01", "--kind", "snowflake44").output(t)
	got.want(t, result{stdout: snowflakes, stderr: got.stderr})
	wantContains(t, got.stderr, "idmint: note: ron is left out: ")
}

func TestRangeRefusesAPeriodThatAKindCannotHold(t *testing.T) {
	idmint("range", "1899-12-31", "2026-01-01").wantErrorWith(t, "from 1900-01-01")
	idmint("range", "2009-12-31", "2026-01-01", "--kind", "ron").wantErrorWith(t, "from 2010-01-01")
}

func TestRangeRefusesAKindWithoutATime(t *testing.T) {
	idmint("range", "2026-01-01", "2026-02-01", "--kind", "suid").wantError(t, `--kind is snowflake44 or ron, not "suid": no other kind holds a time`)
}

func TestRangeRefusesAnEmptyPeriod(t *testing.T) {
	for from, to := range map[string]string{
		"2026-01-01":               "2026-01-01",
		"2026-02-01":               "2026-01-01",
		"2026-01-01T00:00:00.0001": "2026-01-01T00:00:00.0009",
	} {
		idmint("range", from, to).wantError(t, "the period from "+from+" to "+to+" is empty: TO is not included, so it must be in a later millisecond than FROM")
	}
}

func TestRangeRefusesAnAmbiguousOrImpossibleTime(t *testing.T) {
	for _, text := range []string{"01/02/2026", "2026-02-30", "2026-01", "2026-01-31T25:00", "1767225600", "2026-01-31 09:30 CET", ""} {
		idmint("range", text, "now").wantErrorWith(t, `"`+text+`" is not a time`)
		idmint("range", "now", text).wantErrorWith(t, `"`+text+`" is not a time`)
	}
}

func TestParseTime(t *testing.T) {
	now := time.Date(2030, time.June, 1, 12, 0, 0, 0, time.UTC)
	for text, want := range map[string]string{
		"now":                           "2030-06-01T12:00:00Z",
		"2026-01-31":                    "2026-01-31T00:00:00Z",
		"2026-01-31T09:30":              "2026-01-31T09:30:00Z",
		"2026-01-31t09:30:15z":          "2026-01-31T09:30:15Z",
		"2026-01-31T09:30:00.250+01:00": "2026-01-31T08:30:00.25Z",
		"2026-01-31T09:30-0530":         "2026-01-31T15:00:00Z",
		"2026-01-31 09:30:00+01":        "2026-01-31T08:30:00Z", // as PostgreSQL prints it
	} {
		parsed, err := parseTime(text, now)
		if err != nil {
			t.Error(err)
		} else if got := parsed.UTC().Format(time.RFC3339Nano); got != want {
			t.Errorf("%q is %s, want %s", text, got, want)
		}
	}
}
