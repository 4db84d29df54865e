//go:build linux

package faults

import (
	"testing"

	"github.com/idmint/idmint/tests/testdb"
)

func TestLaggingReplicaIsPromoted(t *testing.T) {
	onEngines(t, func(t *testing.T, engine testdb.Engine) {
		primary, replica := startWithReplica(t, engine)
		setbacks := make(map[string]*setback)
		for name := range firstToWrite {
			setbacks[name] = newSetback(t, primary.database(primary.createDatabase(t)))
		}
		leases, leasesDatabase := newLedger(t), primary.database(primary.createDatabase(t))
		write(1, leases.start(leasesDatabase, spareConnection))

		// The replica receives everything up to here, and nothing more.
		replica.awaitDatabase(primary.createDatabase(t))
		replica.shutDown()
		for _, s := range setbacks {
			s.writeWhatIsLost()
		}
		forgottenNodes := leaseNodes(leases, leasesDatabase)

		primary.crash()
		replica.port = primary.port // as behind a proxy
		replica.promote()
		for name, first := range firstToWrite {
			setbacks[name].writeAgain(first(setbacks[name]))
		}

		// Two random choices of 16 among 1,023 nodes share more than 5 about once in 25 million runs.
		shared := 0
		for node := range leaseNodes(leases, leasesDatabase) {
			if forgottenNodes[node] {
				shared++
			}
		}
		if shared > 5 {
			t.Errorf("%d of 16 new leases took a node that a lease of the old primary holds", shared)
		}
	}, servers...)
}

func startWithReplica(t *testing.T, engine testdb.Engine) (primary, replica *server) {
	replica = newServer(t, engine)
	if engine == testdb.Postgres {
		primary = startServer(t, engine)
		run(t, replica.command(postgresProgram(t, "pg_basebackup"), "--dbname="+primary.admin().DSN, "--pgdata="+replica.data(),
			"--write-recovery-conf", "--checkpoint=fast", "--no-sync"), replica.owner)
		replica.start()
		return primary, replica
	}
	primary = startServer(t, engine, "--log-bin=binlog", "--server-id=1")
	replica.flags = append(replica.flags, "--server-id=2")
	replica.initialize()
	replica.start()
	follow := "CHANGE MASTER TO MASTER_HOST = '127.0.0.1', MASTER_USER = 'root', MASTER_PORT = "
	if engine == testdb.MySQL {
		follow = "CHANGE REPLICATION SOURCE TO SOURCE_HOST = '127.0.0.1', SOURCE_USER = 'root', SOURCE_PORT = "
	}
	execute(t, replica.admin(), follow+primary.port, "START REPLICA")
	return primary, replica
}

// promote starts a replica as a primary.
func (s *server) promote() {
	switch s.engine {
	case testdb.Postgres:
		s.start("--primary_conninfo=")
		succeed(s.t, expect(s.admin(), "SELECT pg_promote()", "true"))
	case testdb.MariaDB:
		s.start("--skip-slave-start")
	default:
		s.start("--skip-replica-start")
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
