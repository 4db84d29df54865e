//go:build linux

package faults

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/idmint/idmint/tests/testdb"
)

const galeraLibrary = "/usr/lib/galera/libgalera_smm.so"

// cluster is three MariaDB servers under Galera.
type cluster struct {
	nodes   [3]*server
	control string // the value of wsrep_auto_increment_control
}

func startCluster(t *testing.T) *cluster {
	t.Helper()
	if _, err := os.Stat(galeraLibrary); err != nil {
		testdb.Skip(t, "Galera 4 is not installed")
	}
	find(t, "rsync")
	address := func() string { return "127.0.0.1:" + freePort(t) }
	peers := []string{address(), address(), address()}
	c := &cluster{control: "ON"}
	for i, peer := range peers {
		c.nodes[i] = newServer(t, testdb.MariaDB)
		c.nodes[i].flags = append(c.nodes[i].flags,
			"--binlog-format=ROW", "--innodb-autoinc-lock-mode=2", "--wsrep-on=ON", "--wsrep-provider="+galeraLibrary,
			"--wsrep-cluster-address=gcomm://"+strings.Join(peers, ","), "--wsrep-node-address="+peer,
			"--wsrep-node-name=node"+strconv.Itoa(i), "--wsrep-sst-method=rsync", "--wsrep-sst-receive-address="+address(),
			"--wsrep-provider-options=gcache.size=16M;gmcast.listen_addr=tcp://"+peer+";ist.recv_addr="+address())
	}
	c.nodes[0].initialize()
	c.join(0, "--wsrep-new-cluster")
	for i := 1; i < len(c.nodes); i++ {
		run(t, c.nodes[i].command("mkdir", c.nodes[i].data()), c.nodes[i].owner)
		c.join(i)
	}
	return c
}

func status(variable string) string {
	return "SELECT variable_value FROM information_schema.global_status WHERE variable_name = '" + variable + "'"
}

// join starts a node. One that crashed, or is new, copies another node's files.
func (c *cluster) join(i int, flags ...string) {
	c.nodes[i].start(append(flags, "--wsrep-auto-increment-control="+c.control)...)
	for _, node := range c.nodes {
		if node.process != nil && node.process.running() {
			node.await(status("wsrep_local_state_comment"), "Synced")
		}
	}
}

// awaitSize waits until node i counts so many members.
func (c *cluster) awaitSize(i, size int) {
	c.nodes[i].await(status("wsrep_cluster_size"), strconv.Itoa(size))
}

func (c *cluster) setControl(t *testing.T, value string) {
	c.control = value
	for _, node := range c.nodes {
		execute(t, node.admin(), "SET GLOBAL wsrep_auto_increment_control = "+value)
	}
}

// createDatabase returns a new database as each node serves it.
func (c *cluster) createDatabase(t *testing.T) (databases []testdb.Database) {
	name := c.nodes[0].createDatabase(t)
	for _, node := range c.nodes {
		node.awaitDatabase(name)
		databases = append(databases, node.database(name))
	}
	return databases
}

// startOnEach starts both kinds of writer on each database.
func (l *ledger) startOnEach(databases []testdb.Database) (writers []*writer) {
	for _, database := range databases {
		writers = append(writers, l.start(database, spareConnection), l.start(database, onlyConnection))
	}
	return writers
}

// The cases share a cluster, since starting one takes many seconds.
func TestGalera(t *testing.T) {
	faultTest(t)
	c := startCluster(t)
	for _, control := range []string{"ON", "OFF"} {
		c.setControl(t, control)
		t.Run("auto-increment control "+control, func(t *testing.T) {
			t.Run("writers on every node", c.testWritersOnEveryNode)
			t.Run("keys made by the database", c.testDefaults)
			t.Run("a node leaves and joins during transactions", c.testMembershipChangesDuringTransactions)
			t.Run("a node is killed and joins again", c.testNodeIsKilled)
		})
	}
	t.Run("a process behind a load balancer", c.testLoadBalancer)
	t.Run("a large reservation among small ones", c.testLargeReservationAmongSmallOnes)
	t.Run("unsafe set-ups", c.testUnsafeSetUps)
	t.Run("the whole cluster restarts", c.testRestart)
	t.Run("a dump is restored in place", c.testRestore)
}

func (c *cluster) testWritersOnEveryNode(t *testing.T) {
	l := newLedger(t)
	writeAtOnce(30, 600, l.startOnEach(c.createDatabase(t))...)
	l.wantNoJump()
}

// A change of members changes each node's step and offset for AUTO_INCREMENT, while
// the values that a transaction has drawn are still unknown to the other nodes.
func (c *cluster) testMembershipChangesDuringTransactions(t *testing.T) {
	l, databases := newLedger(t), c.createDatabase(t)
	for _, change := range []func(){
		func() { c.nodes[2].shutDown(); c.awaitSize(0, 2); c.awaitSize(1, 2) },
		func() { c.join(2) },
	} {
		holder, rival := l.start(databases[0], onlyConnection), l.start(databases[1], spareConnection)
		holder.must("begin", 1000)
		change()
		rival.must("suids", 3000)
		if _, err := holder.do("commit", 0); err != nil {
			t.Logf("the transaction lost, which is allowed: %v", err)
		}
		write(1000, holder)
	}
	write(1000, l.startOnEach(databases)...)
	l.wantNoJump()
}

func (c *cluster) testNodeIsKilled(t *testing.T) {
	l, databases := newLedger(t), c.createDatabase(t)
	writers := l.startOnEach(databases)
	write(600, writers...)
	stopWriting := keepWriting(600, 100*time.Millisecond, writers...)
	defer stopWriting()
	time.Sleep(300 * time.Millisecond)
	c.nodes[0].crash() // the node on which the tables were made
	c.awaitSize(1, 2)
	succeed(t, os.Remove(filepath.Join(c.nodes[0].data(), "grastate.dat"))) // so that it copies every file
	c.join(0)
	stopWriting()
	writeAtOnce(3, 600, l.startOnEach(databases)...)
	write(600, writers...)
	l.wantNoJump()
}

func (c *cluster) testRestart(t *testing.T) {
	l, databases := newLedger(t), c.createDatabase(t)
	writers := l.startOnEach(databases)
	write(600, writers...)
	for _, node := range slices.Backward(c.nodes[:]) {
		node.shutDown()
	}
	c.join(0, "--wsrep-new-cluster")
	c.join(1)
	c.join(2)
	write(3000, append(l.startOnEach(databases), writers...)...)
	l.wantNoJump()
}

func (c *cluster) testRestore(t *testing.T) {
	l, databases := newLedger(t), c.createDatabase(t)
	writers := l.startOnEach(databases)
	write(600, writers...)
	backup := dump(t, databases[0], "--skip-add-locks", "--single-transaction")
	write(3000, writers...)
	restore(t, databases[0], backup)
	for _, database := range databases {
		execute(t, database, "SET wsrep_sync_wait = 1", "SELECT COUNT(*) FROM idmint_settings") // waits for the restore
	}
	write(5000, l.start(databases[1], spareConnection))
	writeAtOnce(3, 3000, append(l.startOnEach(databases), writers...)...)
}
