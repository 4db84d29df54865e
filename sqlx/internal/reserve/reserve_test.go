package reserve

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/idmint/idmint/internal/dialect"
	"github.com/idmint/idmint/tests/testdb"
)

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestUnsafeServersAreRefusedAsAHome(t *testing.T) {
	for _, c := range []struct {
		backend          *backend
		version, refusal string
	}{
		{mysql, "8.0.36-0ubuntu0 (Ubuntu)", ""},
		{mysql, "10.6.21-MariaDB", ""},
		{mysql, "5.5.5-10.11.2-MariaDB", ""},
		{mysql, "11.0.1-MariaDB", ""},
		{mysql, "5.7.44-log", "older"},
		{mysql, "10.5.28-MariaDB", "older"},
		{mysql, "8.0.11-TiDB-v8.5.1", "TiDB"},
		{postgres, "PostgreSQL 15.12 on x86_64-pc-linux-gnu", ""},
		{postgres, "PostgreSQL 15.12-YB-2.25.2.0-b0 on x86_64-pc-linux-gnu", "YugabyteDB"},
		{postgres, "CockroachDB CCL v25.1.0 (x86_64-pc-linux-gnu)", "CockroachDB"},
	} {
		err := c.backend.checkEngine(t.Context(), nil, c.version)
		if (err == nil) != (c.refusal == "") || err != nil && (!strings.Contains(err.Error(), c.refusal) || !strings.Contains(err.Error(), "WithIDDatabase")) {
			t.Errorf("%s: %v", c.version, err)
		}
	}
}

// bunError has the methods of the error of bun's pgdriver.
type bunError map[byte]string

func (e bunError) Error() string       { return "ERROR: " + e['M'] }
func (e bunError) Field(k byte) string { return e[k] }

func TestOnlyALockTimeoutEndsTheRetries(t *testing.T) {
	db := newDatabase(nil, dialect.Postgres, Suids(0), Options{})
	for state, wantSuccess := range map[string]bool{"40001": true, "40P01": true, "55P03": false} {
		synctest.Test(t, func(t *testing.T) {
			start, lost := time.Now(), fmt.Errorf("drawing: %w", bunError{'C': state})
			err := db.retry(t.Context(), func() error {
				if time.Sleep(time.Second); time.Since(start) < time.Hour {
					return lost
				}
				return nil
			})
			if (err == nil) != wantSuccess || err != nil && (!errors.Is(err, lost) || time.Since(start) < lockPatience) {
				t.Errorf("%s: %v after %v", state, err, time.Since(start))
			}
		})
	}
}

// A single server runs the statements of a cluster's node in the same way.
func TestAClustersTicketsAreKeptAndThenSwept(t *testing.T) {
	for _, engine := range []testdb.Engine{testdb.MariaDB, testdb.MySQL} {
		t.Run(string(engine), func(t *testing.T) {
			ctx, pool := t.Context(), testdb.New(t, engine).Open(t)
			c, err := OpenStore(ctx, pool, dialect.MySQL, 0, Options{Create: true, MinJump: 1, MaxJump: 1})
			succeed(t, err)
			c.DB.server.cluster.Valid = true

			open, err := pool.Begin()
			succeed(t, err)
			defer open.Rollback() //nolint:errcheck // it fails after the commit
			_, err = c.Draw(ctx, open, Draw{N: 1, Align: 1})
			succeed(t, err)
			succeed(t, dialect.ExecAll(ctx, pool, "INSERT INTO idmint_suid_counter (claim) VALUES (0)"+strings.Repeat(", (0)", keptTickets+100)))

			count := func() (n int) {
				succeed(t, pool.QueryRow("SELECT COUNT(*) FROM idmint_suid_counter WHERE claim = 0").Scan(&n))
				return n
			}
			for deadline := time.Now().Add(2 * time.Minute); count() > keptTickets && time.Now().Before(deadline); {
				c.nextSweep = time.Time{}
				c.tidy(ctx, 0)
			}
			succeed(t, open.Commit())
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
