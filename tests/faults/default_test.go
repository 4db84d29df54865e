//go:build linux

package faults

import (
	"database/sql"
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"

	"github.com/idmint/idmint/sqlx"
	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/types"
)

// defaultTables are tables whose keys the database makes. Each inserter has its own,
// so that no key's index can turn a repeat into a conflict.
type defaultTables struct {
	t     *testing.T
	pools []*sql.DB // one for each table
}

func createDefaultTables(t *testing.T, databases ...testdb.Database) defaultTables {
	t.Helper()
	dialect, err := sqlx.ParseDialect(databases[0].Driver)
	succeed(t, err)
	lease, err := sqlx.CreateSnowflakeLease(t.Context(), databases[0].Open(t), dialect)
	succeed(t, err)
	execute(t, databases[0], "CREATE TABLE digits (n integer PRIMARY KEY)", "INSERT INTO digits VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)")
	tables := defaultTables{t: t}
	for i, database := range databases {
		table := fmt.Sprint("made", i)
		execute(t, databases[0], "CREATE TABLE "+table+" (id bigint NOT NULL PRIMARY KEY, n integer)")
		succeed(t, lease.InstallDefault(t.Context(), table, "id"))
		tables.pools = append(tables.pools, database.Open(t))
	}
	execute(t, databases[0], "CREATE TABLE ready (n integer PRIMARY KEY)")
	for _, database := range databases {
		succeed(t, eventually(func() error { return expect(database, "SELECT COUNT(*) FROM ready", "0") }))
	}
	return tables
}

// insertAtOnce adds 51 rows a round to each table, and returns how many statements lost a conflict.
func (d defaultTables) insertAtOnce(rounds int) (conflicts int) {
	var group sync.WaitGroup
	var mu sync.Mutex
	for i, pool := range d.pools {
		group.Go(func() {
			for done := 0; done < 2*rounds; {
				rows := []string{"VALUES (1)", "SELECT a.n FROM digits a, digits b WHERE b.n < 5"}[done%2]
				_, err := pool.Exec(fmt.Sprintf("INSERT INTO made%d (n) %s", i, rows))
				switch {
				case err == nil:
					done++
				case isConflict(err):
					mu.Lock()
					conflicts++
					mu.Unlock()
				default:
					d.t.Error(err)
					return
				}
			}
		})
	}
	group.Wait()
	return conflicts
}

func isConflict(err error) bool {
	var server *mysql.MySQLError
	return errors.As(err, &server) && server.Number == 1213
}

// enter puts the tables' keys in the ledger, which finds repeats.
func (d defaultTables) enter(l *ledger, since time.Time, atLeast int) {
	d.t.Helper()
	l.mu.Lock()
	defer l.mu.Unlock()
	before := len(l.snowflakes)
	for i, pool := range d.pools {
		rows, err := pool.Query(fmt.Sprint("SELECT id FROM made", i))
		succeed(d.t, err)
		for rows.Next() {
			var id types.Snowflake44
			succeed(d.t, rows.Scan(&id))
			if id.Time().Before(since.Truncate(time.Millisecond)) || time.Until(id.Time()) > 2*time.Second {
				d.t.Fatalf("%v has the time %v, and the test began at %v", id, id.Time(), since)
			}
			l.snowflakes = append(l.snowflakes, id)
		}
		succeed(d.t, errors.Join(rows.Err(), rows.Close()))
	}
	if got := len(l.snowflakes) - before; got < atLeast {
		d.t.Errorf("the tables have %d rows, want %d or more", got, atLeast)
	}
}

// testDefaults has defaults and leases reserve on every server at once. Then two sessions on different
// servers want the same millisecond of the same node, and only one may commit.
func (c *cluster) testDefaults(t *testing.T) {
	const rounds = 6
	l, databases, start := newLedger(t), c.createDatabase(t), time.Now()
	tables := createDefaultTables(t, databases...)
	stopWriting := keepWriting(50, 20*time.Millisecond, l.startOnEach(databases)...)
	t.Logf("%d inserts lost a conflict", tables.insertAtOnce(rounds))
	stopWriting()

	sameNode := fmt.Sprint("SET @idmint_node = 7, timestamp = ", time.Now().Unix()+1)
	holder := databases[0].Open(t)
	holder.SetMaxOpenConns(1)
	for _, statement := range []string{sameNode, "BEGIN", "INSERT INTO made0 (n) SELECT n FROM digits"} {
		_, err := holder.Exec(statement)
		succeed(t, err)
	}
	execute(t, databases[1], sameNode, "INSERT INTO made1 (n) SELECT a.n FROM digits a, digits b")
	if _, err := holder.Exec("COMMIT"); !isConflict(err) {
		succeed(t, err)
	}
	tables.enter(l, start, 3*rounds*51+100)
}
