package scope

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/schema"

	"github.com/idmint/idmint/internal/gormfield"
	"github.com/idmint/idmint/internal/idtype"
)

// OrderByEnum adds the declared order of an enum's column to a statement.
func OrderByEnum(db *gorm.DB, enum *idtype.Description, column string, desc bool) *gorm.DB {
	db = db.Clauses() // a statement of its own
	stmt, model := db.Statement, gorm.Statement{DB: db}
	if source := cmp.Or(stmt.Model, stmt.Dest); source != nil && model.Parse(source) == nil {
		if field := model.Schema.LookUpField(column); field != nil {
			column = field.DBName
			if id := gormfield.Held(field); id != nil && !gormfield.Fits(id, enum) {
				_ = db.AddError(gormfield.Error(field, fmt.Errorf("OrderByEnum: it is a %v, not a %v", id.Type, enum.Type)))
			}
		}
	}
	rank := "CASE COALESCE(" + stmt.Quote(column) + ", 0) WHEN 0 THEN 0"
	for i, member := range enum.Members {
		rank += fmt.Sprintf(" WHEN %d THEN %d", member.Stored, i+1)
	}
	rank += fmt.Sprintf(" ELSE %d END", len(enum.Members)+1)
	addOrder(stmt, model.Schema, clause.OrderByColumn{Column: clause.Column{Name: rank, Raw: true}, Desc: desc})
	return db
}

func addOrder(stmt *gorm.Statement, model *schema.Schema, columns ...clause.OrderByColumn) {
	order, _ := stmt.Clauses["ORDER BY"].Expression.(clause.OrderBy)
	if order.Expression != nil { // GORM then writes no columns
		order.Expression = clause.CommaExpression{Exprs: []clause.Expression{order.Expression, clause.OrderBy{Columns: columns}}}
	}
	// The key leaves no ties to break, and First has added its order by now.
	beforeKey := 0
	for ; beforeKey < len(order.Columns); beforeKey++ {
		if isKey, _ := ordersByKey(model, order.Columns[beforeKey]); isKey {
			break
		}
	}
	order.Columns = slices.Insert(slices.Clone(order.Columns), beforeKey, columns...)
	stmt.Clauses["ORDER BY"] = clause.Clause{Name: "ORDER BY", Expression: order, Builder: buildOrder}
}

// buildOrder writes nothing for Count, as PostgreSQL refuses an order beside an aggregate. GORM
// runs a scope only once, so it keeps the order for a Find later in the chain.
func buildOrder(c clause.Clause, builder clause.Builder) {
	stmt, ok := builder.(*gorm.Statement)
	if ok && finisherOf(stmt) == findInBatches {
		_ = stmt.AddError(errors.New(`gormplugin: OrderByEnum: FindInBatches goes by the key, and would skip rows: use Offset, with Order("id") for ties`))
	}
	if c.Builder = nil; !ok || finisherOf(stmt) != count {
		c.Build(builder)
		return
	}
	order, _ := c.Expression.(clause.OrderBy)
	stmt.Scopes(func(db *gorm.DB) *gorm.DB {
		if db.Statement.Clauses["ORDER BY"].Builder == nil { // Count has put back the order that it took out
			addOrder(db.Statement, db.Statement.Schema, order.Columns...)
		}
		return db
	})
}

// ordersByKey reports whether an order is by a model's key alone, as in "orders.id DESC".
func ordersByKey(model *schema.Schema, order clause.OrderByColumn) (isKey, descending bool) {
	if order.Column.Name == clause.PrimaryKey {
		return true, order.Desc
	}
	if model == nil || model.PrioritizedPrimaryField == nil {
		return false, false
	}
	name := strings.NewReplacer("`", "", `"`, "").Replace(strings.ToLower(strings.TrimSpace(order.Column.Name)))
	name, descending = strings.CutSuffix(strings.TrimSuffix(name, " asc"), " desc")
	isOwn := slices.Contains([]string{"", clause.CurrentTable, model.Table}, order.Column.Table)
	return isOwn && strings.EqualFold(strings.TrimPrefix(name, model.Table+"."), model.PrioritizedPrimaryField.DBName), descending || order.Desc
}
