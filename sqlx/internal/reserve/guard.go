package reserve

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
)

// A sequence or an AUTO_INCREMENT value is not a row, so many copies lose it. The
// progress table has rows for positions that the counter has reached. Each writer
// inserts its own, under a random claim, so that none waits for another.
const (
	progressTable   = "idmint_suid_progress"
	progressColumns = "next_position bigint NOT NULL, claim bigint NOT NULL, PRIMARY KEY (next_position, claim)"
)

// The identity table has one row, which names the database that the counter belongs to.
// Beside the name is a seal: a value that replication keeps, and a dump does not.
const identityTable = "idmint_suid_identity"

// brokenSeal stands for the recorded identity in a row that came from a dump.
const brokenSeal = "loaded from a dump"

// guardSQL is one database's SQL for the guard.
type guardSQL struct {
	script    []string // creates the two tables; empty if the counter is a row, and needs none
	mayWrite  string   // is false if the role lacks a privilege on them
	isolation sql.IsolationLevel
	lock      []string // makes other processes wait to change the identity

	// look returns the columns that fill in s. In a user's transaction it
	// leaves out any that would lock rows for others, or start a snapshot.
	look func(s *sighting, inUsersTx bool) []column

	// insertIdentity and updateIdentity record an identity, with a whole seal.
	insertIdentity, updateIdentity func(identity string) string
}

// identity is which database a connection leads to, and which one the tables say it is.
type identity struct {
	server, tables string
	recorded       sql.NullString
}

func (i identity) live() string { return strings.TrimSpace(i.server + " " + i.tables) }

// sighting is the state of the database just before a draw.
type sighting struct {
	identity
	progress sql.NullInt64
}

// memory is what a process knows of its counter.
type memory struct {
	identity        // as it was last seen and dealt with
	floor    int64  // a counter below this has lost positions that were handed out
	drawn    int64  // the end of the last draw in a user's transaction, which a crash may undo
	noted    int64  // the highest position that is in the progress table, or was inserted there
	owed     string // records the identity, once there is a connection to do it on
	blind    bool   // the guard's tables cannot be used, so there is only floor to go by
}

// guard checks each draw from a counter. If the database has been restored, promoted or copied,
// or the counter has gone back, then positions above the counter may have been handed out.
// No record says how many, so the guard jumps far ahead. The distance is random, so that two
// copies of one database land apart.
type guard struct {
	db      *Database
	counter counter
	sql     guardSQL

	mu     sync.Mutex // never held during I/O
	memory memory
}

func (g *guard) recall() memory {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.memory
}

func (g *guard) remember(change func(m *memory)) {
	g.mu.Lock()
	defer g.mu.Unlock()
	change(&g.memory)
}

// reach remembers a position that is committed.
func (m *memory) reach(position int64) {
	m.floor, m.noted = max(m.floor, position), max(m.noted, position)
}

func (m *memory) markRecorded(i identity) {
	m.owed, m.recorded = "", sql.NullString{String: i.live(), Valid: true}
}

// open reads the guard's tables, which it adds to a store of an earlier release.
// It deals with a new database at once, so that the log says so at start-up.
func (g *guard) open(ctx context.Context) error {
	seen, err := g.firstLook(ctx)
	if err != nil && g.hasTables() && !g.db.backend.isDenied(err) && g.db.isWritable(ctx) {
		createErr := g.db.backend.create(ctx, g.db, g.sql.script)
		if seen, err = g.firstLook(ctx); err != nil {
			err = cmp.Or(createErr, err)
		}
	}
	if err != nil {
		if !g.hasTables() || g.db.backend.isContention(err) || g.db.Pool.PingContext(ctx) != nil {
			return err
		}
		g.goBlind(ctx, err)
		return nil
	}

	g.memory.reach(seen.progress.Int64)
	switch {
	case seen.recorded.String == seen.live():
		g.memory.identity = seen.identity
	case !seen.recorded.Valid:
		g.memory.identity, g.memory.owed = seen.identity, g.sql.insertIdentity(seen.live())
		if g.db.created || g.hasTables() && g.db.isWritable(ctx) { // opening leaves an existing SQLite file as it is
			err = g.payOwed(ctx)
		}
	case g.db.isWritable(ctx):
		err = g.settle(ctx, nil, 0)
	}
	if err != nil && !g.lostAccess(ctx, err) && g.db.backend.isContention(err) {
		return err
	}
	return nil // the first draw finishes what is left, or reports why it cannot
}

func (g *guard) hasTables() bool { return len(g.sql.script) > 0 }

// isWritable keeps Open from writing to a MySQL replica, which lets an administrator do so.
func (db *Database) isWritable(ctx context.Context) bool {
	readOnly, err := db.backend.isReadOnly(ctx, db)
	return err == nil && !readOnly
}

func (g *guard) firstLook(ctx context.Context) (seen sighting, err error) {
	var mayWrite bool
	err = g.db.read(ctx, nil, append(g.sql.look(&seen, false), column{g.sql.mayWrite, &mayWrite})...)
	if err == nil && !mayWrite {
		err = errors.New("the role may not write to them")
	}
	return seen, err
}

// lostAccess reports whether err is a missing privilege on the guard's tables, and stops using them if so.
func (g *guard) lostAccess(ctx context.Context, err error) bool {
	lost := !g.recall().blind && g.db.backend.isDenied(err) && mentions(err, progressTable, identityTable)
	if lost {
		g.goBlind(ctx, err)
	}
	return lost
}

func (g *guard) goBlind(ctx context.Context, cause error) {
	g.remember(func(m *memory) { m.blind, m.owed = true, "" })
	grants := []string{
		"GRANT SELECT, INSERT, DELETE ON " + g.db.Name(progressTable) + " TO " + g.db.server.role,
		"GRANT SELECT, INSERT, UPDATE ON " + g.db.Name(identityTable) + " TO " + g.db.server.role,
	}
	g.db.warnOnce(ctx, "idmint: Suids can repeat after a restore, a failover or a copy, because the store cannot use "+
		progressTable+" and "+identityTable+": run this SQL and restart",
		"sql", strings.Join(slices.Concat(g.sql.script, grants), "; ")+";", "cause", cause)
}

// draw returns a draw that is safe to use. It discards any other, and deals with the cause.
func (g *guard) draw(ctx context.Context, tx Querier, d Draw) ([]Run, error) {
	for {
		runs, err := g.tryDraw(ctx, tx, d)
		if err != nil && !g.lostAccess(ctx, err) {
			return nil, err
		}
		if err == nil && runs != nil {
			return runs, nil
		}
	}
}

func (g *guard) tryDraw(ctx context.Context, tx Querier, d Draw) ([]Run, error) {
	if tx == nil {
		if err := g.payOwed(ctx); err != nil {
			return nil, err
		}
	}
	known := g.recall()
	seen := sighting{identity: known.identity} // what the look leaves out is taken to be unchanged
	if !known.blind {
		d.look, d.record = g.sql.look(&seen, tx != nil), tx == nil
	}
	runs, err := drawFrom(ctx, g.counter, tx, d)
	if err != nil {
		return nil, err
	}
	if floor := max(seen.progress.Int64, known.floor-g.allowedLag()); d.N > 0 && runs[0].First < floor {
		return nil, g.settle(ctx, tx, floor)
	}
	if seen.identity != known.identity || d.N > 0 && runs[0].First < known.drawn-g.allowedLag() {
		return nil, g.settle(ctx, tx, 0)
	}
	return runs, g.accept(ctx, tx, runs[len(runs)-1].End, seen)
}

// allowedLag is how far a cluster's node may be behind what this process saw on another.
func (g *guard) allowedLag() int64 {
	if g.db.server.cluster.Valid {
		return g.db.options.MinJump / 2
	}
	return 0
}

// accept remembers a draw that ends at end. A draw in a user's transaction cannot delete old
// progress rows, so it inserts one only when the last is well behind. Any jump covers that gap.
func (g *guard) accept(ctx context.Context, tx Querier, end int64, seen sighting) error {
	var due bool
	g.remember(func(m *memory) {
		m.reach(seen.progress.Int64)
		switch {
		case tx == nil:
			m.reach(end)
		case g.hasTables():
			// A crash can undo the last uncommitted draws, but only a reset undoes most of the counter.
			m.floor, m.drawn = max(m.floor, end/2), end
			if due = !m.blind && end-m.noted > min(m.noted, g.db.options.MinJump)/16; due {
				m.noted = end
			}
		}
	})
	if !due {
		return nil
	}
	return g.db.recordProgress(ctx, tx, end)
}

func (db *Database) recordProgress(ctx context.Context, q Querier, position int64) error {
	return execAll(ctx, fmt.Sprintf("INSERT INTO %s VALUES (%d, %d)", db.Name(progressTable), position, rand.Int64()))(q)
}

// settle looks again, and jumps if the database is new, if the counter is behind its progress rows, or
// if it was seen below a floor that is not zero. It does not jump if another process has done so meanwhile.
//
// In a user's transaction on a server it leaves the identity to be recorded later,
// since others would wait for that row until the transaction ends.
func (g *guard) settle(ctx context.Context, tx Querier, floor int64) error {
	known, recording := g.recall(), tx == nil || g.db.backend.traits().oneWriter
	var j jump
	work := func(tx Querier) (err error) {
		if recording && !known.blind {
			if err := execAll(ctx, g.sql.lock...)(tx); err != nil {
				return err
			}
		}
		if j, err = g.jumpIfDue(ctx, tx, known, floor); err != nil || !j.isNew || !recording {
			return err
		}
		return execAll(ctx, g.sql.updateIdentity(j.seen.live()))(tx)
	}
	var err error
	if tx == nil {
		err = g.db.inTransaction(ctx, g.sql.isolation, work)
	} else {
		err = work(tx)
	}
	if err != nil {
		return err
	}
	g.remember(func(m *memory) {
		m.identity, m.drawn = j.seen.identity, 0
		m.reach(j.seen.progress.Int64)
		if j.isNew && recording {
			m.markRecorded(j.seen.identity)
		} else if j.isNew {
			m.owed = g.sql.updateIdentity(j.seen.live())
		}
	})
	g.log(ctx, j)
	return nil
}

// jump is the outcome of a second look.
type jump struct {
	seen     sighting
	isNew    bool
	from, to int64 // to is zero if no jump was due
}

func (g *guard) jumpIfDue(ctx context.Context, tx Querier, known memory, floor int64) (j jump, err error) {
	j.seen.identity = known.identity
	d := Draw{N: 1, Align: 1}
	if !known.blind {
		d.look = g.sql.look(&j.seen, false)
	}
	runs, err := g.counter.take(ctx, tx, d)
	if err != nil {
		return j, err
	}
	options := g.db.options
	j.from, j.isNew = runs[0].First, j.seen.isNewSince(known.identity)
	if !j.isNew && j.from >= j.seen.progress.Int64 && (floor == 0 || j.from >= floor+options.MinJump) {
		return j, nil
	}
	j.to = max(j.from, j.seen.progress.Int64, known.floor) + options.MinJump + rand.Int64N(options.MaxJump-options.MinJump+1)
	j.to += -j.to & (g.db.feature.grain - 1) // up to a whole block
	if _, err := g.counter.take(ctx, tx, Draw{AtLeast: j.to, Align: 1}); err != nil || known.blind || !g.hasTables() {
		return j, err
	}
	return j, g.db.recordProgress(ctx, tx, j.to)
}

// isNewSince reports whether the tables belong to another database, for a reason that is not yet dealt with.
// A whole seal under another server's name is no reason while this process's own database is unchanged:
// two primaries that replicate to each other would otherwise take turns to jump.
func (i identity) isNewSince(known identity) bool {
	if i == known || i.recorded.String == i.live() {
		return false
	}
	return i.live() != known.live() || !i.recorded.Valid || i.recorded.String == brokenSeal
}

func (g *guard) payOwed(ctx context.Context) error {
	known := g.recall()
	if known.owed == "" {
		return nil
	}
	if err := g.db.Durably(ctx, execAll(ctx, known.owed)); err != nil {
		return err
	}
	g.remember(func(m *memory) {
		if m.owed == known.owed {
			m.markRecorded(known.identity)
		}
	})
	return nil
}

func (g *guard) log(ctx context.Context, j jump) {
	if j.to == 0 {
		return
	}
	cause := "its counter went back"
	if j.isNew {
		cause = "its database was restored, promoted or copied"
	}
	grain := g.db.feature.grain
	g.db.logger().WarnContext(ctx, "idmint: the Suid block store jumped ahead, because "+cause,
		"from_block", j.from/grain, "to_block", j.to/grain, "recorded", j.seen.recorded.String, "database", j.seen.live())
}
