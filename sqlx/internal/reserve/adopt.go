package reserve

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/idmint/idmint/internal/dialect"
	"github.com/idmint/idmint/types"
)

const (
	// retiredVersion is the schema version of a store that another has adopted. Every release refuses it.
	retiredVersion = 1000

	retiredCounter = "idmint_suid_retired"
	retiredKey     = "suid.retired_at"
)

// storeRecord is what a database's settings say of its block store.
type storeRecord struct{ version, id, retiredAt sql.NullInt64 }

func (db *Database) readStoreRecord(ctx context.Context) (r storeRecord, err error) {
	settings := db.Name(settingsTable)
	err = db.Read(ctx, nil, Column{settingIn(settings, db.feature.versionKey()), &r.version},
		Column{settingIn(settings, idKey), &r.id}, Column{settingIn(settings, retiredKey), &r.retiredAt})
	return r, db.Explain(err)
}

// Adopt returns the database of pool, for [Counter.PassKeys]. If that has a store of its own, Adopt
// retires it, and returns a Suid of the last block that it handed out. The caller must move past that.
func (c *Counter) Adopt(ctx context.Context, pool *sql.DB, d *dialect.Dialect) (other *Database, last types.Suid, err error) {
	if pool == nil {
		return nil, 0, errNilPool
	}
	if pool == c.DB.Pool {
		return c.DB, 0, nil
	}
	other = newDatabase(pool, d, c.DB.feature, c.DB.options)
	var found server
	if err := other.Read(ctx, nil, other.backend.describe(other, &found)...); err != nil {
		return nil, 0, err
	}
	if other.server = found; !found.hasSettings {
		return other, 0, nil
	}
	theirs, err := other.readStoreRecord(ctx)
	if err != nil || !theirs.version.Valid {
		return other, 0, err
	}
	ours, err := c.DB.readStoreRecord(ctx)
	if err != nil {
		return nil, 0, err
	}
	// A copy of this store has its id too, but under another name.
	if theirs.id == ours.id && found.database == c.DB.server.database && found.schema == c.DB.server.schema {
		if other.Dialect.OneWriter {
			return c.DB, 0, nil // a transaction there blocks this store's own connections
		}
		return other, 0, nil
	}
	if theirs.version.Int64 != retiredVersion {
		if theirs.retiredAt, err = other.retire(ctx, theirs); err != nil {
			return nil, 0, fmt.Errorf("retiring the database's own store: %w", err)
		}
	}
	return other, min(types.Suid(max(theirs.retiredAt.Int64-1, 0))<<types.SuidShardBits, types.MaxSuid), nil
}

// retire stops the store's writers, those that are running too, and returns a position past
// its last. It leaves a replica to its primary.
func (db *Database) retire(ctx context.Context, record storeRecord) (position sql.NullInt64, err error) {
	if record.version.Int64 > db.feature.Version {
		return position, fmt.Errorf("it has schema version %d: upgrade idmint", record.version.Int64)
	}
	if readOnly, err := db.IsReadOnly(ctx); err != nil || readOnly {
		return position, err
	}
	script := append(db.backend.counter(db).retirementScript(),
		fmt.Sprintf("UPDATE %s SET value = %d WHERE name = '%s'", db.Name(settingsTable), retiredVersion, db.feature.versionKey()))
	err = db.Retry(ctx, func() error {
		err := db.alter(ctx, script)
		if db.IsMissing(err) || err != nil && mentions(err, retiredCounter) { // another process has renamed the counter
			if db.alter(ctx, script[1:]) == nil {
				return nil
			}
		}
		return err
	})
	if after, readErr := db.readStoreRecord(ctx); readErr != nil || after.version.Int64 == retiredVersion {
		return after.retiredAt, readErr
	}
	return position, fmt.Errorf("%w; have an administrator run:\n%s", err, joinStatements(script))
}

// recordRetirement returns the statement that sets retiredKey to an expression on the renamed counter.
func (db *Database) recordRetirement(position string) string {
	return db.InsertMissing(settingsTable, "name, value", "('"+retiredKey+"', (SELECT "+position+" FROM "+db.Name(retiredCounter)+"))")
}
