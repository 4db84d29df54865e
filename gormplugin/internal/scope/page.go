package scope

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

// Page keeps the first rows in the order of the key.
type Page struct {
	Size       int
	Descending bool
}

var errBatches = errors.New("FindInBatches makes pages of its own: use Find in a loop")

// addTo sets the statement's limit.
func (p Page) addTo(stmt *gorm.Statement) (refusal error) {
	limit, _ := stmt.Clauses["LIMIT"].Expression.(clause.Limit)
	switch {
	case p.Size < 1: // GORM reads a negative limit as none
		refusal = fmt.Errorf("the size of a page must be at least 1, not %d", p.Size)
	case finisherOf(stmt) == findInBatches && *limit.Limit != p.Size:
		refusal = errBatches
	}
	stmt.AddClause(clause.Limit{Limit: &p.Size})
	return refusal
}

// check returns an error if the finished statement would give wrong rows.
func (p Page) check(stmt *gorm.Statement) error {
	from, _ := stmt.Clauses["FROM"].Expression.(clause.From)
	switch finisher := finisherOf(stmt); {
	case finisher == last && !p.Descending:
		return errors.New("Last would give the first row of the page: use Find, or PageBefore") //nolint:staticcheck // Last is a method's name
	case finisher == findInBatches && p.Descending:
		return errBatches
	case finisher == write && len(from.Tables)+len(from.Joins) > 0:
		return errors.New("it cannot limit an update or delete that has a FROM clause: use a subquery")
	case !p.keepsOrder(stmt):
		return errors.New("it sorts by the key, and the statement has another order: remove that, or see \"Another order\" in docs/paging.md")
	}
	return nil
}

// keepsOrder reports whether the statement asks for no other order than the page's.
func (p Page) keepsOrder(stmt *gorm.Statement) bool {
	order, _ := stmt.Clauses["ORDER BY"].Expression.(clause.OrderBy)
	return order.Expression == nil && !slices.ContainsFunc(order.Columns, func(c clause.OrderByColumn) bool {
		isKey, descending := ordersByKey(stmt.Schema, c)
		// First and its kin add the key's order, and so has an earlier run of this statement.
		isAdded := c.Column == clause.PrimaryColumn && (c.Reorder || stmt.RaiseErrorOnNotFound || !c.Desc && !isSlice(stmt.Dest))
		return !isAdded && (!isKey || descending != p.Descending)
	})
}

// limit orders the statement. If LIMIT cannot do the rest, it returns a condition
// that does: most databases have no LIMIT in UPDATE or DELETE, and under a composite
// key it could part two rows with one ID, of which the next page would skip the second.
func (p Page) limit(stmt *gorm.Statement, where clause.Where) []clause.Expression {
	if finisherOf(stmt) == count {
		delete(stmt.Clauses, "ORDER BY") // PostgreSQL refuses it beside an aggregate
		return nil
	}
	order := clause.OrderBy{Columns: []clause.OrderByColumn{{Column: clause.PrimaryColumn, Desc: p.Descending, Reorder: true}}}
	stmt.Clauses["ORDER BY"] = clause.Clause{Name: "ORDER BY", Expression: order}
	_, grouped := stmt.Clauses["GROUP BY"]
	mayShareIDs := len(stmt.Schema.PrimaryFields) > 1 && !grouped && !stmt.Distinct
	if !mayShareIDs && slices.Contains(stmt.BuildClauses, "LIMIT") {
		return nil
	}
	limit, ok := stmt.Clauses["LIMIT"].Expression.(clause.Limit)
	delete(stmt.Clauses, "LIMIT")
	if !ok { // an earlier run of the statement deleted it
		limit.Limit = &p.Size
	}
	from, _ := stmt.Clauses["FROM"].Expression.(clause.From)
	var locking clause.Expression = gorm.Expr("")
	if c, ok := stmt.Clauses["FOR"].Expression.(clause.Locking); ok {
		locking = dialectClause{c} // SKIP LOCKED must apply before the limit
	}
	// MySQL allows LIMIT, and the table that is being changed, only in a derived table.
	return []clause.Expression{gorm.Expr("? IN (SELECT * FROM (SELECT ? ? ? ? ? ?) AS page)",
		clause.PrimaryColumn, clause.PrimaryColumn, from, where, order, dialectClause{limit}, locking)}
}

// dialectClause writes a clause as the statement's dialector does.
type dialectClause struct{ clause clause.Interface }

func (d dialectClause) Build(builder clause.Builder) {
	c := clause.Clause{Name: d.clause.Name()}
	d.clause.MergeClause(&c)
	if build, ok := builder.(*gorm.Statement).ClauseBuilders[d.clause.Name()]; ok {
		build(c, builder)
	} else {
		c.Build(builder)
	}
}

// finisher is the GORM method that runs a statement, where that matters to a page.
type finisher int

const (
	find  finisher = iota
	write          // Update or Delete
	count
	last
	findInBatches
)

// finisherOf goes by what each method leaves in the statement, as GORM does not record it.
func finisherOf(stmt *gorm.Statement) finisher {
	if len(stmt.BuildClauses) > 0 && !slices.Contains(stmt.BuildClauses, "SELECT") {
		return write
	}
	selected, _ := stmt.Clauses["SELECT"].Expression.(clause.Expr)
	if len(stmt.Selects) > 0 {
		selected.SQL = cmp.Or(selected.SQL, stmt.Selects[0])
	}
	if _, ok := stmt.Dest.(*int64); ok && strings.HasPrefix(strings.ToLower(strings.TrimSpace(selected.SQL)), "count(") {
		return count
	}
	order, _ := stmt.Clauses["ORDER BY"].Expression.(clause.OrderBy)
	limit, _ := stmt.Clauses["LIMIT"].Expression.(clause.Limit)
	switch {
	case stmt.RaiseErrorOnNotFound && slices.Contains(order.Columns, clause.OrderByColumn{Column: clause.PrimaryColumn, Desc: true}):
		return last
	case !stmt.RaiseErrorOnNotFound && limit.Limit != nil && isSlice(stmt.Dest) &&
		slices.Contains(order.Columns, clause.OrderByColumn{Column: clause.PrimaryColumn}):
		return findInBatches
	}
	return find
}

func isSlice(dest any) bool { return reflect.Indirect(reflect.ValueOf(dest)).Kind() == reflect.Slice }
