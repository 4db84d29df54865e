package reserve

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strconv"
	"time"

	"github.com/idmint/idmint/types"
)

// A sequence or an AUTO_INCREMENT value is not a row, so many copies lose it. The marks table has
// rows for positions that the counter has reached. Each writer inserts its own, under a random
// claim, so that none waits for another. Only the highest is read.
const (
	marksTable  = "idmint_suid_marks"
	markColumns = "next_position bigint NOT NULL, claim bigint NOT NULL, drawn_at bigint NOT NULL, " +
		"used bigint NOT NULL, used_during bigint NOT NULL, skipped bigint NOT NULL, PRIMARY KEY (next_position, claim)"
)

// mark is a position of the counter, and how fast the counter got there. Times are milliseconds.
type mark struct {
	position int64
	at       int64 // the Unix time of the draw
	used     int64 // the positions drawn in the time before that,
	during   int64 // which is the store's age, up to rateWindow
	skipped  int64 // the positions skipped at all restarts so far
}

func (m mark) exists() bool { return m.at != 0 }

// Scan implements [database/sql.Scanner], for the five numbers as text.
func (m *mark) Scan(value any) error {
	if *m = (mark{}); value == nil {
		return nil
	}
	_, err := fmt.Sscan(fmt.Sprintf("%s", value), &m.position, &m.at, &m.used, &m.during, &m.skipped)
	return err
}

func (m mark) insertion(table string) string {
	return fmt.Sprintf("INSERT INTO %s (next_position, claim, drawn_at, used, used_during, skipped) VALUES (%d, %d, %d, %d, %d, %d)",
		table, m.position, rand.Int64(), m.at, m.used, m.during, m.skipped)
}

const (
	rateWindow = int64(30 * 24 * time.Hour / time.Millisecond)

	// A longer step than maxUse is a move whose mark this process has not seen.
	maxUse = 1 << 17 * types.SuidsPerBlock
)

// after returns the mark of a draw that ends at end.
func (m mark) after(end, now int64) mark {
	m.used += min(max(end-m.position, 0), maxUse)
	m.during += max(now-m.at, 0)
	m.position, m.at = end, now
	if m.during > rateWindow {
		m.used, m.during = int64(float64(m.used)*float64(rateWindow)/float64(m.during)), rateWindow
	}
	return m
}

// skip returns how many positions to pass over if the server started again at the time started.
// A database whose files were put back looks just the same, and has lost what was drawn in the gap.
//
// The lost history may have had restarts and skips of its own. So the multiple grows with the
// expected use: one skip over a gap is then longer than several skips over its parts.
func (m mark) skip(started int64) int64 {
	const (
		second = 1000
		block  = types.SuidsPerBlock

		youngAllowance = 200 * block // for a store that is too young to have a rate
	)
	gap, age := float64(started-m.at), float64(m.during)
	if !m.exists() || gap <= 0 {
		return 0
	}
	expected := float64(m.used) * math.Log1p(gap/(age+second)) // a gap that outlasts the past was mostly idle
	wanted := expected*(2+math.Log2(1+expected)) + youngAllowance*math.Pow(math.Log1p(gap/(age+second/100)), 1.5)

	// Near the limit a longer gap must still give a longer skip, or both histories would land on the limit.
	if room := float64(m.room()); wanted > room/2 {
		wanted = room - room*room/(4*wanted)
	}
	return int64(wanted) / block * block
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
type markFile string

func (db *Database) markFile() markFile {
	if !db.Dialect.OneWriter || db.server.database.String == "" {
		return ""
	}
	return markFile(db.server.database.String + "-idmint")
}

func (f markFile) read() int64 {
	if f == "" {
		return 0
	}
	text, _ := os.ReadFile(string(f))
	position, _ := strconv.ParseInt(string(text), 10, 64)
	return position
}

// write does not truncate, so that a process that is killed leaves the old position or the new.
func (f markFile) write(position int64) {
	if f == "" {
		return
	}
	if file, err := os.OpenFile(string(f), os.O_WRONLY|os.O_CREATE, 0o666); err == nil {
		_, _ = fmt.Fprintf(file, "%019d", position)
		_ = file.Close()
	}
}

func (f markFile) remove() { _ = os.Remove(string(f)) }
