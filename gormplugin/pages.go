package gormplugin

import (
	"fmt"
	"reflect"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/schema"
)

// PageAfter is a scope for the size rows that follow id, in the order of the
// key. Pass zero for the first page, and then each page's last ID. It replaces
// any other order, and reads only the primary key's index, however deep the page.
func PageAfter[T Key](id T, size int) func(*gorm.DB) *gorm.DB {
	return page[T]("PageAfter", clause.Gt{Column: clause.PrimaryColumn, Value: id}, size, false)
}

// PageBefore is like [PageAfter], in reverse: for IDs that sort by time, the
// newest rows come first.
func PageBefore[T Key](id T, size int) func(*gorm.DB) *gorm.DB {
	var start clause.Expression = clause.Lt{Column: clause.PrimaryColumn, Value: id}
	if id == *new(T) {
		start = clause.Gte{Column: clause.PrimaryColumn, Value: id} // every key
	}
	return page[T]("PageBefore", start, size, true)
}

func page[T Key](scope string, start clause.Expression, size int, descending bool) func(*gorm.DB) *gorm.DB {
	condition := keyCondition{scope, func(stmt *gorm.Statement, key *schema.Field) (clause.Expression, error) {
		if cursor := reflect.TypeFor[T](); cursor != idTypeOf(key) {
			return nil, fmt.Errorf("%s.%s is a %v, and the cursor is a %v", stmt.Schema.Name, key.Name, key.FieldType, cursor)
		}
		return start, nil
	}}
	return func(db *gorm.DB) *gorm.DB {
		db = condition.addTo(db).Order(clause.OrderByColumn{Column: clause.PrimaryColumn, Desc: descending, Reorder: true}).Limit(size)
		if size < 1 { // GORM reads a negative limit as none
			_ = db.AddError(fmt.Errorf("gormplugin: the size of a page must be at least 1, not %d", size))
		}
		return db
	}
}
