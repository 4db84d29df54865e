package gormplugin

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/schema"
)

// CreatedBetween is a scope for the rows whose keys were made in [from, before),
// to the millisecond. It reads only the primary key's index. The key must be a
// Snowflake44, a RONUUID like those of [types.NewRONUUID], or a UUID of
// [WithUUIDv7]. A time outside the key's years, such as the zero time, stands
// for their nearer end.
func CreatedBetween(from, before time.Time) func(*gorm.DB) *gorm.DB {
	return keyCondition{"CreatedBetween", func(stmt *gorm.Statement, key *schema.Field) (clause.Expression, error) {
		id := describe(key)
		if id == nil || id.Timeline == nil || id == uuidKey && !makesUUIDv7(stmt) {
			return nil, fmt.Errorf("%s.%s is a %v, which holds no time", stmt.Schema.Name, key.Name, key.FieldType)
		}
		return clause.And(
			clause.Gte{Column: clause.PrimaryColumn, Value: id.Timeline.Bound(from)},
			clause.Lt{Column: clause.PrimaryColumn, Value: id.Timeline.Bound(before)},
		), nil
	}}.addTo
}

func makesUUIDv7(stmt *gorm.Statement) bool {
	plugin, ok := stmt.Plugins[pluginName].(*Plugin)
	return ok && plugin.generatorFor(uuidKey).option == uuidV7Option
}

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
		if id, cursor := describe(key), reflect.TypeFor[T](); id == nil || id.Type != cursor {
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

// keyCondition waits until the SQL is built, as scopes run before the model is known.
type keyCondition struct {
	scope string
	on    func(stmt *gorm.Statement, key *schema.Field) (clause.Expression, error)
}

// addTo restricts the whole of db's condition. GORM would join it to the last
// part of an Or alone.
func (c keyCondition) addTo(db *gorm.DB) *gorm.DB {
	db = db.Clauses() // a statement of its own
	if where, ok := db.Statement.Clauses["WHERE"].Expression.(clause.Where); ok && slices.ContainsFunc(where.Exprs, isOr) {
		delete(db.Statement.Clauses, "WHERE")
		db.Statement.AddClause(clause.Where{Exprs: []clause.Expression{gorm.Expr("(?)", conditions{where})}})
	}
	return db.Where(c)
}

// Build implements clause.Expression.
func (c keyCondition) Build(builder clause.Builder) {
	var condition clause.Expression
	err := errors.New("it needs a model whose key is one column, or has a part named ID")
	if stmt, ok := builder.(*gorm.Statement); ok && stmt.Schema != nil && stmt.Schema.PrioritizedPrimaryField != nil {
		condition, err = c.on(stmt, stmt.Schema.PrioritizedPrimaryField)
	}
	if err != nil {
		_ = builder.AddError(fmt.Errorf("gormplugin: %s: %w", c.scope, err))
		condition = gorm.Expr("1 = 0") // GORM drops the errors of a subquery
	}
	condition.Build(builder)
}

func isOr(condition clause.Expression) bool {
	_, ok := condition.(clause.OrConditions)
	return ok
}

// conditions builds a WHERE clause without its keyword.
type conditions struct{ where clause.Where }

// Build implements clause.Expression.
func (c conditions) Build(builder clause.Builder) {
	clause.Where{Exprs: slices.Clone(c.where.Exprs)}.Build(builder) // it reorders them in place
}
