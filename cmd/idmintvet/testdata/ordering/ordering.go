package ordering

import (
	"cmp"
	"context"
	"database/sql"
	"slices"

	"gorm.io/gorm"

	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/tests/testids"
)

type Order struct {
	ID     testids.OrderID
	Status testids.Status
	Note   string
}

func _(a, b testids.Status, x, y testids.OrderID, ids []testids.OrderID, user testids.UserID) []any {
	slices.Sort(ids)                  // want `this orders testids.OrderID|this orders types.Masked.* by its masked text`
	slices.SortFunc(ids, cmp.Compare) // want `by its masked text`
	slices.SortFunc(ids, testids.OrderID.Compare)
	return []any{
		testids.StatusOpen < testids.StatusClosed, // want `this orders testids.Status by its stored numbers.*Compare`
		a >= b,          // want `stored numbers`
		x > y,           // want `masked text`
		min(a, b),       // want `stored numbers`
		max(x, y),       // want `masked text`
		slices.Max(ids), // want `masked text`
		cmp.Less(a, b),  // want `stored numbers`

		a == b, x != y, a.Compare(b) < 0, user > 7, min(user, 7), slices.Contains(ids, x), cmp.Or(a, b),
	}
}

func _(ctx context.Context, db *gorm.DB, pool *sql.DB, orders []Order, id testids.OrderID, column string) {
	db.Order("status").Find(&orders)                                        // want `this sorts status by its stored numbers.*gormplugin.OrderByEnum\[testids.Status\]`
	db.Model(&Order{}).Order("note, orders.status DESC")                    // want `OrderByEnum`
	gorm.G[Order](db).Order("status desc").Find(ctx)                        // want `OrderByEnum`
	pool.Query("SELECT id FROM orders ORDER BY status LIMIT 5")             // want `OrderByEnum`
	db.Where("status >= ?", testids.StatusOpen).Find(&orders)               // want `a range of status compares stored numbers.*"status IN \?"`
	pool.Query("SELECT 1 FROM others WHERE state < $1", testids.StatusOpen) // want `a range of state`
	db.Find(&orders, "status BETWEEN ? AND ?", 1, testids.StatusOpen)       // want `a range of status` `a range of status`

	db.Order("id, note").Order(column).Order("status = 464399").Find(&orders)
	db.Order("COALESCE(note, status), CASE status WHEN 1 THEN 2 END").Find(&orders)
	db.Table("others").Order("status").Find(&orders)
	db.Where("id > ? AND status <> ?", id, testids.StatusOpen).Scopes(gormplugin.PageAfter(id, 5)).Find(&orders)
}
