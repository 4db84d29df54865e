package reserve

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/idmint/idmint/types"
)

type postgres struct{}

// advisoryLockClass is the first key of the library's advisory locks: "idmt" in ASCII.
const advisoryLockClass = 0x69646d74

// synchronousCommit is a condition that is always true, and makes the current
// transaction wait for the disk. It leaves any stronger setting alone.
const synchronousCommit = `CASE current_setting('synchronous_commit')
	WHEN 'off' THEN set_config('synchronous_commit', 'on', true) ELSE '' END IS NOT NULL`

func (postgres) traits() traits {
	return traits{
		version:       "version()",
		now:           "floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint",
		random:        "random()",
		insertMissing: "INSERT %s ON CONFLICT DO NOTHING",
		durableWhere:  " AND " + synchronousCommit,
		errorsAbort:   true,
	}
}

// postgresText returns a string literal that means the same under every session setting.
func postgresText(text string) string {
	return "E'" + strings.NewReplacer(`\`, `\\`, `'`, `''`).Replace(text) + "'"
}

func postgresSchemaOf(table string) string {
	return "(SELECT relnamespace::regnamespace::text FROM pg_class WHERE oid = to_regclass(" + postgresText(table) + "))"
}

// postgresSchemasWith selects the schemas that have a counter. The catalog
// also lists those that the role may not use.
func postgresSchemasWith(counter string) string {
	return "(SELECT relnamespace::regnamespace::text AS name FROM pg_class WHERE relname = '" + counter + "' AND relkind = 'S') AS schemas"
}

// describe finds no rival but public for a connection whose search path is one schema of its own.
// It reaches other schemas' tables only by their full names, which storeBeside checks.
func (postgres) describe(db *Database, s *server) []column {
	found := postgresSchemaOf(db.Name(settingsTable))
	schema := "coalesce(" + found + ", quote_ident(current_schema()))"
	const ownSchema = "current_setting('search_path') NOT LIKE '%,%' AND current_schema() <> 'public'"
	return []column{
		{schema, &s.schema},
		{found + " IS NOT NULL", &s.hasSettings},
		{fmt.Sprintf("(SELECT json_agg(name)::text FROM (SELECT name FROM %s WHERE name <> %s AND (name = 'public' OR NOT (%s)) LIMIT %d) AS rivals)",
			postgresSchemasWith(db.feature.counter), schema, ownSchema, types.SuidShards), &s.rivals},
		{"quote_ident(current_user)", &s.role},
	}
}

func (postgres) storeBeside(db *Database, quotedTable string) string {
	return fmt.Sprintf("(SELECT name FROM %s WHERE name = %s AND name <> %s)",
		postgresSchemasWith(db.feature.counter), postgresSchemaOf(quotedTable), postgresText(db.server.schema.String))
}

func (postgres) checkVersion(version string) error {
	for mark, product := range map[string]string{"-YB-": "YugabyteDB", "CockroachDB": "CockroachDB"} {
		if strings.Contains(version, mark) {
			return fmt.Errorf("%s is not supported: IDs would repeat unless its sequences and advisory locks work as PostgreSQL's do", product)
		}
	}
	return nil
}

func (postgres) hazards(Feature) []hazard {
	return []hazard{{condition: "current_setting('fsync') = 'off'", advice: "set fsync = on"}}
}

func (postgres) read(ctx context.Context, pool *sql.DB, columns []column) error {
	return queryRow(ctx, pool, "SELECT ", columns, "")
}

func (postgres) isReadOnly(ctx context.Context, db *Database) (readOnly bool, err error) {
	err = db.read(ctx, nil, column{"current_setting('transaction_read_only') = 'on'", &readOnly})
	return readOnly, err
}

// create takes a lock, because IF NOT EXISTS fails when two sessions race.
func (postgres) create(ctx context.Context, db *Database, script []string) error {
	lock := fmt.Sprintf("SELECT pg_advisory_xact_lock(%d, 0), %s", advisoryLockClass, synchronousCommit)
	return db.inTransaction(ctx, sql.LevelReadCommitted, execAll(ctx, slices.Concat([]string{lock}, script)...))
}

// durably has nothing to add: each statement that hands out IDs evaluates synchronousCommit.
func (postgres) durably(_ context.Context, conn *sql.Conn, work func(Querier) error) error {
	return work(conn)
}

func hasSQLState(err error, states ...string) bool {
	var failure interface{ SQLState() string }
	return errors.As(err, &failure) && slices.Contains(states, failure.SQLState())
}

func (postgres) isContention(err error) bool {
	const serializationFailure, deadlock = "40001", "40P01"
	return hasSQLState(err, serializationFailure, deadlock)
}

func (postgres) isDenied(err error) bool {
	const insufficientPrivilege = "42501"
	return hasSQLState(err, insufficientPrivilege)
}

func (postgres) isMismatch(err error) bool {
	const noSchema, noTable, noColumn, noOperator = "3F000", "42P01", "42703", "42883"
	return hasSQLState(err, noSchema, noTable, noColumn, noOperator)
}

// postgresIdentity names the cluster, its timeline, the database and the sequence. A promotion
// or a recovery to a point in time starts a timeline, and a restored dump has a new sequence.
const postgresIdentity = `concat('system ', (SELECT system_identifier FROM pg_control_system()),
	' timeline ', CASE WHEN NOT pg_is_in_recovery() THEN left(pg_walfile_name(pg_current_wal_lsn()), 8) END,
	' database ', (SELECT oid FROM pg_database WHERE datname = current_database()),
	' sequence ', to_regclass(%s)::oid)`

// guardSQL seals the identity with the number of the transaction that wrote it,
// which a row that was loaded later does not have as its xmin.
func (postgres) guardSQL(db *Database) guardSQL {
	const seal = "txid_current() % 4294967296"
	progress, identity := db.Name(progressTable), db.Name(identityTable)
	var privileges []string
	for table, needs := range map[string][]string{progress: {"INSERT", "DELETE"}, identity: {"INSERT", "UPDATE"}} {
		for _, need := range needs {
			privileges = append(privileges, "has_table_privilege("+postgresText(table)+", '"+need+"')")
		}
	}
	live := fmt.Sprintf(postgresIdentity, postgresText(db.Name(db.feature.counter)))
	recorded := "(SELECT CASE WHEN xmin::text::bigint = seal THEN identity ELSE '" + brokenSeal + "' END FROM " + identity + ")"
	return guardSQL{
		script: []string{
			db.createTable(progressTable, progressColumns),
			db.createTable(identityTable, "id integer PRIMARY KEY CHECK (id = 1), identity text NOT NULL, seal bigint NOT NULL"),
		},
		mayWrite:  strings.Join(privileges, " AND "),
		isolation: sql.LevelReadCommitted,
		lock:      []string{"SELECT id FROM " + identity + " FOR UPDATE"},
		look: func(s *sighting, inUsersTx bool) []column {
			highest := "(SELECT max(next_position) FROM " + progress + ")"
			if inUsersTx { // serializable transactions that both read and add progress rows fail each other
				highest = "CASE WHEN current_setting('transaction_isolation') <> 'serializable' THEN " + highest + " END"
			}
			return []column{{live, &s.server}, {recorded, &s.recorded}, {highest, &s.progress}}
		},
		insertIdentity: func(live string) string {
			return db.insertMissing(identityTable, "id, identity, seal", "(1, "+postgresText(live)+", "+seal+")")
		},
		updateIdentity: func(live string) string {
			return "UPDATE " + identity + " SET identity = " + postgresText(live) + ", seal = " + seal
		},
	}
}

func (postgres) counter(db *Database) counter {
	return postgresCounter{db, db.Name(db.feature.counter)}
}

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
const takeFunction = `CREATE OR REPLACE FUNCTION %s_take(counter regclass, at_least bigint, n bigint, align bigint)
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

func (c postgresCounter) creationScript() []string {
	return []string{
		"CREATE SEQUENCE IF NOT EXISTS " + c.sequence + " AS bigint MINVALUE 0",
		fmt.Sprintf(takeFunction, c.sequence, advisoryLockClass),
	}
}

func (c postgresCounter) probe() string {
	return "(SELECT last_value + is_called::integer FROM " + c.sequence + ")"
}

// take makes the caller's commit synchronous. Otherwise a crash could undo a draw whose IDs the caller has published.
func (c postgresCounter) take(ctx context.Context, tx Querier, d Draw) ([]Run, error) {
	head := "WITH drawn AS (SELECT " + c.sequence + "_take($1::text::regclass, $2, $3, $4) AS first WHERE " + synchronousCommit + ")"
	args := []any{c.sequence, d.AtLeast, d.N, d.Align}
	if d.record {
		head += fmt.Sprintf(`, recorded AS (INSERT INTO %s SELECT first + $3, $5::bigint FROM drawn),
			swept AS (DELETE FROM %[1]s WHERE next_position < (SELECT max(next_position) FROM %[1]s))`, c.db.Name(progressTable))
		args = append(args, rand.Int64())
	}
	var first int64
	err := queryRow(ctx, tx, head+" SELECT ", append(d.look, column{"first", &first}), " FROM drawn", args...)
	return []Run{{first, first + d.N}}, err
}

func (c postgresCounter) commit(ctx context.Context, d Draw) ([]Run, error) {
	return c.take(ctx, c.db.Pool, d)
}

func (postgresCounter) tidy(context.Context) {}
