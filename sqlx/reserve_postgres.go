package sqlx

import (
	"context"
	"fmt"
)

// postgresCounter is a sequence that holds the last position taken. Sequences
// ignore snapshots and rollbacks.
type postgresCounter struct {
	db       database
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

func (c postgresCounter) take(ctx context.Context, tx Querier, d draw) ([]run, error) {
	return c.call(ctx, tx, d, "")
}

func (c postgresCounter) commit(ctx context.Context, d draw) ([]run, error) {
	return c.call(ctx, c.db.pool, d, " WHERE "+synchronousCommit+" IS NOT NULL")
}

func (c postgresCounter) call(ctx context.Context, q Querier, d draw, condition string) ([]run, error) {
	query := c.db.statement("SELECT %s(?::text::regclass, ?, ?, ?)", c.function()) + condition
	first, err := queryInt64(ctx, q, query, c.db.name(c.sequence), d.atLeast, d.n, d.align)
	return []run{{first, first + d.n}}, err
}

func (c postgresCounter) check(ctx context.Context) error {
	_, err := queryInt64(ctx, c.db.pool, c.db.statement("SELECT last_value FROM %s", c.sequence))
	return err
}
