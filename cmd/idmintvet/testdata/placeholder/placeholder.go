package placeholder

import (
	"database/sql"
	"database/sql/driver"
	"strconv"

	"gorm.io/gorm"

	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

type Order struct {
	ID     testids.OrderID
	UserID *testids.UserID
	Status testids.Status
	Flake  types.Snowflake44
	Event  types.RONUUID
	Note   string
}

func _(db *gorm.DB, pool *sql.DB, param string, params []string, order testids.OrderID, teams []testids.TeamID) {
	db.Find(&Order{}, "status = ?", "Closed")                   // want `"Closed" is text, but the column status holds the stored form of a testids.Status.*parse it`
	db.First(&Order{}, "id = ?", param)                         // want `param is text, but the column id holds the stored form of a types.Masked`
	db.Where("user_id IN ?", params).Find(&Order{})             // want `params is text`
	db.Find(&Order{}, "event = ?", "lww")                       // want `"lww" is text`
	pool.Exec("DELETE FROM orders WHERE id = $1", param)        // want `param is text`
	db.Find(&Order{}, "user_id = ?", order)                     // want `the column user_id holds IDs with the prefix usr, and order has the prefix ord`
	db.Find(&Order{}, "note = ? OR user_id IN ?", param, teams) // want `teams has the prefix team`
}

type Converted string

func (Converted) Value() (driver.Value, error) { return nil, nil }

func _(db *gorm.DB, param string, user types.Masked[testids.User], flake types.Snowflake44, converted Converted) {
	db.Find(&Order{}, "status = ?", testids.StatusOpen)
	db.Find(&Order{}, "status = ?", "464399")
	db.Find(&Order{}, "status = fn_EncodeToken(?)", "Closed")
	db.Find(&Order{}, "status", "Closed")
	db.Find(&Order{}, "flake = ? AND event = ? AND note = ?", param, param, param)
	db.Find(&Order{}, "event = ?", "00000000-0000-0000-0000-000000000000")
	db.Find(&Order{}, "id = ? OR id = ? OR id = ?", strconv.Itoa(7), converted, nil)
	db.Find(&Order{}, "user_id = ? OR user_id = ?", user, flake)
	db.Find(&Order{}, "id IN ?", []string{"7", strconv.Itoa(8)})
	db.Find(&Order{}, "note IN (SELECT text FROM notes WHERE id = ?)", param)
	db.Where("id = ?", param)
}
