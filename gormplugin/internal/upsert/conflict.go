package upsert

import (
	"slices"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/schema"

	"github.com/idmint/idmint/internal/dialect"
)

const (
	conflictClause  = "ON CONFLICT"
	returningClause = "RETURNING"
	keepClause      = "idmint:keep"
)

// conflict is what a statement does with a row that is already stored, and what it returns.
type conflict struct {
	clause.OnConflict
	*dialect.Upserts
	schema       *schema.Schema
	hasClause    bool
	insertIgnore bool     // INSERT IGNORE, or INSERT OR IGNORE
	replaces     bool     // INSERT OR REPLACE
	target       []string // the columns of the only index that it covers; nil if not known
	canReturn    bool     // the database has RETURNING
	wholeRows    bool     // the caller asked for RETURNING *
}

func conflictOf(stmt *gorm.Statement) conflict {
	c := conflict{Upserts: &dialect.OfGORM(stmt.Name()).Upserts, schema: stmt.Schema}
	c.OnConflict, c.hasClause = stmt.Clauses[conflictClause].Expression.(clause.OnConflict)
	insert, _ := stmt.Clauses["INSERT"].Expression.(clause.Insert)
	modifier := strings.ToUpper(insert.Modifier)
	c.insertIgnore, c.replaces = strings.Contains(modifier, "IGNORE"), strings.Contains(modifier, "REPLACE")
	returning, returns := stmt.Clauses[returningClause].Expression.(clause.Returning)
	c.wholeRows = returns && (len(returning.Columns) == 0 || len(returning.Columns) == 1 && returning.Columns[0].Name == "*")
	c.canReturn = slices.Contains(stmt.Callback().Create().Clauses, returningClause)
	if c.IgnoresTarget || c.insertIgnore || c.OnConstraint != "" {
		return c
	}
	for _, column := range c.Columns {
		c.target = append(c.target, column.Name)
	}
	if c.target == nil && c.UpdateAll {
		c.target = stmt.Schema.PrimaryFieldDBNames
	}
	return c
}

// updates reports whether a stored row may be changed. Where the clause has no
// target, GORM writes DoNothing as an update too.
func (c conflict) updates() bool { return c.hasClause && (!c.DoNothing || c.IgnoresTarget) }

// skipsCollisions reports whether a collision raises no error, and shows only as
// more new IDs in the table than rows that were inserted.
func (c conflict) skipsCollisions() bool { return c.target == nil && (!c.hasClause || c.Abort == "") }

func (c conflict) targets(field *schema.Field) bool { return containsFold(c.target, field.DBName) }

func (c conflict) targetsOnlyKey() bool {
	return len(c.target) == len(c.schema.PrimaryFields) &&
		!slices.ContainsFunc(c.schema.PrimaryFields, func(field *schema.Field) bool { return !c.targets(field) })
}

// guarded returns the clause, changed so that it cannot update a row that has
// the inserted row's value in one of the indexes. Where the clause has no WHERE,
// the guard is an assignment of column to itself.
func (c conflict) guarded(indexes []index, column clause.Column) clause.OnConflict {
	var same clause.OrConditions
	for _, index := range indexes {
		equal := make([]clause.Expression, len(index.columns))
		for i, name := range index.columns {
			equal[i] = gorm.Expr("? = "+c.SentValue, clause.Column{Table: clause.CurrentTable, Name: name}, clause.Column{Name: name})
		}
		same.Exprs = append(same.Exprs, clause.And(equal...))
	}
	guarded, collides := c.OnConflict, gorm.Expr("(?) IS TRUE", same) // never NULL
	switch {
	case c.Abort != "":
		abort := clause.Assignment{Column: column, Value: gorm.Expr(c.Abort, collides, column)}
		guarded.DoNothing, guarded.DoUpdates = false, append(clause.Set{abort}, c.DoUpdates...)
	case len(c.Where.Exprs) > 0:
		guarded.Where.Exprs = []clause.Expression{gorm.Expr("NOT (?) AND (?)", collides, clause.AndConditions{Exprs: c.Where.Exprs})}
	default:
		guarded.Where.Exprs = []clause.Expression{gorm.Expr("NOT (?)", collides)}
	}
	return guarded
}

// keepStoredIDs makes UpdateAll write a batch's new IDs only over NULL. GORM
// expands UpdateAll just before it builds the statement, so this is a clause that
// is built first, and writes no SQL.
type keepStoredIDs struct{ batch }

// Build implements clause.Expression.
func (k keepStoredIDs) Build(builder clause.Builder) {
	stmt := builder.(*gorm.Statement)
	expanded, _ := stmt.Clauses[conflictClause].Expression.(clause.OnConflict)
	expanded.DoUpdates = slices.Clone(expanded.DoUpdates)
	for i, set := range expanded.DoUpdates {
		if field := stmt.Schema.FieldsByDBName[set.Column.Name]; slices.Contains(k.fresh, field) && !field.PrimaryKey {
			stored := clause.Column{Table: clause.CurrentTable, Name: field.DBName}
			expanded.DoUpdates[i].Value = gorm.Expr("COALESCE(?, "+k.SentValue+")", stored, set.Column)
		}
	}
	stmt.AddClause(expanded)
}

// setReturning makes the statement return the columns, and the fields that GORM reads.
func setReturning(stmt *gorm.Statement, columns []clause.Column, fields []*schema.Field) {
	for _, field := range fields {
		if column := (clause.Column{Name: field.DBName}); field.DBName != "" && field.Readable && !slices.Contains(columns, column) {
			columns = append(columns, column)
		}
	}
	stmt.Clauses[returningClause] = clause.Clause{Name: returningClause, Expression: clause.Returning{Columns: columns}}
}
