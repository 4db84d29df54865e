package gormplugin

import (
	"slices"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/schema"
)

// adoptStoredKeys gives each row of a finished batch the IDs that the table has
// for it, by searching. That serves MySQL, which lacks RETURNING, and upserts that
// skip rows.
func (u *upsert) adoptStoredKeys(db *gorm.DB, b batch) error {
	stmt := db.Statement
	sent, _ := stmt.Clauses[valuesClause].Expression.(clause.Values)
	if len(sent.Values) != len(b.rows) || u.keysAreCertain(db, b) {
		return nil
	}
	if err := u.checkCollisions(db, b, sent); err != nil {
		return err
	}
	search := newRowSearch(stmt, sent, u.fieldsToAdopt())
	if err := u.findStoredRows(stmt, b, search); err != nil {
		return err
	}
	_, wholeRows := returningOf(stmt)
	for i, r := range b.rows {
		sentKey := search.sentValues(i, stmt.Schema.PrimaryFieldDBNames)
		switch {
		case !r.isWritable():
		case wholeRows && sentKey != nil && fingerprint(sentKey) != keyFingerprint(stmt, r): // it is a stored row already
		case search.stored[i] != nil:
			r.copyFrom(stmt.Context, search.fields, search.stored[i].fields)
		case sentKey != nil:
			for _, field := range u.fields {
				r.clear(stmt.Context, field.Field)
			}
		}
	}
	return nil
}

func keyFingerprint(stmt *gorm.Statement, r row) string {
	key := make([]any, len(stmt.Schema.PrimaryFields))
	for i, field := range stmt.Schema.PrimaryFields {
		if value := r.get(stmt.Context, field); value.IsValid() {
			key[i] = value.Interface()
		}
	}
	return fingerprint(key)
}

func (u *upsert) hasKey() bool {
	return slices.ContainsFunc(u.fields, func(f plannedField) bool { return f.PrimaryKey })
}

func (u *upsert) hasOtherIDs() bool {
	return slices.ContainsFunc(u.fields, func(f plannedField) bool { return !f.PrimaryKey })
}

// keysAreCertain reports whether the structs are known to be right without a query.
func (u *upsert) keysAreCertain(db *gorm.DB, b batch) bool {
	stmt := db.Statement
	returns, _ := returningOf(stmt)
	if !u.conflict.updates() && !returns && db.RowsAffected == int64(len(b.rows)) {
		return true // every row was inserted
	}
	if u.hasOtherIDs() || len(b.fresh) > 0 {
		return false
	}
	if !slices.ContainsFunc(u.fields, func(f plannedField) bool { return !refersToAnotherKey(stmt.Schema, f.Field) }) {
		return true // the key belongs to other rows, as in a join table
	}
	if u.conflict.coversOnlyKeyOf(stmt.Schema) {
		return !returns || len(u.conflict.Where.Exprs) == 0
	}
	// GORM upserts the loaded associations of every model that it saves.
	_, isAssociation := stmt.Settings.Load("gorm:saved_association_map")
	return isAssociation && len(u.plan.uniqueIndexes()) == 0
}

func (u *upsert) fieldsToAdopt() []*schema.Field {
	fields := slices.Clone(u.db.Statement.Schema.PrimaryFields)
	for _, field := range u.fields {
		if !field.PrimaryKey {
			fields = append(fields, field.Field)
		}
	}
	return fields
}
