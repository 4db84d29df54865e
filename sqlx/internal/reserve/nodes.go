package reserve

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/idmint/idmint/internal/dialect"
	"github.com/idmint/idmint/internal/layout"
	"github.com/idmint/idmint/types"
)

// The table has a row for each node. All of a node's time before reserved_until has been
// given out, and that value only rises, so spans cannot overlap whatever any clock says.
// Everyone skips the rows that others have locked, so a transaction may hold one for long.
const nodesTable = "idmint_snowflake_nodes"

var (
	// ErrNoFreeNode is sqlx.ErrNoFreeNode.
	ErrNoFreeNode = errors.New("no Snowflake44 node is free")

	// ErrNodesLost means that the lease's tables have been dropped or emptied.
	ErrNodesLost = errors.New("the table " + nodesTable + " or " + settingsTable + " is missing or has lost its rows")

	// ErrLocked means that a transaction holds the write lock of a SQLite file.
	ErrLocked = errors.New("a transaction is writing (inside one, use FillTx)")
)

// Snowflakes is the lease.
func Snowflakes(nodeBits int) Feature {
	return Feature{
		title: "the Snowflake44 lease", flag: "--node-bits", table: nodesTable,
		versionKey: "snowflake.schema_version", version: 2, settingKey: "snowflake.node_bits", value: int64(nodeBits),
		conflict: "the database records %d node bits, and this writer has %d: pass WithNodeBits(%[1]d)",
		script:   nodesScript,
		probe:    func(*Database) string { return "0" }, // Lock notices lost rows
		grants:   func(db *Database) []string { return []string{db.grant("SELECT, UPDATE", nodesTable)} },
	}
}

func nodesScript(db *Database) []string {
	rows := make([]string, 1<<db.feature.value)
	for node := range rows {
		rows[node] = fmt.Sprintf("(%d, 0)", node)
	}
	return []string{
		db.createTable(nodesTable, "node integer NOT NULL PRIMARY KEY, reserved_until bigint NOT NULL") + db.backend.nodesOptions,
		db.insertMissing(nodesTable, "node, reserved_until", rows...),
	}
}

// Node is a row of the table.
type Node struct{ Number, Until int64 }

// Nodes is the table in one database.
type Nodes struct {
	*Database
	count, firstShared int64
	used               atomic.Bool
}

// OpenNodes finds or creates the lease's tables.
func OpenNodes(ctx context.Context, pool *sql.DB, d *dialect.Dialect, nodeBits int, logger *slog.Logger) (*Nodes, error) {
	db, err := open(ctx, pool, d, Snowflakes(nodeBits), Options{Create: true, Logger: logger})
	if err != nil {
		return nil, err
	}
	count := int64(1) << nodeBits
	if db.server.schemaVersion.Int64 == 1 {
		count-- // such tables have a counter for the highest node, on which installed defaults may still draw
	}
	return &Nodes{Database: db, count: count, firstShared: count - max(count/16, 1)}, nil
}

// IsShared reports whether a node is one of those that only have short spans.
func (n *Nodes) IsShared(node Node) bool { return node.Number >= n.firstShared }

// Now reads the database's clock, as a Unix millisecond.
func (n *Nodes) Now(ctx context.Context, tx dialect.Querier) (milli int64, err error) {
	err = n.read(ctx, tx, column{n.backend.now, &milli})
	return milli, cmp.Or(err, checkMilli(milli))
}

func checkMilli(milli int64) error {
	if milli < 0 || milli > layout.SnowflakeEpochMilli+layout.SnowflakeMaxMillis {
		return fmt.Errorf("the time %v is not between the years 1970 and 2457: %w", time.UnixMilli(milli).UTC(), types.ErrRange)
	}
	return nil
}

// Lock locks the row of own, unless own is zero or someone else has the node, or else that of a free node.
//
// It picks at random, because a database that has been restored or promoted lists some nodes as
// free that are in use, and any rule would lead new writers to the same ones as the old. It first
// tries single rows, since serializable transactions that read each other's rows fail.
func (n *Nodes) Lock(ctx context.Context, tx dialect.Querier, own Node) (row Node, err error) {
	const singleRows = 4
	for attempt := range singleRows {
		number := rand.Int64N(max(n.firstShared, 1))
		if attempt == 0 && own != (Node{}) {
			number = own.Number
		}
		if row, err = n.lockBetween(ctx, tx, number, number, own); !errors.Is(err, ErrNoFreeNode) {
			return row, err
		}
	}
	if row, err = n.lockBetween(ctx, tx, 0, n.count-1, own); !errors.Is(err, ErrNoFreeNode) {
		return row, err
	}
	var rows int64
	if err := n.read(ctx, tx, column{"(SELECT count(*) FROM " + n.Name(nodesTable) + ")", &rows}); err != nil || rows < n.count {
		return row, cmp.Or(err, ErrNodesLost)
	}
	return row, ErrNoFreeNode
}

// Holds reports whether the table still has own, and locks that row.
func (n *Nodes) Holds(ctx context.Context, tx dialect.Querier, own Node) (bool, error) {
	row, err := n.lockBetween(ctx, tx, own.Number, own.Number, own)
	if errors.Is(err, ErrNoFreeNode) || errors.Is(err, ErrNodesLost) {
		return false, nil
	}
	return row == own, err
}

// lockBetween takes arguments, since GORM may keep a prepared statement for each text.
func (n *Nodes) lockBetween(ctx context.Context, tx dialect.Querier, first, last int64, own Node) (row Node, err error) {
	query := fmt.Sprintf(n.backend.lockNode, n.Name(nodesTable), n.backend.now)
	switch err = queryRow(ctx, tx, query, []any{first, last, own.Number, own.Until}, &row.Number, &row.Until); {
	case errors.Is(err, sql.ErrNoRows):
		return row, ErrNoFreeNode
	case n.failedAs(err, missing):
		return row, fmt.Errorf("%w: %w", ErrNodesLost, err)
	}
	return row, err
}

// Extend takes the time of a locked row up to until.
func (n *Nodes) Extend(ctx context.Context, tx dialect.Querier, row Node, until int64) error {
	if err := checkMilli(until); err != nil || until == row.Until {
		return err
	}
	result, err := tx.ExecContext(ctx, fmt.Sprintf(n.backend.extendNode, n.Name(nodesTable)), until, row.Number, row.Until)
	if err != nil {
		return err
	}
	if changed, err := result.RowsAffected(); err != nil || changed == 1 {
		return err
	}
	return ErrNoFreeNode // tx is a connection with no transaction, so its lock did not last
}

// Commit runs work in a transaction of its own, which is on disk afterwards.
func (n *Nodes) Commit(ctx context.Context, work func(tx dialect.Querier) error) (err error) {
	attempt := func() error {
		if err := n.recheckSettings(ctx); err != nil {
			return err
		}
		return n.inTransaction(ctx, work)
	}
	if !n.Dialect.OneWriter {
		err = n.retry(ctx, attempt)
	} else if err = attempt(); n.failedAs(err, lockTimeout) { // an insert would have waited no longer
		return fmt.Errorf("%w: %w", ErrLocked, err)
	}
	if err == nil || errors.Is(err, ErrNoFreeNode) {
		return err
	}
	if readOnly, _ := n.backend.isReadOnly(ctx, n.Database); readOnly {
		return fmt.Errorf("%w: %w", ErrReadOnly, err)
	}
	return n.explain(err)
}

// recheckSettings stops a running lease whose tables have been migrated, or made again with other node bits.
// It runs outside the transaction, which with locks on two tables could deadlock with a TRUNCATE of both.
func (n *Nodes) recheckSettings(ctx context.Context) error {
	if !n.used.Swap(true) {
		return nil // opening has just read them
	}
	var s server
	err := n.read(ctx, nil, n.settingColumns(&s)...)
	if err = cmp.Or(err, s.checkSettings(n.feature)); n.failedAs(err, missing) || errors.Is(err, ErrNotCreated) {
		return ErrNodesLost
	}
	return err
}

// InUsersTx runs work, which reserves in a user's transaction, so that a passing failure does not fail that transaction.
func (n *Nodes) InUsersTx(ctx context.Context, tx dialect.Querier, holdsRow bool, work func() error) error {
	// The savepoint fails if tx is a connection with no transaction, or if work will fail too.
	if n.backend.errorsAbort && !holdsRow && dialect.ExecAll(ctx, tx, "SAVEPOINT idmint_lease") == nil {
		return n.explain(cmp.Or(n.retryFromSavepoint(ctx, tx, work), dialect.ExecAll(ctx, tx, "RELEASE SAVEPOINT idmint_lease")))
	}
	err := work()
	if n.Dialect.OneWriter && errors.Is(err, ErrNodesLost) { // no other connection could make the tables meanwhile
		if err = dialect.ExecAll(ctx, tx, n.creationScript()...); err == nil {
			err = work()
		}
	}
	return n.explain(err)
}

// retryFromSavepoint repeats work that chose a row which has changed since the transaction's snapshot.
func (n *Nodes) retryFromSavepoint(ctx context.Context, tx dialect.Querier, work func() error) error {
	const attempts = 20
	for attempt := 1; ; attempt++ {
		err := work()
		if err == nil || dialect.ExecAll(ctx, tx, "ROLLBACK TO SAVEPOINT idmint_lease") != nil || !n.failedAs(err, conflict) || attempt == attempts {
			return err
		}
	}
}
