package reserve

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"

	"github.com/idmint/idmint/types"
)

// A sequence or an AUTO_INCREMENT value is not a row, so many copies lose it. The marks table has
// rows for positions that the counter has reached. Each writer inserts its own, under a random
// claim, so that none waits for another. Only the highest is read.
const (
	marksTable = "idmint_suid_marks"
	markNames  = "next_position, drawn_at, used, used_during, used_in_minutes, used_in_hours, skipped"
)

var markColumns = strings.ReplaceAll(markNames+", claim,", ",", " bigint NOT NULL,") + " PRIMARY KEY (next_position, claim)"

// mark is a position of the counter, and how fast the counter got there. Times are milliseconds.
type mark struct {
	position int64
	at       int64    // the Unix time of the draw
	used     int64    // the positions drawn in the time before that,
	during   int64    // which is the store's age, up to rateWindow
	recent   [2]int64 // those drawn in about each of recentWindows, which show a sudden rise
	skipped  int64    // the positions skipped at all restarts so far
}

func (m mark) exists() bool { return m.at != 0 }

// Scan implements [database/sql.Scanner], for the columns of markNames as one text.
func (m *mark) Scan(value any) error {
	if *m = (mark{}); value == nil {
		return nil
	}
	_, err := fmt.Sscan(fmt.Sprintf("%s", value), &m.position, &m.at, &m.used, &m.during, &m.recent[0], &m.recent[1], &m.skipped)
	return err
}

func (m mark) insertion(table string) string {
	return fmt.Sprintf("INSERT INTO %s (%s, claim) VALUES (%d, %d, %d, %d, %d, %d, %d, %d)",
		table, markNames, m.position, m.at, m.used, m.during, m.recent[0], m.recent[1], m.skipped, rand.Int64())
}

const (
	second = 1000
	minute = 60 * second
	hour   = 60 * minute
	day    = 24 * hour

	rateWindow = 30 * day

	// A longer step than maxUse is a move whose mark this process has not seen.
	maxUse = 1 << 17 * types.SuidsPerBlock

	// youngAllowance is for a store that is too young to have a rate.
	youngAllowance = 200 * types.SuidsPerBlock
)

var recentWindows = [2]float64{minute, 2 * hour}

// after returns the mark of a draw that ends at end.
func (m mark) after(end, now int64) mark {
	drawn, elapsed := min(max(end-m.position, 0), maxUse), max(now-m.at, 0)
	m.position, m.at = end, now
	m.used += drawn
	m.during += elapsed
	if m.during > rateWindow {
		m.used, m.during = int64(float64(m.used)*rateWindow/float64(m.during)), rateWindow
	}
	for i, window := range recentWindows {
		m.recent[i] = int64(float64(m.recent[i])*math.Exp(-float64(elapsed)/window)) + drawn
	}
	return m
}

// expectedUse is what a gap would use at the highest of the rates. A rate counts for
// less as the gap outlasts its window, or a burst and an idle month would lengthen Suids. The recent
// ones count half, so that they do not add to the skips of a program that starts for each burst.
func (m mark) expectedUse(gap float64) float64 {
	use := float64(m.used) * math.Log1p(gap/float64(m.during+second))
	for i, window := range recentWindows {
		use = max(use, float64(m.recent[i])*gap/(gap+window)/2)
	}
	return use
}

// skip returns how many positions to pass over if the server started again at the time started.
// A database whose files were put back looks just the same, and has lost what was drawn in the gap.
func (m mark) skip(started int64) int64 {
	gap := float64(started - m.at)
	if !m.exists() || gap <= 0 {
		return 0
	}
	// The lost history may have had restarts and skips of its own. So the multiple grows
	// with the use: one skip over a gap is then longer than several skips over its parts.
	use := m.expectedUse(gap)
	wanted := use*(2+math.Log2(1+use)) + youngAllowance*math.Pow(math.Log1p(gap/float64(m.during+second/100)), 1.5)

	// Near the limit a longer gap must still give a longer skip, or both histories would land on the limit.
	if room := float64(m.room()); wanted > room/2 {
		wanted = room - room*room/(4*wanted)
	}
	return int64(wanted) / types.SuidsPerBlock * types.SuidsPerBlock
}

// room is how much may still be skipped, if all skips together are to lengthen Suids by one digit, or to five.
func (m mark) room() int64 {
	const base, fourDigits = 32, 1 << 20 >> types.SuidShardBits
	end := int64(fourDigits)
	for end <= m.position-m.skipped {
		end *= base
	}
	return max((base-1)*end-m.skipped, 0)
}

// markFile is the path of a file beside a SQLite database, which holds the highest position drawn.
// It outlives a rollback, and a copy of the database that is put back. It is used only under the
// database's write lock. The store works without it, so its errors are ignored.
// Other databases have the empty path, which never opens.
type markFile string

func (db *Database) markFile() markFile {
	if !db.Dialect.OneWriter || db.server.database.String == "" {
		return ""
	}
	return markFile(db.server.database.String + "-idmint")
}

func (f markFile) read() int64 {
	text, _ := os.ReadFile(string(f))
	position, _ := strconv.ParseInt(string(text), 10, 64)
	return position
}

// write does not truncate, so that a process that is killed leaves the old position or the new.
func (f markFile) write(position int64) {
	if file, err := os.OpenFile(string(f), os.O_WRONLY|os.O_CREATE, 0o666); err == nil {
		_, _ = fmt.Fprintf(file, "%019d", position)
		_ = file.Close()
	}
}
