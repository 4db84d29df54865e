package sqlfunc

import (
	"context"
	"database/sql"

	"github.com/idmint/idmint/internal/dialect"
)

// postgres makes each change in one DO statement, which is atomic without a COMMIT
// that would end a migration's transaction.
type postgres struct{ altersTables }

// postgresLock has the key "idmintfn" in ASCII. Without it, concurrent runs fail
// with "tuple concurrently updated".
const postgresLock = "pg_catalog.pg_advisory_xact_lock(x'69646d696e74666e'::bigint)"

func (postgres) Functions() (statements []string, script string, err error) {
	block := "DO $install$\nBEGIN\n\nPERFORM " + postgresLock + ";\n\n"
	for _, function := range Functions {
		block += source(dialect.Postgres, function.Name) + ";\n\n"
	}
	block += "END\n$install$"
	return []string{block}, scriptHeader + block + ";\n", nil
}

func (p postgres) InstallFunctions(context.Context, dialect.Querier) ([]string, error) {
	statements, _, err := p.Functions()
	return statements, err
}

func (p postgres) Default(c Column) (install, remove []string, err error) {
	return []string{p.defaultSQL("install_default", c, "")}, []string{p.defaultSQL("remove_default", c, "")}, nil
}

func (p postgres) InstallDefault(_ context.Context, _ dialect.Querier, c Column, leasePrefix string, _ int) ([]string, error) {
	return []string{p.defaultSQL("install_default", c, leasePrefix)}, nil
}

func (p postgres) RemoveDefault(_ context.Context, _ dialect.Querier, c Column) ([]string, error) {
	return []string{p.defaultSQL("remove_default", c, "")}, nil
}

func (postgres) apply(ctx context.Context, db *sql.DB, plan Plan) error {
	tx, err := db.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelReadCommitted})
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // it fails after a commit
	if err := plan.run(ctx, tx, []string{"SELECT " + postgresLock, "SET LOCAL lock_timeout = '100ms'"}, nil); err != nil {
		return err
	}
	return tx.Commit()
}

func (postgres) defaultSQL(file string, c Column, leasePrefix string) string {
	return source(dialect.Postgres, file,
		"{lock}", postgresLock,
		"{table}", dialect.PostgresText(c.quotedTable),
		"{column}", dialect.PostgresText(c.name),
		"{trigger}", dialect.PostgresText(objectName(defaultPrefix, c.name)),
		"{nodes}", dialect.PostgresText(leasePrefix+"idmint_snowflake_nodes"),
		"{function}", source(dialect.Postgres, "idmint_snowflake44"))
}

func (postgres) constraints(ctx context.Context, q dialect.Querier, c Column) (string, error) {
	var constraints sql.NullString
	err := q.QueryRowContext(ctx, `SELECT string_agg('CONSTRAINT ' || conname || ' ' || pg_get_constraintdef(oid), ';')
		FROM pg_constraint WHERE conrelid = $1::text::regclass AND contype = 'c'`, c.quotedTable).Scan(&constraints)
	return constraints.String, err
}
