package gormplugin

import (
	"slices"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/schema"
)

// adoptStoredKeys gives each row of a finished batch the IDs that the table has
// for it. RETURNING cannot do that: MySQL lacks it, and elsewhere it leaves out
// skipped rows, so that the rest shift on to the wrong structs.
func (u *upsert) adoptStoredKeys(db *gorm.DB, b batch) error {
	stmt := db.Statement
	sent, _ := stmt.Clauses[valuesClause].Expression.(clause.Values)
	if len(sent.Values) != len(b.rows) || u.keysAreCertain(db, b) {
		return nil
	}
	search := newRowSearch(stmt, sent, u.fieldsToAdopt())
	key := uniqueIndex{columns: stmt.Schema.PrimaryFieldDBNames, exact: len(stmt.Schema.PrimaryFields) == 1 && u.hasKey()}
	found, err := search.by(key, false)
	if err != nil {
		return err
	}
	if b.newKeys && u.findsCollisionsByCount() && int64(found) > db.RowsAffected {
		return collisionError(stmt)
	}

	// A MySQL transaction sees rows that are newer than its snapshot only in a
	// locking read. That comes second, as it also locks the gaps of absent keys.
	indexes, lock := u.otherIndexes(), stmt.Name() == "mysql"
	if lock && !b.newKeys {
		indexes = append(indexes, key)
	}
	for _, index := range indexes {
		if _, err := search.by(index, lock); err != nil {
			return err
		}
	}

	_, wholeRows := returningOf(stmt)
	for i, r := range b.rows {
		sentKey := search.sentValues(i, key.columns)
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

// keysAreCertain reports whether the structs are known to be right without a query.
func (u *upsert) keysAreCertain(db *gorm.DB, b batch) bool {
	stmt := db.Statement
	returns, _ := returningOf(stmt)
	if !u.conflict.updates() && !returns && db.RowsAffected == int64(len(b.rows)) {
		return true // every row was inserted
	}
	if slices.ContainsFunc(u.fields, func(f plannedField) bool { return !f.PrimaryKey }) || b.newKeys {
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
	return isAssociation && len(u.otherIndexes()) == 0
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

// uniqueIndex is a way to name at most one row.
type uniqueIndex struct {
	columns []string
	where   []clause.Expression // of a partial index
	exact   bool                // its values are equal in SQL only if they are in Go
}

// otherIndexes returns the unique indexes, besides the key, that the upsert may
// have met: the one that its clause names, then those that the model declares.
func (u *upsert) otherIndexes() []uniqueIndex {
	model := u.db.Statement.Schema
	var indexes []uniqueIndex
	named := uniqueIndex{columns: columnNames(u.conflict.Columns), where: u.conflict.TargetWhere.Exprs}
	if len(named.columns) > 0 && !slices.Equal(named.columns, model.PrimaryFieldDBNames) {
		indexes = append(indexes, named)
	}
	if u.conflict.target != nil {
		return indexes
	}
	return append(indexes, u.plan.uniqueIndexes()...)
}

// declaredIndexes reads the model's unique and uniqueIndex tags.
func declaredIndexes(model *schema.Schema) []uniqueIndex {
	var indexes []uniqueIndex
	for _, field := range model.Fields {
		if field.Unique && field.DBName != "" {
			indexes = append(indexes, uniqueIndex{columns: []string{field.DBName}})
		}
	}
	for _, declared := range model.ParseIndexes() {
		if declared.Class != "UNIQUE" {
			continue
		}
		var index uniqueIndex
		for _, field := range declared.Fields {
			index.columns = append(index.columns, field.DBName)
		}
		if declared.Where != "" {
			index.where = []clause.Expression{gorm.Expr(declared.Where)}
		}
		indexes = append(indexes, index)
	}
	return indexes
}
