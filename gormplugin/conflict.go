package gormplugin

import (
	"slices"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/schema"
)

const (
	insertClause    = "INSERT"
	valuesClause    = "VALUES"
	conflictClause  = "ON CONFLICT"
	returningClause = "RETURNING"
)

// conflict is what a statement does with a row that is already stored.
type conflict struct {
	clause.OnConflict
	hasClause    bool
	insertIgnore bool     // INSERT IGNORE, or INSERT OR IGNORE
	mysql        bool     // ON DUPLICATE KEY UPDATE, which covers every unique index
	target       []string // the only columns that it covers; nil if not known
}

func conflictOf(stmt *gorm.Statement) (c conflict, isUpsert bool) {
	c.OnConflict, c.hasClause = stmt.Clauses[conflictClause].Expression.(clause.OnConflict)
	insert, _ := stmt.Clauses[insertClause].Expression.(clause.Insert)
	c.insertIgnore = strings.Contains(strings.ToUpper(insert.Modifier), "IGNORE")
	c.mysql = c.hasClause && stmt.Name() == "mysql"
	switch {
	case !c.hasClause || c.mysql || c.insertIgnore || c.OnConstraint != "":
	case len(c.Columns) > 0:
		c.target = columnNames(c.Columns)
	case c.UpdateAll:
		c.target = stmt.Schema.PrimaryFieldDBNames
	}
	return c, c.hasClause || c.insertIgnore
}

func columnNames(columns []clause.Column) []string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.Name
	}
	return names
}

// updates reports whether a stored row may be changed.
func (c conflict) updates() bool { return c.mysql || c.hasClause && !c.DoNothing }

func (c conflict) covers(field *schema.Field) bool {
	return slices.ContainsFunc(c.target, func(column string) bool { return strings.EqualFold(column, field.DBName) })
}

func (c conflict) coversAny(fields []*schema.Field) bool {
	return slices.ContainsFunc(fields, c.covers)
}

func (c conflict) coversOnlyKeyOf(model *schema.Schema) bool {
	return len(c.target) == len(model.PrimaryFields) &&
		!slices.ContainsFunc(model.PrimaryFields, func(field *schema.Field) bool { return !c.covers(field) })
}

// mysqlOverflow is in the error that the MySQL guard raises.
const mysqlOverflow = "out of range in 'exp("

// guarded returns the clause, changed so that it cannot update a row that has
// the inserted row's value in one of the indexes.
func (c conflict) guarded(model *schema.Schema, indexes []uniqueIndex) clause.OnConflict {
	guarded := c.OnConflict
	var same clause.OrConditions
	for _, index := range indexes {
		equal := make([]clause.Expression, len(index.columns))
		for i, name := range index.columns {
			if column := (clause.Column{Name: name}); c.mysql {
				equal[i] = gorm.Expr("? = VALUES(?)", column, column)
			} else {
				equal[i] = gorm.Expr("? = excluded.?", clause.Column{Table: clause.CurrentTable, Name: name}, column)
			}
		}
		same.Exprs = append(same.Exprs, clause.And(equal...))
	}
	collides := gorm.Expr("(?) IS TRUE", same) // never NULL
	if !c.mysql {
		guard := gorm.Expr("NOT (?)", collides)
		if len(c.Where.Exprs) > 0 {
			guard = gorm.Expr("? AND (?)", guard, clause.AndConditions{Exprs: c.Where.Exprs})
		}
		guarded.Where.Exprs = []clause.Expression{guard}
		return guarded
	}
	// MySQL has no WHERE here, and its count of rows cannot tell a skipped row
	// from an updated one. An overflow stops the statement in every sql_mode.
	key := clause.Column{Name: model.PrimaryFields[0].DBName}
	stop := clause.Assignment{Column: key, Value: gorm.Expr("IF(EXP(1000 * (?)), ?, NULL)", collides, key)}
	guarded.DoNothing, guarded.DoUpdates = false, append(clause.Set{stop}, c.DoUpdates...)
	return guarded
}

// returningOf reports whether the statement has a RETURNING clause, and whether
// that asks for whole rows.
func returningOf(stmt *gorm.Statement) (returns, wholeRows bool) {
	returning, ok := stmt.Clauses[returningClause].Expression.(clause.Returning)
	return ok, ok && (len(returning.Columns) == 0 || len(returning.Columns) == 1 && returning.Columns[0].Name == "*")
}

// dropConflictClause turns an upsert into a plain insert.
func dropConflictClause(stmt *gorm.Statement) {
	delete(stmt.Clauses, conflictClause)
	// A plain insert with RETURNING * would replace the caller's structs with new
	// ones, where the upsert fills them in place. So do named columns.
	if _, wholeRows := returningOf(stmt); wholeRows {
		var returning clause.Returning
		for _, name := range stmt.Schema.DBNames {
			if stmt.Schema.FieldsByDBName[name].Readable {
				returning.Columns = append(returning.Columns, clause.Column{Name: name})
			}
		}
		delete(stmt.Clauses, returningClause)
		stmt.AddClause(returning)
	}
}
