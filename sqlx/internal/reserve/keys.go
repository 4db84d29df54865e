package reserve

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/idmint/idmint/types"
)

// The store follows a column's keys while each is within keyReach of the one before, and up to
// keyCeiling. To meet a key that is farther off it would have to issue 2^34 IDs, or jump four times.
const (
	keyReach   = 1 << 36
	keyCeiling = 1 << 44
)

// shortKeys is the Suids of up to three digits. A move among them is not worth a line in the log.
const shortKeys = 1 << 15

// keyColumn is a user's integer column. Both names are quoted.
type keyColumn struct{ table, name string }

func (db *Database) keyColumn(table, name string) (k keyColumn, err error) {
	if k.table, err = db.Dialect.Quote(table); err == nil {
		k.name, err = db.Dialect.Quote(name)
	}
	return k, err
}

func (k keyColumn) largest(condition string) string {
	return "(SELECT MAX(" + k.name + ") FROM " + k.table + " WHERE " + k.name + " > 0" + condition + ")"
}

func (k keyColumn) largestUpTo(limit int64) string {
	return k.largest(fmt.Sprintf(" AND %s <= %d", k.name, limit))
}

// LargestSuid returns the largest value of a column, or zero. It is an error if that is no Suid.
func (db *Database) LargestSuid(ctx context.Context, table, name string) (types.Suid, error) {
	k, err := db.keyColumn(table, name)
	if err != nil {
		return 0, err
	}
	var largest sql.Null[types.Suid]
	if err := db.read(ctx, nil, column{k.largest(""), &largest}); err != nil {
		return 0, fmt.Errorf("reading the largest %s of %s: %w", k.name, k.table, err)
	}
	return largest.V, nil
}

// PassKeys moves the Suid counter past the keys in a column, apart from stray ones.
// It returns the largest key that it is past. tx is nil outside a transaction.
func (c *Counter) PassKeys(ctx context.Context, tx Querier, table, name string) (types.Suid, error) {
	db := c.DB
	k, err := db.keyColumn(table, name)
	if err != nil {
		return 0, err
	}
	if tx != nil && db.backend.traits().oneWriter {
		// A transaction that reads before it writes fails at once if it meets another writer.
		_, err = c.counter.take(ctx, tx, Draw{Align: 1})
	} else if c.reached.Load() == 0 && c.guard.recall().blind {
		_, err = c.Draw(ctx, tx, Draw{N: 1, Align: 1}) // nothing else shows where the counter is
	}
	if err != nil {
		return 0, err
	}
	reached := c.reached.Load() << types.SuidShardBits
	var found keys
	err = db.readBeside(ctx, tx, func(ctx context.Context, q Querier) (err error) {
		found, err = db.readKeys(ctx, q, k, reached)
		return err
	})
	switch log := db.logger().With("table", k.table, "column", k.name); {
	case err != nil && db.backend.isDenied(err):
		log.WarnContext(ctx, "idmint: new Suids can collide with a table's older keys, because the role may not read them: run this SQL and restart",
			"sql", "GRANT SELECT ("+k.name+") ON "+k.table+" TO "+db.server.role+";")
		return 0, nil
	case err != nil && (db.backend.isMismatch(err) || errors.Is(err, errNoInteger)):
		// The name may be one that a sharding plugin or a proxy rewrites, so the insert can still succeed.
		log.WarnContext(ctx, "idmint: new Suids can collide with a table's older keys, because the store finds no such column of integers", "cause", err)
		return 0, nil
	case err != nil:
		return 0, err
	case found.largest > found.passable:
		log.WarnContext(ctx, "idmint: a table has keys far beyond the Suid block store, which stays below them to keep IDs short: "+
			"if they are not stray values, call AdvancePast", "largest_key", found.largest)
	}
	passed := types.Suid(found.passable)
	if found.passable < reached || passed.Block() == 0 {
		return passed, nil
	}
	if _, err := c.Draw(ctx, tx, Past(passed)); err != nil {
		return 0, err
	}
	if found.passable > 2*reached+shortKeys {
		db.logger().InfoContext(ctx, "idmint: the Suid block store moved past a table's largest key, so new IDs are longer",
			"table", k.table, "column", k.name, "largest_key", found.passable)
	}
	return passed, nil
}

// Past is the draw that moves the Suid counter beyond the block of id.
func Past(id types.Suid) Draw { return Draw{AtLeast: (id.Block() + 1) * types.SuidsPerBlock, Align: 1} }

var errNoInteger = errors.New("the value is not an integer")

// key is a value of a user's column, which may hold anything. NULL is zero.
type key struct{ sql.NullInt64 }

// Scan implements [sql.Scanner].
func (k *key) Scan(value any) error {
	if k.NullInt64.Scan(value) != nil {
		return errNoInteger
	}
	return nil
}

// keys are the largest Suid in a column, and the largest that is not stray.
type keys struct{ largest, passable int64 }

func (db *Database) readKeys(ctx context.Context, q Querier, k keyColumn, reached int64) (keys, error) {
	var largest, passable key
	var rival sql.NullString
	err := db.read(ctx, q, column{k.largestUpTo(int64(types.MaxSuid)), &largest}, column{db.backend.storeBeside(db, k.table), &rival})
	switch {
	case err != nil:
		return keys{}, err
	case rival.Valid && !db.options.SchemaPerTenant && db.mayShareShard(ctx, q, rival.String):
		return keys{}, db.errSecondStore(rival.String)
	}
	for from := reached; ; from = passable.Int64 {
		limit := max(min(from+keyReach, keyCeiling), reached)
		if largest.Int64 <= limit {
			return keys{largest.Int64, largest.Int64}, nil
		}
		if err := db.read(ctx, q, column{k.largestUpTo(limit), &passable}); err != nil || passable.Int64 <= from {
			return keys{largest.Int64, passable.Int64}, err
		}
	}
}

// readBeside runs reads that may fail, for a caller that may be in tx. It prefers a spare connection,
// since a read in tx starts its snapshot and may lock rows. A failed read leaves tx usable.
func (db *Database) readBeside(ctx context.Context, tx Querier, work func(context.Context, Querier) error) error {
	if tx == nil {
		return db.Retry(ctx, func() error { return work(ctx, nil) })
	}
	if db.hasSpare() {
		attempt, cancel := context.WithTimeout(ctx, spareTimeout)
		defer cancel()
		if work(attempt, nil) == nil {
			return nil
		}
	}
	// The savepoint fails on a connection that is in no transaction, and none is needed there.
	if !db.backend.traits().errorsAbort || execAll(ctx, "SAVEPOINT idmint")(tx) != nil {
		return work(ctx, tx)
	}
	return cmp.Or(work(ctx, tx), execAll(ctx, "ROLLBACK TO SAVEPOINT idmint", "RELEASE SAVEPOINT idmint")(tx))
}
