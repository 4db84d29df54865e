package gormplugin

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

// assignment is the IDs that one statement's rows got. It travels from one callback
// to the next as a clause that is never built: statement settings would be copied
// to the inserts of associations.
type assignment interface {
	clause.Expression

	// each visits the new IDs that no hook has replaced.
	each(ctx context.Context, visit func(plannedField, row))
}

const assignmentClause = "idmint:assignment"

// takeAssignment returns nil if the statement got no IDs.
func takeAssignment(stmt *gorm.Statement) assignment {
	made, ok := stmt.Clauses[assignmentClause].Expression.(assignment)
	if ok {
		delete(stmt.Clauses, assignmentClause)
	}
	return made
}

// filledField is the assignment of one field, and of those filled before it.
type filledField[T Key] struct {
	field   plannedField
	rows    []row
	ids     []T // parallel to rows
	earlier assignment

	// With room for one row, the usual insert allocates once.
	oneRow [1]row
	oneID  [1]T
}

// Build implements clause.Expression.
func (*filledField[T]) Build(clause.Builder) {}

func (g *generator[T]) fillField(db *gorm.DB, field plannedField, earlier assignment) (assignment, error) {
	if db.DryRun && g.reserves {
		return earlier, nil
	}
	ctx, filled := db.Statement.Context, &filledField[T]{field: field, earlier: earlier}
	rows := appendRows(filled.oneRow[:0], db.Statement)
	filled.rows = rows[:0]
	for _, r := range rows {
		if !r.isEmpty(ctx, field.Field) {
			continue
		}
		if !r.isWritable() {
			return earlier, fmt.Errorf("cannot set the new ID: %w", gorm.ErrInvalidValue)
		}
		filled.rows = append(filled.rows, r)
	}
	if len(filled.rows) == 0 {
		return earlier, nil
	}
	filled.ids = slices.Grow(filled.oneID[:0], len(filled.rows))[:len(filled.rows)]
	if err := g.fill(db, filled.ids); err != nil {
		return earlier, err
	}
	ids := reflect.ValueOf(&filled.ids).Elem()
	for i, r := range filled.rows {
		r.set(ctx, field.Field, ids.Index(i))
	}
	return filled, nil
}

func (f *filledField[T]) each(ctx context.Context, visit func(plannedField, row)) {
	if f.earlier != nil {
		f.earlier.each(ctx, visit)
	}
	for i, r := range f.rows {
		if r.holds(ctx, f.field.Field, reflect.ValueOf(f.ids[i]).Convert(f.field.IndirectFieldType)) {
			visit(f.field, r)
		}
	}
}
