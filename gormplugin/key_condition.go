package gormplugin

import (
	"errors"
	"fmt"
	"slices"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/schema"
)

// keyCondition waits until the SQL is built, as scopes run before the model is known.
type keyCondition struct {
	scope string
	on    func(stmt *gorm.Statement, key *schema.Field) (clause.Expression, error)
}

// addTo restricts the whole of db's condition. GORM would join it to the last
// part of an Or alone.
func (c keyCondition) addTo(db *gorm.DB) *gorm.DB {
	db = db.Clauses() // a statement of its own
	const whereClause = "WHERE"
	if where, ok := db.Statement.Clauses[whereClause].Expression.(clause.Where); ok && slices.ContainsFunc(where.Exprs, isOr) {
		delete(db.Statement.Clauses, whereClause)
		db.Statement.AddClause(clause.Where{Exprs: []clause.Expression{gorm.Expr("(?)", conditions{where})}})
	}
	return db.Where(c)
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

// Build implements clause.Expression.
func (c keyCondition) Build(builder clause.Builder) {
	stmt, _ := builder.(*gorm.Statement)
	condition, err := c.resolve(stmt)
	if err != nil {
		_ = builder.AddError(fmt.Errorf("gormplugin: %s: %w", c.scope, err))
		_, _ = builder.WriteString("1 = 0") // GORM drops the errors of a subquery
		return
	}
	condition.Build(builder)
}

func (c keyCondition) resolve(stmt *gorm.Statement) (clause.Expression, error) {
	if stmt == nil || stmt.Schema == nil || stmt.Schema.PrioritizedPrimaryField == nil {
		return nil, errors.New("it needs a model whose key is one column, or has a part named ID")
	}
	return c.on(stmt, stmt.Schema.PrioritizedPrimaryField)
}
