package sqlx

import (
	"context"
	"database/sql"
	"fmt"
	"strconv"

	"github.com/idmint/idmint/internal/idtype"
	"github.com/idmint/idmint/sqlx/internal/reserve"
	"github.com/idmint/idmint/sqlx/internal/sqlfunc"
	"github.com/idmint/idmint/types"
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
			return backend.InstallDefault(ctx, q, c, nodes.Name(""), l.nodeBits)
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

// InstallEnumCheck limits a column to the members of T, an enum that `idmint enum`
// wrote, with a CHECK constraint. NULL and the zero value, which means unset, also
// pass. If a row holds anything else, it returns an error and changes nothing.
//
// If the column has such a constraint, it adds the members that are missing and
// removes none. So call it at every start: a new version widens the constraint, and
// an old one that restarts leaves it alone. With nothing to add, it only reads.
func InstallEnumCheck[T types.Enum](ctx context.Context, db *sql.DB, d Dialect, table, column string) error {
	if err := checkIDType[T](); err != nil {
		return err
	}
	values := []string{"0"}
	for _, member := range idtype.For[T]().Members {
		values = append(values, strconv.FormatInt(member.Stored, 10))
	}
	return changeCheck(ctx, db, d, table, column, values)
}

// RemoveEnumCheck drops the constraint of [InstallEnumCheck], if the column has one.
// To take a member away, remove the check and install it again.
func RemoveEnumCheck(ctx context.Context, db *sql.DB, d Dialect, table, column string) error {
	return changeCheck(ctx, db, d, table, column, nil)
}

func changeCheck(ctx context.Context, db *sql.DB, d Dialect, table, column string, values []string) error {
	return withColumn(d, "changing the enum check", table, column, func(backend sqlfunc.Backend, c sqlfunc.Column) error {
		return sqlfunc.Apply(ctx, backend, db, func(ctx context.Context, q Querier) ([]string, error) {
			return sqlfunc.ChangeCheck(ctx, q, backend, c, values)
		})
	})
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
