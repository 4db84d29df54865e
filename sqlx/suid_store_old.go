package sqlx

import (
	"context"
	"database/sql"
	"log/slog"
)

// SuidStoreConfig is deleted once nothing calls it.
type SuidStoreConfig struct {
	Shard            int
	MinJump, MaxJump int64
	Logger           *slog.Logger
}

// Create is CreateSuidStore.
func (c SuidStoreConfig) Create(ctx context.Context, db *sql.DB, d Dialect) (*SuidStore, error) {
	return CreateSuidStore(ctx, db, d, c.Shard, WithStoreLogger(c.Logger))
}

// Open is CreateSuidStore with WithExistingStore.
func (c SuidStoreConfig) Open(ctx context.Context, db *sql.DB, d Dialect) (*SuidStore, error) {
	return CreateSuidStore(ctx, db, d, c.Shard, WithStoreLogger(c.Logger), WithExistingStore())
}

// AdvancePastColumn is AdvancePastKeys.
func (s *SuidStore) AdvancePastColumn(ctx context.Context, table, column string) error {
	return s.AdvancePastKeys(ctx, nil, table, column)
}
