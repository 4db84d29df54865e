//go:build linux

package faulttest

import (
	"testing"

	"github.com/idmint/idmint/internal/testdb"
)

func TestLaggingReplicaIsPromoted(t *testing.T) {
	faultTest(t)
	primary := startServer(t, testdb.Postgres)
	setbacks := make(map[string]*setback)
	for name := range firstToWrite {
		setbacks[name] = newSetback(t, primary.database(primary.createDatabase(t)))
	}
	leases, leasesDatabase := newLedger(t), primary.database(primary.createDatabase(t))
	write(1, leases.start(leasesDatabase, spareConnection))

	// The replica follows the primary, and then receives no more.
	replica := newServer(t, testdb.Postgres)
	run(t, replica.command(postgresProgram(t, "pg_basebackup"), "--dbname="+primary.admin().DSN, "--pgdata="+replica.data(),
		"--write-recovery-conf", "--checkpoint=fast", "--no-sync"), replica.owner)
	replica.start()
	replica.await("SELECT count(*) FROM pg_stat_wal_receiver WHERE status = 'streaming'", "1")
	replica.shutDown()

	for _, s := range setbacks {
		s.writeWhatIsLost()
	}
	forgottenNodes := leaseNodes(leases, leasesDatabase)

	// It takes the primary's address, as it would behind a proxy.
	primary.crash()
	replica.port = primary.port
	replica.start("--primary_conninfo=")
	succeed(t, expect(replica.admin(), "SELECT pg_promote()", "true"))

	for name, first := range firstToWrite {
		setbacks[name].writeAgain(first(setbacks[name]))
	}

	// Two random choices of 16 among 1,023 nodes share more than 5 once in 20 million runs.
	shared := 0
	for node := range leaseNodes(leases, leasesDatabase) {
		if forgottenNodes[node] {
			shared++
		}
	}
	if shared > 5 {
		t.Errorf("%d of 16 new leases took a node that a lease of the old primary holds", shared)
	}
}

// leaseNodes returns the nodes that 16 new writers take.
func leaseNodes(l *ledger, database testdb.Database) map[int]bool {
	const counterBits = 9 // of the 19 low bits, 10 are the node
	nodes := make(map[int]bool)
	for range 16 {
		w := l.start(database, spareConnection)
		nodes[w.must("snowflakes", 1).Snowflakes[0].Random()>>counterBits] = true
		stop(w)
	}
	return nodes
}
