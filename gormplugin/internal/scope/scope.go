// Package scope restricts a GORM statement by its primary key.
//
// A scope runs before the model is known, and other scopes and GORM itself add
// conditions after it. So it only registers here, and the work is done while GORM
// writes the WHERE clause, when the statement is complete.
package scope

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/schema"

	"github.com/idmint/idmint/gormplugin/internal/values"
)

const scopesClause = "idmint:scopes" // never built

// Scope is a condition on the key that every row of the statement must meet.
type Scope struct {
	Name      string // as errors give it
	Condition func(stmt *gorm.Statement, key *schema.Field) (clause.Expression, error)
	Page      *Page // nil if it neither orders nor limits the rows

	refusal error // why the statement cannot be paged
}

// scopes is the scopes of one statement.
type scopes []*Scope

func (scopes) Build(clause.Builder) {}

// Apply adds the scope to a statement.
func (s Scope) Apply(db *gorm.DB) *gorm.DB {
	db = db.Clauses() // a statement of its own
	stmt := db.Statement
	applied, _ := stmt.Clauses[scopesClause].Expression.(scopes)
	stmt.Clauses[scopesClause] = clause.Clause{Expression: append(slices.Clip(applied), &s)}

	// The scope is also one of the conditions, because GORM takes only those from a
	// statement that is passed to Where or Joins, and refuses a Delete that has none.
	where := stmt.Clauses["WHERE"]
	earlier, _ := where.Expression.(clause.Where)
	where.Name, where.Builder, where.Expression = "WHERE", buildWhere, clause.Where{Exprs: append(joinedByAnd(earlier.Exprs), &s)}
	stmt.Clauses["WHERE"] = where
	if s.Page != nil {
		s.refusal = s.Page.addTo(stmt)
	}
	return db
}

// Build implements clause.Expression.
func (s *Scope) Build(builder clause.Builder) {
	condition, err := s.resolve(builder)
	if err != nil {
		err = fmt.Errorf("gormplugin: %s: %w", s.Name, err)
		_ = builder.AddError(err)
		condition = gorm.Expr("0 = ?", values.Refusal{Err: err})
	}
	condition.Build(builder)
}

func (s *Scope) resolve(builder clause.Builder) (clause.Expression, error) {
	stmt, ok := builder.(*gorm.Statement)
	if !ok || stmt.Schema == nil || stmt.Schema.PrioritizedPrimaryField == nil {
		return nil, errors.New("it needs a model whose key is one column, or has a part named ID")
	}
	condition, err := s.Condition(stmt, stmt.Schema.PrioritizedPrimaryField)
	return condition, cmp.Or(s.refusal, err)
}

// buildWhere writes WHERE (all other conditions) AND each scope.
func buildWhere(c clause.Clause, builder clause.Builder) {
	c.Builder = nil
	stmt, isStatement := builder.(*gorm.Statement)
	if where, ok := c.Expression.(clause.Where); ok && isStatement {
		applied, _ := stmt.Clauses[scopesClause].Expression.(scopes)
		c.Expression = applied.restrict(stmt, where.Exprs)
	}
	c.Build(builder)
}

func (applied scopes) restrict(stmt *gorm.Statement, conditions []clause.Expression) (where clause.Where) {
	where.Exprs = joinedByAnd(applied.removeFrom(conditions))
	var paged *Scope // the last page decides the order and the size
	for _, s := range applied {
		own := *s // other statements share the scope
		where.Exprs = append(where.Exprs, &own)
		if s.Page != nil {
			paged = &own
		}
	}
	if paged != nil && stmt.Schema != nil && stmt.Schema.PrioritizedPrimaryField != nil {
		paged.refusal = cmp.Or(paged.Page.check(stmt), paged.refusal)
		where.Exprs = append(where.Exprs, paged.Page.limit(stmt, where)...)
	}
	return where
}

// removeFrom returns the conditions without the scopes.
func (applied scopes) removeFrom(conditions []clause.Expression) (others []clause.Expression) {
	for i, condition := range conditions {
		switch c := condition.(type) {
		case *Scope:
			if slices.Contains(applied, c) {
				condition = nil
			}
		case group:
			condition = nil
			if rest := applied.removeFrom(c); len(rest) > 0 {
				condition = group(rest)
			}
		case clause.AndConditions: // soft delete puts all the conditions in one
			condition = clause.And(applied.removeFrom(c.Exprs)...)
		case clause.OrConditions:
			if i > 0 && len(others) == 0 && isOr(c) {
				condition = group(c.Exprs) // it followed only a scope, so there is nothing to be an alternative to
			}
		}
		if condition != nil {
			others = append(others, condition)
		}
	}
	return others
}

// joinedByAnd returns conditions with the same meaning and no OR between them, so that one more restricts them all.
func joinedByAnd(conditions []clause.Expression) []clause.Expression {
	if conditions = parenthesised(conditions); slices.ContainsFunc(conditions, isOr) {
		return []clause.Expression{group(conditions)}
	}
	return conditions
}

// parenthesised puts each condition that may hold an OR in parentheses. GORM does
// so only if it finds the word between two spaces.
func parenthesised(conditions []clause.Expression) []clause.Expression {
	conditions = slices.Clone(conditions)
	for i, condition := range conditions {
		switch c := condition.(type) {
		case *Scope, group, clause.Eq: // FirstOrCreate looks for Eq, and copies its value
		case clause.AndConditions:
			conditions[i] = clause.AndConditions{Exprs: parenthesised(c.Exprs)}
		case clause.OrConditions:
			conditions[i] = clause.OrConditions{Exprs: parenthesised(c.Exprs)}
		default:
			conditions[i] = group{condition}
		}
	}
	return conditions
}

// isOr reports whether GORM joins a condition to the one before it with OR.
func isOr(condition clause.Expression) bool {
	or, ok := condition.(clause.OrConditions)
	return ok && len(or.Exprs) == 1
}

// group is conditions in parentheses.
type group []clause.Expression

// Conditions implements values.Group.
func (g group) Conditions() []clause.Expression { return g }

func (g group) Build(builder clause.Builder) {
	_ = builder.WriteByte('(')
	clause.Where{Exprs: slices.Clone(g)}.Build(builder) // it reorders them in place
	_ = builder.WriteByte(')')
}
