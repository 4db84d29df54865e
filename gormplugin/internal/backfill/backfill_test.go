package backfill

import (
	"strconv"
	"testing"
)

// A set of the smallest size would take half of the last IDs for old ones.
func TestIDSetGrowsWithTheTable(t *testing.T) {
	const rows, last = 10_000_000, 100_000
	set, refused := newIDSet(rows), 0
	for i := range rows {
		if !set.add(strconv.Itoa(i)) && i >= rows-last {
			refused++
		}
	}
	if refused > last/16 || set.add("7") {
		t.Errorf("it refused %d of the last %d IDs, or took one twice", refused, last)
	}
}
