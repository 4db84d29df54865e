package sqlx

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/idmint/idmint/types"
)

// AdvancePast makes every later ID come from a higher block than id, which may be
// of any shard. Call it after importing rows or restoring a backup. It never
// moves the store back, and is safe while others reserve.
//
// This SuidStore drops the blocks that it holds. Other processes go on using
// theirs, so stop them before an import.
func (s *SuidStore) AdvancePast(ctx context.Context, id types.Suid) error {
	if err := s.checkOpened(); err != nil {
		return err
	}
	if _, err := types.SuidFromInt64(int64(id)); err != nil {
		return fmt.Errorf("sqlx: advancing the Suid block store: %w", err)
	}
	if id.Block() == 0 {
		return nil
	}
	if _, err := s.commit(ctx, draw{atLeast: (id.Block() + 1) * types.SuidsPerBlock, align: 1}); err != nil {
		return fmt.Errorf("sqlx: advancing the Suid block store past %v: %w", id, err)
	}
	s.dropCache()
	return nil
}

// AdvancePastColumn calls [SuidStore.AdvancePast] with the largest value of an
// integer column in the store's database, such as a key that used to be
// auto-increment. Both names are quoted; the table may be "schema.table".
func (s *SuidStore) AdvancePastColumn(ctx context.Context, table, column string) error {
	if err := s.checkOpened(); err != nil {
		return err
	}
	quotedTable, err := s.db.dialect.quote(table)
	if err != nil {
		return err
	}
	quotedColumn, err := s.db.dialect.quote(column)
	if err != nil {
		return err
	}
	var largest sql.Null[types.Suid]
	err = s.db.pool.QueryRowContext(ctx, "SELECT MAX("+quotedColumn+") FROM "+quotedTable+" WHERE "+quotedColumn+" > 0").Scan(&largest)
	if err != nil {
		return fmt.Errorf("sqlx: reading the largest %s of %s: %w", quotedColumn, quotedTable, err)
	}
	return s.AdvancePast(ctx, largest.V)
}
