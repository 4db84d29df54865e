package reserve

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/idmint/idmint/internal/ctxlock"
	"github.com/idmint/idmint/internal/dialect"
	"github.com/idmint/idmint/types"
)

// Draw asks for N positions or more, none below AtLeast, that start at a
// multiple of Align. If N is zero it only moves the counter up to AtLeast.
type Draw struct{ AtLeast, N, Align int64 }

// Run is the positions from First up to, and not including, End.
type Run struct{ First, End int64 }

// counter is one database's way to hand out positions, in rising order and never twice.
type counter interface {
	creationScript() []string
	grants() []string

	// retirementScript renames the counter, which stops all its writers,
	// and then records a position past its last as the setting retiredKey.
	retirementScript() []string

	// probe is an expression that fails or is NULL if the counter is damaged.
	// Its value is a position that the counter has reached, or zero.
	probe() string

	// take gives at least one run, which is empty if d asks for none. On a server it holds
	// no lock that others need, and does not depend on the transaction's snapshot.
	take(ctx context.Context, tx dialect.Querier, d Draw) ([]Run, error)
}

// Counter hands out the store's positions, and never one twice, even if the database goes back.
//
// If there is a trace of that, such as a new identity or a counter below its marks, it jumps far
// ahead. The distance is random, so that two copies of one database land apart. Files that were
// put back leave no trace, so after any restart it skips what the gap may have used.
type Counter struct {
	DB       *Database
	options  StoreOptions
	counter  counter
	sql      storeSQL
	markFile markFile

	committing ctxlock.Lock // queues goroutines fairly, which SQLite's busy handler does not

	mu     sync.Mutex // never held during I/O
	memory memory
}

// memory is what a process knows of its counter.
type memory struct {
	identities       // as they were last seen and dealt with
	unrecorded bool  // a user's transaction jumped, and left the identity to be recorded
	mark       mark  // the highest seen or inserted
	reached    int64 // the end of the highest draw, though it may have been rolled back
	floor      int64 // a counter below this has lost positions that were handed out
	opened     int64 // the Unix millisecond
	nextSweep  time.Time
}

// note remembers a mark that is committed.
func (m *memory) note(committed mark) {
	m.floor, m.reached = max(m.floor, committed.position), max(m.reached, committed.position)
	if committed.position >= m.mark.position {
		m.mark = committed
	}
}

func (c *Counter) recall() memory {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.memory
}

// Draw draws in tx. If tx is nil it draws on a connection from the pool, and waits for the disk.
// Such a draw gives fewer positions, but at least d.Align, if it loses to a cluster's other nodes.
func (c *Counter) Draw(ctx context.Context, tx dialect.Querier, d Draw) ([]Run, error) {
	r := &reservation{Counter: c, tx: tx, draw: d}
	var err error
	if tx == nil {
		r, err = c.commit(ctx, d)
	} else {
		err = r.run(ctx)
	}
	if err != nil {
		return nil, c.DB.Explain(err)
	}
	r.remember()
	r.log(ctx)
	if r.own {
		c.tidy(ctx, r.seen.markCount)
	}
	return r.runs, nil
}

var errIdentityUnlocked = errors.New("the identity has changed, and is not locked")

func (c *Counter) commit(ctx context.Context, d Draw) (r *reservation, err error) {
	if c.DB.Traits().OneWriter {
		if err := c.committing.Lock(ctx); err != nil {
			return nil, err
		}
		defer c.committing.Unlock()
	}
	attempt := func(locked bool) error {
		return c.DB.InTransaction(ctx, c.sql.isolation, func(tx dialect.Querier) error {
			r = &reservation{Counter: c, tx: tx, draw: d, own: true, locked: locked}
			return r.run(ctx)
		})
	}
	err = c.DB.Retry(ctx, func() error {
		err := attempt(c.recall().unrecorded)
		if errors.Is(err, errIdentityUnlocked) {
			err = attempt(true)
		}
		if c.DB.server.cluster.Valid && d.N > d.Align {
			d.N = max(d.N/d.Align/4, 1) * d.Align // a large draw would lose to other nodes' small ones every time
		}
		return err
	})
	return r, err
}

// observation is the state of the database just before a draw.
type observation struct {
	identities
	started, now int64
	mark         mark
	markCount    int
}

// columns fill in seen. Unless all is set they leave out any that would harm a user's transaction.
func (c *Counter) columns(seen *observation, all bool) []Column {
	marks := c.DB.Name(marksTable)
	highest := "(SELECT " + c.sql.markRow + " FROM " + marks + " ORDER BY next_position DESC LIMIT 1)"
	columns := []Column{{c.sql.identity, &seen.live}, {c.sql.recorded, &seen.recorded}, {c.sql.started, &seen.started}, {c.DB.Traits().Now, &seen.now}}
	switch {
	case all:
		return append(columns, Column{highest, &seen.mark}, Column{"(SELECT COUNT(*) FROM " + marks + ")", &seen.markCount})
	case c.sql.marksUsable != "":
		return append(columns, Column{"CASE WHEN " + c.sql.marksUsable + " THEN " + highest + " END", &seen.mark})
	}
	return columns
}

// reservation is one attempt at a draw, in one transaction.
type reservation struct {
	*Counter
	tx     dialect.Querier
	draw   Draw
	own    bool // tx is the store's, and not a user's
	locked bool // tx holds the lock on the identity

	known memory
	seen  observation

	runs     []Run
	next     mark // is zero if none was inserted
	recorded bool // tx has recorded the identity
	cause    string
	from, to int64 // of a jump for that cause
}

func (r *reservation) run(ctx context.Context) error {
	if err := r.observe(ctx); err != nil {
		return err
	}
	last := r.seen.mark
	if !last.exists() {
		last = r.known.mark
	}
	if r.draw.N == 0 {
		return r.move(ctx, last)
	}
	isNew := r.seen.needsJump(r.known.identities)
	if isNew && r.own && !r.locked {
		return errIdentityUnlocked
	}
	if err := r.take(ctx, 0); err != nil { // asking for more would hide a counter that has gone back
		return err
	}
	if ahead := r.runs[0].First + r.allowedLag(); !r.own && !r.seen.mark.exists() && r.known.floor <= ahead && ahead < r.known.reached {
		// A crash can undo uncommitted draws. Only the marks show whether more is lost.
		if err := r.DB.Read(ctx, r.tx, r.columns(&r.seen, true)...); err != nil {
			return err
		}
		if err := r.take(ctx, r.runs[0].First+1); err != nil {
			return err
		}
	}
	first, restarted := r.runs[0].First, r.seen.started > last.at
	if !last.exists() {
		last = mark{position: first, at: r.seen.now}
	}
	floor := max(r.seen.mark.position, r.known.floor-r.allowedLag())
	skipTo := max(last.position+last.skip(r.seen.started), r.markFile.read())
	switch {
	case isNew:
		r.jump(first, max(first, floor), "its database was restored, promoted or copied")
	case first < floor:
		r.jump(first, floor, "its counter went back")
	}
	if err := r.take(ctx, max(r.to, skipTo, r.known.reached)); err != nil {
		return err
	}

	switch {
	case r.to != 0:
		last.position = r.runs[0].First
	case restarted && skipTo > last.position:
		last.skipped += skipTo - last.position
		last.position = skipTo
	}
	// Others would wait for the identity's row until a user's transaction on a server ends.
	if r.recorded = (isNew || r.known.unrecorded) && (r.locked || r.DB.Traits().OneWriter); r.recorded {
		if err := dialect.ExecAll(ctx, r.tx, r.sql.recordIdentity(r.seen.live)); err != nil {
			return err
		}
	}
	// A user's transaction cannot delete old marks, so it inserts one only when the last is well behind.
	end := r.runs[len(r.runs)-1].End
	if r.markFile.write(end); r.own || r.to != 0 || restarted || end-last.position > min(last.used, r.options.MinJump)/16 {
		return r.insert(ctx, last.after(end, max(r.seen.now, r.seen.started)))
	}
	return nil
}

// observe also keeps a restore from replacing the tables until the transaction ends.
func (r *reservation) observe(ctx context.Context) error {
	r.known = r.recall()
	if r.locked {
		if err := dialect.ExecAll(ctx, r.tx, r.sql.lockIdentity...); err != nil {
			return err
		}
	}
	err := QueryRow(ctx, r.tx, r.sql.readHead, r.columns(&r.seen, r.own), "")
	if errors.Is(err, sql.ErrNoRows) {
		return errLostRow(counterName)
	}
	if r.DB.Traits().OneWriter {
		r.known = r.recall() // while tx waited for the lock, its holder may have drawn and rolled back
	}
	hasChanged := r.seen.needsJump(r.known.identities) || r.seen.started > cmp.Or(r.known.mark.at, r.known.opened)
	if err != nil || r.own || r.seen.mark.exists() || !hasChanged {
		return err
	}
	return r.DB.Read(ctx, r.tx, r.columns(&r.seen, true)...)
}

// take draws, unless it has drawn already and got nothing below atLeast.
func (r *reservation) take(ctx context.Context, atLeast int64) (err error) {
	if r.runs == nil || r.runs[0].First < atLeast {
		r.runs, err = r.counter.take(ctx, r.tx, Draw{max(r.draw.AtLeast, atLeast), r.draw.N, r.draw.Align})
	}
	return err
}

// move inserts a mark, so that the distance does not count as use. It leaves any jump or skip to the next draw.
func (r *reservation) move(ctx context.Context, last mark) error {
	if err := r.take(ctx, 0); err != nil || r.draw.AtLeast <= last.position {
		return err
	}
	if last.position = r.draw.AtLeast; !last.exists() {
		last.at = max(r.seen.now, r.seen.started)
	}
	return r.insert(ctx, last)
}

func (r *reservation) insert(ctx context.Context, m mark) error {
	r.next = m
	return dialect.ExecAll(ctx, r.tx, m.insertion(r.DB.Name(marksTable)))
}

func (r *reservation) jump(from, past int64, cause string) {
	r.from, r.cause = from, cause
	r.to = past + r.options.MinJump + rand.Int64N(r.options.MaxJump-r.options.MinJump+1)
	r.to += -r.to & (types.SuidsPerBlock - 1) // up to a whole block
}

// allowedLag is how far a cluster's node may be behind what this process saw on another.
func (c *Counter) allowedLag() int64 {
	if c.DB.server.cluster.Valid {
		return c.options.MinJump / 2
	}
	return 0
}

func (r *reservation) remember() {
	r.mu.Lock()
	defer r.mu.Unlock()
	m, end := &r.memory, r.runs[len(r.runs)-1].End
	m.reached = max(m.reached, end)
	switch {
	case r.own:
		m.note(r.seen.mark)
		m.note(r.next)
	case r.next.position > m.mark.position:
		m.mark = r.next
	case r.seen.mark.position > m.mark.position:
		m.mark = r.seen.mark
	}
	if r.draw.N == 0 {
		return
	}
	if !r.own && !r.DB.Traits().OneWriter {
		m.floor = max(m.floor, end/2) // a crash can undo the last uncommitted draws, but only a reset undoes most of the counter
	}
	m.unrecorded = !r.recorded && !r.seen.isRecorded() && (m.unrecorded || r.to != 0)
	if m.identities = r.seen.identities; r.recorded {
		m.recorded = sql.Null[identity]{V: m.live, Valid: true}
	}
}

func (r *reservation) log(ctx context.Context) {
	if r.to != 0 {
		r.DB.Logger().WarnContext(ctx, "idmint: the Suid block store jumped ahead, because "+r.cause,
			"from_block", r.from/types.SuidsPerBlock, "to_block", r.to/types.SuidsPerBlock, "recorded", r.seen.recorded.V, "database", r.seen.live)
	}
}

const (
	maxMarks = 64

	// A cluster's tickets stay in the table until this many newer ones are committed. Otherwise a node could
	// apply another's insert and delete between numbering its own row and inserting it, and see no conflict.
	keptTickets = 16384

	ticketSweepInterval = time.Second
	sweepBatch          = 4096
)

// tidy deletes rows that earlier draws left. What it has no time for, a later call deletes.
func (c *Counter) tidy(ctx context.Context, marks int) {
	if marks >= maxMarks {
		c.sweep(ctx, marksTable, "next_position", 1)
	}
	c.mu.Lock()
	due := c.DB.server.cluster.Valid && time.Now().After(c.memory.nextSweep)
	if due {
		c.memory.nextSweep = time.Now().Add(ticketSweepInterval)
	}
	c.mu.Unlock()
	if due {
		c.sweep(ctx, counterName, "ticket", keptTickets)
	}
}

// sweep deletes all but the highest rows of a table whose key is (number, claim). It lists the
// committed rows and deletes each by its key, since for a list or a range MySQL may scan, and
// wait for, the rows of open transactions.
func (c *Counter) sweep(ctx context.Context, table, number string, keep int) {
	ctx, cancel := context.WithTimeout(ctx, spareTimeout)
	defer cancel()
	table = c.DB.Name(table)
	list := fmt.Sprintf("SELECT %s, claim FROM %s ORDER BY %[1]s DESC LIMIT %[3]d OFFSET %d", number, table, sweepBatch, keep)
	var deletions []string
	err := c.DB.Durably(ctx, func(conn dialect.Querier) error {
		return eachRow(ctx, conn, list, nil, func(rows *sql.Rows) error {
			var n, claim int64
			err := rows.Scan(&n, &claim)
			deletions = append(deletions, fmt.Sprintf("DELETE FROM %s WHERE %s = %d AND claim = %d", table, number, n, claim))
			return err
		})
	})
	if err == nil && len(deletions) > 0 {
		err = c.DB.InTransaction(ctx, c.sql.isolation, func(tx dialect.Querier) (err error) {
			for i, start := 0, time.Now(); i < len(deletions) && err == nil && time.Since(start) < spareTimeout/4; i++ {
				err = dialect.ExecAll(ctx, tx, deletions[i])
			}
			return err
		})
	}
	if err != nil && ctx.Err() == nil && !c.DB.failedAs(err, conflict) && !c.DB.failedAs(err, lockTimeout) {
		c.DB.warnOnce(ctx, "idmint: the Suid block store cannot delete the old rows of "+table, "error", c.DB.Explain(err))
	}
}
