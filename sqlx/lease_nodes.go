package sqlx

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/idmint/idmint/types"
)

// The table has a row for each node. All of a node's time before reserved_until
// has been given out, and that value only rises, so spans cannot overlap whatever
// any clock says. Only committed statements touch it.
const nodesTable = "idmint_snowflake_nodes"

// nodeCandidates spreads writers that start together over several rows.
const nodeCandidates = 16

// nodeRow is a row of the table.
type nodeRow struct{ node, until int64 }

func (db database) nodesScript(l layout) []string {
	rows := make([]string, l.sharedNode())
	for node := range rows {
		rows[node] = fmt.Sprintf("(%d, 0)", node)
	}
	return []string{
		db.createTable(nodesTable, "node integer NOT NULL PRIMARY KEY, reserved_until bigint NOT NULL"),
		db.insertMissing(nodesTable, "node, reserved_until", rows...),
	}
}

// now reads the database's clock, which unlike now() moves during a transaction.
func (db database) now(ctx context.Context, q Querier) (milli int64, err error) {
	query := "SELECT CAST(round((julianday('now') - 2440587.5) * 86400000) AS integer)"
	switch db.dialect {
	case Postgres:
		query = "SELECT floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint"
	case MySQL:
		query = "SELECT TIMESTAMPDIFF(MICROSECOND, '1970-01-01 00:00:00', UTC_TIMESTAMP(6)) DIV 1000"
	}
	if milli, err = queryInt64(ctx, q, query); err != nil {
		return 0, err
	}
	return milli, checkMilli(milli)
}

func checkMilli(milli int64) error {
	if milli < 0 || milli >= endSnowflakeMilli {
		return fmt.Errorf("the time %v is not between the years 1970 and 2457: %w", time.UnixMilli(milli).UTC(), types.ErrRange)
	}
	return nil
}

// freeNode picks one of the nodes that have been free for longest.
func (db database) freeNode(ctx context.Context, q Querier, l layout, now int64) (nodeRow, error) {
	rows, err := q.QueryContext(ctx, db.statement(`SELECT node, reserved_until FROM %s
		WHERE node >= 0 AND node < ? AND reserved_until <= ? ORDER BY reserved_until, node LIMIT ?`, nodesTable),
		l.sharedNode(), now, nodeCandidates)
	if err != nil {
		return nodeRow{}, err
	}
	defer rows.Close()
	var free []nodeRow
	for rows.Next() {
		var row nodeRow
		if err := rows.Scan(&row.node, &row.until); err != nil {
			return nodeRow{}, err
		}
		free = append(free, row)
	}
	if err := rows.Err(); err != nil {
		return nodeRow{}, err
	}
	if len(free) == 0 {
		return nodeRow{}, fmt.Errorf("%w: all %d are leased, and each comes free when its span ends", ErrNoFreeNode, l.sharedNode())
	}
	return free[rand.N(len(free))], nil
}

// extend takes a node's time up to until, unless someone else has changed the row.
func (db database) extend(ctx context.Context, q Querier, row nodeRow, until int64) (bool, error) {
	query := db.statement("UPDATE %s SET reserved_until = ? WHERE node = ? AND reserved_until = ?", nodesTable)
	if db.dialect == Postgres {
		query += " AND " + synchronousCommit + " IS NOT NULL"
	}
	return changedRow(q.ExecContext(ctx, query, until, row.node, row.until))
}
