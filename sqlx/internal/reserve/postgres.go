package reserve

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/idmint/idmint/internal/dialect"
	"github.com/idmint/idmint/types"
)

// advisoryLockClass is the first key of the library's advisory locks: "idmt" in ASCII.
const advisoryLockClass = 0x69646d74

// synchronousCommit is a condition that is always true, and makes the current
// transaction wait for the disk. It leaves any stronger setting alone.
const synchronousCommit = `CASE current_setting('synchronous_commit')
	WHEN 'off' THEN set_config('synchronous_commit', 'on', true) ELSE '' END IS NOT NULL`

var postgres = &backend{
	now:         "floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint",
	version:     "version()",
	describe:    describePostgres,
	checkEngine: checkPostgresEngine,
	hazards: func(string) []hazard {
		return []hazard{{condition: "current_setting('fsync') = 'off' AND " + neonBranch + " IS NULL", advice: "set fsync = on"}}
	},
	isReadOnly:    asks("current_setting('transaction_read_only') = 'on'"),
	classify:      classifyPostgres,
	isolation:     sql.LevelReadCommitted,
	errorsAbort:   true,
	alter:         alterPostgres,
	insertMissing: "INSERT %s ON CONFLICT DO NOTHING",
	schemaGrant:   "GRANT USAGE ON SCHEMA %s TO %s",
	quoteRole:     func(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` },
	// With room on its page, an update leaves the index alone. Serializable transactions would conflict there.
	nodesOptions: " WITH (fillfactor = 25)",
	lockNode: `SELECT node, reserved_until FROM %s WHERE node BETWEEN $1 AND $2
		AND (node = $3 AND reserved_until = $4 OR reserved_until <= %s) ORDER BY node LIMIT 1 FOR UPDATE SKIP LOCKED`,
	extendNode: "UPDATE %s SET reserved_until = $1 WHERE node = $2 AND reserved_until = $3 AND " + synchronousCommit,
	storeSQL:   postgresStore,
	take:       takeFromSequence,
}

func postgresSchemaOf(table string) string {
	return "(SELECT relnamespace::regnamespace::text FROM pg_class WHERE oid = to_regclass(" + dialect.PostgresText(table) + "))"
}

func describePostgres(db *Database, s *server) []column {
	found := postgresSchemaOf(db.Name(settingsTable))
	return []column{
		{"coalesce(" + found + ", quote_ident(current_schema()))", &s.schema},
		{"current_database()", &s.database},
		{found + " IS NOT NULL", &s.hasSettings},
		{"quote_ident(current_user)", &s.role},
	}
}

func checkPostgresEngine(_ context.Context, _ *Database, version string) error {
	for mark, product := range map[string]string{"-YB-": "YugabyteDB", "CockroachDB": "CockroachDB"} {
		if strings.Contains(version, mark) {
			return errNoHome(product + " does not have PostgreSQL's sequences and locks")
		}
	}
	return nil
}

// neonBranch is NULL except on Neon, where other servers keep the log, and the timeline never changes.
const neonBranch = "nullif(current_setting('neon.timeline_id', true), '')"

// alterPostgres takes a lock, because IF NOT EXISTS fails when two sessions race. It refuses to
// make a table that a publication would send to subscribers that lack it, since they would halt.
func alterPostgres(ctx context.Context, tx dialect.Querier, script ...string) error {
	const published = "SELECT count(*) FROM pg_publication_tables WHERE tablename ~ '^idmint_'"
	var before, after int
	err := cmp.Or( // after a failure the rest fail too
		dialect.ExecAll(ctx, tx, fmt.Sprintf("SELECT pg_advisory_xact_lock(%d, 0), %s", advisoryLockClass, synchronousCommit)),
		tx.QueryRowContext(ctx, published).Scan(&before),
		dialect.ExecAll(ctx, tx, script...),
		tx.QueryRowContext(ctx, published).Scan(&after))
	if err != nil || after <= before {
		return err
	}
	tables := slices.DeleteFunc(slices.Clone(script), func(statement string) bool { return !strings.HasPrefix(statement, "CREATE TABLE") })
	return fmt.Errorf("a publication would send them to its subscribers, which would halt; on each subscriber run:\n%s\nthen here:\n%s\n"+
		"and then on each subscriber: ALTER SUBSCRIPTION name REFRESH PUBLICATION", joinStatements(tables), joinStatements(script))
}

var postgresFailures = map[string]failure{
	"40001": conflict, // serialization_failure
	"40P01": conflict, // deadlock_detected
	"55P03": lockTimeout,
	"42501": denied,
	"3F000": missing, // invalid_schema_name
	"42P01": missing, // undefined_table
	"42703": missing, // undefined_column
	"42883": missing, // undefined_function, or operator
}

func classifyPostgres(err error) failure {
	var standard interface{ SQLState() string }
	var bun interface{ Field(byte) string }
	switch {
	case errors.As(err, &standard):
		return postgresFailures[standard.SQLState()]
	case errors.As(err, &bun):
		return postgresFailures[bun.Field('C')]
	}
	return otherFailure
}

// postgresStore names the timeline and the database: a promotion or a recovery to a point in time starts
// a timeline, and a copy of a template is another database. The seal is the number of the
// transaction that wrote it, which a row that was loaded later does not have as its xmin.
func postgresStore(db *Database) storeSQL {
	const seal = "txid_current() % 4294967296"
	sequence, table, schema := db.Name(counterName), db.Name(identityTable), dialect.PostgresText(db.server.schema.String)

	// The catalog also lists the schemas that the role may not use.
	others := "(SELECT relnamespace::regnamespace::text AS name FROM pg_class WHERE relname = '" + counterName + "' AND relkind = 'S') AS stores WHERE name <> " + schema

	// A connection whose search path is one schema of its own has no rival but public.
	// It reaches other schemas' tables only by their full names, which storeBeside checks.
	const ownSchema = "current_setting('search_path') NOT LIKE '%,%' AND current_schema() <> 'public'"
	return storeSQL{
		counterScript: []string{"CREATE SEQUENCE IF NOT EXISTS " + sequence + " AS bigint MINVALUE 0", fmt.Sprintf(takeFunction, sequence, advisoryLockClass)},
		counterGrants: []string{db.grant("SELECT, UPDATE", counterName), "GRANT EXECUTE ON FUNCTION " + sequence + "_take TO " + db.server.role},
		probe:         "(SELECT last_value + is_called::integer FROM " + sequence + ")",
		retirement: []string{
			"ALTER SEQUENCE " + sequence + " RENAME TO " + retiredCounter,
			db.recordRetirement("last_value + 1"),
			"DROP SEQUENCE " + db.Name(retiredCounter), // a draw that waited for the renaming still finds it by its number
		},

		randomID:       "floor(random() * 1e15)",
		identityScript: []string{db.createTable(identityTable, "id integer PRIMARY KEY CHECK (id = 1), identity text NOT NULL, seal bigint NOT NULL")},
		identity:       "concat('database ', (SELECT oid FROM pg_database WHERE datname = current_database()), ' branch ' || " + neonBranch + ")",
		timeline:       "CASE WHEN NOT pg_is_in_recovery() THEN 'timeline ' || left(pg_walfile_name(pg_current_wal_lsn()), 8) END",
		recorded:       "(SELECT CASE WHEN xmin::text::bigint = seal THEN identity ELSE '" + brokenSeal + "' END FROM " + table + ")",
		lockIdentity:   []string{"SELECT id FROM " + table + " FOR UPDATE"},
		recordIdentity: func(live identity) string {
			return "INSERT INTO " + table + " VALUES (1, " + dialect.PostgresText(string(live)) + ", " + seal + ")" +
				" ON CONFLICT (id) DO UPDATE SET identity = excluded.identity, seal = excluded.seal"
		},
		started: "floor(extract(epoch FROM pg_postmaster_start_time()) * 1000)::bigint",
		// Serializable transactions that both read and insert marks fail each other.
		marksUsable: "current_setting('transaction_isolation') <> 'serializable'",
		rivals:      fmt.Sprintf("SELECT name FROM %s AND (name = 'public' OR NOT (%s)) LIMIT %d", others, ownSchema, types.SuidShards),
		storeBeside: func(quotedTable string) string {
			return "(SELECT name FROM " + others + " AND name = " + postgresSchemaOf(quotedTable) + ")"
		},
	}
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

// takeFromSequence uses a sequence that holds the last position taken, since sequences ignore snapshots and rollbacks.
// It makes the caller's commit synchronous. Otherwise a crash could undo a draw whose IDs the caller has published.
func takeFromSequence(ctx context.Context, db *Database, tx dialect.Querier, d Draw) ([]Run, error) {
	var first int64
	sequence := db.Name(counterName)
	query := "SELECT " + sequence + "_take($1::text::regclass, $2, $3, $4) WHERE " + synchronousCommit
	err := queryRow(ctx, tx, query, []any{sequence, d.AtLeast, d.N, d.Align}, &first)
	return []Run{{first, first + d.N}}, err
}
