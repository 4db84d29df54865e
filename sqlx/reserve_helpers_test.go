package sqlx_test

import (
	"context"
	"database/sql"
	"encoding/json"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/idmint/idmint/sqlx"
	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/types"
)

// minter is what the block store and the lease have in common.
type minter[T types.AnyIntegerID] interface {
	Next(ctx context.Context) (T, error)
	FillTx(ctx context.Context, tx sqlx.Querier, ids []T) error
}

// opener opens a minter as a new process would.
type opener[T types.AnyIntegerID] func(t testing.TB, database testdb.Database, pool *sql.DB) minter[T]

func createStore(t testing.TB, database testdb.Database, pool *sql.DB, shard int) *sqlx.SuidStore {
	t.Helper()
	store, err := sqlx.CreateSuidStore(t.Context(), pool, sqlx.Dialect(database.Dialect), shard)
	if err != nil {
		t.Fatal(err)
	}
	return store
}

func openLease(t testing.TB, database testdb.Database, pool *sql.DB, options ...sqlx.LeaseOption) *sqlx.SnowflakeLease {
	t.Helper()
	lease, err := sqlx.CreateSnowflakeLease(t.Context(), pool, sqlx.Dialect(database.Dialect), options...)
	if err != nil {
		t.Fatal(err)
	}
	return lease
}

func poolOf(t testing.TB, database testdb.Database, connections int) *sql.DB {
	t.Helper()
	pool := database.Open(t)
	pool.SetMaxOpenConns(connections)
	pool.SetMaxIdleConns(connections)
	return pool
}

// withParameter adds a driver parameter, or a server's session variable, to a DSN.
func withParameter(database testdb.Database, parameter string) testdb.Database {
	database.DSN += "&" + parameter
	return database
}

func nextID[T types.AnyIntegerID](t testing.TB, m minter[T]) T {
	t.Helper()
	id, err := m.Next(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return id
}

func fillIDs[T types.AnyIntegerID](t testing.TB, m minter[T], tx sqlx.Querier, n int) []T {
	t.Helper()
	ids := make([]T, n)
	if err := m.FillTx(t.Context(), tx, ids); err != nil {
		t.Fatal(err)
	}
	return ids
}

func beginAt(t testing.TB, pool *sql.DB, level sql.IsolationLevel) *sql.Tx {
	t.Helper()
	tx, err := pool.BeginTx(context.Background(), &sql.TxOptions{Isolation: level})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = tx.Rollback() })
	return tx
}

func beginTx(t testing.TB, pool *sql.DB) *sql.Tx {
	t.Helper()
	return beginAt(t, pool, sql.LevelDefault)
}

// fillAndEnd fills n IDs in a transaction of their own, which end commits or rolls back.
func fillAndEnd[T types.AnyIntegerID](t testing.TB, m minter[T], pool *sql.DB, n int, end func(*sql.Tx) error) []T {
	t.Helper()
	tx := beginTx(t, pool)
	ids := fillIDs(t, m, tx, n)
	succeed(t, end(tx))
	return ids
}

func runSQL(t testing.TB, q sqlx.Querier, statements ...string) {
	t.Helper()
	for _, statement := range statements {
		if _, err := q.ExecContext(context.Background(), statement); err != nil {
			t.Fatalf("%s: %v", statement, err)
		}
	}
}

func selectInt(t testing.TB, q sqlx.Querier, query string) (n int64) {
	t.Helper()
	if err := q.QueryRowContext(t.Context(), query).Scan(&n); err != nil {
		t.Fatalf("%s: %v", query, err)
	}
	return n
}

func succeed(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func failWith(t testing.TB, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("error = %v, want one with %q", err, text)
	}
}

// onEngines runs test in parallel on a new database of each engine.
func onEngines(t *testing.T, engines []testdb.Engine, test func(*testing.T, testdb.Database)) {
	t.Helper()
	for _, engine := range engines {
		t.Run(string(engine), func(t *testing.T) {
			t.Parallel()
			test(t, testdb.New(t, engine))
		})
	}
}

var (
	serverEngines = []testdb.Engine{testdb.Postgres, testdb.MariaDB, testdb.MySQL}
	mysqlEngines  = []testdb.Engine{testdb.MariaDB, testdb.MySQL}
)

// journal keeps what a store or a lease logs.
type journal struct {
	mu    sync.Mutex
	lines []map[string]any
}

func (j *journal) logger() *slog.Logger { return slog.New(slog.NewJSONHandler(j, nil)) }

func (j *journal) Write(line []byte) (int, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.lines = append(j.lines, nil)
	return len(line), json.Unmarshal(line, &j.lines[len(j.lines)-1])
}

// expect fails unless there is one line for each text, whose message has it. It returns the lines, and forgets them.
func (j *journal) expect(t testing.TB, texts ...string) []map[string]any {
	t.Helper()
	j.mu.Lock()
	defer j.mu.Unlock()
	lines := j.lines
	j.lines = nil
	if !slices.EqualFunc(lines, texts, func(line map[string]any, text string) bool { return strings.Contains(line["msg"].(string), text) }) {
		t.Fatalf("logged %v, want %q", lines, texts)
	}
	return lines
}

func (j *journal) createStore(t testing.TB, database testdb.Database, pool *sql.DB) *sqlx.SuidStore {
	t.Helper()
	store, err := sqlx.CreateSuidStore(t.Context(), pool, sqlx.Dialect(database.Dialect), 0, sqlx.WithStoreLogger(j.logger()))
	succeed(t, err)
	return store
}

// concurrently runs work n times at once, and reports its errors.
func concurrently(t *testing.T, n int, work func(i int) error) {
	t.Helper()
	var group sync.WaitGroup
	for i := range n {
		group.Go(func() {
			if err := work(i); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
}

// ledger fails a test that is given a zero ID, or one ID twice.
type ledger[T types.AnyIntegerID] struct {
	t    *testing.T
	mu   sync.Mutex
	seen map[T]bool
}

func newLedger[T types.AnyIntegerID](t *testing.T) *ledger[T] {
	return &ledger[T]{t: t, seen: map[T]bool{}}
}

func (l *ledger[T]) add(ids ...T) {
	l.t.Helper()
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, id := range ids {
		if id.IsZero() || !id.IsValid() || l.seen[id] {
			l.t.Errorf("%v is zero, invalid or a repeat", id)
			return
		}
		l.seen[id] = true
	}
}

// countingTx counts the statements that are run in a transaction.
type countingTx struct {
	sqlx.Querier
	statements int
}

func (c *countingTx) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	c.statements++
	return c.Querier.ExecContext(ctx, query, args...)
}

func (c *countingTx) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	c.statements++
	return c.Querier.QueryContext(ctx, query, args...)
}

func (c *countingTx) QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row {
	c.statements++
	return c.Querier.QueryRowContext(ctx, query, args...)
}
