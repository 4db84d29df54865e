package gormplugin

import (
	"fmt"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

// PageAfter is a scope for the size rows that follow id, in the order of the
// key. Pass zero for the first page, and then each page's last ID. It replaces
// any other order, and reads only the primary key's index, however deep the page.
func PageAfter[T Key](id T, size int) func(*gorm.DB) *gorm.DB {
	return func(db *gorm.DB) *gorm.DB {
		return page(db.Where(clause.Gt{Column: clause.PrimaryColumn, Value: id}), size, false)
	}
}

// PageBefore is like [PageAfter], in reverse: for IDs that sort by time, the
// newest rows come first.
func PageBefore[T Key](id T, size int) func(*gorm.DB) *gorm.DB {
	return func(db *gorm.DB) *gorm.DB {
		if id != *new(T) {
			db = db.Where(clause.Lt{Column: clause.PrimaryColumn, Value: id})
		}
		return page(db, size, true)
	}
}

func page(db *gorm.DB, size int, descending bool) *gorm.DB {
	db = db.Order(clause.OrderByColumn{Column: clause.PrimaryColumn, Desc: descending, Reorder: true}).Limit(size)
	if size < 1 { // GORM reads a negative limit as none
		_ = db.AddError(fmt.Errorf("gormplugin: the size of a page must be at least 1, not %d", size))
	}
	return db
}
