package scanone

import (
	"context"
	"database/sql"

	"gorm.io/gorm"

	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

type Event struct{ ID types.RONUUID }

func _(ctx context.Context, db *gorm.DB, rows *sql.Rows, id types.RONUUID, typed *testids.EventID) (err error) {
	err = db.Raw("SELECT id FROM events").Scan(&id).Error // want `Scan takes a single types.RONUUID for a list of 16 rows, and fails: `
	err = db.Model(&Event{}).Pluck("id", typed).Error     // want `Pluck takes a single types.RONUUIDOf\[testids.Event\] .* fails without the plugin`
	db.Table("events").Select("id").Scan(&typed)          // want `Scan takes a single`
	db.ScanRows(rows, &id)                                // want `ScanRows takes a single`
	return gorm.G[Event](db).Select("id").Scan(ctx, &id)  // want `Scan takes a single`
}

func _(db *gorm.DB, rows *sql.Rows, id types.RONUUID, ids []types.RONUUID, suid types.Suid) {
	db.Raw("SELECT id FROM events").Row().Scan(&id)
	db.Model(&Event{}).Pluck("id", &ids)
	db.Raw("SELECT id FROM links").Scan(&suid)
	db.Raw("SELECT id FROM events").Scan(&Event{})
	db.Table("links").Pluck("id", &suid)
	db.First(&Event{}, id)
	rows.Scan(&id)
	gorm.Rows(rows).Scan(&id)
	gorm.Rows(rows).Scan()
}
