package reserve

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/idmint/idmint/internal/dialect"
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

// ErrNoKeyColumn is sqlx.ErrNoKeyColumn.
var ErrNoKeyColumn = errors.New("there is no such column of integers")

// keyColumn is a user's integer column. Both names are quoted.
type keyColumn struct{ table, name string }

// largestUpTo has no subquery, which Vitess would refuse for a sharded table.
func (k keyColumn) largestUpTo(ctx context.Context, q dialect.Querier, limit int64) (int64, error) {
	var value any // the column may hold anything
	err := queryRow(ctx, q, fmt.Sprintf("SELECT MAX(%s) FROM %s WHERE %[1]s > 0 AND %[1]s <= %[3]d", k.name, k.table, limit), nil, &value)
	var largest sql.NullInt64
	if largest.Scan(value) != nil {
		return 0, ErrNoKeyColumn
	}
	return largest.Int64, err
}

// PassKeys moves the counter past the keys in a column of db, apart from stray ones. It returns
// the largest key that it is past. tx is a transaction of db, or nil.
func (c *Counter) PassKeys(ctx context.Context, db *Database, tx dialect.Querier, table, name string) (types.Suid, error) {
	table, badTable := db.Dialect.Quote(table)
	name, badName := db.Dialect.Quote(name)
	if err := cmp.Or(badTable, badName); err != nil {
		return 0, err
	}
	if db.Pool == nil && tx == nil {
		return 0, errors.New("the store was given no pool of that database, so pass a connection or a transaction")
	}
	k, reached := keyColumn{table, name}, c.recall().reached<<types.SuidShardBits
	var largest, passable int64
	err := c.readBeside(ctx, db, tx, func(ctx context.Context, q dialect.Querier) (err error) {
		if tx != nil && db.Dialect.OneWriter {
			// A transaction that reads before it writes fails at once if it meets another writer.
			_, _ = q.ExecContext(ctx, "DELETE FROM "+k.table+" WHERE 0") // the read reports a missing table
		}
		if largest, passable, err = k.read(ctx, q, reached); err != nil || db != c.DB {
			return err
		}
		return c.checkStoreBeside(ctx, q, k.table)
	})
	if db.Pool == nil {
		db = newDatabase(nil, db.Dialect, db.feature, db.options) // each call may be in another database
		if refusal := c.checkUnadopted(ctx, db, tx); refusal != nil {
			return 0, refusal
		}
	}
	log := c.DB.logger().With("table", k.table, "column", k.name)
	switch {
	case db.failedAs(err, denied):
		log.WarnContext(ctx, "idmint: new Suids can collide with a table's older keys, because the role may not read them: run this SQL and restart",
			"sql", "GRANT SELECT ("+k.name+") ON "+k.table+" TO "+db.server.role+";")
		return 0, nil
	case db.failedAs(err, missing):
		return 0, fmt.Errorf("%w: %w", ErrNoKeyColumn, err)
	case err != nil:
		return 0, err
	case largest > passable:
		log.WarnContext(ctx, "idmint: a table has keys far beyond the Suid block store, which stays below them to keep IDs short: "+
			"if they are not stray values, call AdvancePast", "largest_key", largest)
	}
	passed := types.Suid(passable)
	if passable < reached || passed.Block() == 0 {
		return passed, nil
	}
	if db != c.DB {
		tx = nil
	}
	if _, err := c.Draw(ctx, tx, Past(passed)); err != nil {
		return 0, err
	}
	if passable > 2*reached+shortKeys {
		log.InfoContext(ctx, "idmint: the Suid block store moved past a table's largest key, so new IDs are longer", "largest_key", passable)
	}
	return passed, nil
}

func (c *Counter) checkStoreBeside(ctx context.Context, q dialect.Querier, quotedTable string) error {
	if c.sql.storeBeside == nil || !c.DB.options.RefuseRivals {
		return nil
	}
	var rival sql.NullString
	if err := c.DB.read(ctx, q, column{c.sql.storeBeside(quotedTable), &rival}); err != nil || !rival.Valid {
		return err
	}
	return c.DB.checkRival(ctx, q, rival.String)
}

// Past is the draw that moves the Suid counter beyond the block of id.
func Past(id types.Suid) Draw { return Draw{AtLeast: (id.Block() + 1) * types.SuidsPerBlock, Align: 1} }

// read returns the largest Suid in the column, and the largest that is not stray.
func (k keyColumn) read(ctx context.Context, q dialect.Querier, reached int64) (largest, passable int64, err error) {
	largest, err = k.largestUpTo(ctx, q, int64(types.MaxSuid))
	for from := reached; err == nil; from = passable {
		limit := max(min(from+keyReach, keyCeiling), reached)
		if largest <= limit {
			return largest, largest, nil
		}
		if passable, err = k.largestUpTo(ctx, q, limit); passable <= from {
			break
		}
	}
	return largest, passable, err
}

// readBeside runs reads in db that may fail, for a caller that may be in tx. A failed read leaves tx usable.
// In the store's own database it prefers a spare connection, since a read in tx starts its snapshot and may lock rows.
func (c *Counter) readBeside(ctx context.Context, db *Database, tx dialect.Querier, work func(context.Context, dialect.Querier) error) error {
	onPool := func(ctx context.Context) error {
		return db.onConnection(ctx, func(conn dialect.Querier) error { return work(ctx, conn) })
	}
	if tx == nil {
		return db.retry(ctx, func() error { return onPool(ctx) })
	}
	if db == c.DB && db.HasSpare() {
		attempt, cancel := context.WithTimeout(ctx, SpareTimeout)
		defer cancel()
		if onPool(attempt) == nil {
			return nil
		}
	}
	// The savepoint fails on a connection that is in no transaction, and none is needed there.
	if !db.backend.errorsAbort || dialect.ExecAll(ctx, tx, "SAVEPOINT idmint") != nil {
		return work(ctx, tx)
	}
	return cmp.Or(work(ctx, tx), dialect.ExecAll(ctx, tx, "ROLLBACK TO SAVEPOINT idmint", "RELEASE SAVEPOINT idmint"))
}
