package reserve

import (
	"context"
	"database/sql"
	"fmt"
	"strings"

	"github.com/idmint/idmint/internal/dialect"
	"github.com/idmint/idmint/types"
)

const (
	// retiredVersion is the schema version of a store that another has adopted. Every release refuses it.
	retiredVersion = 1000

	retiredCounter = "idmint_suid_retired"
	retiredKey     = "suid.retired_at"
)

// storeRecord is what a database's settings say of its block store. It is zero if there is none.
type storeRecord struct{ version, shard, id, retiredAt sql.NullInt64 }

func (r storeRecord) isLive() bool { return r.version.Valid && r.version.Int64 != retiredVersion }

func (db *Database) readStoreRecord(ctx context.Context, tx dialect.Querier) (r storeRecord, err error) {
	err = db.read(ctx, tx,
		column{db.setting(db.feature.versionKey), &r.version},
		column{db.setting(db.feature.settingKey), &r.shard},
		column{db.setting(idKey), &r.id},
		column{db.setting(retiredKey), &r.retiredAt})
	return r, db.explainWith(err, []string{db.grant("SELECT", settingsTable)})
}

// findStore describes another database, and returns the record of its store, which may be this one.
func (c *Counter) findStore(ctx context.Context, db *Database, tx dialect.Querier) (theirs storeRecord, isOurs bool, err error) {
	if err := db.read(ctx, tx, db.backend.describe(db, &db.server)...); err != nil || !db.server.hasSettings {
		return theirs, false, err
	}
	if theirs, err = db.readStoreRecord(ctx, tx); err != nil || !theirs.isLive() {
		return theirs, false, err
	}
	ours, err := c.DB.readStoreRecord(ctx, nil)
	// A copy of this store has its id too, but under another name.
	return theirs, theirs.id == ours.id && db.server.database == c.DB.server.database && db.server.schema == c.DB.server.schema, err
}

// Adopt returns the database of pool, for [Counter.PassKeys]. If that has a store of its own, Adopt
// retires it, and returns a Suid of the last block that it handed out. The caller must move past that.
//
// A nil pool stands for whichever other database the caller of PassKeys is connected to.
func (c *Counter) Adopt(ctx context.Context, pool *sql.DB, d *dialect.Dialect) (other *Database, last types.Suid, err error) {
	if pool == c.DB.Pool {
		return c.DB, 0, nil
	}
	other = newDatabase(pool, d, c.DB.feature, c.DB.options)
	if pool == nil {
		return other, 0, nil
	}
	theirs, isOurs, err := c.findStore(ctx, other, nil)
	switch {
	case err != nil:
		return nil, 0, err
	case isOurs && d.OneWriter:
		return c.DB, 0, nil // a transaction there blocks this store's own connections
	case !isOurs && theirs.isLive():
		if theirs.retiredAt, err = other.retire(ctx, theirs); err != nil {
			return nil, 0, fmt.Errorf("retiring the database's own store: %w", err)
		}
	}
	return other, min(types.Suid(max(theirs.retiredAt.Int64-1, 0))<<types.SuidShardBits, types.MaxSuid), nil
}

// checkUnadopted refuses a database that Adopt has not seen, if its own store issues this one's IDs.
func (c *Counter) checkUnadopted(ctx context.Context, db *Database, tx dialect.Querier) error {
	return c.readBeside(ctx, db, tx, func(ctx context.Context, q dialect.Querier) error {
		theirs, isOurs, err := c.findStore(ctx, db, q)
		if err != nil || isOurs || !theirs.isLive() || theirs.shard.Int64 != c.DB.feature.value {
			return err
		}
		return fmt.Errorf("this database has its own Suid store of shard %d, which issues the same IDs: "+
			"open it once with a plugin that has gormplugin.WithIDDatabase, or pass its pool to SuidStore.For", theirs.shard.Int64)
	})
}

// retire stops the store's writers, those that are running too, and returns a position past
// its last. It leaves a replica to its primary.
func (db *Database) retire(ctx context.Context, record storeRecord) (position sql.NullInt64, err error) {
	if record.version.Int64 > db.feature.version {
		return position, fmt.Errorf("it has schema version %d: upgrade idmint", record.version.Int64)
	}
	if readOnly, err := db.backend.isReadOnly(ctx, db); err != nil || readOnly {
		return position, err
	}
	script := db.storeSQL().retirement
	script = append(script,
		fmt.Sprintf("UPDATE %s SET value = %d WHERE name = '%s'", db.Name(settingsTable), retiredVersion, db.feature.versionKey))
	err = db.retry(ctx, func() error {
		err := db.alter(ctx, script)
		if db.failedAs(err, missing) || err != nil && strings.Contains(err.Error(), retiredCounter) { // another process has renamed the counter
			if db.alter(ctx, script[1:]) == nil {
				return nil
			}
		}
		return err
	})
	if after, readErr := db.readStoreRecord(ctx, nil); readErr != nil || after.version.Int64 == retiredVersion {
		return after.retiredAt, readErr
	}
	return position, fmt.Errorf("%w; have an administrator run:\n%s", err, joinStatements(script))
}

// recordRetirement returns the statement that sets retiredKey to an expression on the renamed counter.
func (db *Database) recordRetirement(position string) string {
	return db.insertMissing(settingsTable, "name, value", "('"+retiredKey+"', (SELECT "+position+" FROM "+db.Name(retiredCounter)+"))")
}
