package reserve

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/idmint/idmint/internal/dialect"
	"github.com/idmint/idmint/types"
)

// The identity table has one row, which names the database that the counter belongs to.
// Beside the name is a seal: a value that replication keeps, and a dump does not.
const identityTable = "idmint_suid_identity"

// brokenSeal stands for the recorded identity in a row that came from a dump.
const brokenSeal = "loaded from a dump"

// identity names a database by pairs of words, such as "timeline 00000001 database 16384".
type identity string

// isPartOf allows for a server or a role that cannot give every part that another recorded.
func (i identity) isPartOf(whole identity) bool {
	for part := range slices.Chunk(strings.Fields(string(i)), 2) {
		if !strings.Contains(" "+string(whole)+" ", " "+strings.Join(part, " ")+" ") {
			return false
		}
	}
	return true
}

// identities are which database a connection leads to, and which one its tables say it is.
type identities struct {
	live     identity
	recorded sql.Null[identity]
}

func (i identities) isSealed() bool { return i.recorded.Valid && i.recorded.V != brokenSeal }

func (i identities) isRecorded() bool { return i.isSealed() && i.live.isPartOf(i.recorded.V) }

// needsJump reports whether the tables belong to another database, for a reason that is not yet
// dealt with. It does not when only the recorded server has changed: two primaries that
// replicate to each other would take turns to jump.
func (i identities) needsJump(known identities) bool {
	return i != known && !i.isRecorded() && (i.live != known.live || !i.isSealed())
}

// observation is the state of the database just before a draw.
type observation struct {
	identities
	started, now int64
	mark         mark
	markCount    int
}

// columns fill in seen. Unless all is set they leave out any that would harm a user's transaction.
func (c *Counter) columns(seen *observation, all bool) []column {
	marks := c.DB.Name(marksTable)
	highest := "(SELECT " + cmp.Or(c.sql.markRow, "concat_ws(' ', "+markNames+")") + " FROM " + marks + " ORDER BY next_position DESC LIMIT 1)"
	columns := []column{{c.sql.identity, &seen.live}, {c.sql.recorded, &seen.recorded}, {c.sql.started, &seen.started}, {c.DB.backend.now, &seen.now}}
	switch {
	case all:
		return append(columns, column{highest, &seen.mark}, column{"(SELECT COUNT(*) FROM " + marks + ")", &seen.markCount})
	case c.sql.marksUsable != "":
		return append(columns, column{"CASE WHEN " + c.sql.marksUsable + " THEN " + highest + " END", &seen.mark})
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
	if r.draw.N == 0 {
		return r.move(ctx)
	}
	isNew := r.seen.needsJump(r.known.identities)
	if isNew && r.own && !r.locked {
		return errIdentityUnlocked
	}
	if err := r.takeFirst(ctx); err != nil {
		return err
	}
	first := r.runs[0].First
	switch floor := max(r.seen.mark.position, r.known.floor-r.allowedLag()); {
	case isNew:
		r.jump(first, max(first, floor), "its database was restored, promoted or copied")
	case first < floor:
		r.jump(first, floor, "its counter went back")
	}
	last := cmp.Or(r.seen.mark, r.known.mark, mark{position: first, at: r.seen.now})
	skip := last.skip(r.seen.started)
	if err := r.take(ctx, max(r.to, last.position+skip, r.markFile.read(), r.known.reached)); err != nil {
		return err
	}
	end := r.runs[len(r.runs)-1].End
	r.markFile.write(end)

	// Others would wait for the identity's row until a user's transaction on a server ends.
	r.recorded = (isNew || r.known.unrecorded) && (r.locked || r.DB.Dialect.OneWriter)
	if r.recorded {
		if err := dialect.ExecAll(ctx, r.tx, r.sql.recordIdentity(r.seen.live)); err != nil {
			return err
		}
	}
	// A user's transaction cannot delete old marks, so it inserts one only when the last is well behind.
	isBehind := end-last.position > min(last.used, r.DB.options.MinJump*types.SuidsPerBlock)/16
	if !r.own && !isBehind && r.seen.started <= last.at {
		return nil
	}
	last.position, last.skipped = max(last.position+skip, r.to), last.skipped+skip
	return r.insert(ctx, last.after(end, max(r.seen.now, r.seen.started)))
}

// takeFirst asks for nothing more than the caller did, which would hide a counter that has gone back.
func (r *reservation) takeFirst(ctx context.Context) error {
	if err := r.take(ctx, 0); err != nil {
		return err
	}
	first := r.runs[0].First
	if ahead := first + r.allowedLag(); r.own || r.seen.mark.exists() || ahead < r.known.floor || ahead >= r.known.reached {
		return nil
	}
	// A crash can undo uncommitted draws, and only the marks show whether more is lost. They must be older than the draw.
	if err := r.DB.read(ctx, r.tx, r.columns(&r.seen, true)...); err != nil {
		return err
	}
	return r.take(ctx, first+1)
}

// observe also keeps a restore from replacing the tables until the transaction ends.
func (r *reservation) observe(ctx context.Context) error {
	r.known = r.recall()
	if r.locked {
		if err := dialect.ExecAll(ctx, r.tx, r.sql.lockIdentity...); err != nil {
			return err
		}
	}
	err := queryColumns(ctx, r.tx, cmp.Or(r.sql.readHead, "SELECT "), r.columns(&r.seen, r.own))
	if errors.Is(err, sql.ErrNoRows) {
		return errLostRow(counterName)
	}
	if r.DB.Dialect.OneWriter {
		r.known = r.recall() // while tx waited for the lock, its holder may have drawn and rolled back
	}
	hasChanged := r.seen.needsJump(r.known.identities) || r.seen.started > cmp.Or(r.known.mark.at, r.known.opened)
	if err != nil || r.own || r.seen.mark.exists() || !hasChanged {
		return err
	}
	return r.DB.read(ctx, r.tx, r.columns(&r.seen, true)...)
}

// take draws, unless it has drawn already and got nothing below atLeast.
func (r *reservation) take(ctx context.Context, atLeast int64) (err error) {
	if r.runs == nil || r.runs[0].First < atLeast {
		r.runs, err = r.DB.backend.take(ctx, r.DB, r.tx, Draw{max(r.draw.AtLeast, atLeast), r.draw.N, r.draw.Align})
	}
	return err
}

// move inserts a mark, so that the distance does not count as use. It leaves any jump or skip to the next draw.
func (r *reservation) move(ctx context.Context) error {
	last := cmp.Or(r.seen.mark, r.known.mark, mark{at: max(r.seen.now, r.seen.started)})
	if err := r.take(ctx, 0); err != nil || r.draw.AtLeast <= last.position {
		return err
	}
	last.position = r.draw.AtLeast
	return r.insert(ctx, last)
}

func (r *reservation) insert(ctx context.Context, m mark) error {
	r.next = m
	return dialect.ExecAll(ctx, r.tx, m.insertion(r.DB.Name(marksTable)))
}

func (r *reservation) jump(from, past int64, cause string) {
	r.from, r.cause = from, cause
	blocks := r.DB.options.MinJump + rand.Int64N(r.DB.options.MaxJump-r.DB.options.MinJump+1)
	r.to = ((past+types.SuidsPerBlock-1)/types.SuidsPerBlock + blocks) * types.SuidsPerBlock
}

// allowedLag is how far a cluster's node may be behind what this process saw on another.
func (c *Counter) allowedLag() int64 {
	if c.DB.server.cluster.Valid {
		return c.DB.options.MinJump * types.SuidsPerBlock / 2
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
	if !r.own && !r.DB.Dialect.OneWriter {
		m.floor = max(m.floor, end/2) // a crash can undo the last uncommitted draws, but only a reset undoes most of the counter
	}
	m.unrecorded = !r.recorded && !r.seen.isRecorded() && (m.unrecorded || r.to != 0)
	if m.identities = r.seen.identities; r.recorded {
		m.recorded = sql.Null[identity]{V: m.live, Valid: true}
	}
}
