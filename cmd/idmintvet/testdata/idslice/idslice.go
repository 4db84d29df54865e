package idslice

import (
	"database/sql/driver"

	"gorm.io/gorm"

	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

type Link struct{ ID types.Suid }

const column = "id"

func _(db *gorm.DB, ids []types.Suid, events [2]*testids.EventID, states []testids.Status) {
	db.Where("id", ids)                // want `GORM compares id with the whole of ids.*write "id IN \?"`
	db.Not("links.event", events)      // want `write "links.event IN \?"`
	db.Find(&Link{}, "status", states) // want `write "status IN \?"`
	db.Or(column, ids)                 // want `write "id IN \?"`
}

type List []types.Suid

func (List) Value() (driver.Value, error) { return "", nil }

func _(db *gorm.DB, ids []types.Suid, event types.RONUUID, numbers []int64, list List) {
	db.Where("id IN ?", ids)
	db.Where("id=ANY(?)", ids)
	db.Where(map[string]any{"id": ids})
	db.Delete(&Link{}, ids)
	db.Where("id", event)
	db.Where("id", numbers)
	db.Where("list", list)
	db.Where("id", nil)
}
