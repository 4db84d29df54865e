package reserve

import (
	"context"
	"database/sql"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/idmint/idmint/internal/dialect"
	"github.com/idmint/idmint/tests/testdb"
)

func TestUnsafeMySQLServersAreRefused(t *testing.T) {
	for version, want := range map[string]bool{
		"8.0.36-0ubuntu0": true, "9.6.0": true, "10.3.39-MariaDB": true, "5.5.5-10.11.2-MariaDB": true, "11.0.1-MariaDB": true,
		"5.7.44-log": false, "10.1.48-MariaDB": false, "unknown": false, "8.0.11-TiDB-v8.5.1": false,
	} {
		if err := (mysql{}).checkVersion(version); (err == nil) != want {
			t.Errorf("checkVersion(%q) = %v", version, err)
		}
	}
}

func TestUnsafePostgresServersAreRefusedByName(t *testing.T) {
	for version, product := range map[string]string{
		"PostgreSQL 15.12-YB-2.25.2.0-b0 on x86_64-pc-linux-gnu": "YugabyteDB",
		"CockroachDB CCL v25.1.0 (x86_64-pc-linux-gnu)":          "CockroachDB",
	} {
		if err := (postgres{}).checkVersion(version); err == nil || !strings.Contains(err.Error(), product) {
			t.Errorf("checkVersion(%q) = %v", version, err)
		}
	}
}

func TestEndlessWaitBecomesAnErrorThatNamesItsCause(t *testing.T) {
	database := testdb.New(t, testdb.SQLite)
	idle, full := database.Open(t), database.Open(t)
	full.SetMaxOpenConns(1)
	conn, err := full.Conn(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	for pool, suggestsFillTx := range map[*sql.DB]bool{idle: false, full: true} {
		synctest.Test(t, func(t *testing.T) {
			err := (&Database{Pool: pool}).NewRefiller().Wait(t.Context(), func(ctx context.Context) error {
				if pool == full {
					return pool.PingContext(ctx)
				}
				<-ctx.Done()
				return ctx.Err()
			})
			if !errors.Is(err, errReserveTimeout) || !errors.Is(err, context.DeadlineExceeded) {
				t.Fatalf("error = %v, want the timeout and its cause", err)
			}
			if text := err.Error(); strings.Contains(text, "FillTx") != suggestsFillTx || strings.Contains(text, "lock") == suggestsFillTx {
				t.Errorf("the error names the wrong cause: %v", err)
			}
		})
	}
}

// A single server runs the statements of a cluster's node in the same way.
func TestAClustersTicketsAreKeptAndThenSwept(t *testing.T) {
	for _, engine := range []testdb.Engine{testdb.MariaDB, testdb.MySQL} {
		t.Run(string(engine), func(t *testing.T) {
			ctx, pool := t.Context(), testdb.New(t, engine).Open(t)
			succeed := func(err error) {
				t.Helper()
				if err != nil {
					t.Fatal(err)
				}
			}
			c, err := Open(ctx, pool, dialect.MySQL, Snowflakes(1), Options{Create: true})
			succeed(err)
			c.DB.server.cluster.Valid = true

			open, err := pool.Begin()
			succeed(err)
			defer open.Rollback() //nolint:errcheck // it fails after the commit
			_, err = c.Draw(ctx, open, Draw{N: 1, Align: 1})
			succeed(err)
			succeed(execAll(ctx, "INSERT INTO idmint_snowflake_counter (claim) VALUES (0)"+strings.Repeat(", (0)", keptTickets+sweepBatch+5))(pool))

			count := func() (n int) {
				succeed(pool.QueryRow("SELECT COUNT(*) FROM idmint_snowflake_counter WHERE claim = 0").Scan(&n))
				return n
			}
			// One sweep has a second, which a loaded machine may need.
			for deadline := time.Now().Add(30 * time.Second); count() > keptTickets && time.Now().Before(deadline); {
				c.counter.(*mysqlCounter).nextTidy.Store(0)
				c.Tidy(ctx)
			}
			succeed(open.Commit())
			if n := count(); n != keptTickets+1 {
				t.Errorf("%d tickets are left, want the newest %d and that of the open transaction", n, keptTickets)
			}
		})
	}
}

func TestEveryDialectHasABackend(t *testing.T) {
	for _, d := range dialect.All {
		if backends[d] == nil {
			t.Errorf("%s has no backend", d.Name)
		}
	}
}
