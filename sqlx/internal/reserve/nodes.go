package reserve

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/idmint/idmint/internal/dialect"
	"github.com/idmint/idmint/internal/layout"
	"github.com/idmint/idmint/types"
)

// The table has a row for each node. All of a node's time before reserved_until
// has been given out, and that value only rises, so spans cannot overlap whatever
// any clock says. Only committed statements touch it.
const nodesTable = "idmint_snowflake_nodes"

// EndMilli is the first Unix millisecond that a Snowflake44 cannot hold.
const EndMilli = layout.SnowflakeEpochMilli + layout.SnowflakeMaxMillis + 1

// ErrNoFreeNode is sqlx.ErrNoFreeNode.
var ErrNoFreeNode = errors.New("no Snowflake44 node is free")

// Node is a row of the table.
type Node struct{ Number, Until int64 }

func (db *Database) nodesScript() []string {
	rows := make([]string, int64(1)<<db.feature.Value-1)
	for node := range rows {
		rows[node] = fmt.Sprintf("(%d, 0)", node)
	}
	return []string{
		db.CreateTable(nodesTable, "node integer NOT NULL PRIMARY KEY, reserved_until bigint NOT NULL"),
		db.InsertMissing(nodesTable, "node, reserved_until", rows...),
	}
}

// Now reads the database's clock, as a Unix millisecond. If q is nil it uses the pool.
func (db *Database) Now(ctx context.Context, q dialect.Querier) (milli int64, err error) {
	if err := db.Read(ctx, q, Column{db.Traits().Now, &milli}); err != nil {
		return 0, err
	}
	return milli, CheckMilli(milli)
}

// CheckMilli refuses a Unix millisecond that a lease cannot use.
func CheckMilli(milli int64) error {
	if milli < 0 || milli >= EndMilli {
		return fmt.Errorf("the time %v is not between the years 1970 and 2457: %w", time.UnixMilli(milli).UTC(), types.ErrRange)
	}
	return nil
}

// FreeNode returns a free node, and the database's time, which is not before the node's last span ends.
// It picks at random, because a database that has been restored or promoted lists some nodes as
// free that are in use, and any rule would lead new writers to the same ones as the old.
func (db *Database) FreeNode(ctx context.Context, q dialect.Querier) (node Node, now int64, err error) {
	t, nodes := db.Traits(), int64(1)<<db.feature.Value-1
	err = QueryRow(ctx, q, "SELECT ", []Column{{"node", &node.Number}, {"reserved_until", &node.Until}, {t.Now, &now}},
		fmt.Sprintf(" FROM %s WHERE node >= 0 AND node < %d AND reserved_until <= %s ORDER BY %s LIMIT 1", db.Name(nodesTable), nodes, t.Now, t.Random))
	if errors.Is(err, sql.ErrNoRows) {
		err = fmt.Errorf("%w: all %d are leased, and each comes free when its span ends", ErrNoFreeNode, nodes)
	}
	now = max(now, node.Until)
	return node, now, cmp.Or(err, CheckMilli(now))
}

// Extend takes a node's time up to until, unless someone else has changed the row.
func (db *Database) Extend(ctx context.Context, q dialect.Querier, row Node, until int64) (bool, error) {
	return ChangedRow(q.ExecContext(ctx, fmt.Sprintf("UPDATE %s SET reserved_until = %d WHERE node = %d AND reserved_until = %d%s",
		db.Name(nodesTable), until, row.Number, row.Until, db.Traits().DurableWhere)))
}

func (db *Database) sharedCounter() counter {
	return db.backend.counter(db, "idmint_snowflake_counter", 16)
}

// Snowflakes is the lease.
func Snowflakes(nodeBits int) Feature {
	return Feature{
		Title: "the Snowflake44 lease", Prefix: "snowflake", Setting: "node_bits", Value: int64(nodeBits), Version: 1,
		Conflict: "the database records %d node bits, and this writer has %d: pass WithNodeBits(%[1]d)",
		Tables:   []string{nodesTable},
		Script:   func(db *Database) []string { return append(db.sharedCounter().creationScript(), db.nodesScript()...) },
		Grants:   func(db *Database) []string { return []string{db.Grant("SELECT, UPDATE", nodesTable)} },
	}
}

// DrawShared draws from the counter of the shared node.
func (db *Database) DrawShared(ctx context.Context, tx dialect.Querier, d Draw) ([]Run, error) {
	if tx == nil {
		tx = db.Pool
	}
	return db.sharedCounter().take(ctx, tx, d)
}
