package reserve

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"os"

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
	counterScript []string
	counterGrants []string
	probe         string   // a position that the counter has reached, or zero; fails or is NULL if that is damaged
	retirement    []string // renames the counter, which stops its writers, and sets retiredKey past its last position
	randomID      string   // for idKey

	identityScript []string // creates the table of the identity, unless that is a row of the settings
	identity       string   // of the database that the connection leads to
	timeline       string   // a further part of the identity, which not every server or role can give
	recorded       string   // the identity that the tables hold, or brokenSeal
	lockIdentity   []string // makes other processes wait to change it
	recordIdentity func(identity) string

	started string // the Unix millisecond at which the server started
	markRow string // the columns of a mark, as one text; by default from concat_ws

	// marksUsable is a condition that holds if a user's transaction can read the marks with no harm.
	// If it is empty, none can.
	marksUsable string

	// readHead starts the first statement of a transaction, which returns columns. The default is SELECT.
	readHead string

	rivals      string                          // lists other schemas with a store, whose writers may share tables with ours
	storeBeside func(quotedTable string) string // the schema of a table, if that schema has another store
}

// Suids is the block store of a shard. A position of its counter is a Suid without its shard.
func Suids(shard int) Feature {
	return Feature{
		title: "the Suid block store", flag: "--suid-shard", table: counterName,
		versionKey: "suid.schema_version", version: 1, settingKey: "suid.shard", value: int64(shard),
		conflict: "it belongs to shard %d, and cannot serve shard %d",
		script:   func(db *Database) []string { return append(db.storeSQL().counterScript, db.guardScript()...) },
		probe:    func(db *Database) string { return db.storeSQL().probe },
		grants: func(db *Database) []string {
			return append(db.storeSQL().counterGrants, db.grant("SELECT, INSERT, DELETE", marksTable), db.grant("SELECT, INSERT, UPDATE", identityTable))
		},
	}
}

func (db *Database) storeSQL() storeSQL { return db.backend.storeSQL(db) }

// guardScript makes all but the counter, so it is safe for a store whose counter is lost.
func (db *Database) guardScript() []string {
	s := db.storeSQL()
	return append(s.identityScript, db.insertMissing(settingsTable, "name, value", "('"+idKey+"', "+s.randomID+")"), db.createTable(marksTable, markColumns))
}

// OpenStore opens the block store of a shard, and returns its counter.
func OpenStore(ctx context.Context, pool *sql.DB, d *dialect.Dialect, shard int, options Options) (*Counter, error) {
	db, err := open(ctx, pool, d, Suids(shard), options)
	if err != nil {
		return nil, err
	}
	c := &Counter{DB: db, sql: db.storeSQL(), committing: ctxlock.New()}
	c.memory.reached = db.server.probe.Int64
	if c.markFile = db.markFile(); db.created {
		_ = os.Remove(string(c.markFile))
	}
	return c, db.retry(ctx, func() error { return c.open(ctx) })
}

// open deals with a new identity at once, so that the log says so at start-up.
func (c *Counter) open(ctx context.Context) error {
	db := c.DB
	if err := c.addTimeline(ctx); err != nil {
		return err
	}
	var seen observation
	look := func() error { return db.read(ctx, nil, c.columns(&seen, true)...) }
	err := look()
	if db.failedAs(err, missing, denied) { // MySQL does not say whether a forbidden table exists
		if err = db.create(ctx, db.guardScript()); err == nil {
			err = db.explain(look())
		}
	}
	if err == nil && !seen.mark.exists() {
		err = c.readProgress(ctx)
	}
	if err == nil {
		if seen.isRecorded() {
			c.memory.identities = seen.identities
		}
		c.memory.opened = seen.now
		c.memory.note(seen.mark)
		err = c.checkPrivileges(ctx)
	}
	if err == nil && seen.isRecorded() {
		c.tidy(ctx, seen.markCount)
		return nil
	}
	if readOnly, _ := db.backend.isReadOnly(ctx, db); readOnly && !db.failedAs(err, lockTimeout) {
		return nil // it gives no IDs now, and a draw checks everything again
	}
	switch {
	case err != nil:
		return err
	case !seen.recorded.Valid && !seen.mark.exists(): // with a mark, a copy has left the identity out
		return db.explain(db.alter(ctx, []string{c.sql.recordIdentity(seen.live)}))
	}
	_, err = c.Draw(ctx, nil, Draw{N: 1, Align: 1})
	return err
}

// readProgress takes the floor from an older store's table. Most stores have none.
func (c *Counter) readProgress(ctx context.Context) error {
	err := c.DB.read(ctx, nil, column{"(SELECT COALESCE(MAX(next_position), 0) FROM " + c.DB.Name(progressTable) + ")", &c.memory.floor})
	if c.DB.failedAs(err, missing, denied) {
		return nil
	}
	return err
}

// addTimeline leaves the timeline out of the identity where the server refuses to give it, as Aurora does.
// It asks again after a failure, so that a lost connection does not pass for a refusal.
func (c *Counter) addTimeline(ctx context.Context) error {
	for attempt := 0; attempt < 2 && c.sql.timeline != ""; attempt++ {
		if c.DB.read(ctx, nil, column{c.sql.timeline, new(sql.NullString)}) == nil {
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
				return c.DB.explain(err)
			}
		}
		return nil
	})
}

// checkRivals looks for a store of this shard in another schema. It refuses only to create a
// second: two that exist may have served separate tables for years.
func (db *Database) checkRivals(ctx context.Context, creating bool) error {
	query := db.storeSQL().rivals
	if query == "" || !db.options.RefuseRivals {
		return nil
	}
	var rivals []string
	err := eachRow(ctx, db.Pool, query, nil, func(rows *sql.Rows) error {
		rivals = append(rivals, "")
		return rows.Scan(&rivals[len(rivals)-1])
	})
	for _, rival := range rivals {
		if err := db.checkRival(ctx, nil, rival); err != nil && creating {
			return err
		} else if err != nil {
			db.logger().WarnContext(ctx, "idmint: "+err.Error())
		}
	}
	return err
}

// checkRival fails if the store in another schema has this store's shard, or cannot be read.
func (db *Database) checkRival(ctx context.Context, tx dialect.Querier, schema string) error {
	var shard int64
	err := db.read(ctx, tx, column{settingIn(schema+"."+settingsTable, db.feature.settingKey), &shard})
	if err == nil && shard != db.feature.value {
		return nil
	}
	return cmp.Or(ctx.Err(), fmt.Errorf("the schema %s has a Suid block store, and a second one in %s issues the same IDs: "+
		"put %[1]s on the search_path and grant USAGE on it, choose another shard, "+
		"or pass sqlx.WithSchemaPerTenant if the two never write to one table", schema, db.server.schema.String))
}
