package gormplugin

import (
	"slices"

	"gorm.io/gorm/schema"
)

// batch is the rows of one INSERT.
type batch struct {
	rows  []row
	fresh []*schema.Field // the keys and unique columns that the plugin has just filled in every row
}

func (b batch) hasNewKey() bool {
	return slices.ContainsFunc(b.fresh, func(field *schema.Field) bool { return field.PrimaryKey })
}

// identities returns the indexes in which no older row may have a row's value.
func (b batch) identities(model *schema.Schema) (indexes []uniqueIndex) {
	if b.hasNewKey() {
		indexes = append(indexes, uniqueIndex{columns: model.PrimaryFieldDBNames, exact: len(model.PrimaryFields) == 1})
	}
	for _, field := range b.fresh {
		if !field.PrimaryKey {
			indexes = append(indexes, uniqueIndex{columns: []string{field.DBName}, exact: true})
		}
	}
	return indexes
}

// batches splits the rows only where the guard against collisions needs it.
func (u *upsert) batches(made assignment) []batch {
	groups := u.groupByFreshFields(made)
	_, wholeRows := returningOf(u.db.Statement)
	replacesSlice := wholeRows && !u.conflict.updates() && supportsReturning(u.db.Statement) // with the stored rows
	// A clause that covers only other columns leaves the database to refuse a collision.
	failsOnCollision := u.conflict.target != nil && !slices.ContainsFunc(groups, func(b batch) bool { return u.conflict.coversAny(b.fresh) })
	switch {
	case len(groups) > 1 && (u.db.DryRun || failsOnCollision || replacesSlice):
		return []batch{{rows: u.rows}}
	case u.db.DryRun || !u.findsCollisionsByCount():
		return groups
	}
	var batches []batch
	for _, group := range groups {
		if len(group.fresh) == 0 || u.countIsExact(group.rows) {
			batches = append(batches, group)
			continue
		}
		for single := range slices.Chunk(group.rows, 1) {
			batches = append(batches, batch{single, group.fresh})
		}
	}
	return batches
}

// groupByFreshFields puts the rows with nothing new first, as new rows may refer to them.
func (u *upsert) groupByFreshFields(made assignment) []batch {
	if made == nil {
		return []batch{{rows: u.rows}}
	}
	freshOf := make(map[uintptr][]*schema.Field)
	made.each(u.db.Statement.Context, func(field plannedField, r row) {
		if known := freshOf[r.address()]; u.plan.isUnique(field.Field) && !slices.Contains(known, field.Field) {
			freshOf[r.address()] = append(known, field.Field)
		}
	})
	groups, seen := []batch{{}}, make(map[uintptr]bool)
	for _, r := range u.rows {
		var fresh []*schema.Field
		if r.isWritable() && freshOf[r.address()] != nil {
			if seen[r.address()] {
				continue // GORM lists a new struct once for each owner that shares it
			}
			fresh, seen[r.address()] = freshOf[r.address()], true
		}
		i := slices.IndexFunc(groups, func(b batch) bool { return slices.Equal(b.fresh, fresh) })
		if i < 0 {
			i, groups = len(groups), append(groups, batch{fresh: fresh})
		}
		groups[i].rows = append(groups[i].rows, r)
	}
	return slices.DeleteFunc(groups, func(b batch) bool { return len(b.rows) == 0 })
}

// findsCollisionsByCount reports whether a collision is skipped in silence, and
// shows only as more new IDs in the table than rows that were inserted.
func (u *upsert) findsCollisionsByCount() bool { return u.conflict.target == nil && !u.conflict.mysql }

// countIsExact reports whether RowsAffected will count only the inserted rows.
func (u *upsert) countIsExact(rows []row) bool {
	stmt := u.db.Statement
	if u.conflict.updates() {
		return u.conflict.OnConstraint != "" // either the key's, or one on other columns
	}
	// While it reads RETURNING, GORM also counts each struct that has a value already.
	if returns, wholeRows := returningOf(stmt); returns {
		return wholeRows
	}
	return !slices.ContainsFunc(stmt.Schema.FieldsWithDefaultDBValue, func(field *schema.Field) bool {
		return slices.ContainsFunc(rows, func(r row) bool { return !r.isEmpty(stmt.Context, field) })
	})
}
