package reserve

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"

	"github.com/idmint/idmint/internal/ctxlock"
	"github.com/idmint/idmint/internal/dialect"
)

const (
	counterName = "idmint_suid_counter"

	// progressTable is what stores had before marksTable. It is read until there is a mark.
	progressTable = "idmint_suid_progress"

	// idKey is a random setting, which tells one store from another.
	idKey = "suid.id"
)

// storeSQL is one database's SQL for the block store.
type storeSQL struct {
	// take gives positions in rising order and never twice, in at least one run, which is empty if d asks for
	// none. On a server it holds no lock that others need, and does not depend on the transaction's snapshot.
	take func(ctx context.Context, tx dialect.Querier, d Draw) ([]Run, error)

	counterScript []string
	counterGrants []string
	probe         string   // a position that the counter has reached, or zero; fails or is NULL if that is damaged
	retirement    []string // renames the counter, which stops its writers, and sets retiredKey past its last position

	isolation sql.IsolationLevel // of the store's own transactions
	randomID  string

	identityScript []string // creates the table of the identity, unless that is a row of the settings
	identity       string   // of the database that the connection leads to
	timeline       string   // a further part of the identity, which not every server or role can give
	recorded       string   // the identity that the tables hold, or brokenSeal
	lockIdentity   []string // makes other processes wait to change it
	recordIdentity func(identity) string

	started string // the Unix millisecond at which the server started
	markRow string // the columns of a mark, as one text

	// marksUsable is a condition that holds if a user's transaction can read the marks with no harm.
	// If it is empty, none can.
	marksUsable string

	// readHead starts the first statement of a transaction, which returns columns.
	readHead string

	rivals      string                          // lists other schemas with a store, whose writers may share tables with ours
	storeBeside func(quotedTable string) string // the schema of a table, if that schema has another store
}

// Suids is the block store of a shard. A position of its counter is a Suid without its shard.
func Suids(shard int) Feature {
	return Feature{
		Title: "the Suid block store", Prefix: "suid", Setting: "shard", Value: int64(shard), Version: 1,
		Conflict: "it belongs to shard %d, and cannot serve shard %d",
		Tables:   []string{counterName},
		Script:   func(db *Database) []string { return append(db.storeSQL().counterScript, db.guardScript()...) },
		Probe:    func(db *Database) string { return db.storeSQL().probe },
		Grants: func(db *Database) []string {
			return append(db.storeSQL().counterGrants, db.Grant("SELECT, INSERT, DELETE", marksTable), db.Grant("SELECT, INSERT, UPDATE", identityTable))
		},
	}
}

func (db *Database) storeSQL() storeSQL { return db.backend.storeSQL(db) }

// guardScript makes all but the counter, so it is safe for a store whose counter is lost.
func (db *Database) guardScript() []string {
	s := db.storeSQL()
	return append(s.identityScript, db.InsertMissing(settingsTable, "name, value", "('"+idKey+"', "+s.randomID+")"), db.CreateTable(marksTable, markColumns))
}

// StoreOptions configure [OpenStore].
type StoreOptions struct {
	Options
	SchemaPerTenant  bool  // stores in other schemas are intended
	MinJump, MaxJump int64 // in blocks
}

// OpenStore opens the block store of a shard, and returns its counter.
func OpenStore(ctx context.Context, pool *sql.DB, d *dialect.Dialect, shard int, options StoreOptions) (*Counter, error) {
	if !options.SchemaPerTenant {
		options.check = checkRivals
	}
	db, err := Open(ctx, pool, d, Suids(shard), options.Options)
	if err != nil {
		return nil, err
	}
	c := &Counter{DB: db, options: options, sql: db.storeSQL(), committing: ctxlock.New()}
	c.memory.reached = db.server.probe.Int64
	if c.markFile = db.markFile(); db.created {
		c.markFile.remove()
	}
	if err := db.Retry(ctx, func() error { return c.open(ctx) }); err != nil {
		return nil, err
	}
	return c, nil
}

// open deals with a new identity at once, so that the log says so at start-up.
func (c *Counter) open(ctx context.Context) error {
	db := c.DB
	if err := c.addTimeline(ctx); err != nil {
		return err
	}
	var seen observation
	look := func() error { return db.Read(ctx, nil, c.columns(&seen, true)...) }
	err := look()
	if db.IsMissing(err) || db.failedAs(err, denied) { // MySQL does not say whether a forbidden table exists
		if err = db.create(ctx, db.guardScript()); err == nil {
			err = db.Explain(look())
		}
	}
	if err == nil {
		c.start(ctx, seen)
		err = c.checkPrivileges(ctx)
	}
	if err == nil && seen.isRecorded() {
		c.tidy(ctx, seen.markCount)
		return nil
	}
	if readOnly, _ := db.IsReadOnly(ctx); readOnly && !db.failedAs(err, lockTimeout) {
		return nil // it gives no IDs now, and a draw checks everything again
	}
	switch {
	case err != nil:
		return err
	case !seen.recorded.Valid && !seen.mark.exists(): // with a mark, a copy has left the identity out
		return db.Explain(db.alter(ctx, []string{c.sql.recordIdentity(seen.live)}))
	}
	_, err = c.Draw(ctx, nil, Draw{N: 1, Align: 1})
	return err
}

// start remembers the first observation.
func (c *Counter) start(ctx context.Context, seen observation) {
	if !seen.mark.exists() {
		var progress sql.NullInt64
		_ = c.DB.Read(ctx, nil, Column{"(SELECT MAX(next_position) FROM " + c.DB.Name(progressTable) + ")", &progress}) // most stores have none
		c.memory.floor = progress.Int64
	}
	if seen.isRecorded() {
		c.memory.identities = seen.identities
	}
	c.memory.opened = seen.now
	c.memory.note(seen.mark)
}

// addTimeline leaves the timeline out of the identity where the server refuses to give it, as Aurora does.
// It asks again after a failure, so that a lost connection does not pass for a refusal.
func (c *Counter) addTimeline(ctx context.Context) error {
	for attempt := 0; attempt < 2 && c.sql.timeline != ""; attempt++ {
		if c.DB.Read(ctx, nil, Column{c.sql.timeline, new(sql.NullString)}) == nil {
			c.sql.identity, c.sql.timeline = "concat_ws(' ', "+c.sql.timeline+", "+c.sql.identity+")", ""
		} else if err := c.DB.Pool.PingContext(ctx); err != nil {
			return err
		}
	}
	return nil
}

// checkPrivileges uses EXPLAIN, which needs a statement's privileges and changes nothing.
func (c *Counter) checkPrivileges(ctx context.Context) error {
	if c.DB.server.role == "" {
		return nil
	}
	marks, identity := c.DB.Name(marksTable), c.DB.Name(identityTable)
	return c.DB.onConnection(ctx, func(conn dialect.Querier) error {
		for _, statement := range []string{"INSERT INTO " + marks + " SELECT * FROM " + marks, "DELETE FROM " + marks, "UPDATE " + identity + " SET id = id"} {
			if err := dialect.ExecAll(ctx, conn, "EXPLAIN "+statement); c.DB.failedAs(err, denied) {
				return c.DB.Explain(err)
			}
		}
		return nil
	})
}

// checkRivals looks for a store of this shard in another schema. It refuses only to create a
// second: two that exist may have served separate tables for years.
func checkRivals(ctx context.Context, db *Database, creating bool) error {
	var rivals []string
	if query := db.storeSQL().rivals; query != "" {
		err := eachRow(ctx, db.Pool, query, nil, func(rows *sql.Rows) error {
			rivals = append(rivals, "")
			return rows.Scan(&rivals[len(rivals)-1])
		})
		if err != nil {
			return err
		}
	}
	for _, rival := range rivals {
		if err := db.checkRival(ctx, nil, rival); err != nil && creating {
			return err
		} else if err != nil {
			db.logger().WarnContext(ctx, "idmint: "+err.Error())
		}
	}
	return nil
}

// checkRival fails if the store in another schema has this store's shard, or cannot be read.
func (db *Database) checkRival(ctx context.Context, tx dialect.Querier, schema string) error {
	var shard int64
	err := db.Read(ctx, tx, Column{settingIn(schema+"."+settingsTable, db.feature.settingKey()), &shard})
	if err == nil && shard != db.feature.Value {
		return nil
	}
	return cmp.Or(ctx.Err(), fmt.Errorf("the schema %s has a Suid block store, and a second one in %s issues the same IDs: "+
		"put %[1]s on the search_path and grant USAGE on it, choose another shard, "+
		"or pass sqlx.WithSchemaPerTenant if the two never write to one table", schema, db.server.schema.String))
}
