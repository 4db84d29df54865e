package upsert

import (
	"cmp"
	"fmt"
	"slices"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/schema"

	"github.com/idmint/idmint/gormplugin/internal/rows"
)

// checkUnused looks for collisions before the insert.
func (u *upsert) checkUnused(groups []batch) error {
	groups[0].newSearch(u.db.Statement).takeWriteLock()
	for _, group := range groups {
		for _, unique := range group.freshIndexes() {
			if found, err := u.isAnyStored(group.rows, unique, plainRead); found || err != nil {
				return cmp.Or(err, collisionError(u.db.Statement))
			}
		}
	}
	return nil
}

// isAssociation reports whether GORM made the statement, to save another model's
// association. That model's statement can have the setting too, but not the option.
func (u *upsert) isAssociation() bool {
	_, saving := u.db.Statement.Settings.Load("gorm:saved_association_map")
	return saving && u.db.DisableNestedTransaction
}

// isReferred reports whether GORM will copy a row's key into other rows after the upsert.
func (u *upsert) isReferred(r rows.Row) bool {
	stmt, relations := u.db.Statement, &u.schema.Relationships
	hasChildren := func(relation *schema.Relationship) bool {
		held := r.Get(stmt.Context, relation.Field)
		return held.IsValid() && !held.IsZero() && (relation.Type == schema.HasOne || held.Len() > 0) && rows.Sends(stmt, relation.Name)
	}
	return !r.IsMap() && (u.isAssociation() || slices.ContainsFunc(slices.Concat(relations.HasOne, relations.HasMany, relations.Many2Many), hasChildren))
}

// checkReferred refuses to let other rows refer to a row that was not found, or to a
// soft-deleted row that the upsert met by chance.
func (u *upsert) checkReferred(sent []rows.Cell) error {
	if u.targetsOnlyKey() || !slices.ContainsFunc(u.sentIDs, isKey) {
		return nil // no key of the plugin's has changed
	}
	stmt := u.db.Statement
	var moved []rows.Row
	for _, c := range sent {
		if !c.Field.PrimaryKey || !u.isReferred(c.Row) || c.IsUnchanged(stmt.Context) {
			continue
		}
		if slices.Contains(u.sentIDs, c.Field) && c.Row.IsEmpty(stmt.Context, c.Field) {
			return fmt.Errorf("gormplugin: an upsert into %s met a row that the plugin cannot find, and associations would get the key zero: "+
				"load that row first, or save the associations afterwards: %w", stmt.Table, gorm.ErrDuplicatedKey)
		}
		moved = append(moved, c.Row)
	}
	query := &gorm.Statement{DB: u.db, Context: stmt.Context, Schema: u.schema, Table: stmt.Table, Clauses: map[string]clause.Clause{}}
	for _, c := range u.schema.QueryClauses {
		query.AddClause(c)
	}
	visible, softDeletes := query.Clauses["WHERE"].Expression.(clause.Where)
	if !softDeletes || len(moved) == 0 {
		return nil
	}
	deleted := index{columns: u.schema.PrimaryFieldDBNames, where: []clause.Expression{gorm.Expr("(?) IS NOT TRUE", clause.And(visible.Exprs...))}}
	found, err := u.isAnyStored(moved, deleted, u.LatestRead)
	if found {
		return fmt.Errorf("gormplugin: an upsert into %s met a soft-deleted row, and no query would load its associations: "+
			"restore that row, or leave deleted rows out of the unique index: %w", stmt.Table, gorm.ErrDuplicatedKey)
	}
	return err
}

// isAnyStored reports whether an index on IDs has the values that any of the rows holds.
func (u *upsert) isAnyStored(candidates []rows.Row, unique index, read string) (bool, error) {
	s := search{batch: batch{upsert: u}, stmt: u.db.Statement, stored: make([]storedIDs, len(candidates))}
	s.sent.Columns = columnsOf(u.adopted, nil)
	for _, r := range candidates {
		s.sent.Values = append(s.sent.Values, valuesOf(s.stmt.Context, r, u.adopted))
	}
	for chunk := range slices.Chunk(s.missing(), chunkSize) {
		s.match(unique, chunk, read)
	}
	if s.err != nil {
		return false, fmt.Errorf("gormplugin: checking an upsert into %s: %w", s.stmt.Table, s.err)
	}
	return len(s.missing()) < len(candidates), nil
}
