package scantext

import (
	"database/sql"

	"gorm.io/gorm"

	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

type Order struct {
	ID     testids.OrderID
	Status testids.Status
	Flake  types.Snowflake44
	Event  types.RONUUID
	Note   string
}

type report struct {
	ID     string
	State  *string
	Status sql.NullString
}

func _(db *gorm.DB, reports []*report, texts []string, text string, rows []map[string]any) {
	db.Model(&Order{}).Scan(&reports)                                      // want `Scan gives the stored form of the column id, not its text: scan it into a types.Masked`
	db.Model(&Order{}).Select("note", "status").Scan(&reports)             // want `column status`
	db.Table("orders").Select("status AS state, count(*)").Scan(&report{}) // want `column status`
	db.Model(&Order{}).Distinct("status").Scan(&texts)                     // want `column status`
	db.Raw("SELECT o.id FROM orders o JOIN notes n ON true").Scan(&text)   // want `column id`
	db.Raw("SELECT * FROM orders").Scan(&rows)                             // want `column id`

	db.Model(&Order{}).Scan(&struct{ ID int64 }{})      // want `column id`
	db.Table("orders").Pluck("id", &texts)              // want `Pluck gives the stored form of the column id`
	db.Table("orders").Find(&rows)                      // want `Find gives`
	db.Raw("SELECT status FROM orders").Take(&report{}) // want `column status`

	db.Model(&Order{}).Pluck("id", &texts) // the plugin refuses it
	db.Table("orders").Pluck("note", &texts)
	db.Table("orders").Find(&[]Order{})
	db.Model(&Order{}).Scan(&[]Order{})
	db.Model(&Order{}).Scan(&struct{ Flake, Event, Note string }{})
	db.Model(&Order{}).Scan(&struct{ Status, Flake int64 }{})
	db.Model(&Order{}).Scan(&struct {
		ID int64 `json:"-"`
	}{})
	db.Model(&Order{}).Select("id").Scan(&[]testids.OrderID{})
	db.Model(&Order{}).Select("note").Scan(&texts)
	db.Model(&Order{}).Select("fn_DecodeToken(status) AS status").Scan(&reports)
	db.Model(&Order{}).Select(text).Scan(&reports)
	db.Raw("SELECT id FROM others").Scan(&texts)
}
