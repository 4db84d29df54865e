package placeholder

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"log"
	"strconv"

	"gorm.io/gorm"

	"github.com/idmint/idmint/cmd/idmintvet/testdata/shop"
	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

var _ shop.Invoice

type Order struct {
	ID     testids.OrderID `gorm:"primaryKey"`
	UserID *testids.UserID
	Status testids.Status
	Flake  types.Snowflake44
	Event  types.RONUUID
	Note   string
}

func _(ctx context.Context, db *gorm.DB, pool *sql.DB, param string, params []string, order testids.OrderID, teams []testids.TeamID, id types.Suid, event types.RONUUID) {
	pool.Exec("DELETE FROM orders WHERE id = $1", param)                               // want `param is text, but the column id holds the stored form of a types.Masked`
	pool.QueryRowContext(ctx, `SELECT 1 FROM "orders" WHERE "status" = ?`, "Closed")   // want `"Closed" is text`
	pool.Exec("INSERT INTO orders (note, event) VALUES (?, ?)", param, event.String()) // want `event.String\(\) is text`
	pool.Exec("UPDATE orders SET event = ?", "lww")                                    // want `"lww" is text`
	pool.Exec("UPDATE orders SET user_id = ?", order)                                  // want `the column user_id holds IDs with the prefix usr, and order has the prefix ord`
	db.Exec("DELETE FROM bills WHERE no = ?", id.String())                             // want `column no`
	db.Raw("SELECT 1 FROM orders WHERE note = ? OR user_id IN ?", param, teams)        // want `teams has the prefix team`

	pool.Query("SELECT 1 FROM shop.orders WHERE id = ANY($1)", params) // want `params is text`

	// No model has this table, but the insert shows what the column holds.
	pool.Exec("INSERT INTO visits (at, link) VALUES (now(), ?)", id)
	pool.Query("SELECT at FROM visits WHERE link = ?", id.String()) // want `column link`
}

type Converted string

func (Converted) Value() (driver.Value, error) { return nil, nil }

func _(db *gorm.DB, pool *sql.DB, param, table string, user types.Masked[testids.User], flake types.Snowflake44, converted Converted) {
	db.Find(&Order{}, "status = ?", "Closed") // the plugin checks it
	pool.Exec("UPDATE orders SET status = ? WHERE status = ?", testids.StatusOpen, "464399")
	pool.Exec("UPDATE orders SET status = fn_EncodeToken(?)", "Closed")
	pool.Exec("UPDATE orders SET flake = ?, event = ?, note = ?", param, param, user.String())
	pool.Exec("UPDATE orders SET event = ?", "00000000-0000-0000-0000-000000000000")
	pool.Exec("DELETE FROM orders WHERE id = ? OR id = ? OR id = ?", strconv.Itoa(7), converted, nil)
	pool.Exec("DELETE FROM orders WHERE user_id = ? OR user_id = ?", user, flake)
	pool.Exec("DELETE FROM orders WHERE note IN (SELECT text FROM notes WHERE id = ?)", param)
	pool.Exec("DELETE FROM "+table+" WHERE id = ?", param)
	db.Table("unknown").Where("id = ?", param).Find(&Order{})
	db.Table("orders").Where("id = ?", param).Find(&Order{}) // the plugin checks it
	db.Where("id = ?", param)
	log.Print("SELECT 1 FROM orders WHERE id = ?", param)
}
