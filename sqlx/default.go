package sqlx

import (
	"context"
	"fmt"

	"github.com/idmint/idmint/sqlx/internal/reserve"
	"github.com/idmint/idmint/sqlx/internal/sqlfunc"
)

// InstallDefault makes the database give a Snowflake44 to each row that is inserted
// without a value in the column, as by psql, a migration or another language. Such
// an ID collides with no other default's and no lease's. The column must be a
// bigint, and the table may be "schema.table". Both names are quoted.
//
// A key on PostgreSQL gets a column default. Any other column, and every column on
// MySQL and MariaDB, gets a trigger, which also replaces NULL and 0. It is an error on SQLite
// and Vitess, and on PostgreSQL if a trigger would miss rows: those of inheriting tables, or
// of a table that is partitioned by the column.
//
// It is safe to call at every start, and from several processes at once. While other
// transactions use the table it keeps trying, and holds up their queries only briefly.
func (l *SnowflakeLease) InstallDefault(ctx context.Context, table, column string) error {
	if !l.isOpen() {
		return errNoLease
	}
	return withColumn(Dialect(l.dialect.Name), "installing the default", table, column, func(backend sqlfunc.Backend, c sqlfunc.Column) error {
		nodes := l.nodes.Load()
		if nodes == nil {
			return reserve.ErrReadOnly
		}
		return sqlfunc.Apply(ctx, backend, l.pool, func(ctx context.Context, q Querier) ([]string, error) {
			return backend.InstallDefault(ctx, q, c, sqlfunc.Lease{Prefix: nodes.Name(""), NodeBits: l.nodeBits})
		})
	})
}

// RemoveDefault undoes [SnowflakeLease.InstallDefault]. It leaves any other default
// or trigger alone, and does nothing if the column has none of idmint's.
func (l *SnowflakeLease) RemoveDefault(ctx context.Context, table, column string) error {
	if !l.isOpen() {
		return errNoLease
	}
	return withColumn(Dialect(l.dialect.Name), "removing the default", table, column, func(backend sqlfunc.Backend, c sqlfunc.Column) error {
		return sqlfunc.Apply(ctx, backend, l.pool, func(ctx context.Context, q Querier) ([]string, error) {
			return backend.RemoveDefault(ctx, q, c)
		})
	})
}

// DefaultStatements returns statements that do the work of
// [SnowflakeLease.InstallDefault], and statements that undo it, for a migration tool
// to send in order on one connection. They are safe to repeat. Run those of
// [SnowflakeLeaseStatements] first.
func DefaultStatements(d Dialect, table, column string) (install, remove []string, err error) {
	err = withColumn(d, "writing the default", table, column, func(backend sqlfunc.Backend, c sqlfunc.Column) (err error) {
		install, remove, err = backend.Default(c)
		return err
	})
	return install, remove, err
}

// withColumn checks the names, runs work, and names the column in any error.
func withColumn(d Dialect, doing, table, column string, work func(sqlfunc.Backend, sqlfunc.Column) error) error {
	facts, err := d.facts()
	if err != nil {
		return err
	}
	c, err := sqlfunc.NewColumn(facts, table, column)
	if err == nil {
		err = work(sqlfunc.For(facts), c)
	}
	if err != nil {
		return fmt.Errorf("sqlx: %s of %q: %w", doing, table+"."+column, err)
	}
	return nil
}
