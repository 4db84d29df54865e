package vitess

import (
	"testing"
	"time"

	"github.com/idmint/idmint/tests/testids"
)

type legacy struct {
	ID        int64 `gorm:"autoIncrement:false"`
	Tenant    int64
	CreatedAt time.Time
	PublicID  testids.OrderID `idmint:"auto"`
}

type (
	legacyByKey    legacy
	legacyByTenant legacy
)

func (legacyByKey) TableName() string    { return "legacy_by_key" }
func (legacyByTenant) TableName() string { return "legacy_by_tenant" }

func TestBackfillOnShards(t *testing.T) {
	const rows = 2500
	for _, model := range []interface{ TableName() string }{&legacyByKey{}, &legacyByTenant{}} {
		table := model.TableName()
		t.Run(table, func(t *testing.T) {
			db, plugin := openShop(t)
			recreate(t, db, table, "id bigint PRIMARY KEY, tenant bigint, created_at datetime, public_id bigint")
			old := make([]map[string]any, rows)
			for i := range old {
				old[i] = map[string]any{"id": i + 1, "tenant": i % 17, "created_at": time.Unix(1_600_000_000+int64(i/10), 0)}
			}
			succeed(t, db.Table(table).Create(old).Error)

			filled, err := plugin.Backfill(db, model, "PublicID")
			succeed(t, err)
			distinct := number(t, keyspace(t, sharded).Open(t), "SELECT COUNT(DISTINCT public_id) FROM "+table+" WHERE public_id > 0")
			if filled != rows || distinct != rows {
				t.Errorf("%d rows were filled with %d distinct IDs, want %d", filled, distinct, rows)
			}
		})
	}
}
