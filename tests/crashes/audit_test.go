//go:build unix

package crashes

import (
	"fmt"
	"time"

	"github.com/idmint/idmint/types"
)

// faults counts what must never happen.
type faults struct {
	DuplicateSnowflakes, DuplicateSuids int
	LostRows                            int // acknowledged, and not in the table
	ZeroKeys                            int

	// Overlaps are rows whose node another process used in the same millisecond.
	// They show spans that overlap even where the IDs happen to differ.
	Overlaps int

	// WrongTimes are IDs whose time is not that of the test.
	WrongTimes int
}

// audit compares the table with what the writers, now all dead, acknowledged.
func (f *fleet) audit() faults {
	f.t.Helper()
	rows := f.storedRows()
	found := faults{
		DuplicateSnowflakes: repeats(rows, func(r row) types.Snowflake44 { return r.ID }),
		DuplicateSuids:      repeats(rows, func(r row) types.Suid { return r.Suid }),
		Overlaps:            f.overlaps(rows),
	}
	stored := make(map[row]bool, len(rows))
	from, before := f.started.Add(-time.Minute), time.Now().Add(time.Minute)
	for _, r := range rows {
		stored[r] = true
		if r.ID.IsZero() || r.Suid.IsZero() {
			found.ZeroKeys++
		}
		if at := r.ID.Time(); at.Before(from) || at.After(before) {
			found.WrongTimes++
		}
	}
	acknowledged := f.acknowledgedRows()
	for _, r := range acknowledged {
		if !stored[r] {
			found.LostRows++
		}
	}
	f.t.Logf("%d processes killed, %d rows acknowledged, %d stored: %+v", len(f.writers), len(acknowledged), len(rows), found)
	return found
}

func (f *fleet) wantNoFaults() {
	f.t.Helper()
	if found := f.audit(); found != (faults{}) {
		f.t.Errorf("found %+v", found)
	}
}

func repeats[E any, K comparable](all []E, key func(E) K) int {
	distinct := make(map[K]bool, len(all))
	for _, e := range all {
		distinct[key(e)] = true
	}
	return len(all) - len(distinct)
}

func (f *fleet) overlaps(rows []row) (n int) {
	owners := map[types.Snowflake44]int{}
	for _, r := range rows {
		milliAndNode := r.ID >> (19 - f.nodeBits)
		if owner, ok := owners[milliAndNode]; ok && owner != r.Writer {
			n++
		}
		owners[milliAndNode] = r.Writer
	}
	return n
}

func (f *fleet) storedRows() (rows []row) {
	f.t.Helper()
	result, err := f.pool.Query("SELECT id, suid, writer FROM crash_rows")
	succeed(f.t, err)
	defer result.Close()
	for result.Next() {
		var r row
		succeed(f.t, result.Scan(&r.ID, &r.Suid, &r.Writer))
		rows = append(rows, r)
	}
	succeed(f.t, result.Err())
	return rows
}

func (f *fleet) acknowledgedRows() (rows []row) {
	f.t.Helper()
	for number, writer := range f.writers {
		for _, line := range writer.stdout.lines() {
			r := row{Writer: number}
			_, err := fmt.Sscan(line, &r.ID, &r.Suid)
			succeed(f.t, err)
			rows = append(rows, r)
		}
	}
	return rows
}
