package reserve

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
)

type postgres struct{}

// advisoryLockClass is the first key of the library's advisory locks: "idmt" in ASCII.
const advisoryLockClass = 0x69646d74

// synchronousCommit is an expression that makes the current
// transaction wait for the disk. It leaves any stronger setting alone.
const synchronousCommit = `CASE current_setting('synchronous_commit')
	WHEN 'off' THEN set_config('synchronous_commit', 'on', true) ELSE '' END`

func (postgres) traits() traits {
	return traits{
		now:           "floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint",
		insertMissing: "INSERT %s ON CONFLICT DO NOTHING",
		durableWhere:  " AND " + synchronousCommit + " IS NOT NULL",
	}
}

func (postgres) locate(ctx context.Context, pool *sql.DB) (schema sql.NullString, err error) {
	err = pool.QueryRowContext(ctx, `SELECT coalesce(
			(SELECT relnamespace::regnamespace::text FROM pg_class WHERE oid = to_regclass('`+settingsTable+`')),
			quote_ident(current_schema()))`).Scan(&schema)
	return schema, err
}

func (postgres) hasTable(ctx context.Context, db *Database, table string) (exists bool, err error) {
	err = db.Pool.QueryRowContext(ctx, "SELECT to_regclass($1::text) IS NOT NULL", db.name(table)).Scan(&exists)
	return exists, err
}

// create takes a lock, because IF NOT EXISTS fails when two sessions race.
func (postgres) create(ctx context.Context, db *Database, script []string) error {
	lock := fmt.Sprintf("SELECT pg_advisory_xact_lock(%d, 0), %s", advisoryLockClass, synchronousCommit)
	return db.inTransaction(ctx, sql.LevelReadCommitted, execAll(ctx, slices.Insert(script, 0, lock)))
}

// durably has nothing to add: each statement that writes evaluates synchronousCommit.
func (postgres) durably(_ context.Context, conn *sql.Conn, work func(Querier) error) error {
	return work(conn)
}

func (postgres) isContention(err error) bool {
	const serializationFailure, deadlock = "40001", "40P01"
	var failure interface{ SQLState() string }
	return errors.As(err, &failure) && (failure.SQLState() == serializationFailure || failure.SQLState() == deadlock)
}

func (postgres) counter(db *Database, f Feature) counter { return postgresCounter{db, f.counter} }

// postgresCounter is a sequence that holds the last position taken. Sequences
// ignore snapshots and rollbacks.
type postgresCounter struct {
	db       *Database
	sequence string
}

// takeFunction moves a sequence by any amount in one step. It needs a lock, or
// setval could undo another session's draw. Raising an exception releases that
// lock at once, not when the caller's transaction ends, and undoes nothing else.
//
// Unlike nextval, setval always writes to the log, so a commit has to flush it.
const takeFunction = `CREATE OR REPLACE FUNCTION %s(counter regclass, at_least bigint, n bigint, align bigint)
RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
	first_taken bigint;
BEGIN
	PERFORM pg_advisory_xact_lock(%d, counter::oid::integer);
	first_taken := (greatest(nextval(counter), at_least) + align - 1) / align * align;
	PERFORM setval(counter, first_taken + n - 1);
	RAISE SQLSTATE 'IDMNT';
EXCEPTION WHEN SQLSTATE 'IDMNT' THEN
	RETURN first_taken;
END $$`

func (c postgresCounter) function() string { return c.sequence + "_take" }

func (c postgresCounter) creationScript() []string {
	return []string{
		c.db.statement("CREATE SEQUENCE IF NOT EXISTS %s AS bigint MINVALUE 0", c.sequence),
		fmt.Sprintf(takeFunction, c.db.name(c.function()), advisoryLockClass),
	}
}

func (c postgresCounter) Take(ctx context.Context, tx Querier, d Draw) ([]Run, error) {
	return c.call(ctx, tx, d, "")
}

func (c postgresCounter) commit(ctx context.Context, d Draw) ([]Run, error) {
	return c.call(ctx, c.db.Pool, d, " WHERE "+synchronousCommit+" IS NOT NULL")
}

func (c postgresCounter) call(ctx context.Context, q Querier, d Draw, condition string) ([]Run, error) {
	query := c.db.statement("SELECT %s(?::text::regclass, ?, ?, ?)", c.function()) + condition
	first, err := queryInt64(ctx, q, query, c.db.name(c.sequence), d.AtLeast, d.N, d.Align)
	return []Run{{first, first + d.N}}, err
}

func (c postgresCounter) Check(ctx context.Context) error {
	_, err := queryInt64(ctx, c.db.Pool, c.db.statement("SELECT last_value FROM %s", c.sequence))
	return err
}
