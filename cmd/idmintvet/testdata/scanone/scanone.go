package scanone

import (
	"context"
	"database/sql"

	"gorm.io/gorm"

	"github.com/idmint/idmint/internal/testids"
	"github.com/idmint/idmint/types"
)

type Event struct{ ID types.RONUUID }

func _(ctx context.Context, db *gorm.DB, rows *sql.Rows, id types.RONUUID, typed *testids.EventID, suid types.Suid) (err error) {
	err = db.Raw("SELECT id FROM events").Scan(&id).Error // want `Scan takes a single types.RONUUID for a list of 16 rows`
	err = db.Model(&Event{}).Pluck("id", typed).Error     // want `Pluck takes a single types.RONUUIDOf\[testids.Event\]`
	err = db.Table("links").Pluck("id", &suid).Error      // want `Pluck cannot read a single types.Suid`
	db.Table("events").Select("id").Scan(&typed)          // want `Scan takes a single`
	db.Table("events").Select("id").Find(&id)             // want `Find takes a single`
	db.Table("links").Select("id").Take(&suid)            // want `Take cannot read a single`
	db.ScanRows(rows, &id)                                // want `ScanRows takes a single`
	gorm.G[Event](db).Select("1").Scan(ctx, &suid)        // want `Scan cannot read a single`
	return gorm.G[Event](db).Select("id").Scan(ctx, &id)  // want `Scan takes a single`
}

func _(db *gorm.DB, rows *sql.Rows, id types.RONUUID, ids []types.RONUUID, suid types.Suid) {
	db.Raw("SELECT id FROM events").Row().Scan(&id)
	db.Model(&Event{}).Pluck("id", &ids)
	db.Raw("SELECT id FROM links").Scan(&suid)
	db.Raw("SELECT id FROM events").Scan(&Event{})
	db.First(&Event{}, id)
	rows.Scan(&id)
}
