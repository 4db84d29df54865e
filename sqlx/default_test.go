package sqlx_test

import (
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"gorm.io/gorm"

	"github.com/idmint/idmint/internal/dialect"
	"github.com/idmint/idmint/sqlx"
	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/types"
)

// createNumbers makes a table of the numbers from 0 to 999, to select from.
func createNumbers(t testing.TB, db *sql.DB) {
	t.Helper()
	rows := make([]string, 1000)
	for i := range rows {
		rows[i] = fmt.Sprintf("(%d)", i)
	}
	runSQL(t, db, "CREATE TABLE numbers (n integer)", "INSERT INTO numbers VALUES "+strings.Join(rows, ", "))
}

func createWithDefault(t testing.TB, lease *sqlx.SnowflakeLease, db *sql.DB, table string) {
	t.Helper()
	runSQL(t, db, "CREATE TABLE "+table+" (id bigint NOT NULL PRIMARY KEY, n integer)")
	succeed(t, lease.InstallDefault(t.Context(), table, "id"))
}

func selectSnowflakes(t *testing.T, db *sql.DB, query string) (ids []types.Snowflake44) {
	t.Helper()
	rows, err := db.Query(query)
	succeed(t, err)
	defer rows.Close()
	for rows.Next() {
		var id types.Snowflake44
		succeed(t, rows.Scan(&id))
		ids = append(ids, id)
	}
	succeed(t, rows.Err())
	return ids
}

// wantMadeSince allows for the second by which a burst may run ahead.
func wantMadeSince(t *testing.T, start time.Time, n int, ids []types.Snowflake44) {
	t.Helper()
	if len(ids) != n {
		t.Errorf("got %d IDs, want %d", len(ids), n)
	}
	newLedger[types.Snowflake44](t).add(ids...)
	end := time.Now().Add(1100 * time.Millisecond)
	for _, id := range ids {
		if id.Time().Before(start.Truncate(time.Millisecond)) || id.Time().After(end) {
			t.Fatalf("%v has the time %v, not one from %v to %v", id, id.Time(), start, end)
		}
	}
}

func TestDefaultGivesKeysToPlainInserts(t *testing.T) {
	onEngines(t, serverEngines, func(t *testing.T, database testdb.Database) {
		db := poolOf(t, database, 2)
		createWithDefault(t, openLease(t, database, db), db, "orders")
		createNumbers(t, db)
		start := time.Now()
		session := openFunctionSession(t, database, map[string]string{"postgres": "SET TIME ZONE 'Asia/Tokyo'", "mysql": "SET time_zone = '+09:00'"}[database.Dialect])
		runSQL(t, session,
			"INSERT INTO orders (n) SELECT n + 10 FROM numbers",
			"INSERT INTO orders (n) VALUES (1)",
			"INSERT INTO orders (n) VALUES (2), (3)",
			"INSERT INTO orders (id, n) VALUES (DEFAULT, 4), (42, -1)",
			"INSERT INTO orders (n) SELECT n FROM orders WHERE id <> 42")
		wantMadeSince(t, start, 2008, selectSnowflakes(t, db, "SELECT id FROM orders WHERE n >= 0"))
		checkResult(t, db, "SELECT id FROM orders WHERE n = -1", int64(42))
		for _, id := range selectSnowflakes(t, db, "SELECT max(id) FROM orders WHERE n >= 0 GROUP BY (id % 524288) >> 9") {
			checkLeased(t, db, id)
		}
	})
}

func TestDefaultGivesKeysToBulkLoads(t *testing.T) {
	start := time.Now()
	onEngines(t, []testdb.Engine{testdb.Postgres, testdb.MariaDB}, func(t *testing.T, database testdb.Database) {
		db := poolOf(t, database, 2)
		createWithDefault(t, openLease(t, database, db), db, "orders")
		rows, client := strings.Repeat("7\n", 2000), sqlClientFor(t, database)
		if database.Engine == testdb.Postgres {
			rows = "COPY orders (n) FROM STDIN;\n" + rows + "\\.\n"
		} else {
			client.Args = append(client.Args, "--local-infile", "-e", "LOAD DATA LOCAL INFILE '/dev/stdin' INTO TABLE orders (n)")
		}
		pipeIntoClient(t, client, rows)
		wantMadeSince(t, start, 2000, selectSnowflakes(t, db, "SELECT id FROM orders"))
	})
}

// Each writer has a table of its own, so that no key's index can hide a repeat.
func TestDefaultsCollideWithNoLeaseAndNoOtherDefault(t *testing.T) {
	for _, nodeBits := range []int{5, 10, 12} {
		t.Run(fmt.Sprint(nodeBits, " node bits"), func(t *testing.T) {
			onEngines(t, serverEngines, func(t *testing.T, database testdb.Database) {
				db, given := poolOf(t, database, 4), newLedger[types.Snowflake44](t)
				lease := openLease(t, database, db, sqlx.WithNodeBits(nodeBits))
				createNumbers(t, db)
				for i := range 3 {
					createWithDefault(t, lease, db, fmt.Sprint("orders", i))
				}
				single := poolOf(t, database, 1) // its transactions must reserve for themselves
				shared := openLease(t, database, single, sqlx.WithNodeBits(nodeBits))

				concurrently(t, 4, func(i int) (err error) {
					for round := 0; round < 20 && err == nil; round++ {
						if i == 3 {
							shared.WaitForRenewal()
							shared.EndSpan()
							given.add(fillAndEnd(t, shared, single, 50, (*sql.Tx).Commit)...)
							given.add(nextID(t, lease))
							continue
						}
						_, err = db.Exec(fmt.Sprintf("INSERT INTO orders%d (n) SELECT n FROM numbers WHERE n <= %d", i, round%2*98))
					}
					return err
				})
				ids := selectSnowflakes(t, db, "SELECT id FROM orders0 UNION ALL SELECT id FROM orders1 UNION ALL SELECT id FROM orders2")
				given.add(ids...)
				if len(ids) != 3000 {
					t.Errorf("got %d rows, want 3000", len(ids))
				}
			})
		})
	}
}

func TestDefaultsDoNotWaitForEachOtherAndRepeatNothingAfterARollback(t *testing.T) {
	onEngines(t, serverEngines, func(t *testing.T, database testdb.Database) {
		if database.Engine != testdb.Postgres {
			database = withParameter(database, "@idmint_node=1") // both sessions try the same node first
		}
		db, given := poolOf(t, database, 2), newLedger[types.Snowflake44](t)
		createWithDefault(t, openLease(t, database, db, sqlx.WithNodeBits(2), hourSpan), db, "orders")
		holder := beginTx(t, db)
		runSQL(t, holder, "INSERT INTO orders (n) VALUES (0)")
		given.add(types.Snowflake44(selectInt(t, holder, "SELECT id FROM orders")))
		for i := range 100 {
			tx := beginTx(t, db)
			runSQL(t, tx, "INSERT INTO orders (n) VALUES (1)")
			given.add(types.Snowflake44(selectInt(t, tx, "SELECT max(id) FROM orders")))
			succeed(t, []func() error{tx.Commit, tx.Rollback, tx.Rollback}[i%3]())
		}
	})
}

func TestDefaultWorksOnAnOldSnapshot(t *testing.T) {
	onEngines(t, serverEngines, func(t *testing.T, database testdb.Database) {
		db, changed := poolOf(t, database, 2), "node % 4 = 0"
		createWithDefault(t, openLease(t, database, db), db, "orders")
		if database.Engine == testdb.MariaDB {
			database, changed = withParameter(database, "innodb_snapshot_isolation=ON"), "TRUE"
		}
		for range 12 {
			tx := beginAt(t, poolOf(t, database, 1), sql.LevelRepeatableRead)
			selectInt(t, tx, "SELECT count(*) FROM orders")
			runSQL(t, db, "UPDATE idmint_snowflake_nodes SET reserved_until = reserved_until + 1 WHERE "+changed)
			runSQL(t, tx, "INSERT INTO orders (n) VALUES (1)")
			succeed(t, tx.Commit())
		}
	})
}

// setDefaultsClock stops the clock that a session's defaults read.
func setDefaultsClock(t *testing.T, database testdb.Database, session *sql.DB, at time.Time) {
	t.Helper()
	if database.Engine != testdb.Postgres {
		setClock(t, session, at)
		return
	}
	runSQL(t, session,
		fmt.Sprintf("CREATE OR REPLACE FUNCTION clock_timestamp() RETURNS timestamptz LANGUAGE sql AS 'SELECT to_timestamp(%d)'", at.Unix()),
		"ALTER FUNCTION idmint_snowflake44() SET search_path = "+currentSchema(t, database, session)+", pg_catalog")
}

func TestDefaultReturnsToThePresentWhenTheClockIsCorrected(t *testing.T) {
	onEngines(t, serverEngines, func(t *testing.T, database testdb.Database) {
		db, given := poolOf(t, database, 1), newLedger[types.Snowflake44](t)
		createWithDefault(t, openLease(t, database, db), db, "orders")
		now := time.Now().Truncate(time.Second)
		for n, at := range []time.Time{now.Add(year), now, now.Add(-10 * time.Second), now, now.Add(year)} {
			setDefaultsClock(t, database, db, at)
			runSQL(t, db, fmt.Sprintf("INSERT INTO orders (n) VALUES (%d), (%[1]d)", n))
			for _, id := range selectSnowflakes(t, db, fmt.Sprint("SELECT id FROM orders WHERE n = ", n)) {
				given.add(id)
				checkLeased(t, db, id)
				if !id.Time().Equal(at) {
					t.Errorf("at %v, an ID has the time %v", at, id.Time())
				}
			}
		}
	})
}

// A promoted replica that lagged has forgotten the reservations, and its clock may pass their time again.
func TestDefaultsOfNewSessionsChooseNodesAtRandom(t *testing.T) {
	onEngines(t, serverEngines, func(t *testing.T, database testdb.Database) {
		db, at := poolOf(t, database, 1), time.Now()
		runSQL(t, db, "CREATE TABLE orders (id bigint, n integer)")
		succeed(t, openLease(t, database, db).InstallDefault(t.Context(), "orders", "id"))
		for range 20 {
			session := poolOf(t, database, 1)
			setDefaultsClock(t, database, session, at)
			runSQL(t, session, "INSERT INTO orders (n) VALUES (1)", "UPDATE idmint_snowflake_nodes SET reserved_until = 0 WHERE reserved_until > 0")
			session.Close()
		}
		if n := selectInt(t, db, "SELECT count(DISTINCT id) FROM orders"); n < 12 {
			t.Errorf("20 sessions made only %d different IDs", n)
		}
	})
}

// With the clock stopped, every statement looks like the last. A session must still not
// use the rest of one database's reservation in the other.
func TestDefaultKeepsTheIDsOfTwoMySQLDatabasesApart(t *testing.T) {
	onEngines(t, mysqlEngines, func(t *testing.T, first testdb.Database) {
		var pools []*sql.DB
		for _, database := range []testdb.Database{first, testdb.New(t, first.Engine)} {
			db := poolOf(t, database, 2)
			createWithDefault(t, openLease(t, database, db), db, "orders")
			pools = append(pools, db)
		}
		session := poolOf(t, first, 1)
		setClock(t, session, time.Now().Add(year))
		for _, db := range pools {
			runSQL(t, session, "INSERT INTO "+currentSchema(t, first, db)+".orders (n) VALUES (1)")
			checkLeased(t, db, selectSnowflakes(t, db, "SELECT id FROM orders")[0])
		}
	})
}

func currentSchema(t *testing.T, database testdb.Database, db *sql.DB) (name string) {
	t.Helper()
	succeed(t, db.QueryRow(map[string]string{"postgres": "SELECT current_schema()", "mysql": "SELECT DATABASE()"}[database.Dialect]).Scan(&name))
	return name
}

func TestDefaultNeedsNoPrivilegeButToInsert(t *testing.T) {
	onEngines(t, serverEngines, func(t *testing.T, database testdb.Database) {
		db, start := poolOf(t, database, 2), time.Now()
		createWithDefault(t, openLease(t, database, db), db, "orders")
		runSQL(t, newRole(t, database, append(schemaGrant(t, database), "INSERT ON orders")...).Open(t), "INSERT INTO orders (n) VALUES (1)")
		wantMadeSince(t, start, 1, selectSnowflakes(t, db, "SELECT id FROM orders"))
	})
}

func TestADefaultOutlivesEmptiedTables(t *testing.T) {
	onEngines(t, serverEngines, func(t *testing.T, database testdb.Database) {
		db, start := database.Open(t), time.Now()
		createWithDefault(t, openLease(t, database, db), db, "orders")
		runSQL(t, db, "TRUNCATE idmint_settings", "TRUNCATE idmint_snowflake_nodes", "INSERT INTO orders (n) VALUES (1), (2)")
		ids := selectSnowflakes(t, db, "SELECT id FROM orders")
		wantMadeSince(t, start, 2, ids)
		checkLeased(t, db, ids[0])
		checkLeased(t, db, nextID(t, openLease(t, database, db)))
	})
}

// A server that was built without Galera fails on any name of its variables.
func TestTheMySQLDefaultNamesNoClusterVariable(t *testing.T) {
	install, _, err := sqlx.DefaultStatements(sqlx.MySQL, "orders", "id")
	if succeed(t, err); strings.Contains(strings.Join(install, ";"), "wsrep") {
		t.Errorf("the statements name wsrep: %q", install)
	}
}

func TestDefaultOnPartitionedAndInheritedTables(t *testing.T) {
	onEngines(t, serverEngines, func(t *testing.T, database testdb.Database) {
		db, ctx, start := poolOf(t, database, 2), t.Context(), time.Now()
		lease := openLease(t, database, db)
		if database.Engine != testdb.Postgres {
			runSQL(t, db, "CREATE TABLE parts (id bigint NOT NULL PRIMARY KEY, n integer) PARTITION BY RANGE (id) (PARTITION low VALUES LESS THAN (9), PARTITION high VALUES LESS THAN (9000000000000000000))")
			succeed(t, lease.InstallDefault(ctx, "parts", "id"))
			runSQL(t, db, "INSERT INTO parts (n) VALUES (1)", "INSERT INTO parts VALUES (0, 2)", "INSERT INTO parts (n) SELECT n FROM parts")
			wantMadeSince(t, start, 4, selectSnowflakes(t, db, "SELECT id FROM parts PARTITION (high)"))
			return
		}
		runSQL(t, db, "CREATE TABLE parts (id bigint PRIMARY KEY, other bigint, n integer) PARTITION BY RANGE (id)",
			"CREATE TABLE high PARTITION OF parts FOR VALUES FROM (9) TO (MAXVALUE)",
			"CREATE TABLE keyless (id bigint, other bigint) PARTITION BY HASH (id)",
			"CREATE TABLE inner_part PARTITION OF keyless FOR VALUES WITH (MODULUS 1, REMAINDER 0) PARTITION BY RANGE ((other / 2))",
			"CREATE TABLE parent (id bigint PRIMARY KEY, other bigint, n integer)", "CREATE TABLE child () INHERITS (parent)")
		succeed(t, errors.Join(lease.InstallDefault(ctx, "parts", "id"), lease.InstallDefault(ctx, "parts", "other"), lease.InstallDefault(ctx, "parent", "id")))
		runSQL(t, db, "INSERT INTO parts (n) VALUES (1)", "INSERT INTO high (n) VALUES (2)", "INSERT INTO child (n) VALUES (3)")
		wantMadeSince(t, start, 5, selectSnowflakes(t, db, "SELECT id FROM parts UNION ALL SELECT other FROM parts UNION ALL SELECT id FROM parent"))

		failWith(t, lease.InstallDefault(ctx, "keyless", "id"), "add id to the primary key")
		failWith(t, lease.InstallDefault(ctx, "keyless", "other"), "add other to the primary key")
		failWith(t, lease.InstallDefault(ctx, "parent", "other"), "tables that inherit")
	})
}

func TestACopyOfAMySQLTableRefusesRowsWithNoKey(t *testing.T) {
	onEngines(t, mysqlEngines, func(t *testing.T, database testdb.Database) {
		db, ctx, start := poolOf(t, database, 2), t.Context(), time.Now()
		lease := openLease(t, database, db)
		runSQL(t, db, "CREATE TABLE orders (id bigint unsigned NOT NULL PRIMARY KEY COMMENT 'it''s \\ kept', n integer)",
			"CREATE TABLE items (order_id bigint unsigned, FOREIGN KEY (order_id) REFERENCES orders (id))")
		before := selectText(t, db, "SHOW CREATE TABLE orders")[0][1]
		succeed(t, lease.InstallDefault(ctx, "orders", "id"))
		runSQL(t, db, "CREATE TABLE copied LIKE orders")
		if _, err := db.Exec("INSERT INTO copied (n) VALUES (1)"); err == nil {
			t.Error("a row with no key was stored")
		}
		succeed(t, lease.InstallDefault(ctx, "copied", "id"))
		runSQL(t, db, "INSERT INTO copied (n) VALUES (1)")
		wantMadeSince(t, start, 1, selectSnowflakes(t, db, "SELECT id FROM copied"))

		succeed(t, lease.RemoveDefault(ctx, "orders", "id"))
		if after := selectText(t, db, "SHOW CREATE TABLE orders")[0][1]; after != before {
			t.Errorf("the table is now\n%s\nwant\n%s", after, before)
		}
	})
}

// If the installer stayed in the queue for the table's lock, the second reader would wait for the first, for ever.
func TestInstallingADefaultLetsReadersPass(t *testing.T) {
	onEngines(t, serverEngines, func(t *testing.T, database testdb.Database) {
		db := poolOf(t, database, 3)
		lease := openLease(t, database, db)
		runSQL(t, db, "CREATE TABLE orders (id bigint NOT NULL PRIMARY KEY, n integer)")
		reader := beginTx(t, db)
		selectInt(t, reader, "SELECT count(*) FROM orders")
		installed := make(chan error)
		go func() { installed <- lease.InstallDefault(t.Context(), "orders", "id") }()

		waiting := map[string]string{
			"postgres": "SELECT count(*) FROM pg_locks WHERE relation = 'orders'::regclass AND NOT granted",
			"mysql":    "SELECT count(*) FROM information_schema.processlist WHERE db = DATABASE() AND state LIKE '%metadata lock'",
		}[database.Dialect]
		for selectInt(t, db, waiting) == 0 {
			time.Sleep(5 * time.Millisecond)
		}
		selectInt(t, db, "SELECT count(*) FROM orders")
		succeed(t, reader.Commit())
		succeed(t, <-installed)
		runSQL(t, db, "INSERT INTO orders (n) VALUES (1)")
	})
}

func TestDefaultSurvivesAutoMigrate(t *testing.T) {
	type order struct {
		ID       types.Snowflake44
		PublicID types.Snowflake44 `gorm:"not null;uniqueIndex"`
		Optional *types.Snowflake44
		N        int
	}
	onEngines(t, serverEngines, func(t *testing.T, database testdb.Database) {
		orm, db := database.GORM(t, gorm.Config{}), poolOf(t, database, 2)
		lease := openLease(t, database, db)
		createNumbers(t, db)
		succeed(t, orm.AutoMigrate(&order{}))
		for _, column := range []string{"id", "public_id", "optional"} {
			succeed(t, lease.InstallDefault(t.Context(), "orders", column))
		}
		succeed(t, orm.AutoMigrate(&order{}))

		start := time.Now()
		runSQL(t, db, "INSERT INTO orders (n) VALUES (1)", "INSERT INTO orders (public_id) SELECT 0 FROM numbers WHERE n < 5",
			"INSERT INTO orders (public_id, optional) VALUES (0, NULL)")
		// AutoMigrate has dropped the placeholder that MariaDB needs in a NOT NULL column outside the key.
		succeed(t, lease.InstallDefault(t.Context(), "orders", "public_id"))
		runSQL(t, db, "INSERT INTO orders (n) SELECT n FROM numbers WHERE n < 5")
		wantMadeSince(t, start, 36, selectSnowflakes(t, db, "SELECT id FROM orders UNION ALL SELECT public_id FROM orders UNION ALL SELECT optional FROM orders"))
	})
}

func TestDefaultIsInstalledAgainAndRemoved(t *testing.T) {
	onEngines(t, serverEngines, func(t *testing.T, database testdb.Database) {
		db, ctx := poolOf(t, database, 4), t.Context()
		lease := openLease(t, database, db)
		runSQL(t, db, "CREATE TABLE old (id bigint NOT NULL PRIMARY KEY, public_id bigint NOT NULL DEFAULT 0, n integer DEFAULT 5)")
		concurrently(t, 4, func(int) error {
			return errors.Join(lease.InstallDefault(ctx, "old", "id"), lease.InstallDefault(ctx, "old", "public_id"))
		})
		runSQL(t, db, "ALTER TABLE old RENAME TO orders")
		succeed(t, lease.InstallDefault(ctx, "orders", "id"))

		for _, column := range []string{"public_id", "public_id", "n"} {
			succeed(t, lease.RemoveDefault(ctx, "orders", column))
		}
		runSQL(t, db, "INSERT INTO orders (n) VALUES (DEFAULT)")
		checkResult(t, db, "SELECT count(*) FROM orders WHERE id > 0 AND public_id = 0 AND n = 5", int64(1))

		succeed(t, lease.RemoveDefault(ctx, "orders", "id"))
		if _, err := db.Exec("INSERT INTO orders (n) VALUES (1)"); err == nil {
			t.Error("a row with no key was stored after RemoveDefault")
		}
	})
}

func TestDefaultQuotesNames(t *testing.T) {
	onEngines(t, serverEngines, func(t *testing.T, database testdb.Database) {
		db, ctx := poolOf(t, database, 2), t.Context()
		lease, elsewhere := openLease(t, database, db), testdb.New(t, database.Engine)
		quote := func(name string) string {
			quoted, err := dialect.OfGORM(database.Dialect).Quote(name)
			succeed(t, err)
			return quoted
		}
		for _, name := range []string{"order", "Größe {column}", "a`b\"c'd\\e", "it's", "$install$; %s ? --"} {
			for _, table := range []string{name, currentSchema(t, elsewhere, elsewhere.Open(t)) + "." + name} {
				start := time.Now()
				runSQL(t, db, fmt.Sprintf("CREATE TABLE %s (%s bigint PRIMARY KEY, %s bigint, n integer)", quote(table), quote(name), quote(name+"2")))
				succeed(t, errors.Join(lease.InstallDefault(ctx, table, name), lease.InstallDefault(ctx, table, name+"2"), lease.InstallDefault(ctx, table, name)))
				runSQL(t, db, "INSERT INTO "+quote(table)+" (n) VALUES (1)")
				succeed(t, lease.RemoveDefault(ctx, table, name+"2"))
				runSQL(t, db, "INSERT INTO "+quote(table)+" (n) VALUES (2)")
				wantMadeSince(t, start, 3, selectSnowflakes(t, db,
					fmt.Sprintf("SELECT %[2]s FROM %[1]s UNION ALL SELECT %[3]s FROM %[1]s WHERE %[3]s IS NOT NULL", quote(table), quote(name), quote(name+"2"))))
			}
		}
	})
}

func TestDefaultRefusesAnUnsuitableColumn(t *testing.T) {
	onEngines(t, serverEngines, func(t *testing.T, database testdb.Database) {
		db := poolOf(t, database, 2)
		lease := openLease(t, database, db)
		counted := map[string]string{"postgres": "GENERATED BY DEFAULT AS IDENTITY", "mysql": "AUTO_INCREMENT"}[database.Dialect]
		runSQL(t, db, "CREATE TABLE orders (id bigint "+counted+" PRIMARY KEY, narrow integer, words varchar(30), fixed bigint DEFAULT 7)")
		for _, column := range []string{"id", "narrow", "words", "absent"} {
			failWith(t, lease.InstallDefault(t.Context(), "orders", column), "plain bigint")
		}
		failWith(t, lease.InstallDefault(t.Context(), "orders", "fixed"), "default")
		failWith(t, lease.InstallDefault(t.Context(), "absent", "id"), `"absent.id"`)
		failWith(t, lease.InstallDefault(t.Context(), "orders", ""), "not a table or column name")
		failWith(t, lease.InstallDefault(t.Context(), "orders", "orders.id"), "too many dots")
	})
}

func TestDefaultRefusesStatementReplication(t *testing.T) {
	database := testdb.New(t, testdb.MySQL)
	db := poolOf(t, database, 2)
	if selectInt(t, db, "SELECT @@log_bin") == 0 {
		t.Skip("the server has no binary log")
	}
	createWithDefault(t, openLease(t, database, db), db, "orders")
	_, err := openFunctionSession(t, database, "SET binlog_format = STATEMENT").Exec("INSERT INTO orders (n) VALUES (1)")
	failWith(t, err, "set binlog_format to ROW")
}

func TestDefaultIsRefusedOnSQLite(t *testing.T) {
	database := testdb.New(t, testdb.SQLite)
	lease := openLease(t, database, database.Open(t))
	failWith(t, lease.InstallDefault(t.Context(), "orders", "id"), "SQLite cannot make keys")
	succeed(t, lease.RemoveDefault(t.Context(), "orders", "id"))
	_, _, err := sqlx.DefaultStatements(sqlx.SQLite, "orders", "id")
	failWith(t, err, "SQLite cannot make keys")
	failWith(t, new(sqlx.SnowflakeLease).InstallDefault(t.Context(), "orders", "id"), "CreateSnowflakeLease")
}

// BenchmarkDefault inserts 100,000 rows with one INSERT ... SELECT, into a table whose
// key counts up and into one whose key has the default. Run it with -benchtime=5x.
func BenchmarkDefault(b *testing.B) {
	for _, engine := range serverEngines {
		b.Run(string(engine), func(b *testing.B) {
			database := testdb.New(b, engine)
			db := poolOf(b, database, 2)
			createNumbers(b, db)
			createWithDefault(b, openLease(b, database, db), db, "snowflakes")
			runSQL(b, db, "CREATE TABLE counted (id "+map[string]string{"postgres": "bigserial", "mysql": "bigint AUTO_INCREMENT"}[database.Dialect]+" PRIMARY KEY, n integer)")
			took := map[string]time.Duration{}
			for b.Loop() {
				for _, table := range []string{"counted", "snowflakes"} {
					runSQL(b, db, "TRUNCATE TABLE "+table)
					start := time.Now()
					runSQL(b, db, "INSERT INTO "+table+" (n) SELECT a.n FROM numbers a, numbers b WHERE b.n < 100")
					took[table] += time.Since(start)
				}
			}
			b.ReportMetric(0, "ns/op")
			for table, d := range took {
				b.ReportMetric(float64(d.Milliseconds())/float64(b.N), table+"-ms")
			}
			b.ReportMetric(took["snowflakes"].Seconds()/took["counted"].Seconds(), "times")
		})
	}
}
