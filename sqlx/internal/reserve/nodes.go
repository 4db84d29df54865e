package reserve

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/idmint/idmint/internal/layout"
	"github.com/idmint/idmint/types"
)

// The table has a row for each node. All of a node's time before reserved_until
// has been given out, and that value only rises, so spans cannot overlap whatever
// any clock says. Only committed statements touch it.
const nodesTable = "idmint_snowflake_nodes"

// nodeCandidates spreads writers that start together over several rows.
const nodeCandidates = 16

// EndMilli is the first Unix millisecond that a Snowflake44 cannot hold.
const EndMilli = layout.SnowflakeEpochMilli + layout.SnowflakeMaxMillis + 1

// ErrNoFreeNode is sqlx.ErrNoFreeNode.
var ErrNoFreeNode = errors.New("no Snowflake44 node is free")

// Node is a row of the table.
type Node struct{ Number, Until int64 }

// NodesScript creates the table, with the given number of nodes.
func (db *Database) NodesScript(nodes int64) []string {
	rows := make([]string, nodes)
	for node := range rows {
		rows[node] = fmt.Sprintf("(%d, 0)", node)
	}
	return []string{
		db.createTable(nodesTable, "node integer NOT NULL PRIMARY KEY, reserved_until bigint NOT NULL"),
		db.insertMissing(nodesTable, "node, reserved_until", rows...),
	}
}

// Now reads the database's clock, as a Unix millisecond.
func (db *Database) Now(ctx context.Context, q Querier) (milli int64, err error) {
	if milli, err = queryInt64(ctx, q, "SELECT "+db.backend.traits().now); err != nil {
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

// FreeNode picks one of the nodes that have been free for longest.
func (db *Database) FreeNode(ctx context.Context, q Querier, nodes, now int64) (Node, error) {
	rows, err := q.QueryContext(ctx, db.statement(`SELECT node, reserved_until FROM %s
		WHERE node >= 0 AND node < ? AND reserved_until <= ? ORDER BY reserved_until, node LIMIT ?`, nodesTable),
		nodes, now, nodeCandidates)
	if err != nil {
		return Node{}, err
	}
	defer rows.Close()
	var free []Node
	for rows.Next() {
		var row Node
		if err := rows.Scan(&row.Number, &row.Until); err != nil {
			return Node{}, err
		}
		free = append(free, row)
	}
	if err := rows.Err(); err != nil {
		return Node{}, err
	}
	if len(free) == 0 {
		return Node{}, fmt.Errorf("%w: all %d are leased, and each comes free when its span ends", ErrNoFreeNode, nodes)
	}
	return free[rand.N(len(free))], nil
}

// Extend takes a node's time up to until, unless someone else has changed the row.
func (db *Database) Extend(ctx context.Context, q Querier, row Node, until int64) (bool, error) {
	query := db.statement("UPDATE %s SET reserved_until = ? WHERE node = ? AND reserved_until = ?", nodesTable) + db.backend.traits().durableWhere
	return changedRow(q.ExecContext(ctx, query, until, row.Number, row.Until))
}
