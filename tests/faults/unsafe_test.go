//go:build linux

package faults

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-sql-driver/mysql"

	"github.com/idmint/idmint/sqlx"
	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/types"
)

func testWithoutFsync(t *testing.T, s *server) {
	s.shutDown()
	s.start("--fsync=off")
	l, database := &ledger{t: t}, s.database(s.createDatabase(t))
	neon := database // where that setting is safe
	neon.DSN += "&neon.timeline_id=aa"
	l.start(neon, spareConnection)
	l.start(database, spareConnection)
	if logged := l.logged(); strings.Count(logged, "fsync") != 2 {
		t.Errorf("one store and one lease should name fsync: %q", logged)
	}
}

func (c *cluster) testUnsafeSetUps(t *testing.T) {
	database := c.createDatabase(t)[0]
	refused := func(database testdb.Database, cause string) {
		t.Helper()
		if _, err := sqlx.CreateSuidStore(t.Context(), database.Open(t), sqlx.MySQL, 0); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("error = %v, want one that names %s", err, cause)
		}
	}
	local := database
	local.DSN += "?wsrep_on=OFF"
	refused(local, "wsrep_on")
	_, err := sqlx.CreateSuidStore(t.Context(), database.Open(t), sqlx.MySQL, 0)
	succeed(t, err)
	execute(t, database, "ALTER TABLE idmint_suid_counter ENGINE=MyISAM")
	refused(database, "InnoDB")
}

// balancer connects to each node in turn, as a proxy does.
type balancer struct {
	nodes []testdb.Database
	turn  atomic.Int64
}

func (*balancer) Driver() driver.Driver { return mysql.MySQLDriver{} }

func (b *balancer) Connect(context.Context) (driver.Conn, error) {
	return b.Driver().Open(b.nodes[int(b.turn.Add(1))%len(b.nodes)].DSN)
}

// A node does not know of the draws that another rolled back, so its counter is behind the process.
func (c *cluster) testLoadBalancer(t *testing.T) {
	databases := c.createDatabase(t)
	stop((&ledger{t: t}).startOnEach(databases)...)
	pool := sql.OpenDB(&balancer{nodes: databases})
	defer pool.Close()
	pool.SetMaxOpenConns(1)
	pool.SetMaxIdleConns(0)
	store, err := sqlx.CreateSuidStore(t.Context(), pool, sqlx.MySQL, 0)
	succeed(t, err)
	var last types.Suid
	for range 20 {
		ids := fillAndRollBack(t, pool, store)
		blocks, err := store.ReserveBlocks(t.Context(), 2)
		succeed(t, err)
		if ids[0] <= last || blocks[0] <= ids[len(ids)-1] || blocks[0].Block() >= shortestJump {
			t.Fatalf("block %d was followed by %d to %d, and then %d", last.Block(), ids[0].Block(), ids[len(ids)-1].Block(), blocks[0].Block())
		}
		last = blocks[len(blocks)-1]
	}
}

// fillAndRollBack starts again if the cluster aborts the transaction, as it may
// when another node's ticket arrives late.
func fillAndRollBack(t *testing.T, pool *sql.DB, store *sqlx.SuidStore) []types.Suid {
	t.Helper()
	const aborted, attempts = 1213, 20
	ids := make([]types.Suid, 1000)
	for attempt := 1; ; attempt++ {
		tx, err := pool.Begin()
		succeed(t, err)
		err = errors.Join(store.FillTx(t.Context(), tx, ids), tx.Rollback())
		if attempt == attempts || !errors.Is(err, &mysql.MySQLError{Number: aborted}) {
			succeed(t, err)
			return ids
		}
	}
}

// With auto-increment control off, every node draws the same tickets next.
func (c *cluster) testLargeReservationAmongSmallOnes(t *testing.T) {
	l, databases := newLedger(t), c.createDatabase(t)
	stopWriting := keepWriting(1, 0, l.start(databases[1], onlyConnection), l.start(databases[2], onlyConnection))
	defer stopWriting()
	store, err := sqlx.CreateSuidStore(t.Context(), databases[0].Open(t), sqlx.MySQL, 0)
	succeed(t, err)
	var reserved []types.Suid
	for range 5 {
		blocks, err := store.ReserveBlocks(t.Context(), 256)
		succeed(t, err)
		reserved = append(reserved, blocks...)
	}
	stopWriting()
	l.suids = append(l.suids, reserved...)
	write(1, l.start(databases[0], spareConnection))
}
