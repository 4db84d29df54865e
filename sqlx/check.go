package sqlx

import (
	"context"
	"database/sql"
	"strconv"

	"github.com/idmint/idmint/internal/idtype"
	"github.com/idmint/idmint/sqlx/internal/sqlfunc"
	"github.com/idmint/idmint/types"
)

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
