package sqlfunc

import (
	"context"
	"database/sql"

	"github.com/idmint/idmint/internal/dialect"
)

// postgres installs with one statement, which is atomic without a COMMIT that would
// end a migration's transaction. Without the lock, whose key is "idmintfn" in ASCII,
// concurrent runs fail with "tuple concurrently updated".
func postgres() Backend {
	block := "DO $install$\nBEGIN\n\nPERFORM pg_catalog.pg_advisory_xact_lock(x'69646d696e74666e'::bigint);\n\n"
	for _, function := range Functions {
		block += source(dialect.Postgres, function.Name) + ";\n\n"
	}
	block += "END\n$install$"
	return Backend{Statements: []string{block}, Script: scriptHeader + block + ";\n", Install: func(ctx context.Context, db *sql.DB) error {
		_, err := db.ExecContext(ctx, block)
		return err
	}}
}
